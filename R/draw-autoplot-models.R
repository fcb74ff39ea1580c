#' Plot a model with ggplot2
#'
#' Methods of `ggplot2::autoplot()`:
#' * [pca_line()]: the orthogonal and the least-squares line, with each row joined to its place on
#'   them. With more than two variables, the two fits' residuals against each other.
#' * [pca_regress()], or its validation: the error against the number of components, or the
#'   predicted values against the observed.
#' * [pca_classify()]: the rows on the first two linear discriminants. For SIMCA, the distances to
#'   two classes (a Coomans plot), or for one class T2 against Q, as multiples of their limits.
#' * [pca_validate()] of a classifier: the confusion table, shaded by the share of each class.
#'
#' Of more than 5000 rows an even sample is drawn, and the caption says so.
#'
#' @param object A result of one of those functions.
#' @param type For a regression, `"error"` or `"predicted"`.
#' @param classes For SIMCA: `NULL` for the first two classes, or the names of one or two.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf rlang::is_installed("ggplot2")
#' ggplot2::autoplot(pca_line(Petal.Length ~ Sepal.Width, iris[51:100, ]))
#' ggplot2::autoplot(pca_regress(mpg ~ ., mtcars, scale = TRUE, folds = "loo"))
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
  count <- nrow(object$points)
  rows <- sort(thin_rows(count, most_model_points))
  note <- sample_note(length(rows), count)
  if (ncol(object$points) == 2L) {
    return(draw_line_fits(object, rows, note))
  }
  residuals <- lapply(object[line_methods], function(fit) unname(fit$residuals[rows]))
  if (anyNA(residuals$least_squares)) {
    abort_ferropca("Can't compare the residuals, because least squares has no unique fit.")
  }
  table <- new_frame(row = rows, x = residuals$orthogonal, y = residuals$least_squares)
  new_plot(table, x = "x", y = "y") +
    zero_lines() +
    plain_points(length(rows)) +
    plot_titles("Orthogonal residual", "Least-squares residual", note)
}

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_regress <- function(object, type = "error", ...) {
  check_dots_empty(...)
  check_choice(type, c("error", "predicted"))
  if (type == "error") {
    return(draw_rmse(object$rmse, object$k))
  }
  fitted <- object$fitted.values
  draw_predictions(fitted + object$residuals, fitted, object, "Fitted")
}

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_classify <- function(object, ..., classes = NULL) {
  check_dots_empty(...)
  groups <- as_groups(object$observed)
  rows <- thin_rows(length(groups), most_model_points, groups)
  points <- new_frame(row = rows, colour = groups[rows])
  note <- sample_note(length(rows), length(groups))
  if (object$method == "simca") {
    return(draw_simca(object, points, classes, note, environment()))
  }
  if (!is.null(classes)) {
    abort_ferropca("{.arg classes} applies only to SIMCA.")
  }
  draw_discriminants(object, points, note)
}

#' @rdname autoplot-models
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_validation <- function(object, type = "error", ...) {
  check_dots_empty(...)
  regression <- object$method == "regression"
  check_choice(type, c("error", if (regression) "predicted"))
  if (!regression) {
    draw_confusion_tiles(object)
  } else if (type == "error") {
    draw_rmse(object$rmse, object$k, if (is.null(object$folds)) "Test set" else "Cross-validated")
  } else {
    draw_predictions(object$observed, object$predicted, object, "Held-out prediction")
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

draw_line_fits <- function(line, rows, note) {
  points <- line$points[rows, , drop = FALSE]
  places <- do.call(rbind, lapply(line_methods, place_on_line, line = line, points = points))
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
  names <- display_text(colnames(points))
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
    plot_titles(names[1L], names[2L], c(note, "Dashed: the other fit.")) +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1.2, "lines"))
}

# The first responses, as a factor for panels.
shown_responses <- function(rmse, most = 12L) {
  names <- unique(rmse$response)
  shown <- utils::head(names, most)
  note <- if (length(names) > most) paste0("The first ", most, " of ", length(names), " responses.")
  labels <- make.unique(display_text(shown), " ")
  list(names = shown, panels = factor(labels, labels), note = note)
}

draw_rmse <- function(rmse, chosen, validated = "Cross-validated") {
  responses <- shown_responses(rmse)
  kinds <- c(validated = validated, training = "Fitted rows")
  curve <- function(kind) {
    values <- rmse[[kind]] %||% rep(NA_real_, nrow(rmse))
    panel <- responses$panels[match(rmse$response, responses$names)]
    stats::na.omit(data.frame(response = panel, k = rmse$k, rmse = values, kind = kinds[[kind]]))
  }
  table <- do.call(rbind, lapply(names(kinds), curve))
  colours <- stats::setNames(plot_colours[c("main", "guide")], kinds)
  several <- length(responses$names) > 1L
  new_plot(table, x = "k", y = "rmse", colour = "kind") +
    limit_line(xintercept = chosen) +
    ggplot2::geom_line(linewidth = 0.6) +
    ggplot2::geom_point(size = if (max(table$k) > 30L) 1 else 2) +
    ggplot2::scale_colour_manual(name = NULL, values = colours, limits = unique(table$kind)) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::expand_limits(y = 0) +
    (if (several) ggplot2::facet_wrap("response", scales = "free_y")) +
    plot_titles(
      "Components",
      paste(
        c("Root mean square error", if (!several) c("of", levels(responses$panels))),
        collapse = " "
      ),
      c(paste0("Dashed: the model's ", count_of(chosen, "component"), "."), responses$note)
    ) +
    legend_on_top()
}

