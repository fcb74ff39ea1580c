#' Variance explained by each component
#'
#' Shares are of the total variance of the data, also when the fit has only a few components.
#'
#' @param fit A fit from [pca_fit()], [pca_cov()], [pca_rotate()], [prcomp()], [princomp()] or their
#'   twins.
#' @return A data frame with a row for each component that the fit kept: `component`, `sdev`,
#'   `variance`, and the fractions `proportion` and `cumulative`.
#' @examples
#' pca_variance(pca_fit(USArrests, k = 2, scale = TRUE))
#' @export
pca_variance <- function(fit) {
  fit <- as_fit(fit)
  variance_table(fit, ncol(fit$rotation))
}
