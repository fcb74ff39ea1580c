#' Plot a fit with base graphics
#'
#' These work on every fit, and need no other package. Axes carry each component's share of the
#' total variance. For ggplot2 versions with more options, see [pca_plot_scores()] and its family.
#'
#' @details
#' `screeplot()` and `biplot()` take the same arguments as for a [prcomp()] fit. The biplot of a fit
#' without scores shows only the variables.
#'
#' @param x A fit from [pca_fit()] or [pca_cov()].
#' @param which `"scree"`, `"scores"`, `"loadings"` or `"biplot"`.
#' @param npcs `NULL` for up to ten components, or a whole number of them.
#' @param type `"barplot"` or `"lines"`.
#' @param choices `NULL` for the first two components, or one or two component numbers.
#' @param scale A number from 0 to 1. With 0, distances between rows are true; with 1, the angles
#'   between arrows show the correlations.
#' @param pc.biplot `TRUE` to give the rows unit variance, or `FALSE` for a unit sum of squares, as
#'   in [biplot.prcomp()].
#' @param xlabs,ylabs `NULL`, or labels for each of the rows and of the variables.
#' @param col `NULL`, or one or two colours: for the rows, and for the arrows.
#' @param cex A positive number: the size of labels.
#' @param top,variables How many variables to draw, or which, as in [pca_plot_biplot()].
#' @param colour,shape,newdata What gives the rows their colours and symbols, and more rows to draw,
#'   as in [pca_plot_scores()].
#' @param ... For `plot()`, arguments of `screeplot()` or `biplot()`; scores take `choices`,
#'   `colour`, `shape`, `label` and `newdata`, and loadings `choices`, `top` and `variables`.
#'   Others, such as `main`, `xlim` and `asp = NA`, go to [plot.default()] or [barplot()].
#' @return The plotted values, invisibly: a data frame, or for a biplot a list of `rows` and
#'   `variables`.
#' @examples
#' fit <- pca_fit(iris, k = 3, scale = TRUE)
#' plot(fit)
#' screeplot(fit, type = "lines")
#' plot(fit, which = "scores", main = "Irises")
#' biplot(pca_fit(USArrests, scale = TRUE))
#' @export
plot.ferropca <- function(x, ..., which = "scree") {
  check_choice(which, c("scree", "scores", "loadings", "biplot"))
  fit <- as_fit(x)
  with_user_call(switch(
    which,
    scree = screeplot.ferropca(fit, ...),
    scores = base_scores(fit, ...),
    loadings = base_loadings(fit, ...),
    biplot = biplot.ferropca(fit, ...)
  ))
}

#' @rdname plot.ferropca
#' @importFrom stats screeplot
#' @export
screeplot.ferropca <- function(x, npcs = NULL, type = "barplot", ...) {
  logged <- isTRUE(grepl("y", list(...)[["log"]], fixed = TRUE))
  view <- scree_view(as_unrotated_fit(x), npcs, log = logged)
  check_string(type)
  types <- c("barplot", "lines")
  type <- c(types, type)[pmatch(type, types, nomatch = 3L)]
  check_choice(type, types)
  table <- view$table
  heights <- table$height * if (view$shares) 100 else 1
  defaults <- list(
    xlab = "Component",
    ylab = if (view$shares) "Share of variance (%)" else "Variance",
    ylim = if (!logged) c(0, 1.1 * max(heights, 1e-300)),
    col = plot_colours[["main"]],
    las = 1
  )
  if (type == "barplot") {
    bars <- list(height = heights, names.arg = table$component, border = NA)
    at <- draw_with(graphics::barplot, c(bars, defaults), ...)
  } else {
    at <- table$component
    line <- list(x = at, y = heights, type = "b", pch = 16, bty = "l", xaxt = "n")
    draw_with(graphics::plot.default, c(line, defaults), ...)
    graphics::axis(1, if (length(at) <= 20L) at else whole_breaks(range(at)))
  }
  if (view$shares && length(at) <= 12L && !isTRUE(list(...)$horiz)) {
    place <- c(if (type == "lines") 0 else 0.5, -0.8)
    graphics::text(at, heights, format_share(table$height), adj = place, cex = 0.75, xpd = NA)
  }
  base_notes(view$notes)
  invisible(table[names(table) != "height"])
}

#' @rdname plot.ferropca
#' @importFrom stats biplot
#' @export
biplot.ferropca <- function(
  x,
  choices = NULL,
  scale = 1,
  pc.biplot = FALSE, # nolint: object_name_linter.
  ...,
  xlabs = NULL,
  ylabs = NULL,
  col = NULL,
  cex = 0.75,
  colour = NULL,
  shape = NULL,
  newdata = NULL,
  top = NULL,
  variables = NULL
) {
  fit <- as_fit(x)
  call <- environment()
  components <- resolve_components(fit, choices)
  if (!is_number(scale) || scale < 0 || scale > 1) {
    abort_argument(scale, "a number from 0 to 1", "scale", call)
  }
  if (!is.numeric(cex) || !isTRUE(cex[1L] > 0)) {
    abort_argument(cex, "a positive number", "cex", call)
  }
  check_flag(pc.biplot)
  if (!is.null(ylabs)) {
    rownames(fit$rotation) <- row_values(matrix_table(fit$rotation), ylabs, "ylabs", call)
  }
  if (is.null(fit[["x"]]) && is.null(newdata)) {
    view <- coordinates_view(fit, components, top, variables, call)
    view$notes <- c("The fit has no scores to draw.", view$notes)
    return(invisible(list(rows = NULL, variables = base_variables(view, ...))))
  }
  root <- sqrt(max(fit$details$n, 1, na.rm = TRUE))
  units <- biplot_units(fit, components, scale) * root^scale / if (pc.biplot) root else 1
  if (!is.null(xlabs) && !is.null(fit[["x"]])) {
    xlabs <- row_values(own_subjects(fit), xlabs, "xlabs", call)
  }
  code <- substitute(colour)
  view <- rows_view(
    fit,
    components,
    colour,
    xlabs,
    newdata,
    colour_code = code,
    units = units,
    shape = shape,
    shape_code = substitute(shape)
  )
  view$colour$fixed <- col[1L] %||% view$colour$fixed
  ink <- utils::tail(col, 1L) %||% arrow_colour(view)
  if (length(components) == 1L) {
    view <- along_one_line(view)
  }
  view <- add_arrows(view, fit, components, units, top, variables)
  base_biplot(view, axis_titles(fit, components), ink, cex[1L], ...)
}

