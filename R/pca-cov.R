#' Principal components from a covariance matrix
#'
#' Fits a covariance or correlation matrix, for when you have no data but only its summary, as from
#' a paper.
#'
#' @details
#' To score new rows the fit needs the means, as `center`. With a correlation matrix it also needs
#' the standard deviations: pass them as `scale`. A matrix with ones on its diagonal is taken to be
#' scaled already, so `scale` then applies only to new rows.
#'
#' A matrix that was rounded for print, or computed pair by pair from data with missing values, can
#' give a few components a small negative variance (eigenvalue). Those are set to zero, with a
#' warning. The other components and their shares of the variance are those of the matrix as given.
#' A negative eigenvalue of over a quarter of the largest is an error.
#'
#' Variances are accurate to 1e-13 of the largest. Smaller ones can only be found from the data.
#'
#' @param cov A symmetric numeric matrix or data frame, or a list as from [cov.wt()], which
#'   also gives the defaults of `center` and `n`, and with weights the effective sample size.
#' @param ... Must be empty.
#' @param center `NULL`, or the mean of each variable.
#' @param n `NULL`, or the whole number of rows behind the matrix, which tests and limits need.
#' @inheritParams pca_fit
#' @return A `ferropca` object, as from [pca_fit()], without scores.
#' @examples
#' fit <- pca_cov(cov(USArrests), k = 2, center = colMeans(USArrests), scale = TRUE, n = 50)
#' predict(fit, USArrests["Alaska", ])
#'
#' # The same, from correlations and standard deviations
#' sds <- sapply(USArrests, sd)
#' fit <- pca_cov(cor(USArrests), k = 2, center = colMeans(USArrests), scale = sds)
#' predict(fit, USArrests["Alaska", ])
#' @export
pca_cov <- function(cov, k = NULL, ..., center = NULL, scale = FALSE, n = NULL) {
  call <- environment()
  check_present(cov)
  check_dots_empty(...)
  options <- fit_options(k, scale = scale, call = call)
  weights <- NULL
  if (is.list(cov) && !is.data.frame(cov) && "cov" %in% names(cov)) {
    center <- center %||% cov$center
    weights <- if (is.null(n)) cov[["wt"]]
    n <- n %||% if (is.null(weights)) cov$n.obs else sum(weights > 0)
    cov <- cov$cov
  }
  if (!is.null(center) && !is.numeric(center)) {
    abort_argument(center, "`NULL` or the mean of each variable", "center", call)
  }
  check_count(n, min = 2, null = TRUE)
  options$center <- center %||% FALSE
  details <- list(
    weights = unshared(as.vector(weights)),
    n_effective = effective_sample_size(weights)
  )
  fit_covariance(as_covariance(cov, "cov", call), options, n, details, call)
}
