#' Loading plot
#'
#' Shows what the components are made of: how strongly each variable goes with each of them, and in
#' which direction.
#'
#' @details
#' | `type` | Shows |
#' |---|---|
#' | `"circle"` | Correlations with two components. They show arrows near the circle well. |
#' | `"arrows"` | The loadings themselves on two components. |
#' | `"lines"` | Loadings as a spectrum. Names such as `"900 nm"` give the axis. |
#' | `"bars"` | Each component's largest loadings, in a panel of its own. |
#' | `"levels"` | For a fit with categories: each level, at the mean scores of its rows. |
#' | `"eta_squared"` | For such a fit: how much of each component a whole variable explains. |
#'
#' If the fit cannot give correlations, `"circle"` draws the loadings times the standard deviations,
#' and no circle.
#'
#' @inheritParams pca_plot_scree
#' @param components `NULL` for the first two components (three for `"lines"`, and up to 12 for a
#'   rotation's `"bars"`), or component numbers: up to 12 for `"lines"` and `"bars"`, and two
#'   otherwise.
#' @param type `"circle"`, `"arrows"`, `"lines"`, `"bars"`, `"levels"` or `"eta_squared"`. By
#'   default (`NULL`) it is `"levels"` for a fit with categories, `"lines"` for 30 or more variables
#'   whose loadings change smoothly (unless `top` or `variables` picks some), and otherwise
#'   `"circle"` for two unrotated components.
#' @param top A whole number: the most variables to give arrows, or bars in each panel. Those with
#'   the largest loadings come first, and the others are dots. By default (`NULL`) all of up to 30
#'   variables, and otherwise 10 to 15. Up to 40 levels are named.
#' @param variables `NULL`, or the names or numbers of the variables to give arrows or bars, instead
#'   of `top`.
#' @param colour `NULL`, or `"cos2"` to colour the circle's arrows by how well it shows them.
#' @param supplementary `NULL`, or numeric variables that were not fitted, to add to the circle: see
#'   [pca_variables()].
#' @param along `NULL`, or for `"lines"` one number for each variable, such as its wavelength.
#' @return A ggplot object. Its data has the position `variable` and its `label`, with `x` and `y`
#'   on a plane, and otherwise `component` and `loading`.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(mtcars, scale = TRUE)
#' pca_plot_loadings(fit)
#' pca_plot_loadings(fit, 1:3, type = "bars")
#'
#' # Each row is a profile across a hill.
#' pca_plot_loadings(pca_fit(volcano))
#' @family plots
#' @export
pca_plot_loadings <- function(
  fit,
  components = NULL,
  ...,
  type = NULL,
  top = NULL,
  variables = NULL,
  colour = NULL,
  supplementary = NULL,
  along = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  call <- environment()
  check_count(top, null = TRUE)
  type <- type %||%
    loadings_type(fit, components, supplementary, along, !is.null(top %||% variables))
  check_choice(type, c("circle", "arrows", "lines", "bars", "levels", "eta_squared"))
  if (!is.null(supplementary) && type != "circle") {
    abort_ferropca("{.arg supplementary} needs {.code type = \"circle\"}.")
  }
  if (!is.null(colour) && !(identical(colour, "cos2") && type == "circle")) {
    abort_ferropca("{.arg colour} must be {.str cos2}, and needs {.code type = \"circle\"}.")
  }
  if (!is.null(variables) && !type %in% c("circle", "arrows", "bars")) {
    abort_ferropca(
      "{.arg variables} needs the {.arg type} {.str circle}, {.str arrows} or {.str bars}."
    )
  }
  if (!is.null(top) && type == "lines") {
    abort_ferropca(c(
      "Lines show every variable, so they take no {.arg top}.",
      i = "Use {.code type = \"bars\"}."
    ))
  }
  if (!is.null(along) && type != "lines") {
    abort_ferropca("{.arg along} needs {.code type = \"lines\"}.")
  }
  default <- switch(type, lines = 3L, bars = if (is_rotated(fit)) 12L else 2L, 2L)
  most <- if (type %in% c("lines", "bars")) 12L else 2L
  components <- resolve_components(fit, components, default, most)
  axis <- if (type == "lines") variable_axis(fit, along, substitute(along), call)
  switch(
    type,
    circle = draw_circle(circle_view(fit, components, top, variables, supplementary, colour, call)),
    arrows = draw_circle(arrows_view(fit, components, top, variables, call)),
    lines = ,
    bars = draw_profile(loadings_profile(fit, components, axis, top, variables, call), "Loading"),
    draw_categories(categories_view(fit, components, type, top %||% 40L, call))
  )
}

draw_circle <- function(view) {
  variables <- view$variables
  arrows <- variables[variables$named, ]
  others <- variables[!variables$named, ]
  reach <- if (view$circle) 1 else max(abs(c(variables$x, variables$y)))
  room <- arrow_room(arrows, reach)
  ring <- function(radius, ...) {
    outline <- ellipse_outline(c(0, 0), diag(2L), radius^2, 240L)
    ggplot2::geom_path(data = outline, colour = plot_colours[["guide"]], ...)
  }
  breaks <- if (view$circle) seq(-1, 1, by = 0.5) else ggplot2::waiver()
  bounds <- if (view$circle) c(-1.05, 1.05) else 0
  main <- if (is.null(variables$colour)) plot_colours[["main"]]
  new_plot(variables, x = "x", y = "y") +
    zero_lines() +
    (if (view$circle) ring(1, linewidth = 0.5)) +
    background_variables(others) +
    arrow_layer(arrows[!arrows$supplementary, ], main) +
    (if (any(arrows$supplementary)) arrow_layer(arrows[arrows$supplementary, ], linetype = "22")) +
    (if (is.null(main)) list(colour_scale(variables$colour), ggplot2::labs(colour = "cos2"))) +
    label_layer(label_table(arrows = arrows)) +
    equal_aspect(c(bounds, variables$x, room$x), c(bounds, variables$y, room$y)) +
    ggplot2::scale_x_continuous(breaks = breaks) +
    ggplot2::scale_y_continuous(breaks = breaks) +
    plot_titles(view$titles[1L], view$titles[2L], view$notes)
}

background_variables <- function(variables) {
  if (nrow(variables) > 20000L) {
    return(density_layers(density_cells(variables$x, variables$y), "Variables"))
  }
  style <- point_style(nrow(variables))
  if (nrow(variables) > 0L) {
    ggplot2::geom_point(
      data = variables,
      colour = plot_colours[["guide"]],
      shape = 16,
      size = style$size * 0.7,
      alpha = style$alpha
    )
  }
}

draw_categories <- function(view) {
  points <- view$points
  named <- points[points$named, ]
  new_plot(points, x = "x", y = "y") +
    zero_lines() +
    background_variables(points[!points$named, ]) +
    ggplot2::geom_point(data = named, colour = plot_colours[["main"]], shape = 17, size = 2.3) +
    label_layer(label_table(named)) +
    equal_aspect(c(points$x, view$ends, label_room(view)), c(points$y, view$ends)) +
    plot_titles(view$titles[1L], view$titles[2L], view$notes)
}
