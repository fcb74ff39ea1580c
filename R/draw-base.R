#' Plot a fit with base graphics
#'
#' These work on every fit, and need no other package. Axes carry each component's share of the
#' total variance. For ggplot2 versions with more options, see [pca_plot_scores()] and its family.
#'
#' @details
#' `screeplot()` and `biplot()` take the arguments that they take for a [prcomp()] fit. Labels never
#' overlap. The biplot of a fit without scores shows the variables alone,
#' and that of one component shows the rows along a line.
#'
#' @param x A fit from [pca_fit()] or [pca_cov()].
#' @param which `"scree"`, `"scores"`, `"loadings"` or `"biplot"`.
#' @param npcs `NULL` for up to ten components, or a whole number of them.
#' @param type `"barplot"` or `"lines"`.
#' @param choices `NULL` for the first two components, or one or two component numbers.
#' @param scale A number from 0 to 1: the power of the standard deviations that is moved from the
#'   rows to the arrows. 0 keeps distances between rows, and 1 correlations between variables.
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
  view <- scree_view(as_unrotated_fit(x), npcs)
  check_string(type)
  types <- c("barplot", "lines")
  type <- c(types, type)[pmatch(type, types, nomatch = 3L)]
  check_choice(type, types)
  table <- view$table
  heights <- table$height * if (view$shares) 100 else 1
  defaults <- list(
    xlab = "Component",
    ylab = if (view$shares) "Share of variance (%)" else "Variance",
    ylim = c(0, 1.1 * max(heights, 1e-300)),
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
    variables <- base_variables(
      fit,
      components,
      top,
      variables,
      "The fit has no scores to draw.",
      ...
    )
    return(invisible(list(rows = NULL, variables = variables)))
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
  ink <- utils::tail(col, 1L) %||%
    arrow_colour(view)
  if (length(components) == 1L) {
    view <- along_one_line(view)
  }
  view <- add_arrows(view, fit, components, units, top, variables)
  base_biplot(view, axis_titles(fit, components), ink, cex[1L], ...)
}

# Calls a base graphics function, where the user's arguments replace the defaults.
draw_with <- function(draw, defaults, ...) {
  given <- list(...)
  arguments <- c(defaults[setdiff(names(defaults), names(given))], given)
  do.call(draw, arguments, quote = TRUE)
}

base_notes <- function(notes) {
  if (length(notes) > 0L) {
    text <- paste(notes, collapse = " ")
    fits <- graphics::par("pin")[1L] / graphics::strwidth(text, "inches")
    size <- min(0.7, fits) * graphics::par("cex")
    graphics::mtext(text, 1, line = 4, adj = 0, cex = size, col = plot_colours[["muted"]])
  }
}

# Opens a plot that has `x` and `y` in view.
base_frame <- function(x, y, titles, equal, ...) {
  pad <- function(values) grDevices::extendrange(values, f = 0.06)
  defaults <- list(
    x = pad(x),
    y = pad(y),
    type = "n",
    xlab = titles[1L],
    ylab = titles[2L],
    # Long numbers would run into the axis title if they lay flat.
    las = as.integer(max(nchar(format(pretty(y)))) <= 4L)
  )
  draw_with(graphics::plot.default, c(defaults, if (equal) list(asp = 1)), ...)
  graphics::abline(h = 0, v = if (equal) 0, col = plot_colours[["guide"]])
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
  base_frame(extent$x, extent$y, c(if (!plane) "Row", axis_titles(fit, components)), plane, ...)
  legend <- base_rows(view, ...)
  base_labels(label_table(view$points), legend)
  base_notes(view$notes)
  invisible(view$points)
}

