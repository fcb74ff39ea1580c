# The heat map of `pca_associate()`.

#' @rdname pca_associate
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_association <- function(object, ..., top = 25) {
  # nolint: object_name_linter.
  check_dots_empty(...)
  check_count(top)
  view <- association_view(object, top, environment())
  cells <- view$cells
  label <- if (nlevels(cells$column) <= 10L) "text"
  new_plot(cells, x = "column", y = "position") +
    share_tiles(cells, "r_squared", label, size = 3, name = "R\u00b2", na.value = "white") +
    ggplot2::scale_y_discrete(labels = view$labels) +
    plot_titles("Component", NULL, view$notes)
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
