#' A faster `prcomp()`
#'
#' Takes the arguments of [stats::prcomp()] and returns the same object, so its `print()`,
#' `summary()`, `predict()`, `plot()`, `screeplot()` and `biplot()` work unchanged. It always
#' computes every component, and `rank.` and `tol` only drop some afterwards. For the first few
#' components of large data, [pca_fit()] is quicker.
#'
#' @section Differences from `prcomp()`:
#' * In each component the loading of largest size is positive. The signs of `prcomp()` change with
#'   the order of the rows and from one computer to another.
#' * A column that is constant up to rounding, such as `c(0.3, 0.1 + 0.2)`, counts as constant.
#'   `prcomp()` scales its noise into a full variable.
#' * `center` and `scale` describe this call only, so `predict(fit, x)` equals `fit$x` even when `x`
#'   came from [scale()].
#' * Errors name the column, and `call` names this function.
#'
#' @param x A numeric or logical matrix, data frame or vector, or a sparse matrix of the Matrix
#'   package. Complex input is handed to `prcomp()`.
#' @param retx `TRUE` or `FALSE`: whether to return the scores.
#' @param center `TRUE`, `FALSE`, or one number per column to subtract, matched by position.
#' @param scale. `TRUE`, `FALSE`, or one number per column to divide by. Without centring, `TRUE`
#'   divides by the root mean square.
#' @param tol `NULL` or a number. Components whose standard deviation is at most `tol` times the
#'   first are left out.
#' @param rank. `NULL` or a number: the most components to return.
#' @param formula A one-sided formula of numeric variables.
#' @param data A data frame, or `NULL`, in which to find them.
#' @param subset An optional index vector of the rows to use.
#' @param na.action A function, or its name, that handles missing values, as in [model.frame()].
#' @param ... For a formula, the arguments of the default method. Others are ignored with a warning.
#' @return A list of class `prcomp`: `sdev`, `rotation`, `center`, `scale` and, with `retx`, `x`.
#'   The formula method adds `call`, and `na.action` if rows were dropped.
#' @seealso [ferropca-package] for the accuracy promised.
#' @examples
#' fit <- fast_prcomp(USArrests, scale. = TRUE)
#' summary(fit)
#' biplot(fit)
#'
#' fast_prcomp(~ Ozone + Wind + Temp, airquality, na.action = na.exclude, scale. = TRUE)
#' @export
fast_prcomp <- function(x, ...) {
  UseMethod("fast_prcomp")
}

# nolint start: object_name_linter. The arguments are named by stats.

#' @rdname fast_prcomp
#' @export
fast_prcomp.default <- function(
  x,
  retx = TRUE,
  center = TRUE,
  scale. = FALSE,
  tol = NULL,
  rank. = NULL,
  ...
) {
  chkDots(...)
  call <- environment()
  check_present(x, "x", call)
  if (is.complex(x) || is.data.frame(x) && is.complex(.subset(x, 1L)[[1L]])) {
    return(stats::prcomp(
      x,
      retx = retx,
      center = center,
      scale. = scale.,
      tol = tol,
      rank. = rank.
    ))
  }
  fit <- prcomp_table(as_table(x, "x", call), retx, center, scale., tol, rank., call = call)
  if (!is.data.frame(x) && !is.null(names(dimnames(x)))) {
    fit$x <- keep_row_title(fit$x, x)
  }
  fit
}

#' @rdname fast_prcomp
#' @export
fast_prcomp.formula <- function(formula, data = NULL, subset, na.action, ...) {
  matched <- match.call()
  variables <- twin_formula_data(matched, formula, parent.frame(), environment())
  fit <- prcomp_table(variables$table, ..., call = environment())
  matched[[1L]] <- quote(fast_prcomp)
  fit$call <- matched
  add_na_action(fit, variables$na_action, "x")
}

prcomp_table <- function(
  table,
  retx = TRUE,
  center = TRUE,
  scale. = FALSE,
  tol = NULL,
  rank. = NULL,
  ...,
  call
) {
  chkDots(..., which.call = -2L)
  check_not_empty(table, "x", call)
  table <- with_own_names(table)
  if (!is.null(rank.) && !(is_number(rank.) && is.finite(rank.) && rank. >= 1)) {
    abort_argument(rank., "`NULL` or a number of at least 1", "rank.", call)
  }
  if (!is.null(tol) && !is_number(tol)) {
    abort_argument(tol, "`NULL` or a number", "tol", call)
  }
  options <- list(
    center = twin_standardisation(center, table, "center", call),
    scale = twin_standardisation(scale., table, "scale.", call),
    scores = as_twin_flag(retx, "retx", call),
    k = rank.,
    tol = tol,
    solver = "exact"
  )
  found <- solve_twin(table, options, call)
  fit <- list(
    sdev = found$sdev,
    rotation = found$rotation,
    center = if (isTRUE(center)) found$center else unshared(center),
    scale = if (isTRUE(scale.)) found$scale else unshared(scale.)
  )
  fit$x <- found$x
  class(fit) <- "prcomp"
  fit
}

# nolint end

twin_standardisation <- function(x, table, arg, call) {
  if (is_flag(x)) {
    return(x)
  }
  if (!is.numeric(x)) {
    abort_argument(x, "`TRUE`, `FALSE` or one number per column", arg, call)
  }
  values <- as_column_values(unname(x), table$columns, table$names, arg, call)
  if (arg == "scale." && any(values == 0)) {
    abort_ferropca(
      "{.arg scale.} is zero for {quote_names(table$names, which(values == 0))}.",
      call = call
    )
  }
  values
}
