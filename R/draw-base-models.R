#' Plot a model
#'
#' Base graphics for the results of [pca_line()], [pca_regress()], [pca_classify()] and
#' [pca_validate()].
#'
#' @details
#' * A line or plane has two panels, orthogonal and least squares, with each row joined to its place
#'   on the fit. Three variables are drawn in perspective. With more, the two fits' residuals are
#'   drawn against each other.
#' * A regression, or its validation, shows the error against the number of components, with the
#'   model's own marked. Errors of several responses are relative to those with no component.
#' * LDA and QDA show the rows on the first two linear discriminants, titled with their shares of
#'   the separation, with a ring around each that is not given its own class.
#' * SIMCA shows the distances to two classes against each other (a Coomans plot), or for one class
#'   T2 against Q. Dashed lines are the limits.
#' * The validation of a classifier shows its confusion table, shaded by the share of each class.
#'
#' At most 5000 rows are drawn, spread over the data and its classes.
#'
#' @param x The result to draw.
#' @param ... Graphical parameters, such as `main` or `xlab`; in perspective also `theta` and `phi`.
#' @param classes For SIMCA: `NULL` for the first two classes, or the names of one or two.
#' @return `x`, invisibly.
#' @examples
#' plot(pca_line(cars))
#' plot(pca_regress(mpg ~ ., mtcars, scale = TRUE, folds = "loo"))
#'
#' model <- pca_classify(Species ~ ., iris)
#' plot(model)
#' plot(pca_validate(model, iris))
#'
#' simca <- pca_classify(Species ~ ., iris, k = 2, method = "simca")
#' plot(simca, classes = c("versicolor", "virginica"))
#' @name plot.ferropca_line
NULL

most_model_points <- 5000

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_line <- function(x, ...) {
  rows <- thin_rows(nrow(x$points), most_model_points)
  if (ncol(x$points) > 3L) {
    sizes <- cbind(x$orthogonal$residuals, x$least_squares$residuals)[rows, , drop = FALSE]
    sizes[is.na(sizes)] <- 0
    base_frame(
      sizes[, 1L],
      sizes[, 2L],
      c("Orthogonal residual", "Least-squares residual"),
      FALSE,
      ...
    )
    model_points(sizes, plot_colours[["main"]])
    return(invisible(x))
  }
  points <- x$points[rows, , drop = FALSE]
  places <- lapply(line_methods, place_on_line, line = x, points = points)
  ranges <- apply(rbind(points, places[[1L]], places[[2L]]), 2L, range, finite = TRUE)
  before <- graphics::par(mfrow = c(1L, 2L))
  on.exit(graphics::par(before))
  draw <- if (ncol(points) == 2L) draw_flat_line else draw_line_in_space
  draw(x, points, places, ranges, 1L, ...)
  draw(x, points, places, ranges, 2L, ...)
  invisible(x)
}

line_titles <- c("Orthogonal", "Least squares")

line_colours <- function() {
  unname(plot_colours[c("main", "accent")])
}

model_points <- function(points, colours) {
  graphics::points(points, pch = 16, col = colours, cex = point_style(nrow(points))$size / 2.5)
}

draw_residuals <- function(points, places, colour) {
  faint <- grDevices::adjustcolor(colour, 0.5)
  graphics::segments(points[, 1L], points[, 2L], places[, 1L], places[, 2L], col = faint)
  model_points(points, plot_colours[["ink"]])
}

# One panel: its own fit in full, and the other dashed.
draw_flat_line <- function(line, points, places, ranges, panel, ...) {
  names <- display_text(colnames(points))
  # Right angles look right only if a unit has one length on both axes.
  frame <- list(x = ranges, type = "n", asp = line$scale[[1L]] / line$scale[[2L]], las = 1)
  labels <- list(main = line_titles[panel], xlab = names[1L], ylab = names[2L])
  draw_with(graphics::plot.default, c(frame, labels), ...)
  for (fit in 1:2) {
    equation <- line[[line_methods[fit]]]$coefficients
    style <- list(col = line_colours()[fit], lty = 1 + (fit != panel), lwd = 1 + (fit == panel))
    where <- if (anyNA(equation)) list(v = line$center[[1L]]) else list(coef = equation)
    do.call(graphics::abline, c(where, style))
  }
  draw_residuals(points, places[[panel]], line_colours()[panel])
}

