#' Score plots of every pair of components
#'
#' Shows the rows on several components at once. Use it to look for groups, batches or outliers that
#' the first two components miss.
#'
#' @details
#' Each axis is stretched to fill its panel, so compare patterns between panels, not distances. Of
#' more than `max_points` rows, every panel shows the same even sample, which keeps small groups and
#' the rows farthest out. Ellipses and centroids use all rows.
#'
#' @inheritParams pca_plot_scores
#' @param components `NULL` for the first four components, or two to eight component numbers.
#' @param label `FALSE`, or what names the rows: `TRUE` for their names or numbers, the name of a
#'   set-aside column, or a vector.
#' @param max_labels A whole number: the most rows to name, those farthest out first.
#' @param max_points A whole number: about the most rows to draw in each panel.
#' @return A ggplot object. Its data is as for [pca_plot_scores()], once for each panel, whose
#'   components are in `across` and `up`.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(iris, scale = TRUE)
#' pca_plot_pairs(fit)
#' pca_plot_pairs(fit, 1:3, shape = Species, ellipse = TRUE)
#' @family plots
#' @export
pca_plot_pairs <- function(
  fit,
  components = NULL,
  ...,
  colour = color,
  shape = NULL,
  label = FALSE,
  ellipse = FALSE,
  centroids = FALSE,
  level = 0.95,
  newdata = NULL,
  max_labels = 5,
  max_points = 5000,
  color = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  left_out <- is.null(components)
  components <- resolve_components(fit, components, default = 4L, most = 8L)
  check_plane(fit, components, "A plot of pairs")
  check_group_marks(ellipse, centroids, level)
  view <- rows_view(
    fit,
    components,
    colour,
    label,
    newdata,
    max_labels,
    max_points,
    if (missing(colour)) substitute(color) else substitute(colour),
    density = FALSE,
    shape = shape,
    shape_code = substitute(shape),
    label_code = substitute(label)
  )
  view$notes <- c(view$notes, if (left_out) components_note(fit, components))
  draw_pairs(pairs_view(view, axis_titles(fit, components), ellipse, level, centroids))
}

draw_pairs <- function(view) {
  # Frames and axes are drawn only in the panels that have a pair.
  frame <- function(geom, ..., colour = plot_colours[["guide"]]) {
    geom(map_columns(...), view$panels, colour = colour, linewidth = 0.3)
  }
  many <- nlevels(view$panels$up) > 4L
  below <- list(
    ggplot2::geom_rect(
      map_columns(xmin = "low", xmax = Inf, ymin = -Inf, ymax = Inf),
      cbind(view$panels, low = -Inf),
      fill = NA,
      colour = plot_colours[["guide"]],
      linewidth = 0.4,
      inherit.aes = FALSE
    ),
    frame(ggplot2::geom_hline, yintercept = 0, colour = "#DDE1E6"),
    frame(ggplot2::geom_vline, xintercept = 0, colour = "#DDE1E6")
  )
  title <- ggplot2::element_text(face = "plain", hjust = 0.5, size = if (many) 8 else 10)
  rows_plot(view, below) +
    sparse_axis() +
    sparse_axis(ggplot2::scale_y_continuous) +
    ggplot2::facet_grid(
      "up ~ across",
      scales = "free",
      switch = "both",
      labeller = ggplot2::label_wrap_gen(if (many) 8L else 16L)
    ) +
    plot_titles(NULL, NULL, view$notes) +
    ggplot2::theme(
      panel.grid.major = ggplot2::element_blank(),
      panel.spacing.x = ggplot2::unit(if (many) 0.5 else 1, "lines"),
      strip.placement = "outside",
      strip.clip = "off",
      strip.text = title
    )
}