# Draws the density, points and legend of a `rows_view()`. Returns the legend's box.
base_rows <- function(view, ...) {
  cells <- view$cells
  if (!is.null(cells)) {
    shades <- ramp_colours(log(cells$count), grDevices::colorRampPalette(density_palette)(64L))
    graphics::rect(cells$xmin, cells$ymin, cells$xmax, cells$ymax, col = shades, border = NA)
  }
  points <- view$points
  key <- colour_key(points[["colour"]], view$colour$fixed, view$colour$palette)
  colours <- rep_len(key$colours, nrow(points))
  colours[!mapped_rows(points, "colour")] <- plot_colours[["ink"]]
  style <- point_style(nrow(points))
  given <- list(...)
  # Graphical parameters with one value for each row follow the rows that are drawn.
  per_row <- function(value) {
    if (any(names(value) %in% view$subjects$row_names)) {
      value <- row_values(view$subjects, value, "...", NULL)
    }
    if (!is.null(value)) rep_len(value, max(points$row, 1L))[points$row]
  }
  colours <- per_row(given[["col"]]) %||% colours
  size <- per_row(given[["cex"]]) %||% (style$size / 2.8)
  shapes <- per_row(given[["pch"]]) %||% role_shapes[points$role]
  if (!is.null(view$shape)) {
    added <- points$role != "Fitted rows"
    ring <- role_shapes[points$role[added]]
    graphics::points(points$x[added], points$y[added], pch = ring, col = colours[added], cex = 1.8)
    shapes <- replace(group_shapes[points$shape], is.na(points$shape), missing_shape)
    shapes[!mapped_rows(points, "shape")] <- NA
  }
  graphics::points(points$x, points$y, pch = shapes, col = colours, bg = "white", cex = size)
  keyed <- length(key$labels) <= most_groups && is.null(given[["col"]] %||% view$colour$palette)
  key <- rows_key(view, if (keyed) key, roles = is.null(given[["pch"]]))
  if (length(key$labels) > 0L) {
    base_legend(points, key, key$title)
  }
}

# One legend for the colours' `key`, the shapes, and the roles of added rows.
rows_key <- function(view, key, roles) {
  points <- view$points
  lacking <- function(aesthetic) anyNA(points[[aesthetic]][mapped_rows(points, aesthetic)])
  entries <- function(labels, swatches, shapes) {
    if (length(labels) > 0L) data.frame(labels, swatches, shapes, row.names = NULL)
  }
  ink <- plot_colours[["ink"]]
  gap <- length(key$labels) > 0L && lacking("colour")
  table <- entries(
    c(key$labels, if (gap) "NA"),
    c(key$swatches, if (gap) plot_colours[["guide"]]),
    16
  )
  title <- if (!is.null(table)) view$colour$title
  if (!is.null(view$shape)) {
    labels <- c(levels(points$shape), if (lacking("shape")) "NA")
    shapes <- c(group_shapes[seq_len(nlevels(points$shape))], if (lacking("shape")) missing_shape)
    if (!is.null(table) && identical(points$shape, points$colour)) {
      table$shapes <- shapes
    } else {
      table <- rbind(table, entries(paste0(view$shape$title, ": ", labels), ink, shapes))
    }
  }
  added <- if (roles) intersect(names(role_shapes)[-1L], points$role)
  c(rbind(table, entries(added, ink, role_shapes[added])), list(title = title))
}

# Draws the legend in the corner where it covers the fewest points, and returns its box.
base_legend <- function(points, key, title) {
  legend <- function(corner, plot) {
    box <- graphics::legend(
      corner,
      legend = key$labels,
      col = key$swatches,
      title = title,
      pch = key$shapes %||% 16,
      cex = if (length(key$labels) > 8L) 0.65 else 0.8,
      bty = "n",
      inset = 0.01,
      ncol = ceiling(length(key$labels) / 16),
      plot = plot
    )$rect
    c(box$left, box$left + box$w, box$top - box$h, box$top)
  }
  corners <- c("topright", "topleft", "bottomright", "bottomleft")
  boxes <- t(vapply(corners, legend, numeric(4L), plot = FALSE))
  covered <- rowSums(overlaps(boxes, point_boxes(points$x, points$y, 0)))
  legend(corners[which.min(covered)], TRUE)
}

