#' Plot a model with ggplot2
#'
#' Methods of `ggplot2::autoplot()`:
#' * [pca_line()]: the orthogonal and the least-squares line, with each row joined to its place on
#'   them. With more than two variables, the two fits' residuals against each other.
#' * [pca_regress()], or its validation: the error against the number of components, or the
#'   predicted values against the observed. For the model also its coefficients: as a line for
#'   spectra, and otherwise as bars.
#' * [pca_classify()]: the rows on the first two linear discriminants. For SIMCA, the distances to
#'   two classes (a Coomans plot), or for one class T2 against Q, as multiples of their limits.
#' * [pca_validate()] of a classifier: the confusion table, shaded by the share of each class.
#'
#' Of more than 5000 rows an even sample is drawn, and the caption says so.
#'
#' @param object A result of one of those functions.
#' @param type For a regression, `"error"`, `"predicted"` or `"coefficients"`. For its validation,
#'   one of the first two.
#' @param newdata For `"predicted"`: `NULL`, or a test set with the response, as for
#'   [pca_validate()], to draw beside the fitted rows.
#' @param top,along For `"coefficients"`: `NULL`; or a whole number of bars, the largest first; or a
#'   number for each predictor, such as its wavelength, to draw a line along.
#' @param classes For SIMCA: `NULL` for the first two classes, or the names of one or two.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf rlang::is_installed("ggplot2")
#' ggplot2::autoplot(pca_line(Petal.Length ~ Sepal.Width, iris[51:100, ]))
#' ggplot2::autoplot(pca_regress(mpg ~ ., mtcars, scale = TRUE, folds = "loo"))
#'
#' model <- pca_regress(mpg ~ ., mtcars[1:24, ], k = 3, scale = TRUE)
#' ggplot2::autoplot(model, "coefficients")
#' ggplot2::autoplot(model, "predicted", newdata = mtcars[25:32, ])
#'
#' model <- pca_classify(Species ~ ., iris)
#' ggplot2::autoplot(model)
#' ggplot2::autoplot(pca_validate(model, iris))
#' @family plots
#' @name autoplot-models
NULL

# nolint start: object_name_linter, object_length_linter.

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_line <- function(object, ...) {
  check_dots_empty(...)
  view <- line_view(object, 2L)
  if (is.null(view$residuals)) {
    return(draw_line_fits(object, view))
  }
  new_plot(view$residuals, x = "x", y = "y") +
    zero_lines() +
    plain_points(length(view$rows)) +
    plot_titles(view$titles[1L], view$titles[2L], view$notes)
}

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_regress <- function(
  object,
  type = "error",
  ...,
  newdata = NULL,
  top = NULL,
  along = NULL
) {
  check_dots_empty(...)
  check_choice(type, c("error", "predicted", "coefficients"))
  model <- as_model(object)
  if (!is.null(newdata) && type != "predicted") {
    abort_ferropca("{.arg newdata} needs {.code type = \"predicted\"}.")
  }
  if (!is.null(top %||% along) && type != "coefficients") {
    abort_ferropca("{.arg top} and {.arg along} need {.code type = \"coefficients\"}.")
  }
  test <- if (!is.null(newdata)) list(with_user_call(pca_validate(model, newdata)))
  switch(
    type,
    error = draw_rmse(rmse_view(model)),
    predicted = draw_predictions(predictions_view(c(list(model), test))),
    coefficients = draw_profile(
      coefficients_view(model, top, along, substitute(along), environment()),
      "Regression coefficient",
      comparable = FALSE
    )
  )
}

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_classify <- function(object, ..., classes = NULL) {
  check_dots_empty(...)
  draw_classes(classes_view(object, classes, environment()))
}

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_validation <- function(object, type = "error", ...) {
  check_dots_empty(...)
  regression <- object$method == "regression"
  check_choice(type, c("error", if (regression) "predicted"))
  if (!regression) {
    draw_confusion_tiles(confusion_view(object))
  } else if (type == "error") {
    draw_rmse(rmse_view(object))
  } else {
    draw_predictions(predictions_view(list(object)))
  }
}

# nolint end

plain_points <- function(count, colour = "main") {
  style <- point_style(count)
  ggplot2::geom_point(
    colour = plot_colours[[colour]],
    size = style$size,
    alpha = style$alpha,
    stroke = 0.2
  )
}