draw_line_in_space <- function(line, points, places, ranges, panel, ...) {
  names <- display_text(colnames(points))
  outline <- line_outline(line, places[[panel]], panel)
  ranges <- apply(rbind(ranges, outline), 2L, range, finite = TRUE)
  ranges <- ranges + c(-1, 1) * rep(ranges[1L, ] == ranges[2L, ], each = 2L)
  box <- list(x = ranges[, 1L], y = ranges[, 2L], z = matrix(NA_real_, 2L, 2L), zlim = ranges[, 3L])
  labels <- list(main = line_titles[panel], xlab = names[1L], ylab = names[2L], zlab = names[3L])
  before <- graphics::par(mar = c(1, 1, 3, 1))
  on.exit(graphics::par(before))
  camera <- draw_with(graphics::persp, c(box, labels, list(theta = 35, phi = 15)), ...)
  flat <- function(xyz) do.call(cbind, grDevices::trans3d(xyz[, 1L], xyz[, 2L], xyz[, 3L], camera))
  colour <- line_colours()[panel]
  graphics::polygon(flat(outline), col = grDevices::adjustcolor(colour, 0.15), border = colour)
  draw_residuals(flat(points), flat(places[[panel]]), colour)
}

# The ends of a line, or the corners of a plane, that cover the rows' places on it.
line_outline <- function(line, places, panel) {
  along <- seq_len(line$k)
  basis <- if (panel == 1L) {
    t(line$directions * line$scale)
  } else {
    cbind(diag(line$k), line$least_squares$coefficients[-1L, , drop = FALSE])
  }
  centred <- sweep(places, 2L, line$center)
  coordinates <- if (panel == 1L) centred %*% (line$directions / line$scale) else centred[, along]
  ends <- apply(as.matrix(coordinates), 2L, range)
  corners <- if (line$k == 1L) ends else cbind(ends[c(1, 1, 2, 2), 1L], ends[c(1, 2, 2, 1), 2L])
  sweep(corners %*% basis, 2L, line$center, `+`)
}

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_regress <- function(x, ...) {
  draw_errors_by_k(x$rmse, x$k, ...)
  invisible(x)
}

draw_errors_by_k <- function(rmse, chosen, ...) {
  responses <- unique(rmse$response)
  several <- length(responses) > 1L
  counts <- unique(rmse$k)
  kinds <- Filter(function(kind) !all(is.na(rmse[[kind]])), c("validated", "training"))
  curves <- lapply(kinds, function(kind) matrix(rmse[[kind]], length(counts)))
  if (several) {
    curves <- lapply(curves, function(curve) sweep(curve, 2L, curves[[1L]][1L, ], `/`))
  }
  frame <- list(
    x = range(counts),
    y = range(0, unlist(curves), finite = TRUE),
    type = "n",
    xlab = "Components",
    ylab = if (several) {
      "RMSE, relative to no component"
    } else {
      paste("RMSE of", display_text(responses))
    },
    xaxt = "n",
    bty = "l",
    las = 1
  )
  draw_with(graphics::plot.default, frame, ...)
  graphics::axis(1, if (length(counts) <= 21L) counts else whole_breaks(range(counts)))
  graphics::abline(v = chosen, col = plot_colours[["guide"]])
  colours <- group_colours(length(responses))
  shapes <- c(16, 1)
  for (kind in seq_along(kinds)) {
    graphics::matlines(
      counts,
      curves[[kind]],
      "o",
      kind,
      pch = shapes[kind],
      col = colours,
      cex = 0.7
    )
  }
  named <- if (several) seq_len(min(length(responses), 10L))
  graphics::legend(
    "bottomleft",
    legend = c(kinds, display_text(responses[named])),
    col = c(rep(if (several) plot_colours[["ink"]] else colours, length(kinds)), colours[named]),
    lty = c(seq_along(kinds), rep(1L, length(named))),
    pch = c(shapes[seq_along(kinds)], rep(NA, length(named))),
    cex = 0.8,
    bty = "n"
  )
}

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_classify <- function(x, ..., classes = NULL) {
  rows <- thin_rows(length(x$observed), most_model_points, x$observed)
  points <- if (x$method == "simca") {
    simca_frame(x, rows, classes, environment(), ...)
  } else if (is.null(classes)) {
    discriminant_frame(x, rows, ...)
  } else {
    abort_ferropca("{.arg classes} applies only to SIMCA.")
  }
  key <- colour_key(x$observed[rows], NULL)
  model_points(points, key$colours)
  if (x$method != "simca") {
    wrong <- x$observed[rows] != x$fitted$class[rows]
    ring <- point_style(length(rows))$size / 1.1
    graphics::points(points[wrong, , drop = FALSE], cex = ring, col = plot_colours[["ink"]])
    if (any(wrong)) {
      note <- "Ringed: not given its own class"
      graphics::mtext(note, 3, 0.2, adj = 1, cex = 0.75 * graphics::par("cex"))
    }
  }
  if (length(key$labels) <= 24L) {
    key$labels <- display_text(key$labels)
    base_legend(list(x = points[, 1L], y = points[, 2L]), key, NULL)
  }
  invisible(x)
}

