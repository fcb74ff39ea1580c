#' Outlier plot
#'
#' The distances of [pca_outliers()], with the limits that decide which rows are outliers, and the
#' names of those rows.
#'
#' @details
#' In the plot of Q against T2, rows to the right are extreme in the usual directions, and rows at
#' the top break the usual relations between variables. The two limits are each at `sqrt(level)`, so
#' that together they pass `level` of clean rows. A chart of one distance draws that distance's own
#' limit at `level`, and marks the rows over it. An axis has a square-root scale if a few rows would
#' squeeze the rest into a corner.
#'
#' @inheritParams pca_plot_scores
#' @inheritParams pca_outliers
#' @param type `"distances"` for Q against T2; or `"mahalanobis"`, `"t2"` or `"q"` for one distance
#'   by row. By default (`NULL`), the first of these that the fit and `k` allow: Q needs a `k` that
#'   leaves some components out.
#' @param newdata `NULL`, or rows to draw instead of the fit's own, as for [predict.ferropca()].
#' @param label What names the outliers: the name of a set-aside column, a vector, or `FALSE`. By
#'   default, the row names or numbers.
#' @param max_labels A whole number: the most outliers to name, the worst first.
#' @return A ggplot object. Its data has `row`, `label`, `x`, `y` and `outlier`.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(USArrests, scale = TRUE)
#' pca_plot_outliers(fit, k = 2)
#' pca_plot_outliers(fit, type = "mahalanobis")
#' @family plots
#' @export
pca_plot_outliers <- function(
  fit,
  k = NULL,
  ...,
  type = NULL,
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
  labels <- resolve_labels(subjects, label %||% TRUE, max_labels, call)
  view <- outlier_view(found, outlier_type(found, type, call), labels, max_points)
  limits <- found[[paste0(if (view$type == "distances") "q" else view$type, "_limit")]]
  if (length(unique(limits[!is.na(found$t2)])) > 1L) {
    view$notes <- c(view$notes, "Rows with missing values or weights have limits of their own.")
  }
  view$points <- with_aside(view$points, subjects$aside, rownames(fit$rotation))
  draw_outliers(view)
}

outlier_type <- function(found, type, call) {
  if (all(is.na(found$t2))) {
    abort_ferropca("There are no rows to plot.", call = call)
  }
  has_q <- !all(is.na(found$q))
  has_mahalanobis <- !all(is.na(found$mahalanobis))
  possible <- c(distances = has_q, mahalanobis = has_mahalanobis, t2 = TRUE, q = has_q)
  if (is.null(type) || possible[[type]]) {
    return(type %||% names(which.max(possible)))
  }
  abort_ferropca(
    if (type == "mahalanobis") {
      c(
        "The Mahalanobis distance needs all components, and more rows than variables.",
        i = "Use {.code type = \"distances\"} or {.code type = \"t2\"}."
      )
    } else {
      c("There is no Q, because the components leave nothing out.", i = "Give a smaller {.arg k}.")
    },
    call = call
  )
}

outlier_view <- function(found, type, labels, max_points) {
  deciding <- attr(found, "limits")
  both <- type == "distances"
  column <- if (both) "q" else type
  own_limits <- found[[paste0(column, "_limit")]]
  limits <- if (both) {
    c(x = deciding$t2, y = deciding$q)
  } else {
    c(x = NA, y = stats::median(own_limits[is.finite(own_limits)]))
  }
  all <- new_frame(row = found$row, x = if (both) found$t2 else found$row, y = found[[column]])
  all$outlier <- if (both) found$outlier else all$y > own_limits
  unplaced <- is.na(all$x) | is.na(all$y)
  all <- frame_rows(all, !unplaced)
  excess <- cbind(x = all$x / limits[["x"]], y = all$y / limits[["y"]])
  rooted <- apply(excess, 2L, max) > 8
  rooted[is.na(rooted)] <- FALSE
  worst <- pmax(excess[, "x"], excess[, "y"], na.rm = TRUE)
  named <- largest(replace(worst, !all$outlier, NA), labels$most)
  crowded <- nrow(all) > max_points
  drawn <- if (crowded) union(named, largest(worst, 50L)) else seq_len(nrow(all))
  points <- frame_rows(all, drawn)
  points$label <- labels_at(labels$text, points$row)
  points$named <- drawn %in% named
  list(
    type = type,
    points = points,
    cells = if (crowded) rooted_cells(all, rooted),
    limits = limits,
    rooted = rooted,
    titles = outlier_titles(type, deciding$k, rooted),
    notes = outlier_notes(all$outlier, length(named), sum(unplaced), crowded, deciding$level, type)
  )
}

