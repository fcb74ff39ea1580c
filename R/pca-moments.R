#' Summarise rows now, and fit them later
#'
#' `pca_moments()` reduces any number of rows to a summary whose size depends only on the number of
#' columns. `c()` merges summaries, and [pca_fit()] fits one. So the rows can be summarised in
#' parallel, on other machines or day by day, and the fit is that of all of them at once.
#'
#' @details
#' A summary of `p` columns holds at most `p^2` numbers: the means, and a square root of the
#' covariance matrix. Fitting it is as accurate as fitting the rows (see [ferropca-package]), even
#' if values are far from zero or columns are almost perfectly correlated. You choose the centring,
#' the scaling and the number of components when you fit it.
#'
#' `c()` takes summaries in any order, and matches their columns by name, or by position if none
#' has names. It skips `NULL` and summaries of no rows. Weights are compared across summaries, so
#' they must be on one scale, on which a row without a weight has the weight 1. New rows are read
#' with the `na_codes` of every part. To add blocks in a loop from `total <- NULL`, put the new
#' summary first, as in the examples: R's own `c()` takes over when its first argument is `NULL`.
#'
#' Empty rows, empty columns and a column that only counts the rows (see [pca_input]) are judged on
#' all the rows together, when the summary is fitted. If a column is empty in one block and not in
#' another, the first block's rows are incomplete. `c()` then stops, unless a part was made with
#' `missing = "omit"`.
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
#'
#' total <- NULL
#' for (block in split(iris[1:4], iris$Species)) {
#'   total <- c(pca_moments(block), total)
#' }
#' total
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
  check_weights(with_names_in_quotes(weights, call), call)
  options <- c(input_options(..., call = call), list(weights = weights, missing = missing))
  moments <- summarise_data(data_and_formula(x, options, call), options, call)
  announce_aside(moments$aside$other, advice = moments$aside$advice)
  moments$aside <- NULL
  moments
}

#' @rdname pca_moments
#' @export
pca_fit.ferropca_moments <- function(x, k = NULL, ...) {
  call <- environment()
  fit_data(x, fit_options(k, ..., call = call), call)
}

#' @rdname pca_moments
#' @export
c.ferropca_moments <- function(...) {
  call <- environment()
  parts <- list(...)
  given <- which(!vapply(parts, is.null, NA))
  parts <- lapply(given, function(part) as_moments(parts[[part]], paste0("..", part), call))
  moments <- merge_moments(parts, call, given)
  check_no_gap(moments, NULL, call)
  moments
}

#' @rdname pca_moments
#' @export
print.ferropca_moments <- function(x, ...) {
  moments <- as_moments(x, "x", environment())
  found <- read_ledger(moments)
  rows <- count_of(moments$n, if (moments$weighted) "weighted row" else "row")
  names <- moments$names[found$kept]
  writeLines(c(
    paste("Summary of", rows, "and", count_of(length(found$kept), "variable")),
    if (length(names) > 0L) paste("Variables:", quote_names(names)),
    if (found$omitted > 0) paste("Omitted:", count_of(found$omitted, "incomplete row")),
    "Merge it with c(), or fit it with pca_fit()."
  ))
  invisible(x)
}
