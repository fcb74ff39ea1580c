#' Contribution plot
#'
#' Shows which variables or rows make up most of some components. A bar that passes the dashed line
#' contributes more than the average. Over several components, each counts in proportion to its
#' variance.
#'
#' @inheritParams pca_plot_scree
#' @param components `NULL` for the first two components, or up to eight component numbers.
#' @param of `"variables"` or `"rows"`.
#' @param top A whole number: the most bars to draw.
#' @param label For rows: `NULL` for their names, the name of a set-aside column, or a vector.
#' @return A ggplot object. Its data has the position `index` and its `label`, `component`, and
#'   `contribution`, in percent of the components together.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(USArrests, scale = TRUE)
#' pca_plot_contributions(fit, 1)
#' pca_plot_contributions(fit, 1:2, of = "rows", top = 10)
#' @family plots
#' @export
pca_plot_contributions <- function(
  fit,
  components = NULL,
  ...,
  of = "variables",
  top = 15,
  label = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  call <- environment()
  components <- resolve_components(fit, components, most = length(group_palette))
  check_choice(of, c("variables", "rows"))
  check_count(top)
  if (of == "rows") {
    fit_scores(fit, arg = NULL, call)
    label <- column_or_value(own_subjects(fit), label, substitute(label))
  } else if (!is.null(label)) {
    abort_ferropca("{.arg label} needs {.code of = \"rows\"}.")
  }
  draw_contributions(contributions_view(fit, components, of, top, label, call))
}

draw_contributions <- function(view) {
  colours <- group_palette[c(1L, 6L, 3L, 5L, 4L, 2L, 7L, 8L)]
  new_plot(view$table, x = "contribution", y = "position") +
    ggplot2::geom_col(
      map_columns(fill = "part"),
      width = 0.72,
      orientation = "y",
      position = ggplot2::position_stack(reverse = TRUE),
      show.legend = nlevels(view$table$part) > 1L
    ) +
    limit_line(xintercept = view$uniform) +
    ggplot2::scale_fill_manual(name = NULL, values = colours) +
    ggplot2::scale_x_continuous(
      labels = percentage_labels,
      expand = ggplot2::expansion(c(0, 0.04))
    ) +
    ggplot2::scale_y_discrete(labels = view$labels) +
    plot_titles(view$title, NULL, view$notes) +
    legend_on_top(panel.grid.major.y = ggplot2::element_blank())
}

percentage_labels <- function(percentages) {
  percent_labels(percentages / 100)
}