base_scores <- function(
  fit,
  choices = NULL,
  ...,
  colour = NULL,
  shape = NULL,
  label = NULL,
  newdata = NULL
) {
  components <- resolve_components(fit, choices)
  view <- rows_view(
    fit,
    components,
    colour,
    label,
    newdata,
    colour_code = substitute(colour),
    shape = shape,
    shape_code = substitute(shape),
    label_code = substitute(label)
  )
  plane <- length(components) == 2L
  extent <- view_extent(view)
  base_frame(
    legend_room(extent$x, rows_key(view, ...)),
    extent$y,
    c(if (!plane) "Row", axis_titles(fit, components)),
    plane,
    ...
  )
  legend <- base_rows(view, ...)
  base_labels(label_table(view$points), legend)
  base_notes(view$notes)
  invisible(view$points)
}

base_loadings <- function(fit, choices = NULL, ..., top = NULL, variables = NULL) {
  if (!is.null(top %||% variables) || !has_smooth_loadings(fit)) {
    view <- coordinates_view(fit, resolve_components(fit, choices), top, variables, environment())
    return(invisible(base_variables(view, ...)))
  }
  components <- resolve_components(fit, choices, default = 3L, most = length(group_palette))
  view <- loadings_profile(fit, components, variable_axis(fit))
  table <- view$table
  colours <- group_colours(length(components))
  base_frame(table$x, table$loading, c(view$axis$title, "Loading"), FALSE, ...)
  Map(graphics::lines, split(table[c("x", "loading")], table$panel), col = colours, lwd = 1.5)
  key <- list(labels = levels(table$panel), swatches = colours)
  base_legend(list(x = table$x, y = table$loading), key)
  base_notes(view$notes)
  invisible(table)
}

# Draws a `coordinates_view()`, and returns its arrows.
base_variables <- function(view, ...) {
  bounds <- 1.2 * range(view$arrows$x, 0)
  if (length(view$titles) == 2L) {
    base_frame(bounds, 1.1 * range(view$arrows$y, 0), view$titles, TRUE, ...)
  } else {
    base_frame(bounds, c(0, 1), c(view$titles, ""), FALSE, yaxt = "n", ...)
  }
  base_arrows(view$arrows, plot_colours[["main"]])
  base_labels(label_table(arrows = view$arrows), strong = plot_colours[["ink"]])
  base_notes(view$notes)
  view$arrows
}

base_biplot <- function(view, titles, ink, cex, ...) {
  plane <- length(titles) == 2L
  arrows <- if (plane) view$arrows else stack_arrows(view$arrows, view$reach)
  extent <- view_extent(view)
  x <- legend_room(c(extent$x, 0, 1.25 * arrows$x), rows_key(view))
  y <- c(extent$y, if (plane) 0 else -0.2 * view$reach, 1.1 * arrows$y)
  given <- list(...)
  frame <- list(x = x, y = y, titles = c(titles, ""), equal = plane, yaxt = if (plane) "s" else "n")
  # These options of `biplot.default()` are not graphical parameters.
  passed <- given[!rlang::names2(given) %in% c("main", "var.axes", "expand", "arrow.len")]
  do.call(draw_with, c(list(base_frame, frame), passed), quote = TRUE)
  # Above the arrows' axis.
  graphics::title(main = given[["main"]], line = 2.6)
  stretch <- view$stretch * (given[["expand"]] %||% 1)
  variables <- view$arrows
  variables[c("x", if (plane) "y")] <- variables[c("x", if (plane) "y")] / view$stretch
  arrows[c("x", if (plane) "y")] <- variables[c("x", if (plane) "y")] * stretch
  for (side in c(3L, if (plane) 4L)) {
    ticks <- pretty(graphics::par("usr")[if (side == 3L) 1:2 else 3:4] / stretch)
    graphics::axis(side, ticks * stretch, ticks, col.axis = ink, col.ticks = ink, cex.axis = 0.8)
  }
  legend <- base_rows(view, pch = given[["pch"]])
  if (!isFALSE(given[["var.axes"]])) {
    head <- given[["arrow.len"]] %||% 0.08
    if (view$fade < 1) {
      base_arrows(arrows, "white", head, width = 3.5)
    }
    base_arrows(arrows, ink, head)
  }
  base_labels(label_table(view$points, arrows), legend, ink, cex)
  base_notes(view$notes)
  invisible(list(rows = view$points, variables = variables))
}
