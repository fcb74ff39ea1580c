#' Score plot
#'
#' The rows on two components, at equal aspect, so that distances on the page are true. With one
#' component, the scores are drawn against the row number.
#'
#' @details
#' More than `max_points` rows are drawn as a density. If they are coloured, an even sample is drawn
#' instead, which keeps small groups and the rows farthest out. Ellipses use every row that shaped
#' the fit, with its weight. The caption says what was left out; `+ ggplot2::labs(caption = NULL)`
#' removes it.
#'
#' Labels are placed as the plot is drawn, and never overlap. If a small plot has no room for some,
#' a note in its corner counts them.
#'
#' @inheritParams pca_plot_scree
#' @param components `NULL` for the first two components, or one or two component numbers.
#' @param colour,color What colours the rows: the name of a column that the fit set aside, a vector
#'   with one value for each row, one colour such as `"grey40"`, or `FALSE`. By default, the first
#'   set-aside column that makes two to eight groups. Numbers and dates get a gradient; use
#'   `factor()` if they are codes for groups.
#' @param label What names the rows: the name of a set-aside column, a vector, `TRUE` for the row
#'   names or numbers, or `FALSE`. By default, the row names if there are any.
#' @param ellipse `FALSE`; `TRUE` for the ellipse that holds `level` of a normal distribution fitted
#'   to each group; or `"mean"` for the confidence region of each group's mean. A group needs three
#'   rows; a message names those that have too few.
#' @param t2 `TRUE` or `FALSE`: whether to draw the limit of Hotelling's T2 on the plotted
#'   components. With `newdata` it is the limit for new rows.
#' @param level A number in (0, 1): the level of the ellipses.
#' @param newdata `NULL`, or more rows to draw, as for [predict.ferropca()]. If the fit has no
#'   scores, they are drawn alone, and `colour` and `label` refer to them.
#' @param max_labels `NULL`, or a whole number of rows to name, those farthest out first. By default
#'   all of up to 60 rows, and otherwise 10, or 40 if `label` is given. No more than 400 are named.
#' @param max_points A whole number: the most rows to draw one by one.
#' @return A ggplot object. Its data has `row`, `label`, the scores `x` and `y`, `colour`, and the
#'   set-aside columns, so that you can facet by them.
#' @examplesIf rlang::is_installed("ggplot2")
#' pca_plot_scores(pca_fit(iris), ellipse = TRUE)
#'
#' fit <- pca_fit(USArrests[1:45, ], scale = TRUE)
#' pca_plot_scores(fit, colour = state.region[1:45], newdata = USArrests[46:50, ])
#' pca_plot_scores(fit, c(1, 3), label = FALSE) + ggplot2::labs(title = "Arrests in 1973")
#' @family plots
#' @export
pca_plot_scores <- function(
  fit,
  components = NULL,
  ...,
  colour = color,
  label = NULL,
  ellipse = FALSE,
  t2 = FALSE,
  level = 0.95,
  newdata = NULL,
  max_labels = NULL,
  max_points = 20000,
  color = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  call <- environment()
  components <- resolve_components(fit, components)
  check_ellipse(ellipse, call)
  check_flag(t2)
  check_fraction(level)
  plane <- length(components) == 2L
  if (!plane && !isFALSE(ellipse)) {
    abort_ferropca("{.arg ellipse} needs two components, but the plot has one.")
  }
  code <- if (missing(colour)) substitute(color) else substitute(colour)
  view <- rows_view(fit, components, colour, label, newdata, max_labels, max_points, code)
  view <- add_group_ellipses(view, ellipse, level)
  if (t2) {
    view <- add_t2_limit(view, fit, components, level, !is.null(newdata), call)
  }
  draw_scores(view, axis_titles(fit, components))
}

draw_scores <- function(view, titles) {
  plane <- length(titles) == 2L
  titles <- c(if (!plane) "Row", titles)
  extent <- view_extent(view)
  rows_plot(view, zero_lines(vertical = plane)) +
    label_layer(label_table(view$points)) +
    (if (plane) equal_aspect(c(extent$x, label_room(view)), extent$y) else row_axis()) +
    plot_titles(titles[1L], titles[2L], view$notes)
}

add_t2_limit <- function(view, fit, components, level, new, call) {
  check_no_categories(fit, "draw a limit of T2 for", "The limit assumes numbers.", call)
  if (length(components) > most_distance_components(unrotated_fit(fit))) {
    abort_ferropca("The fit has too few rows for a limit of T2 on these components.", call = call)
  }
  limit <- t2_rule(unrotated_fit(fit), length(components), new)$limit(level)
  sdev <- fit$sdev[components]
  correlations <- component_correlations(fit)[components, components] %||% diag(length(sdev))
  view$t2 <- if (length(components) == 2L) {
    cbind(ellipse_outline(c(0, 0), correlations * tcrossprod(sdev), limit), group = 1L)
  } else {
    ends <- range(view_extent(view)$x)
    data.frame(x = ends, y = rep(c(-1, 1), each = 2L) * sdev * sqrt(limit), group = c(1, 1, 2, 2))
  }
  view$notes <- c(
    view$notes,
    paste0(
      "Dashed: the ",
      format_level(level),
      " limit of Hotelling's T\u00b2",
      if (new) " for new rows",
      "."
    )
  )
  view
}

