#' Plot bootstrap intervals
#'
#' Draws each estimate as a point, and its interval as a line. Loadings whose interval includes zero
#' are grey. The loadings of a spectrum of 150 or more variables are a line, in a band.
#'
#' @param object A result of [pca_bootstrap()].
#' @param type `"loadings"`, or `"variance"` for the shares of variance.
#' @param ... Must be empty.
#' @param components `NULL` for the first components, or up to 12 of their numbers.
#' @param top A whole number: the most variables to draw. They are the largest on each component. By
#'   default (`NULL`) 30, or all of a spectrum.
#' @return A ggplot object.
#' @examplesIf rlang::is_installed("ggplot2")
#' set.seed(1)
#' intervals <- pca_bootstrap(pca_fit(mtcars, k = 2, scale = TRUE), mtcars)
#' ggplot2::autoplot(intervals)
#' ggplot2::autoplot(intervals, "variance")
#' @family plots
#' @exportS3Method ggplot2::autoplot
# nolint next: object_name_linter.
autoplot.ferropca_bootstrap <- function(
  object,
  type = "loadings",
  ...,
  components = NULL,
  top = NULL
) {
  check_dots_empty(...)
  check_choice(type, c("loadings", "variance"))
  check_count(top, null = TRUE)
  view <- intervals_view(object, type, components, top, environment())
  if (!is.null(view$axis)) {
    return(draw_profile(view, view$title))
  }
  plot <- draw_intervals(view$table) + plot_titles(view$title, NULL, view$notes)
  if (type == "variance") {
    return(plot + ggplot2::scale_x_continuous(labels = percent_labels, limits = c(0, NA)))
  }
  plot +
    sparse_axis(across = nlevels(view$table$panel)) +
    ggplot2::scale_y_discrete(labels = view$labels) +
    side_panels(min(nlevels(view$table$panel), 6L))
}

draw_intervals <- function(table) {
  table$clear <- (table$lower > 0 | table$upper < 0) %in% TRUE
  colours <- c("TRUE" = plot_colours[["main"]], "FALSE" = plot_colours[["guide"]])
  new_plot(table, x = "estimate", y = "position", colour = "clear") +
    zero_lines(horizontal = FALSE) +
    ggplot2::geom_linerange(map_columns(xmin = "lower", xmax = "upper"), na.rm = TRUE) +
    ggplot2::geom_point(size = 1.3, na.rm = TRUE) +
    ggplot2::scale_colour_manual(values = colours, guide = "none")
}
