# The heat map of `pca_associate()`.

#' @rdname pca_associate
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_association <- function(object, ..., top = 25) {
  # nolint: object_name_linter.
  check_dots_empty(...)
  check_count(top)
  view <- association_view(object, top, environment())
  cells <- view$cells
  numbers <- function(rows, colour) {
    ggplot2::geom_text(map_columns(label = "text"), cells[rows, ], colour = colour, size = 3)
  }
  dark <- cells$r_squared > 0.6 & !is.na(cells$r_squared)
  new_plot(cells, x = "column", y = "position") +
    ggplot2::geom_tile(map_columns(fill = "r_squared"), colour = "white", linewidth = 0.8) +
    (if (nlevels(cells$column) <= 10L) {
      list(numbers(dark, "white"), numbers(!dark, plot_colours[["ink"]]))
    }) +
    ggplot2::scale_fill_gradient(
      name = "R\u00b2",
      low = "#F1F5F9",
      high = plot_colours[["main"]],
      limits = 0:1,
      na.value = "white"
    ) +
    ggplot2::scale_y_discrete(labels = view$labels) +
    plot_titles("Component", NULL, view$notes) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}

#' @rdname pca_associate
#' @export
plot.ferropca_association <- function(x, ..., top = 25) {
  check_ggplot()
  print(with_user_call(autoplot.ferropca_association(x, ..., top = top)))
  invisible(x)
}

association_view <- function(table, top, call) {
  if (all(is.na(table$r_squared))) {
    abort_ferropca("There is no association to plot.", call = call)
  }
  components <- unique(table$component)
  # Variables may share a name, so they are told apart by their place within a component.
  repeats <- stats::ave(table$component, table$component, table$variable, FUN = seq_along)
  key <- paste(match(table$variable, table$variable), repeats)
  variable <- match(key, unique(key))
  strength <- vapply(split(table$r_squared, variable), max, 0, 0, na.rm = TRUE)
  chosen <- largest(strength, top)
  drawn <- utils::head(components, 20L)
  cells <- as_frame(as.list(table))
  cells$position <- factor(variable, rev(chosen))
  cells$column <- factor(table$component, drawn)
  cells$text <- paste0(
    format_fixed(table$r_squared),
    ifelse(table$p_adjusted < 0.05 & !is.na(table$p_adjusted), "*", "")
  )
  list(
    cells = frame_rows(cells, which(!is.na(cells$position) & !is.na(cells$column))),
    labels = display_text(table$variable[match(rev(chosen), variable)]),
    notes = c(
      paste0(
        "R\u00b2 is the share of a component's variance that a variable accounts for.",
        if (length(drawn) <= 10L) " *: adjusted p < 0.05."
      ),
      sample_note(length(chosen), length(strength), "variable"),
      sample_note(length(drawn), length(components), "component")
    )
  )
}
