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
#'   the separation, with a ring around each misclassified row.
#' * SIMCA shows the distances to two classes against each other (a Coomans plot), or for one class
#'   T2 against Q. Dashed lines are the limits.
#' * The validation of a classifier shows its confusion table, shaded by the share of each class.
#'
#' At most 5000 rows are drawn, spread over the data and its classes.
#'
#' @param x The result to draw.
#' @param type For a regression, `"error"`, `"predicted"` or `"coefficients"`; for its validation,
#'   one of the first two. All but `"error"` are drawn by [autoplot()][autoplot-models], and need
#'   ggplot2.
#' @param ... Graphical parameters, such as `main` or `xlab`; in perspective also `theta` and `phi`.
#'   For a `type` that ggplot2 draws, the options of `autoplot()`.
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

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_line <- function(x, ...) {
  view <- line_view(x, 3L)
  if (!is.null(view$residuals)) {
    base_frame(view$residuals$x, view$residuals$y, view$titles, FALSE, ...)
    model_points(view$residuals[c("x", "y")], plot_colours[["main"]])
    base_notes(view$notes)
    return(invisible(x))
  }
  ranges <- apply(do.call(rbind, c(list(view$points), view$places)), 2L, range, finite = TRUE)
  before <- graphics::par(mfrow = c(1L, 2L))
  on.exit(graphics::par(before))
  draw <- if (ncol(ranges) == 2L) draw_flat_line else draw_line_in_space
  draw(x, view, ranges, 1L, ...)
  draw(x, view, ranges, 2L, ...)
  invisible(x)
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
draw_flat_line <- function(line, view, ranges, panel, ...) {
  names <- view$titles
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
  draw_residuals(view$points, view$places[[panel]], line_colours()[panel])
  base_notes(if (panel == 1L) "Dashed line: the other fit." else view$notes)
}

draw_line_in_space <- function(line, view, ranges, panel, ...) {
  names <- view$titles
  outline <- line_outline(line, view$places[[panel]], panel)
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
  draw_residuals(flat(view$points), flat(view$places[[panel]]), colour)
  base_notes(if (panel == 1L) view$notes, line = 0)
}

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_regress <- function(x, type = "error", ...) {
  check_choice(type, c("error", "predicted", "coefficients"))
  if (type != "error") {
    return(show_ggplot(x, type, ...))
  }
  draw_errors_by_k(rmse_view(x), ...)
  invisible(x)
}

draw_errors_by_k <- function(view, ...) {
  table <- view$table
  responses <- levels(table$response)
  several <- length(responses) > 1L
  if (several) {
    table$rmse <- table$rmse / table$rmse[match(table$response, table$response)]
  }
  title <- if (several) "RMSE, relative to no component" else paste("RMSE of", responses)
  base_frame(
    table$k,
    c(0, table$rmse[is.finite(table$rmse)]),
    c("Components", title),
    FALSE,
    xaxt = "n",
    ...
  )
  graphics::axis(1, if (max(table$k) <= 20L) 0:max(table$k) else whole_breaks(range(table$k)))
  graphics::abline(v = view$k, lty = 2, col = plot_colours[["accent"]])
  colours <- group_colours(length(responses))
  kinds <- unique(table$kind)
  shapes <- c(16, 1)[match(kinds, view$kinds)]
  for (curve in split(table, table[c("response", "kind")], drop = TRUE)) {
    shape <- shapes[match(curve$kind[1L], kinds)]
    graphics::lines(curve$k, curve$rmse, "o", pch = shape, col = colours[curve$response], cex = 0.7)
  }
  key <- list(
    labels = c(kinds, if (several) responses),
    swatches = c(rep(if (several) plot_colours[["ink"]] else colours, length(kinds)), colours),
    shapes = c(shapes, rep(15, length(responses)))
  )
  base_legend(list(x = table$k, y = table$rmse), key)
  base_notes(view$notes)
}

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_classify <- function(x, ..., classes = NULL) {
  view <- classes_view(x, classes, environment())
  points <- view$points
  if (view$log) {
    frame <- list(
      x = exp(legend_room(log(c(points$x, 0.5, 2)), rows_key(view))),
      y = range(points$y, 0.5, 2),
      type = "n",
      log = "xy"
    )
    labels <- list(xlab = view$titles[1L], ylab = view$titles[2L], las = 1)
    draw_with(graphics::plot.default, c(frame, labels), ...)
    graphics::abline(h = 1, v = 1, lty = 2, col = plot_colours[["muted"]])
  } else {
    base_frame(legend_room(points$x, rows_key(view)), points$y, view$titles, view$plane, ...)
  }
  wrong <- points[which(points$wrong), c("x", "y")]
  graphics::points(wrong, cex = point_style(nrow(points))$size / 1.1, col = plot_colours[["ink"]])
  base_rows(view)
  base_notes(view$notes)
  invisible(x)
}

#' @rdname plot.ferropca_line
#' @export
plot.ferropca_validation <- function(x, type = "error", ...) {
  regression <- x$method == "regression"
  check_choice(type, c("error", if (regression) "predicted"))
  if (type != "error") {
    return(show_ggplot(x, type, ...))
  }
  if (regression) {
    draw_errors_by_k(rmse_view(x), ...)
  } else {
    draw_confusion(confusion_view(x), ...)
  }
  invisible(x)
}

draw_confusion <- function(view, ...) {
  cells <- view$cells
  labels <- list(levels(cells$predicted), rev(levels(cells$observed)))
  at <- cbind(as.integer(cells$predicted), match(cells$observed, labels[[2L]]))
  grid <- list(
    x = 0:max(at[, 1L]) + 0.5,
    y = 0:max(at[, 2L]) + 0.5,
    z = replace(array(0, lengths(labels)), at, cells$share),
    main = paste("Error:", view$errors),
    zlim = 0:1,
    col = grDevices::colorRampPalette(c("white", plot_colours[["main"]]))(64L),
    axes = FALSE
  )
  size <- if (max(at) > 8L) 0.7 else 0.9
  # `axis()` drops labels that would touch, so long ones stand across it, in wider margins.
  room <- size * max(graphics::strwidth(unlist(labels), "inches")) / graphics::par("csi") + 1.5
  old <- graphics::par(mar = c(room + 1.5, room + 1.5, 3, 1))
  on.exit(graphics::par(old))
  flat <- room * graphics::par("csi") * max(at[, 1L]) < graphics::par("pin")[1L]
  draw_with(graphics::image, c(grid, list(xlab = "", ylab = "")), ...)
  titles <- list(xlab = "Predicted", ylab = "Observed")
  do.call(graphics::title, c(titles[!names(titles) %in% ...names()], line = room))
  for (side in 1:2) {
    names <- labels[[side]]
    graphics::axis(
      side,
      seq_along(names),
      names,
      tick = FALSE,
      las = if (side == 1L && flat) 1 else 2,
      cex.axis = size,
      gap.axis = -1
    )
  }
  graphics::box(col = plot_colours[["guide"]])
  if (!is.null(cells$text)) {
    ink <- ifelse(cells$share > 0.7, "white", plot_colours[["ink"]])
    graphics::text(at, labels = cells$text, col = ink, cex = min(1, 10 / max(at)))
  }
}
