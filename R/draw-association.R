# The heat map of `pca_associate()`.

#' @rdname pca_associate
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_association <- function(object, ..., top = 25) {
  # nolint: object_name_linter.
  check_dots_empty(...)
  check_count(top)
  view <- association_view(object, top, environment())
  cells <- view$cells
  new_plot(cells, x = "column", y = "position") +
    tile_layers(cells, "r_squared", 3, name = "R\u00b2", na.value = "white") +
    ggplot2::scale_y_discrete(labels = view$labels) +
    plot_titles("Component", NULL, view$notes) +
    # A few variables would be stretched into tall strips.
    (if (length(view$labels) <= 3L) ggplot2::coord_fixed(min(1, nlevels(cells$column) / 8)))
}

#' @rdname pca_associate
#' @export
plot.ferropca_association <- function(x, ..., top = 25) {
  show_ggplot(x, ..., top = top)
}
