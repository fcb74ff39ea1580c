#' Plot any other result
#'
#' `plot()` works on fits, models and the results listed here. For these it shows the plot of
#' `ggplot2::autoplot()`, so it needs ggplot2. Call `autoplot()` yourself for a plot that you can
#' change or save. Plain data frames have plots of their own, such as [pca_plot_outliers()] for the
#' table of [pca_outliers()].
#'
#' | Result of | Plot | Options |
#' |---|---|---|
#' | [pca_suitability()] | each variable's KMO measure | [autoplot-analysis] |
#' | [pca_retain()] | the scree, with the number to keep | [autoplot-analysis] |
#' | [pca_table()] | a heat map of the loadings | [autoplot-analysis] |
#' | [pca_bootstrap()] | the loadings with their intervals | [autoplot.ferropca_bootstrap()] |
#' | [pca_moments()] | the scree of its fit | [autoplot.ferropca()] |
#' | [pca_rotate()] | the loadings on every component | [autoplot.ferropca()] |
#'
#' @param x The result to draw.
#' @param ... Options of its `autoplot()` method.
#' @param which For a rotation: `NULL`, or one of the base graphics plots of [plot.ferropca()].
#' @return `x`, invisibly; with `which`, as for [plot.ferropca()].
#' @seealso [plot.ferropca()] for fits, and [plot.ferropca_line()] for models.
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(pca_suitability(mtcars))
#' plot(pca_retain(mtcars, scale = TRUE), "rules")
#' plot(pca_rotate(pca_fit(mtcars, scale = TRUE), k = 2))
#' @family plots
#' @export
plot.ferropca_suitability <- function(x, ...) {
  show_ggplot(x, ...)
}

#' @rdname plot.ferropca_suitability
#' @export
plot.ferropca_retention <- plot.ferropca_suitability

#' @rdname plot.ferropca_suitability
#' @export
plot.ferropca_table <- plot.ferropca_suitability

#' @rdname plot.ferropca_suitability
#' @export
plot.ferropca_bootstrap <- plot.ferropca_suitability

#' @rdname plot.ferropca_suitability
#' @export
plot.ferropca_moments <- plot.ferropca_suitability

#' @rdname plot.ferropca_suitability
#' @export
plot.ferropca_rotation <- function(x, ..., which = NULL) {
  if (is.null(which)) show_ggplot(x, ...) else with_user_call(plot.ferropca(x, ..., which = which))
}
