#' Outlier plot
#'
#' Shows which rows are outliers, and in what way. It draws the distances and limits of
#' [pca_outliers()], and names the rows beyond the limits.
#'
#' @details
#' Rows to the right (high T2) are extreme, but follow the usual pattern. Rows at the top (high Q)
#' break the usual relations between the variables. [pca_plot_explain()] shows which variables are
#' behind either.
#'
#' When T2 and Q are both drawn, their limits are joint: a share `level` of ordinary rows stays
#' under both. A chart of one distance has that distance's own limit, which is a little lower.
#'
#' An axis gets a square-root scale if a few rows would squeeze the rest into a corner.
#'
#' @inheritParams pca_plot_scores
#' @inheritParams pca_outliers
#' @param type `"distances"` for Q against T2; or `"mahalanobis"`, `"t2"` or `"q"` for one distance
#'   by row. By default (`NULL`), the first of these that the fit and `k` allow: Q needs a `k` that
#'   leaves some components out.
#' @param along `NULL`, or each row's time, date or run number: the name of a set-aside column, or a
#'   vector. The distances are then drawn along it as control charts, T2 above Q.
#' @param newdata `NULL`, or rows to draw instead of the fit's own, as for [predict.ferropca()].
#' @param label What names the outliers: the name of a set-aside column, a vector, or `FALSE`. By
#'   default, the row names or numbers.
#' @param max_labels A whole number: the most outliers to name, the worst first.
#' @return A ggplot object. Its data has `row`, `label`, `x`, `y` and `outlier`, and the name of
#'   the `distance` that `y` is.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(USArrests, scale = TRUE)
#' pca_plot_outliers(fit, k = 2)
#' pca_plot_outliers(fit, type = "mahalanobis")
#'
#' # Control charts
#' fit <- pca_fit(longley, k = 2, scale = TRUE, supplementary = "Year")
#' pca_plot_outliers(fit, along = Year)
#' @family plots
#' @export
pca_plot_outliers <- function(
  fit,
  k = NULL,
  ...,
  type = NULL,
  along = NULL,
  newdata = NULL,
  level = 0.95,
  q_method = "moments",
  training = FALSE,
  label = NULL,
  max_labels = 15,
  max_points = 20000
) {
  check_dots_empty(...)
  fit <- as_unrotated_fit(fit)
  check_ggplot()
  call <- environment()
  if (!is.null(type)) {
    check_choice(type, c("distances", "mahalanobis", "t2", "q"))
  }
  check_count(max_labels, min = 0)
  check_count(max_points)
  found <- with_user_call(
    pca_outliers(fit, k, newdata = newdata, level = level, q_method = q_method, training = training)
  )
  subjects <- if (is.null(newdata)) {
    own_subjects(fit)
  } else {
    new_subjects(fit, newdata, nrow(found), found$label)
  }
  label <- column_or_value(subjects, label, substitute(label))
  labels <- resolve_labels(subjects, label %||% TRUE, max_labels, call)
  along <- row_axis_values(subjects, along, substitute(along), call)
  view <- outlier_view(found, outlier_type(found, type, call), labels, along, max_points)
  view$points <- with_aside(view$points, subjects$aside, rownames(fit$rotation))
  draw_outliers(view)
}

draw_outliers <- function(view) {
  points <- view$points
  style <- point_style(length(unique(points$row)))
  sizes <- c(style$size, point_style(sum(points$outlier))$size)
  statuses <- c("FALSE", "TRUE")
  faint <- plot_colours[["faint"]]
  new_plot(points, x = "x", y = "y") +
    (if (!is.null(view$cells)) {
      density_layers(view$cells)
    } else if (view$along && length(unique(points$row)) > 1L) {
      ggplot2::geom_line(colour = faint, linewidth = 0.35)
    } else if (!view$plane && nrow(points) <= 150L) {
      ggplot2::geom_segment(map_columns(xend = "x", yend = 0), colour = faint, linewidth = 0.35)
    }) +
    limit_line(mapping = map_columns(yintercept = "y"), data = view$limits) +
    (if (view$plane) limit_line(xintercept = view$t2_limit)) +
    ggplot2::geom_point(
      map_columns(colour = "outlier", shape = "outlier", size = "outlier"),
      alpha = max(style$alpha, 0.7),
      stroke = 0.2,
      show.legend = FALSE
    ) +
    ggplot2::scale_size_manual(values = stats::setNames(sizes, statuses)) +
    label_layer(label_table(points)) +
    ggplot2::scale_colour_manual(values = stats::setNames(group_palette[1:2], statuses)) +
    ggplot2::scale_shape_manual(values = stats::setNames(c(19, 17), statuses)) +
    (if (!view$plane && !view$along) row_axis()) +
    (if (view$rooted[["x"]]) ggplot2::scale_x_sqrt(breaks = root_breaks)) +
    (if (view$rooted[["y"]]) ggplot2::scale_y_sqrt(breaks = root_breaks)) +
    ggplot2::geom_blank(map_columns(y = "y"), view$room, inherit.aes = FALSE) +
    (if (view$plane) ggplot2::expand_limits(x = c(0, 1.1 * view$t2_limit))) +
    (if (nrow(view$limits) > 1L) ggplot2::facet_wrap("distance", ncol = 1L, scales = "free_y")) +
    plot_titles(view$titles[1L], view$titles[2L], view$notes)
}

root_breaks <- function(limits) {
  unique(signif(seq(0, sqrt(max(limits)), length.out = 7L)^2, 1L))
}