# Cells that are of equal size on the axes that have a square-root scale.
rooted_cells <- function(all, rooted) {
  power <- ifelse(rooted, 2, 1)
  cells <- density_cells(all$x^(1 / power[["x"]]), all$y^(1 / power[["y"]]), square = FALSE)
  for (axis in names(rooted)) {
    edges <- paste0(axis, c("", "min", "max"))
    cells[edges] <- cells[edges]^power[[axis]]
  }
  cells
}

outlier_titles <- function(type, k, rooted) {
  components <- count_of(k, "component")
  titles <- c(
    t2 = paste("Hotelling's T\u00b2 on", components),
    q = paste("Residual Q after", components),
    mahalanobis = "Mahalanobis distance"
  )
  chosen <- if (type == "distances") titles[c("t2", "q")] else c("Row", titles[[type]])
  paste0(chosen, ifelse(rooted, " (root scale)", ""))
}

outlier_notes <- function(outlier, named, unplaced, crowded, level, type) {
  flagged <- sum(outlier)
  limits <- if (type == "distances") "Dashed lines: joint %s limits." else "Dashed line: %s limit."
  c(
    sprintf(limits, format_level(level)),
    paste0(
      sprintf("Flagged: %s of %s", format_count(flagged), count_of(length(outlier), "row")),
      if (named > 0L && named < flagged) paste0(", of which the worst ", named, " are named"),
      "."
    ),
    if (crowded) "Shading shows the density of all rows, and points the worst.",

    if (unplaced > 0L) paste0("Left out: ", count_of(unplaced, "row"), " without distances.")
  )
}

draw_outliers <- function(view) {
  both <- view$type == "distances"
  style <- point_style(nrow(view$points))
  statuses <- c("FALSE", "TRUE")
  new_plot(view$points, x = "x", y = "y") +
    (if (!is.null(view$cells)) density_layers(view$cells)) +
    limit_line(yintercept = view$limits[["y"]]) +
    (if (both) limit_line(xintercept = view$limits[["x"]])) +
    (if (!both && is.null(view$cells) && nrow(view$points) <= 150L) {
      stems <- map_columns(xend = "x", yend = 0)
      ggplot2::geom_segment(stems, colour = plot_colours[["faint"]], linewidth = 0.35)
    }) +
    ggplot2::geom_point(
      map_columns(colour = "outlier", shape = "outlier"),
      size = style$size,
      alpha = style$alpha,
      stroke = 0.2,
      show.legend = FALSE
    ) +
    label_layer(label_table(view$points)) +
    ggplot2::scale_colour_manual(values = stats::setNames(group_palette[1:2], statuses)) +
    ggplot2::scale_shape_manual(values = stats::setNames(c(19, 17), statuses)) +
    (if (!both) {
      row_axis()
    } else if (view$rooted[["x"]]) {
      root_axis(ggplot2::scale_x_sqrt)
    }) +
    (if (view$rooted[["y"]]) root_axis(ggplot2::scale_y_sqrt)) +
    ggplot2::expand_limits(
      x = if (both) c(0, 1.1 * view$limits[["x"]]) else 1,
      y = c(0, 1.1 * view$limits[["y"]])
    ) +
    plot_titles(view$titles[1L], view$titles[2L], view$notes)
}

root_axis <- function(scale) {
  scale(breaks = root_breaks)
}

root_breaks <- function(limits) {
  unique(signif(seq(0, sqrt(max(limits)), length.out = 7L)^2, 1L))
}
