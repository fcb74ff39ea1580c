#' Biplot
#'
#' The rows as points and the variables as arrows, on the same two components. A row lies far along
#' an arrow if it is high on that variable.
#'
#' @details
#' The scalings share out each component's standard deviation `s` between rows and variables:
#'
#' | `scaling` | Rows | Arrows | What is true |
#' |---|---|---|---|
#' | `"distance"` | scores | loadings | distances between rows |
#' | `"correlation"` | scores / `s` | loadings * `s` | angles and lengths of arrows |
#' | `"symmetric"` | scores / `sqrt(s)` | loadings * `sqrt(s)` | a compromise |
#'
#' In each, a row times an arrow is the fitted value, centred and scaled. All arrows are then
#' stretched by one factor to fill the plot; the top and right axes are theirs.
#'
#' @inheritParams pca_plot_scores
#' @param scaling `"distance"`, `"correlation"` or `"symmetric"`.
#' @param top A whole number: the most variables to draw, those with the most variance on these
#'   components first. By default (`NULL`) all of up to 30 variables, and otherwise 15.
#' @param variables `NULL`, or the names or numbers of the variables to draw, instead of `top`.
#' @return A ggplot object, whose data is as for [pca_plot_scores()].
#' @examplesIf rlang::is_installed("ggplot2")
#' pca_plot_biplot(pca_fit(USArrests, scale = TRUE))
#' pca_plot_biplot(pca_fit(iris, scale = TRUE), scaling = "correlation", ellipse = TRUE)
#' @family plots
#' @export
pca_plot_biplot <- function(
  fit,
  components = NULL,
  ...,
  scaling = "distance",
  top = NULL,
  variables = NULL,
  colour = color,
  shape = NULL,
  label = NULL,
  ellipse = FALSE,
  centroids = FALSE,
  level = 0.95,
  newdata = NULL,
  max_labels = NULL,
  max_points = 20000,
  color = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  components <- resolve_components(fit, components)
  check_plane(fit, components, "A biplot")
  check_choice(scaling, names(biplot_powers))
  check_group_marks(ellipse, centroids, level)
  units <- biplot_units(fit, components, biplot_powers[[scaling]])
  code <- if (missing(colour)) substitute(color) else substitute(colour)
  view <- rows_view(
    fit,
    components,
    colour,
    label,
    newdata,
    max_labels,
    max_points,
    code,
    units,
    shape = shape,
    shape_code = substitute(shape),
    label_code = substitute(label)
  )
  view <- add_centroids(add_group_ellipses(view, ellipse, level), centroids)
  view <- add_arrows(view, fit, components, units, top, variables)
  ink <- arrow_colour(view)
  titles <- axis_titles(fit, components)
  own_axis <- ggplot2::sec_axis(multiply_by(1 / view$stretch))
  room <- arrow_room(view$arrows, view$reach)
  extent <- view_extent(view)
  rows_plot(view, zero_lines()) +
    (if (nrow(view$all) > 500L) arrow_layer(view$arrows, "white", linewidth = 1.3)) +
    arrow_layer(view$arrows, ink) +
    label_layer(label_table(view$points, view$arrows), ink) +
    equal_aspect(c(extent$x, 0, room$x, label_room(view)), c(extent$y, 0, room$y)) +
    ggplot2::scale_x_continuous(sec.axis = own_axis) +
    ggplot2::scale_y_continuous(sec.axis = own_axis) +
    plot_titles(titles[1L], titles[2L], view$notes) +
    ggplot2::theme(
      axis.text.x.top = ggplot2::element_text(colour = ink),
      axis.text.y.right = ggplot2::element_text(colour = ink)
    )
}
