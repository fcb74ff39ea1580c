#' Variance explained by each component
#'
#' Shares are of the total variance of the data, also when the fit has only a few components.
#'
#' @param fit A fit from [pca_fit()], [pca_cov()], [pca_rotate()], [prcomp()], [princomp()],
#'   [fast_prcomp()] or [fast_princomp()].
#' @return A data frame with a row for each `component` that the fit kept:
#'   * `sdev`, `variance`: the standard deviation of its scores, and their variance (the
#'     eigenvalue).
#'   * `proportion`: its share of the total variance, from 0 to 1.
#'   * `cumulative`: the share of it and all earlier components together.
#' @examples
#' pca_variance(pca_fit(USArrests, k = 2, scale = TRUE))
#' @export
pca_variance <- function(fit) {
  fit <- as_fit(fit)
  variance_table(fit, ncol(fit$rotation))
}