row_axis <- function() {
  ggplot2::scale_x_continuous(breaks = whole_breaks, labels = format_count)
}

view_extent <- function(view) {
  parts <- view[intersect(c("points", "cells", "ellipses", "t2"), names(view))]
  lapply(c(x = "x", y = "y"), function(axis) range(unlist(lapply(parts, `[[`, axis))))
}

# Limits of x that leave space beside the cloud for its labels, since text is wide.
label_room <- function(view) {
  labels <- view$points$label[view$points$named]
  if (length(labels) > 0L) {
    extent <- view_extent(view)
    margin <- min(0.012 * mean(nchar(labels)), 0.2) * max(diff(extent$x), diff(extent$y))
    extent$x + c(-1, 1) * margin
  }
}

# The plot of a `rows_view()`, with the layers `below` under the rows.
rows_plot <- function(view, below) {
  points <- view$points
  values <- points$colour
  if (is_continuous(values)) {
    points$colour <- as.double(values)
  }
  new_plot(points, x = "x", y = "y") +
    (if (!is.null(view$cells)) density_layers(view$cells)) +
    below +
    ellipse_tint(view$ellipses) +
    point_layers(points, view$colour$fixed) +
    ellipse_outlines(view) +
    # A title given to the scale would override the user's own `labs()`.
    (if (!is.null(values)) list(colour_scale(values), ggplot2::labs(colour = view$colour$title))) +
    (if (nlevels(values) > length(group_palette)) group_name_layer(points))
}

ellipse_tint <- function(ellipses) {
  if (!is.null(ellipses$colour)) {
    tint <- quote(ggplot2::after_scale(ggplot2::alpha(colour, 0.1)))
    mapping <- map_columns(group = "group", colour = "colour", fill = tint)
    ggplot2::geom_polygon(mapping, ellipses, linetype = "blank", show.legend = FALSE)
  }
}

ellipse_outlines <- function(view) {
  crowded <- nrow(view$all) > 1000L
  outline <- function(data, colour, ...) {
    if (is.null(data)) {
      return(NULL)
    }
    path <- function(mapping, ...) ggplot2::geom_path(mapping, data, ..., show.legend = FALSE)
    plain <- map_columns(group = "group")
    list(
      # A white edge keeps the line visible over a mass of points.
      if (crowded) path(plain, colour = "white", linewidth = 1.2),
      if (is.null(data$colour)) {
        path(plain, colour = plot_colours[[colour]], linewidth = 0.5, ...)
      } else {
        path(map_columns(group = "group", colour = "colour"), linewidth = 0.5)
      }
    )
  }
  c(outline(view$ellipses, "ink"), outline(view$t2, "accent", linetype = "dashed"))
}

role_shapes <- c("Fitted rows" = 19, "Supplementary rows" = 21, "New rows" = 23)

point_layers <- function(points, fixed) {
  mixed <- any(points$role != "Fitted rows")
  layer <- function(rows, colour, ...) {
    mapping <- map_columns(colour = if (is.null(colour)) "colour", shape = if (mixed) "role")
    style <- c(list(...), if (!mixed) list(shape = 19), if (!is.null(colour)) list(colour = colour))
    do.call(ggplot2::geom_point, c(list(mapping, if (mixed) points[rows, ]), style))
  }
  own <- points$role == "Fitted rows"
  style <- point_style(sum(own))
  layers <- list(layer(own, fixed, size = style$size, alpha = style$alpha, stroke = 0.2))
  if (!mixed) {
    return(layers)
  }
  size <- point_style(sum(!own))$size
  plain <- if (all(is.na(points$colour[!own]))) plot_colours[["ink"]]
  roles <- intersect(names(role_shapes), points$role)
  c(
    layers,
    layer(!own, plain, size = size, stroke = size / 2.5, fill = "white"),
    ggplot2::scale_shape_manual(name = NULL, values = role_shapes, limits = roles)
  )
}

# Too many colours cannot be told apart, so each group is also named where it lies.
group_name_layer <- function(points) {
  if (nlevels(points$colour) > 60L) {
    return(NULL)
  }
  middle <- function(axis) as.vector(tapply(points[[axis]], points$colour, stats::median))
  names <- new_frame(x = middle("x"), y = middle("y"), label = levels(points$colour))
  names$angle <- pi / 2
  label_layer(names[!is.na(names$x), ], plot_colours[["ink"]])
}