# Each of these opens a plot, and returns the positions of the rows in it.
discriminant_frame <- function(model, rows, ...) {
  plane <- ncol(model$scores) > 1L
  shares <- format_percent((model$svd / root_sum_of_squares(model$svd))^2)
  titles <- paste0(colnames(model$scores), " (", shares, ")")
  points <- if (plane) model$scores[rows, 1:2] else cbind(rows, model$scores[rows, 1L])
  base_frame(points[, 1L], points[, 2L], if (plane) titles else c("Row", "LD1"), plane, ...)
  points
}

simca_frame <- function(model, rows, classes, call, ...) {
  view <- simca_view(model, rows, classes, call)
  frame <- list(x = apply(rbind(view$points, 0.5, 2), 2L, range), type = "n", log = "xy", las = 1)
  labels <- list(xlab = view$titles[1L], ylab = view$titles[2L])
  draw_with(graphics::plot.default, c(frame, labels), ...)
  graphics::abline(h = 1, v = 1, lty = 2, col = plot_colours[["muted"]])
  view$points
}

# The `points` of these rows, on axes whose limits are at 1, and the axes' `titles`.
simca_view <- function(model, rows, classes, call) {
  chosen <- match(classes %||% utils::head(model$levels, 2L), model$levels)
  if (!length(chosen) %in% 1:2 || anyNA(chosen)) {
    abort_ferropca(
      "{.arg classes} must be one or two of {quote_names(model$levels)}.",
      call = call
    )
  }
  names <- display_text(model$levels)[chosen]
  fitted <- model$fitted
  if (length(chosen) == 2L) {
    points <- fitted$distance[rows, chosen]
    titles <- paste("Distance to", names)
  } else {
    limits <- model$limits[chosen, ]
    q <- if (is.na(limits$q)) 1 else fitted$q[rows, chosen] / limits$q
    points <- sqrt(cbind(fitted$t2[rows, chosen] / limits$t2, q))
    titles <- paste0("Root of ", c("T2", "Q"), " over its limit, for ", names)
  }
  # Other classes can be many times further away than the limit, so the axes are logarithmic.
  list(points = pmax(points, 0.01), titles = titles)
}

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_validation <- function(x, ...) {
  if (x$method == "regression") {
    draw_errors_by_k(x$rmse, x$k, ...)
  } else {
    draw_confusion(x$confusion, paste("Error:", describe_errors(x$observed, x$predicted)), ...)
  }
  invisible(x)
}

draw_confusion <- function(confusion, title, ...) {
  counts <- t(unclass(confusion))[, rev(seq_len(nrow(confusion))), drop = FALSE]
  shares <- sweep(counts, 2L, pmax(colSums(counts), 1), `/`)
  grid <- list(
    x = 0:nrow(counts) + 0.5,
    y = 0:ncol(counts) + 0.5,
    z = shares,
    zlim = 0:1,
    col = grDevices::colorRampPalette(c("white", plot_colours[["main"]]))(64L),
    axes = FALSE
  )
  labels <- lapply(dimnames(counts), display_text, 24L)
  size <- if (nrow(counts) > 8L) 0.7 else 0.9
  # `axis()` drops labels that would touch, so they stand across it, in margins made for them.
  room <- size * max(graphics::strwidth(unlist(labels), "inches")) / graphics::par("csi") + 1.5
  old <- graphics::par(mar = c(room + 1.5, room + 1.5, 3, 1))
  on.exit(graphics::par(old))
  draw_with(graphics::image, c(grid, list(main = title, xlab = "", ylab = "")), ...)
  titles <- list(xlab = "Predicted", ylab = "Observed")
  do.call(graphics::title, c(titles[!names(titles) %in% ...names()], line = room))
  for (side in 1:2) {
    at <- seq_along(labels[[side]])
    graphics::axis(side, at, labels[[side]], tick = FALSE, las = 2, cex.axis = size, gap.axis = -1)
  }
  graphics::box(col = plot_colours[["guide"]])
  if (ncol(counts) <= 20L) {
    ink <- ifelse(shares > 0.6, "white", plot_colours[["ink"]])
    graphics::text(row(counts), col(counts), format_count(counts), col = ink)
  }
}
