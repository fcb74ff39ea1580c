#' Principal components from a covariance matrix
#'
#' For when the data is gone, or only its summary was published. Variances are accurate to 1e-13 of
#' the largest; smaller ones were lost when the matrix was rounded.
#'
#' @details
#' To score new rows the fit needs the means, as `center`. With a correlation matrix it also needs
#' the standard deviations: pass them as `scale`. A matrix with ones on its diagonal is taken to be
#' scaled already, so `scale` then applies only to new rows.
#'
#' @param cov A symmetric, non-negative definite numeric matrix, or a list as from [cov.wt()], which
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
  covariance <- as_covariance(cov, "cov", call)
  variables <- covariance_variables(covariance)
  options$center <- center %||% FALSE
  options <- match_preprocessing(options, variables, call)
  found <- decompose_covariance(covariance, variables, options, n, call)
  details <- list(centering = if (is.null(center)) "unknown" else "mean")
  details$weights <- as.vector(weights)
  details$n_effective <- effective_sample_size(weights)
  new_ferropca(found, options, n %||% NA_integer_, details = details)
}

# A symmetric, finite, double matrix.
as_covariance <- function(x, arg, call) {
  if (is.data.frame(x) || inherits(x, "Matrix")) {
    x <- as.matrix(x)
  }
  if (!is.matrix(x) || !is.numeric(x) || nrow(x) != ncol(x) || nrow(x) == 0L) {
    abort_argument(x, "a square numeric matrix", arg, call)
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  symmetric <- call_engine(engine_symmetrise, x, recover = names(covariance_flaws), call = call)
  if (inherits(symmetric, "ferropca_failure")) {
    cell <- quote_names(colnames(x) %||% rownames(x), symmetric$cell)
    abort_ferropca(
      "{.arg {arg}} {covariance_flaws[[symmetric$kind]]} in row {cell[1]}, column {cell[2]}.",
      cell = as.character(cell),
      call = call
    )
  }
  dim(symmetric) <- dim(x)
  dimnames(symmetric) <- dimnames(x)
  symmetric
}

covariance_flaws <- c(
  non_finite_entry = "is missing or infinite",
  negative_variance = "has a negative variance",
  asymmetric = "is not symmetric"
)

covariance_variables <- function(covariance) {
  list(columns = ncol(covariance), names = colnames(covariance) %||% rownames(covariance))
}

covariance_sds <- function(covariance) {
  sqrt(covariance[seq.int(1, length(covariance), nrow(covariance) + 1)])
}

decompose_covariance <- function(covariance, variables, options, n, call) {
  sds <- covariance_sds(covariance)
  means <- if (is.numeric(options$center)) options$center
  scale <- covariance_scale(covariance, options$scale, variables$names, NULL, call, means)
  divisors <- scale
  if (is.numeric(options$scale) && all(abs(sds - 1) < 1e-12)) {
    divisors <- sds
    sds <- scale
  }
  components <- min(n, variables$columns)
  request <- list(scale = divisors, k = min(options$k, components), names = variables$names)
  found <- call_engine(engine_fit_covariance, covariance, request, table = variables, call = call)
  check_definite(found$sdev, call)
  if (components < variables$columns && found$sdev[components + 1L] > 1e-6 * found$sdev[1L]) {
    abort_ferropca(
      "{.arg n} is {n}, but so few rows can't give a covariance matrix of this rank.",
      call = call
    )
  }
  list(
    sdev = found$sdev[seq_len(components)],
    rotation = found$rotation,
    center = if (!is.null(means)) stats::setNames(means, variables$names),
    scale = stats::setNames(scale, variables$names),
    means = means,
    sds = sds,
    total_sd = root_sum_of_squares(sds / scale),
    solver = "covariance"
  )
}

# What each variable is divided by, for a `scale` argument. With their `means`, variables that are
# constant up to rounding can be told too.
covariance_scale <- function(covariance, scale, names, advice, call, means = NULL) {
  if (is.numeric(scale)) {
    return(scale)
  }
  sds <- covariance_sds(covariance)
  if (isFALSE(scale)) {
    return(rep(1, length(sds)))
  }
  # Ones on the diagonal are correlations, which are not in the units of the means.
  in_units <- !is.null(means) && any(abs(sds - 1) >= 1e-12)
  constant <- sds <= if (in_units) 2 * .Machine$double.eps * abs(means) else 0
  if (any(constant)) {
    raise_failure(
      list(kind = "constant", columns = which(constant)),
      list(names = names),
      advice,
      call
    )
  }
  if (isTRUE(scale)) sds else sqrt(sds)
}

check_definite <- function(roots, call) {
  if (min(roots) < 0) {
    raise_failure(list(kind = "indefinite", eigenvalue = -min(roots)^2), NULL, NULL, call)
  }
}
