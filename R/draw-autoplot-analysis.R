#' Plot suitability, the choice of components, or a table of loadings
#'
#' Methods of `ggplot2::autoplot()`:
#' * [pca_suitability()]: each variable's Kaiser-Meyer-Olkin measure, against the overall one.
#' * [pca_retain()]: the scree with the threshold of parallel analysis, or what each rule keeps.
#' * [pca_table()]: the loadings as a heat map, of up to 12 components.
#'
#' @param object A result of one of those functions.
#' @param type For a retention, `"scree"` or `"rules"`.
#' @param top A whole number: the most variables to draw. They are those with the lowest measure, or
#'   the largest loadings.
#' @param log `TRUE` or `FALSE`: whether the scree has a log scale.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf rlang::is_installed("ggplot2")
#' ggplot2::autoplot(pca_suitability(mtcars))
#'
#' retention <- pca_retain(mtcars, scale = TRUE)
#' ggplot2::autoplot(retention)
#' ggplot2::autoplot(retention, "rules")
#'
#' ggplot2::autoplot(pca_table(pca_fit(mtcars, scale = TRUE), k = 3))
#' @family plots
#' @name autoplot-analysis
NULL

# nolint start: object_name_linter, object_length_linter.

#' @rdname autoplot-analysis
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_suitability <- function(object, ..., top = 20) {
  check_dots_empty(...)
  check_count(top)
  view <- suitability_view(object, top, environment())
  new_plot(view$table, x = "msa", y = "position") +
    horizontal_bars("adequate", c("TRUE" = group_palette[1L], "FALSE" = group_palette[5L])) +
    limit_line(xintercept = object$kmo) +
    ggplot2::scale_x_continuous(
      limits = 0:1,
      breaks = 0:5 / 5,
      expand = ggplot2::expansion(c(0, 0.02))
    ) +
    ggplot2::scale_y_discrete(labels = view$table$label) +
    plot_titles("Kaiser-Meyer-Olkin measure", NULL, view$notes)
}

#' @rdname autoplot-analysis
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_retention <- function(object, type = "scree", ..., log = FALSE) {
  check_dots_empty(...)
  check_choice(type, c("scree", "rules"))
  check_flag(log)
  if (type == "scree") {
    view <- retention_scree(object, log)
    return(draw_scree(view, "line", choice = view$choice))
  }
  if (log) {
    abort_ferropca("{.code log = TRUE} needs {.code type = \"scree\"}.")
  }
  draw_rules(rules_view(object, environment()))
}

#' @rdname autoplot-analysis
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_table <- function(object, ..., top = 30) {
  check_dots_empty(...)
  check_count(top)
  view <- table_view(object, top, environment())
  new_plot(view$cells, x = "component", y = "position") +
    tile_layers(view$cells, "loading", 2.8, name = "Loading", na.value = "white", signed = TRUE) +
    ggplot2::scale_y_discrete(labels = view$labels) +
    plot_titles(NULL, NULL, view$notes)
}

# nolint end

draw_rules <- function(view) {
  new_plot(view$table, x = "k", y = "position") +
    horizontal_bars(
      "recommended",
      c("TRUE" = plot_colours[["main"]], "FALSE" = plot_colours[["faint"]])
    ) +
    ggplot2::geom_text(
      map_columns(label = "k"),
      hjust = -0.6,
      size = 3,
      colour = plot_colours[["ink"]]
    ) +
    ggplot2::scale_x_continuous(breaks = whole_breaks, expand = ggplot2::expansion(c(0, 0.08))) +
    plot_titles("Components to keep", NULL, view$notes)
}
