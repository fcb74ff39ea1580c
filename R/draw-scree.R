#' Scree plot
#'
#' Each component's share of the total variance, also when the fit has only a few components. The
#' right-hand axis gives the variances themselves.
#'
#' @param fit A fit from [pca_fit()], [pca_cov()], [prcomp()], [princomp()] or their twins.
#' @param k `NULL`, or a whole number of components to show. By default all of up to 12, and
#'   otherwise ten, or enough to show the choice of `retain`.
#' @param ... Must be empty.
#' @param type One or more of `"bar"`, `"line"` and `"cumulative"`.
#' @param kaiser `TRUE` or `FALSE`: whether to draw Kaiser's line, the mean variance. For scaled
#'   data that is 1.
#' @param retain `NULL`; a result of [pca_retain()], whose recommendation and parallel analysis
#'   threshold (for scaled data) are drawn in; or a whole number of components to mark as kept.
#' @return A ggplot object. Its data has the columns of [pca_variance()].
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(mtcars, scale = TRUE)
#' pca_plot_scree(fit)
#' pca_plot_scree(fit, type = "line", kaiser = TRUE)
#' pca_plot_scree(fit, type = c("bar", "cumulative"), retain = 2)
#' @family plots
#' @export
pca_plot_scree <- function(fit, k = NULL, ..., type = "bar", kaiser = FALSE, retain = NULL) {
  check_dots_empty(...)
  fit <- as_unrotated_fit(fit)
  check_ggplot()
  call <- environment()
  for (each in if (length(type) > 0L) type else list(type)) {
    check_choice(each, c("bar", "line", "cumulative"), "type", call)
  }
  check_flag(kaiser)
  choice <- retention_choice(retain, fit, call)
  view <- scree_view(fit, k, max(10L, choice$k + 3L), call)
  if (!view$shares && (kaiser || "cumulative" %in% type)) {
    abort_ferropca(c(
      "The fit does not record the total variance, which this plot needs.",
      i = "Fit the data with {.fn pca_fit}."
    ))
  }
  directions <- nrow(fit$rotation) - length(fit$details$blueprint$categories)
  draw_scree(view, type, if (kaiser) 1 / directions, choice)
}

# `table` holds the components to draw, with their `height`: the share, if `shares` are known.
scree_view <- function(fit, k, default = 10L, call = caller_env()) {
  check_count(k, null = TRUE, arg = caller_arg(k), call = call)
  known <- sum(cumsum(is.na(fit$sdev)) == 0L)
  table <- variance_table(fit, min(k %||% if (known <= 12L) known else default, known))
  shares <- !anyNA(table$proportion)
  table$height <- if (shares) table$proportion else table$variance
  shown <- nrow(table)
  note <- if (shown < length(fit$sdev)) {
    paste0(
      "The first ",
      format_count(shown),
      " of ",
      count_of(length(fit$sdev), "component"),
      if (shares) paste(", with", format_share(table$cumulative[shown]), "of the variance"),
      "."
    )
  }
  # Only shares that are in proportion to the variances can have an axis of those beside them.
  total <- fit$details$total_sd^2
  total <- if (isTRUE(all.equal(table$variance, table$proportion * total))) total
  list(table = table, shares = shares, total = total, notes = note)
}

# `k`, with the `threshold` of parallel analysis as shares, if there is one.
retention_choice <- function(retain, fit, call) {
  if (is.null(retain) || is.numeric(retain)) {
    check_count(retain, min = 0, max = length(fit$sdev), null = TRUE, arg = "retain", call = call)
    return(list(k = retain))
  }
  if (!inherits(retain, "ferropca_retention")) {
    abort_argument(retain, "a result of `pca_retain()`, or a whole number", "retain", call)
  }
  if (!has_same_variances(retain, fit)) {
    abort_ferropca(
      c(
        "{.arg retain} has other variances than the fit.",
        i = "Give {.fn pca_retain} the same data, {.arg center} and {.arg scale}.",
        i = "Or mark the number alone, with {.code retain = {retain$k}}."
      ),
      call = call
    )
  }
  threshold <- retain$details$scree$threshold * divisor_ratio(fit) / fit$details$total_sd^2
  list(k = if (!is.na(retain$k)) retain$k, threshold = threshold)
}

# Thresholds mean nothing beside the variances of other data, or of another scaling.
has_same_variances <- function(retention, fit) {
  variances <- retention$details$scree$variance
  shared <- seq_len(min(length(variances), ncol(fit$rotation)))
  expected <- fit$sdev[shared]^2 / divisor_ratio(fit)
  # Estimates from incomplete data depend on the number of components.
  tolerance <- if (isTRUE(retention$details$estimated)) 0.25 else 1e-6
  isTRUE(all(abs(variances[shared] - expected) <= tolerance * expected[1L]))
}