base_loadings <- function(fit, choices = NULL, ..., top = NULL, variables = NULL) {
  if (!is.null(top %||% variables) || !has_smooth_loadings(fit)) {
    components <- resolve_components(fit, choices)
    note <- components_note(fit, components)
    return(invisible(base_variables(fit, components, top, variables, note, ...)))
  }
  components <- resolve_components(fit, choices, default = 3L, most = length(group_palette))
  axis <- variable_axis(fit)
  loadings <- fit$rotation[, components, drop = FALSE]
  titles <- axis_titles(fit, components)
  colours <- group_colours(length(components))
  base_frame(axis$values, loadings, c(axis$title, "Loading"), FALSE, ...)
  graphics::matlines(axis$values, loadings, col = colours, lty = 1, lwd = 1.5)
  curves <- list(x = rep(axis$values, length(components)), y = as.vector(loadings))
  base_legend(curves, list(labels = titles, swatches = colours), NULL)
  invisible(long_loadings(
    loadings,
    seq_along(axis$values),
    variable_labels(fit),
    components,
    titles
  ))
}

# The variables alone, as arrows of the loadings times the standard deviations.
base_variables <- function(fit, components, top, variables, note, ...) {
  leading <- leading_variables(fit, components, top, variables = variables, call = caller_env())
  tips <- leading$loadings * rep(fit$sdev[components], each = length(leading$positions))
  plane <- length(components) == 2L
  arrows <- data.frame(
    variable = leading$positions,
    label = variable_labels(fit, leading$positions),
    x = tips[, 1L]
  )
  arrows <- if (plane) cbind(arrows, y = tips[, 2L]) else stack_arrows(arrows, 1)
  titles <- c(axis_titles(fit, components), "")
  bounds <- c(-1.2, 1.2) * max(abs(tips))
  if (plane) {
    base_frame(bounds, bounds, titles, TRUE, ...)
  } else {
    base_frame(bounds, c(0, 1), titles, FALSE, yaxt = "n", ...)
  }
  base_arrows(arrows, plot_colours[["main"]])
  base_labels(label_table(arrows = arrows), strong = plot_colours[["ink"]])
  base_notes(c(note, leading$note))
  arrows
}

# With one component there is no second axis, so the arrows lie one above another.
stack_arrows <- function(arrows, height) {
  arrows$y <- arrows$from <- height *
    (0.4 + 0.6 * rank(arrows$x, ties.method = "first") / nrow(arrows))
  arrows
}

along_one_line <- function(view) {
  for (part in c("points", "all")) {
    view[[part]]$x <- view[[part]]$y
    view[[part]]$y <- numeric(nrow(view[[part]]))
  }
  if (!is.null(view$cells)) {
    view$cells <- density_cells(view$all$x, view$all$y)
  }
  view
}

base_biplot <- function(view, titles, ink, cex, ...) {
  plane <- length(titles) == 2L
  arrows <- if (plane) view$arrows else stack_arrows(view$arrows, view$reach)
  extent <- view_extent(view)
  x <- c(extent$x, 0, 1.25 * arrows$x)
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
    if (nrow(view$all) > 500L) {
      base_arrows(arrows, "white", head, width = 3.5)
    }
    base_arrows(arrows, ink, head)
  }
  base_labels(label_table(view$points, arrows), legend, ink, cex)
  base_notes(view$notes)
  invisible(list(rows = view$points, variables = variables))
}

base_arrows <- function(arrows, colour, head = 0.08, width = 1.4) {
  from <- arrows$from %||% numeric(nrow(arrows))
  inches <- abs(arrows$x) / graphics::xinch() + abs(arrows$y - from) / graphics::yinch()
  # `arrows()` warns of one that is too short to have a direction.
  long <- inches > 0.01
  if (any(long)) {
    graphics::arrows(
      0,
      from[long],
      arrows$x[long],
      arrows$y[long],
      head,
      20,
      col = colour,
      lwd = width
    )
  }
}