draw_predictions <- function(observed, predicted, model, title) {
  responses <- shown_responses(model$rmse)
  used <- which(stats::complete.cases(observed))
  rows <- used[sort(thin_rows(length(used), most_model_points))]
  cells <- function(values) as.vector(as.matrix(values)[rows, seq_along(responses$names)])
  table <- new_frame(
    row = rep(rows, length(responses$names)),
    response = rep(responses$panels, each = length(rows)),
    observed = cells(observed),
    predicted = cells(predicted)
  )
  notes <- c(
    paste0("With ", count_of(model$k, "component"), ". The line is a perfect prediction."),
    sample_note(length(rows), length(used)),
    responses$note
  )
  new_plot(table, x = "observed", y = "predicted") +
    # Both axes of a panel get the same range.
    ggplot2::geom_blank(map_columns(x = "predicted", y = "observed")) +
    ggplot2::geom_abline(intercept = 0, slope = 1, colour = plot_colours[["guide"]]) +
    plain_points(length(rows)) +
    ggplot2::facet_wrap("response", scales = "free") +
    plot_titles("Observed", title, notes) +
    ggplot2::theme(aspect.ratio = 1)
}

class_plot <- function(points, below) {
  points$role <- "Fitted rows"
  rows_plot(list(points = points, all = points, colour = list(title = "Class")), below)
}

draw_discriminants <- function(model, points, note) {
  scores <- unname(model$scores[points$row, , drop = FALSE])
  plane <- ncol(scores) > 1L
  points[c("x", "y")] <- if (plane) {
    list(scores[, 1L], scores[, 2L])
  } else {
    list(points$row, scores[, 1L])
  }
  points$wrong <- as.integer(model$observed[points$row]) !=
    as.integer(model$fitted$class[points$row])
  shares <- format_share((model$svd / root_sum_of_squares(model$svd))^2)
  titles <- if (plane) {
    paste0("LD", 1:2, " (", shares[1:2], " of the separation)")
  } else {
    c("Row", "LD1")
  }
  rings <- ggplot2::geom_point(
    data = points[which(points$wrong), ],
    shape = 1,
    size = 2.2 * point_style(nrow(points))$size,
    stroke = 0.4,
    colour = plot_colours[["ink"]]
  )
  errors <- describe_errors(model$observed, model$fitted$class)
  class_plot(points, zero_lines(vertical = plane)) +
    rings +
    (if (plane) equal_aspect(points$x, points$y) else row_axis()) +
    plot_titles(
      titles[1L],
      titles[2L],
      c(paste0("Rings: rows not given their own class, ", errors, "."), note)
    )
}

draw_simca <- function(model, points, classes, note, call) {
  view <- simca_view(model, points$row, classes, call)
  points[c("x", "y")] <- list(unname(view$points[, 1L]), unname(view$points[, 2L]))
  notes <- c(
    paste0("Dashed: the limits, which accept ", format_level(model$level), " of a class."),
    note
  )
  class_plot(points, list(limit_line(xintercept = 1), limit_line(yintercept = 1))) +
    ggplot2::scale_x_log10(labels = format_significant) +
    ggplot2::scale_y_log10(labels = format_significant) +
    plot_titles(view$titles[1L], view$titles[2L], notes)
}

draw_confusion_tiles <- function(validation) {
  confusion <- unclass(validation$confusion)
  axis <- function(names) {
    labels <- make.unique(display_text(names, 24L), " ")
    factor(labels, labels)
  }
  table <- new_frame(
    observed = axis(rownames(confusion))[row(confusion)],
    predicted = axis(colnames(confusion))[col(confusion)],
    count = as.vector(confusion),
    share = as.vector(confusion / pmax(rowSums(confusion), 1))
  )
  label <- if (nrow(confusion) <= 20L) quote(format_count(count))
  errors <- describe_errors(validation$observed, validation$predicted)
  new_plot(table, x = "predicted", y = "observed") +
    share_tiles(table, "share", label, size = 3.5, labels = percent_labels) +
    ggplot2::labs(fill = "Share of\nthe class") +
    ggplot2::scale_x_discrete(
      guide = ggplot2::guide_axis(angle = if (ncol(confusion) > 5L) 45 else 0)
    ) +
    ggplot2::scale_y_discrete(limits = rev(levels(table$observed))) +
    ggplot2::coord_fixed() +
    plot_titles(
      "Predicted",
      "Observed",
      paste0("Held-out rows not given their own class: ", errors, ".")
    )
}