draw_scree <- function(view, type, kaiser = NULL, choice = NULL) {
  table <- view$table
  table$kept <- table$component <= (choice$k %||% Inf)
  shown <- nrow(table)
  individual <- any(c("bar", "line") %in% type)
  cumulative <- "cumulative" %in% type
  axis <- if (!cumulative && isTRUE(view$total > 0)) {
    ggplot2::sec_axis(multiply_by(view$total), name = "Variance (eigenvalue)")
  }
  new_plot(table, x = "component", y = if (individual) "height" else "cumulative") +
    scree_marks(table, type) +
    scree_references(table, kaiser, choice) +
    (if (view$shares && shown <= 12L) scree_values(table, type, kaiser, choice$threshold)) +
    ggplot2::scale_x_continuous(
      breaks = if (shown <= 20L) seq_len(shown) else c(1, setdiff(whole_breaks(c(1, shown)), 0))
    ) +
    ggplot2::scale_y_continuous(
      labels = if (view$shares) percent_labels else ggplot2::waiver(),
      breaks = if (cumulative && table$cumulative[shown] > 0.8) 0:5 / 5 else ggplot2::waiver(),
      limits = c(0, NA),
      expand = ggplot2::expansion(c(0, 0.08)),
      sec.axis = axis %||% ggplot2::waiver()
    ) +
    ggplot2::coord_cartesian(clip = "off") +
    plot_titles(
      "Component",
      if (!view$shares) {
        "Variance"
      } else if (individual) {
        "Share of variance"
      } else {
        "Cumulative share of variance"
      },
      view$notes
    ) +
    legend_on_top(panel.grid.major.x = ggplot2::element_blank())
}

multiply_by <- function(factor) {
  force(factor)
  function(x) x * factor
}

scree_marks <- function(table, type) {
  bars <- "bar" %in% type
  ink <- plot_colours[[if (bars) "ink" else "main"]]
  size <- if (nrow(table) > 30L) 1 else 2.2
  summed <- map_columns(y = "cumulative")
  several <- nrow(table) > 1L
  list(
    ggplot2::scale_fill_manual(
      values = c("TRUE" = plot_colours[["main"]], "FALSE" = plot_colours[["faint"]]),
      guide = "none"
    ),
    if (bars) ggplot2::geom_col(map_columns(fill = "kept"), width = 0.72),
    if ("line" %in% type && several) ggplot2::geom_line(colour = ink, linewidth = 0.6),
    if ("line" %in% type) {
      ggplot2::geom_point(map_columns(fill = "kept"), colour = ink, shape = 21, size = size)
    },
    if ("cumulative" %in% type && several) {
      ggplot2::geom_line(summed, colour = plot_colours[["accent"]], linewidth = 0.6)
    },
    if ("cumulative" %in% type) {
      ggplot2::geom_point(summed, colour = plot_colours[["accent"]], size = size)
    }
  )
}

# Each label leans away from the line through its point, and rises above a reference in its way.
scree_values <- function(table, type, kaiser, threshold) {
  room <- 0.11 * max(table[[if ("cumulative" %in% type) "cumulative" else "height"]])
  lift <- function(y, line) ifelse(!is.na(line) & line > y & line < y + room, line, y)
  values <- function(rows, column, colour, hjust) {
    rows$label <- format_share(rows[[column]])
    rows$hjust <- rep_len(hjust, nrow(rows))
    rows$y <- lift(lift(rows[[column]], kaiser %||% NA), (threshold %||% NA)[rows$component])
    ggplot2::geom_text(
      map_columns(y = "y", label = "label", hjust = "hjust"),
      rows,
      vjust = -0.9,
      size = 2.8,
      colour = plot_colours[[colour]]
    )
  }
  individual <- any(c("bar", "line") %in% type)
  cumulative <- "cumulative" %in% type
  lean <- rep(if ("line" %in% type) 0.05 else 0.5, nrow(table))
  lean[1L] <- if (cumulative) 0.95 else lean[1L]
  list(
    if (individual) values(table, "height", "ink", lean),
    # The first sum is the first share, which already has its label.
    if (cumulative) values(if (individual) table[-1L, ] else table, "cumulative", "accent", 0.8)
  )
}

scree_references <- function(table, kaiser, choice) {
  shown <- nrow(table)
  threshold <- utils::head(choice$threshold[!is.na(choice$threshold)], shown)
  lines <- rbind(
    if (!is.null(kaiser)) {
      data.frame(x = c(0.5, shown + 0.5), y = kaiser, rule = "Mean variance (Kaiser)")
    },
    if (length(threshold) > 1L) {
      data.frame(x = seq_along(threshold), y = threshold, rule = "Noise (parallel analysis)")
    }
  )
  styles <- c("Mean variance (Kaiser)" = "22", "Noise (parallel analysis)" = "solid")
  list(
    if (!is.null(lines)) {
      list(
        ggplot2::geom_line(
          map_columns(x = "x", y = "y", linetype = "rule"),
          lines,
          colour = group_palette[5L],
          linewidth = 0.7
        ),
        ggplot2::scale_linetype_manual(name = NULL, values = styles)
      )
    },
    if (isTRUE(choice$k <= shown)) {
      list(
        ggplot2::geom_vline(xintercept = choice$k + 0.5, colour = plot_colours[["guide"]]),
        ggplot2::annotate(
          "text",
          x = choice$k + 0.5,
          y = Inf,
          label = paste("Keep", if (choice$k == 0L) "none" else choice$k),
          vjust = -0.5,
          size = 3.1,
          fontface = "bold",
          colour = plot_colours[["main"]]
        )
      )
    }
  )
}
