#' Summarise rows now, and fit them later
#'
#' `pca_moments()` reduces any number of rows to a summary whose size depends only on the number of
#' columns. `c()` merges summaries, and [pca_fit()] fits one. So the rows can be summarised in
#' parallel, on other machines or day by day, and the fit is that of all of them at once.
#'
#' @details
#' A summary holds the means and a triangular square root of the covariance matrix: for `p` columns,
#' at most `p^2` numbers. Unlike a sum of cross-products it keeps the accuracy that
#' [ferropca-package] states, at any conditioning and any offset. Centring, scaling and the number
#' of components are chosen when it is fitted.
#'
#' `c()` takes summaries in any order, and matches their columns by name, or by position if none
#' has names. It skips `NULL` and summaries of no rows. Weights are compared across summaries, so
#' they must be on one scale, on which a row without a weight has the weight 1. New rows are read
#' with the `na_codes` of every part.
#'
#' @param x For `pca_moments()`: a matrix, data frame or sparse matrix, or any table that
#'   [pca_streams] lists. It may have no rows. Otherwise, a summary.
#' @param ... For `pca_moments()`, the [input options][pca_input]. For `c()`, summaries. For
#'   `pca_fit()`, its options `center`, `scale`, `variance` and `constant`.
#' @param missing `"error"`, or `"omit"` to leave out incomplete rows.
#' @inheritParams pca_fit
#' @return `pca_moments()` and `c()` return a plain list of class `ferropca_moments`, which
#'   [saveRDS()] can store. Its field `n` is the number of rows, and the rest are private.
#'   `pca_fit()` returns a fit without scores.
#' @seealso [pca_streams], and `vignette("large-data")`.
#' @examples
#' by_month <- lapply(split(airquality[1:4], airquality$Month), pca_moments, missing = "omit")
#' summer <- do.call(c, by_month)
#' summer
#'
#' fit <- pca_fit(summer, k = 2, scale = TRUE)
#' predict(fit, airquality[1:3, ])
#' @export
pca_moments <- function(x, ..., weights = NULL, missing = "error") {
  call <- environment()
  later <- intersect(...names(), c("k", "center", "scale", "variance", "constant"))
  if (length(later) > 0L) {
    abort_ferropca(
      c(
        "A summary does not depend on {.arg {later}}.",
        i = "Give {cli::qty(later)}{?it/them} to {.fn pca_fit}, with the summary."
      ),
      call = call
    )
  }
  check_choice(missing, c("error", "omit"), "missing", call)
  check_weights(weights, call)
  options <- c(input_options(..., call = call), list(weights = weights, missing = missing))
  summarise_data(data_and_formula(x, options, call), options, call)
}

#' @rdname pca_moments
#' @export
pca_fit.ferropca_moments <- function(x, k = NULL, ...) {
  # nolint: object_name_linter.
  call <- environment()
  fit_data(x, fit_options(k, ..., call = call), call)
}

#' @rdname pca_moments
#' @export
c.ferropca_moments <- function(...) {
  call <- environment()
  parts <- list(...)
  given <- which(!vapply(parts, is.null, NA))
  for (position in given) {
    check_moments(parts[[position]], paste0("..", position), call)
  }
  merge_moments(parts[given], call, given)
}

#' @rdname pca_moments
#' @export
print.ferropca_moments <- function(x, ...) {
  check_moments(x, "x", environment())
  rows <- count_of(x$n, if (x$weighted) "weighted row" else "row")
  writeLines(c(
    paste("Summary of", rows, "and", count_of(length(x$means), "variable")),
    if (length(x$names) > 0L) cli::format_inline("Variables: {quote_names(x$names)}"),
    if (x$omitted[1L] > 0) paste("Omitted:", count_of(x$omitted[1L], "incomplete row")),
    "Merge it with c(), or fit it with pca_fit()."
  ))
  invisible(x)
}
