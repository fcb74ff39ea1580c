#' A faster `princomp()`
#'
#' Takes the arguments of [stats::princomp()] and returns the same object, so its `print()`,
#' `summary()`, `predict()`, `plot()`, `screeplot()`, `biplot()` and `loadings()` work unchanged.
#' As there, variances of data are divided by n, where [fast_prcomp()] divides by n - 1.
#'
#' @section Differences from `princomp()`:
#' * On data it is as accurate as [fast_prcomp()]. `princomp()` loses standard deviations under
#'   1e-8 of the largest.
#' * A `covmat` that is not symmetric is refused.
#' * A column that is constant up to rounding counts as constant.
#' * With `fix_sign = FALSE`, the loading of largest size in each component is positive.
#' * Errors name the column, and `call` names this function.
#'
#' @param x A numeric or logical matrix or data frame, or a sparse matrix of the Matrix package,
#'   with at least as many rows as columns.
#' @param cor `TRUE` or `FALSE`: whether to use correlations rather than covariances.
#' @param scores `TRUE` or `FALSE`: whether to return the scores.
#' @param covmat `NULL`, a covariance matrix, or a list as from [cov.wt()], to use instead of the
#'   covariance of `x`. With a list that has a `center`, `x` is scored.
#' @param fix_sign `TRUE` or `FALSE`: whether to make the first row of the loadings non-negative.
#' @inheritParams fast_prcomp
#' @return A list of class `princomp`: `sdev`, `loadings`, `center`, `scale`, `n.obs`, `scores` and
#'   `call`. The formula method adds `na.action` if rows were dropped.
#' @examples
#' fit <- fast_princomp(USArrests, cor = TRUE)
#' summary(fit)
#' loadings(fit)
#'
#' fast_princomp(covmat = Harman74.cor)$sdev[1:4]
#' @export
fast_princomp <- function(x, ...) {
  UseMethod("fast_princomp")
}

#' @rdname fast_princomp
#' @export
fast_princomp.default <- function(
  x,
  cor = FALSE,
  scores = TRUE,
  covmat = NULL,
  subset = rep_len(TRUE, nrow(as.matrix(x))),
  fix_sign = TRUE,
  ...
) {
  chkDots(...)
  call <- environment()
  table <- NULL
  if (!missing(x)) {
    table <- as_table(x, "x", call)
    if (!missing(subset)) {
      table <- as_table(subset_rows(x, subset, call), "x", call)
    }
  }
  fit <- princomp_table(table, cor, scores, covmat, fix_sign, matched = match.call(), call = call)
  if (!missing(x) && !is.null(names(dimnames(x)))) {
    fit["scores"] <- list(keep_row_title(fit$scores, x))
  }
  fit
}

# nolint start: object_name_linter. The arguments are named by stats.

#' @rdname fast_princomp
#' @export
fast_princomp.formula <- function(formula, data = NULL, subset, na.action, ...) {
  matched <- match.call()
  variables <- twin_formula_data(matched, formula, parent.frame(), environment())
  fit <- princomp_table(variables$table, ..., matched = matched, call = environment())
  add_na_action(fit, variables$na_action, "scores")
}

# nolint end

subset_rows <- function(x, subset, call) {
  rows <- if (isS4(x)) x else as.matrix(x)
  try_or(rows[subset, , drop = FALSE], function(error) {
    abort_ferropca("{.arg subset} must select rows of {.arg x}.", parent = error, call = call)
  })
}

princomp_table <- function(
  table,
  cor = FALSE,
  scores = TRUE,
  covmat = NULL,
  fix_sign = TRUE,
  ...,
  matched,
  call
) {
  chkDots(..., which.call = -2L)
  options <- list(
    center = TRUE,
    scale = as_twin_flag(cor, "cor", call),
    scores = as_twin_flag(scores, "scores", call),
    first_positive = as_twin_flag(fix_sign, "fix_sign", call),
    divide_by_n = TRUE,
    prefix = "Comp."
  )
  table <- if (!is.null(table)) with_own_names(table)
  found <- if (is.null(covmat)) {
    princomp_data(table, options, call)
  } else {
    princomp_covmat(table, covmat, options, call)
  }
  names(found$sdev) <- colnames(found$rotation)
  class(found$rotation) <- "loadings"
  matched[[1L]] <- quote(fast_princomp)
  fit <- list(
    sdev = found$sdev,
    loadings = found$rotation,
    center = found$center,
    scale = found$scale,
    n.obs = found$n,
    scores = found[["x"]],
    call = matched
  )
  class(fit) <- "princomp"
  fit
}

princomp_data <- function(table, options, call) {
  if (is.null(table)) {
    abort_ferropca("Either {.arg x} or {.arg covmat} must be given.", call = call)
  }
  check_not_empty(table, "x", call)
  if (table$rows < table$columns) {
    abort_ferropca(
      c(
        "{.fn fast_princomp} can only be used with more units than variables.",
        x = "The data has {table$rows} row{?s} and {table$columns} columns.",
        i = "Use {.fn fast_prcomp} or {.fn pca_fit}."
      ),
      call = call
    )
  }
  found <- solve_twin(table, options, call)
  found$n <- table$rows
  found
}

princomp_covmat <- function(table, covmat, options, call) {
  if (is.matrix(covmat)) {
    if (!is.null(table)) {
      warn_ferropca("Both {.arg x} and {.arg covmat} were supplied: {.arg x} will be ignored.")
    }
    covmat <- list(cov = covmat, n.obs = NA)
  } else if (!is.list(covmat) || !all(c("cov", "n.obs") %in% names(covmat))) {
    abort_argument(covmat, "a covariance matrix, or a list with `cov` and `n.obs`", "covmat", call)
  }
  covariance <- as_covariance(covmat$cov, "covmat", call)
  order <- ncol(covariance)
  if (!is.null(table) && table$columns != order) {
    abort_ferropca(
      "{.arg x} has {table$columns} column{?s}, but {.arg covmat} has {order}.",
      call = call
    )
  }
  options$names <- if (is.null(table)) colnames(covariance) else table$names
  options$scale <- covariance_scale(
    covariance,
    options$scale,
    colnames(covariance),
    twin_advice,
    call
  )
  found <- call_engine(engine_fit_covariance, covariance, options, table = options, call = call)
  if (min(found$sdev) < 0) {
    abort_indefinite(
      found$sdev,
      "{.fn pca_cov} fits the leading components of a rounded one.",
      call
    )
  }
  found$center <- unshared(covmat$center) %||% rep(NA_real_, order)
  found$scale <- stats::setNames(options$scale, colnames(covariance))
  found$n <- covmat$n.obs
  if (options$scores && !is.null(table) && !is.null(covmat$center)) {
    center <- as_column_values(unname(covmat$center), order, table$names, "covmat$center", call)
    model <- list(
      center = center,
      scale = options$scale,
      rotation = found$rotation,
      prefix = "Comp."
    )
    found$x <- call_engine(engine_project, table, model, table = table, call = call)$scores
  }
  found
}
