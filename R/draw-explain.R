#' Plot why a row is unusual
#'
#' Shows which variables are behind one row's T2 and Q, and whether each is high or low. Use it
#' after [pca_plot_outliers()], for example to find the sensor that has failed.
#'
#' @details
#' The sizes are the parts of [pca_explain()], and add up to the row's T2 and Q. The sign gives the
#' direction:
#' * In Q, a positive part is a value higher than the components predict for this row.
#' * In T2, a positive part means that the row lies out in a direction in which the variable rises.
#'   The row's own value may still be low, if Q is large.
#'
#' Each panel has its own scale. Its title gives the row's distance beside the usual one, the median
#' of the fitted rows: read the panel whose distance is far above that.
#'
#' Correlated variables share the blame, so read the largest parts together. Spectra are drawn as
#' lines, and other data as bars.
#'
#' @inheritParams pca_outliers
#' @param newdata Data that holds the row, as for [predict.ferropca()]. It may be the fitted data.
#' @param row The row's name or number in `newdata`. It may be `NULL` if there is only one row.
#' @param ... Must be empty.
#' @param top `NULL`, or a whole number: the most bars in each panel, the largest first. By default
#'   all of up to 30 variables, and otherwise 15.
#' @param along `NULL`, or a number for each variable, such as its wavelength, to draw lines along.
#' @return A ggplot object. Its data has the position `variable`, its `label`, the `panel` and the
#'   signed `part`.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' pca_plot_explain(fit, USArrests, "Alaska")
#' @family plots
#' @export
pca_plot_explain <- function(fit, newdata, row = NULL, ..., k = NULL, top = NULL, along = NULL) {
  check_dots_empty(...)
  fit <- as_unrotated_fit(fit)
  check_ggplot()
  if (missing(newdata) || is.null(newdata)) {
    abort_ferropca(c(
      "Can't explain a row without its values, because a fit keeps no copy of its data.",
      i = "Give the data as {.arg newdata}."
    ))
  }
  view <- explain_view(fit, newdata, row, k, top, along, substitute(along), environment())
  draw_profile(view, "Signed contribution", comparable = FALSE)
}
