#' Plot bootstrap intervals
#'
#' Draws each estimate as a point, and its interval as a line. Loadings whose interval includes zero
#' are grey.
#'
#' @param object A result of [pca_bootstrap()].
#' @param type `"loadings"`, or `"variance"` for the shares of variance.
#' @param ... Must be empty.
#' @param components `NULL` for the first components, or up to 12 of their numbers.
#' @param top A whole number: the most variables to draw. They are the largest on each component.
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
  top = 30
) {
  check_dots_empty(...)
  check_choice(type, c("loadings", "variance"))
  check_count(top)
  details <- object$details
  labels <- make.unique(display_text(details$labels), " ")
  estimates <- matrix(object$loadings$estimate, ncol = length(labels))
  default <- if (type == "variance") 12L else 6L
  components <- resolve_components(list(rotation = estimates), components, default, most = 12L)
  notes <- c(
    paste0("Lines: ", format_level(details$level), " bootstrap intervals."),
    sample_note(length(components), length(labels), "component")
  )
  if (type == "variance") {
    table <- frame_rows(object$variance, components)
    table$position <- factor(table$component, rev(components), rev(labels[components]))
    return(
      draw_intervals(table) +
        ggplot2::scale_x_continuous(labels = percent_labels, limits = c(0, NA)) +
        plot_titles("Share of variance", NULL, notes)
    )
  }
  estimates <- estimates[, components, drop = FALSE]
  rows <- utils::head(grouped_rows(estimates, max(top, length(components))), top)
  table <- frame_rows(object$loadings, c(outer(rows, (components - 1L) * nrow(estimates), `+`)))
  table$position <- factor(rep(rows, length(components)), rev(rows))
  table$panel <- factor(table$component, components, labels[components])
  notes <- c(
    paste0("Loadings are ", details$meaning, "."),
    notes,
    "Grey: the interval includes zero.",
    sample_note(length(rows), nrow(estimates), "variable")
  )
  draw_intervals(table) +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::scale_y_discrete(labels = display_text(object$loadings$variable[rev(rows)])) +
    ggplot2::facet_wrap("panel", ncol = min(length(components), 6L)) +
    plot_titles("Loading", NULL, paste(notes, collapse = " ")) +
    ggplot2::theme(
      panel.spacing.x = ggplot2::unit(1, "lines"),
      strip.text = ggplot2::element_text(size = ggplot2::rel(0.75), margin = ggplot2::margin(b = 4))
    )
}

draw_intervals <- function(table) {
  table$clear <- (table$lower > 0 | table$upper < 0) %in% TRUE
  colours <- c("TRUE" = plot_colours[["main"]], "FALSE" = plot_colours[["guide"]])
  new_plot(table, x = "estimate", y = "position", colour = "clear") +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["guide"]], linewidth = 0.35) +
    ggplot2::geom_linerange(map_columns(xmin = "lower", xmax = "upper"), na.rm = TRUE) +
    ggplot2::geom_point(size = 1.3, na.rm = TRUE) +
    ggplot2::scale_colour_manual(values = colours, guide = "none")
}