draw_line_fits <- function(line, view) {
  rows <- view$rows
  points <- view$points
  places <- do.call(rbind, view$places)
  panels <- factor(line_titles, line_titles)
  table <- new_frame(
    row = rep(rows, 2L),
    method = rep(panels, each = length(rows)),
    x = rep(unname(points[, 1L]), 2L),
    y = rep(unname(points[, 2L]), 2L),
    xend = unname(places[, 1L]),
    yend = unname(places[, 2L])
  )
  equations <- stats::coef(line)
  # Each panel has its own fit in full, and the other dashed.
  fits <- data.frame(method = rep(panels, each = 2L), fit = panels)
  fits[c("intercept", "slope")] <- list(equations[1L, fits$fit], equations[2L, fits$fit])
  fits$style <- ifelse(fits$fit == fits$method, "solid", "dashed")
  fits$at <- line$center[[1L]]
  vertical <- is.na(fits$slope)
  styled <- function(...) map_columns(..., colour = "fit", linetype = "style")
  residuals <- map_columns(xend = "xend", yend = "yend", colour = "method")
  new_plot(table, x = "x", y = "y") +
    ggplot2::geom_segment(residuals, linewidth = 0.35, alpha = 0.55, na.rm = TRUE) +
    ggplot2::geom_abline(
      styled(intercept = "intercept", slope = "slope"),
      fits[!vertical, ],
      linewidth = 0.7
    ) +
    (if (any(vertical)) ggplot2::geom_vline(styled(xintercept = "at"), fits[vertical, ])) +
    plain_points(3 * length(rows), "ink") +
    ggplot2::scale_colour_manual(values = line_colours(), limits = line_titles, guide = "none") +
    ggplot2::scale_linetype_identity() +
    ggplot2::facet_wrap("method") +
    # Right angles look right only if a unit of the fit has one length on both axes.
    equal_aspect(c(table$x, table$xend), c(table$y, table$yend), line$scale) +
    plot_titles(view$titles[1L], view$titles[2L], c("Dashed line: the other fit.", view$notes)) +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1.2, "lines"))
}

draw_rmse <- function(view) {
  table <- view$table
  colours <- stats::setNames(plot_colours[c("main", "guide")], view$kinds)
  several <- nlevels(table$response) > 1L
  title <- c("Root mean square error", if (!several) c("of", levels(table$response)))
  new_plot(table, x = "k", y = "rmse", colour = "kind") +
    limit_line(xintercept = view$k) +
    ggplot2::geom_line(linewidth = 0.6) +
    ggplot2::geom_point(size = if (max(table$k) > 30L) 1 else 2) +
    ggplot2::scale_colour_manual(name = NULL, values = colours, limits = unique(table$kind)) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::expand_limits(y = 0) +
    (if (several) ggplot2::facet_wrap("response", scales = "free_y")) +
    plot_titles("Components", paste(title, collapse = " "), view$notes) +
    legend_on_top()
}

draw_predictions <- function(view) {
  table <- view$table
  several <- nlevels(table$response) > 1L
  titles <- paste0(c("Observed", "Predicted"), if (!several) paste0(" ", levels(table$response)))
  style <- point_style(nrow(table))
  new_plot(table, x = "observed", y = "predicted") +
    # Both axes of a panel get the same range.
    ggplot2::geom_blank(map_columns(x = "predicted", y = "observed")) +
    ggplot2::geom_abline(intercept = 0, slope = 1, colour = plot_colours[["guide"]]) +
    ggplot2::geom_point(
      map_columns(colour = "kind", shape = "kind"),
      size = style$size,
      alpha = style$alpha
    ) +
    ggplot2::scale_colour_manual(name = NULL, values = group_palette) +
    ggplot2::scale_shape_manual(name = NULL, values = group_shapes) +
    (if (several) ggplot2::facet_wrap("response", scales = "free")) +
    plot_titles(titles[1L], titles[2L], view$notes) +
    legend_on_top(aspect.ratio = 1)
}

draw_classes <- function(view) {
  points <- view$points
  titles <- plot_titles(view$titles[1L], view$titles[2L], view$notes)
  if (view$log) {
    return(
      rows_plot(view, list(limit_line(xintercept = 1), limit_line(yintercept = 1))) +
        ggplot2::scale_x_log10(labels = format_significant) +
        ggplot2::scale_y_log10(labels = format_significant) +
        titles
    )
  }
  rings <- ggplot2::geom_point(
    data = points[which(points$wrong), ],
    shape = 1,
    size = 2.2 * point_style(nrow(points))$size,
    stroke = 0.4,
    colour = plot_colours[["ink"]]
  )
  rows_plot(view, zero_lines(vertical = view$plane), rings) +
    (if (view$plane) equal_aspect(points$x, points$y) else row_axis()) +
    titles
}

draw_confusion_tiles <- function(view) {
  cells <- view$cells
  classes <- levels(cells$predicted)
  slanted <- length(classes) * max(nchar(classes)) > 40L
  new_plot(cells, x = "predicted", y = "observed") +
    tile_layers(cells, "share", min(3.5, 34 / length(classes)), labels = percent_labels) +
    ggplot2::labs(fill = "Share of\nthe class") +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = if (slanted) 45 else 0)) +
    ggplot2::scale_y_discrete(limits = rev(levels(cells$observed))) +
    (if (length(classes) <= 8L) ggplot2::coord_fixed()) +
    plot_titles("Predicted", "Observed", paste0("Misclassified held-out rows: ", view$errors, "."))
}
