#' Biplot
#'
#' Shows the rows as points and the variables as arrows. A row that lies far along an arrow is high
#' on that variable. Arrows that point the same way are variables that rise together.
#'
#' @details
#' One picture cannot be true both to the distances between rows and to the correlations between
#' variables, so `scaling` chooses. Here `s` is a component's standard deviation:
#'
#' | `scaling` | Rows | Arrows | What is true |
#' |---|---|---|---|
#' | `"distance"` | scores | loadings | distances between rows |
#' | `"correlation"` | scores / `s` | loadings * `s` | angles and lengths of arrows |
#' | `"symmetric"` | scores / `sqrt(s)` | loadings * `sqrt(s)` | a compromise |
#'
#' The arrows are then stretched to fill the plot. Read their values from the top and right axes.
#'
#' @inheritParams pca_plot_scores
#' @param scaling `"distance"`, `"correlation"` or `"symmetric"`.
#' @param top A whole number: the most variables to draw. The components take turns to pick their
#'   largest loadings. By default (`NULL`) all of up to 30 variables, ten evenly spaced ones of a
#'   spectrum, and otherwise 15.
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
  # Many long names need the page's width, so a short legend moves out of their way.
  wide <- sum(nchar(view$arrows$label)) > 150L && has_short_legend(view)
  room <- arrow_room(view$arrows, view$reach, wide)
  extent <- view_extent(view)
  width <- if (nrow(view$arrows) > 15L) 0.35 else 0.5
  arrows <- list(
    if (view$fade < 1) arrow_layer(view$arrows, "white", linewidth = width + 0.8),
    arrow_layer(view$arrows, ink, linewidth = width)
  )
  rows_plot(view, zero_lines(), arrows) +
    equal_aspect(c(extent$x, 0, room$x, label_room(view)), c(extent$y, 0, room$y)) +
    ggplot2::scale_x_continuous(sec.axis = own_axis) +
    ggplot2::scale_y_continuous(sec.axis = own_axis) +
    plot_titles(titles[1L], titles[2L], c("Top and right axes: the arrows.", view$notes)) +
    ggplot2::theme(
      axis.text.x.top = ggplot2::element_text(colour = ink),
      axis.text.y.right = ggplot2::element_text(colour = ink)
    ) +
    (if (wide) legend_on_top(legend.box.spacing = ggplot2::unit(0, "pt")))
}

# Whether the legend, if any, fits on one line.
has_short_legend <- function(view) {
  values <- view$points[["colour"]]
  others <- !is.null(view$shape %||% view$cells) || any(view$points$role != "Fitted rows")
  text <- c(view$colour$title, levels(values))
  !others && !is_continuous(values) && nlevels(values) <= 4L && sum(nchar(text)) <= 45L
}
