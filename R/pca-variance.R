#' Variance explained by each component
#'
#' Shares are of the total variance of the data, also when the fit has only a few components.
#'
#' @param fit A fit from [pca_fit()], [pca_cov()], [prcomp()], [princomp()] or their twins.
#' @return A data frame with a row for each component that the fit kept: `component`, `sdev`,
#'   `variance`, and the fractions `proportion` and `cumulative`.
#' @examples
#' pca_variance(pca_fit(USArrests, k = 2, scale = TRUE))
#' @export
pca_variance <- function(fit) {
  fit <- read_fit(fit)
  variance_table(fit, ncol(fit$rotation))
}

variance_table <- function(fit, k) {
  sdev <- fit$sdev[seq_len(k)]
  proportion <- variance_shares(fit)[seq_len(k)]
  new_frame(
    component = seq_len(k),
    sdev = sdev,
    variance = sdev^2,
    proportion = proportion,
    cumulative = cumulative_shares(proportion)
  )
}

cumulative_shares <- function(shares) {
  pmin.int(cumsum(shares), 1)
}

# Each component's share of the total variance; NA where the solver did not compute it.
variance_shares <- function(fit) {
  # With gaps, shares are of the observed sum of squares, and do not follow from `sdev`.
  if (!is.null(fit$details$shares)) {
    return(fit$details$shares)
  }
  total_sd <- fit$details$total_sd
  (fit$sdev / if (identical(total_sd, 0)) 1 else total_sd)^2
}
