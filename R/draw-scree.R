#' Scree plot
#'
#' Shows each component's share of the total variance, to help you choose how many to keep. Look for
#' the elbow, after which the shares level off. The right-hand axis gives the variances themselves.
#'
#' @param fit A fit from [pca_fit()], [pca_cov()], [prcomp()], [princomp()] or their twins.
#' @param k `NULL`, or a whole number of components to show. By default all of up to 12, and
#'   otherwise ten (20 on a log scale), or enough to show the choice of `retain`.
#' @param ... Must be empty.
#' @param type One or more of `"bar"`, `"line"` and `"cumulative"`.
#' @param kaiser `TRUE` or `FALSE`: whether to draw Kaiser's line, the mean variance. For scaled
#'   data that is 1.
#' @param retain `NULL`; a whole number of components to mark as kept; or a result of
#'   [pca_retain()], to mark its choice and, for scaled data, parallel analysis's level of noise.
#' @param log `TRUE` or `FALSE`: whether to use a log scale. It shows the small components when the
#'   first dwarfs them, as in spectra. It needs the `type` `"line"`.
#' @return A ggplot object. Its data has the columns of [pca_variance()].
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(mtcars, scale = TRUE)
#' pca_plot_scree(fit)
#' pca_plot_scree(fit, type = "line", kaiser = TRUE)
#' pca_plot_scree(fit, type = c("bar", "cumulative"), retain = 2)
#' pca_plot_scree(pca_fit(volcano), log = TRUE)
#' @family plots
#' @export
pca_plot_scree <- function(
  fit,
  k = NULL,
  ...,
  type = if (log) "line" else "bar",
  kaiser = FALSE,
  retain = NULL,
  log = FALSE
) {
  check_dots_empty(...)
  check_flag(log)
  fit <- as_unrotated_fit(fit)
  check_ggplot()
  call <- environment()
  for (each in if (length(type) > 0L) type else list(type)) {
    check_choice(each, c("bar", "line", "cumulative"), "type", call)
  }
  if (log && any(type != "line")) {
    abort_ferropca("{.code log = TRUE} needs {.code type = \"line\"}.")
  }
  check_flag(kaiser)
  choice <- retention_choice(retain, fit, call)
  view <- scree_view(fit, k, max(if (log) 20L else 10L, choice$k + 3L), call, log)
  if (!view$shares && (kaiser || "cumulative" %in% type)) {
    abort_ferropca(c(
      "The fit does not record the total variance, which this plot needs.",
      i = "Fit the data with {.fn pca_fit}."
    ))
  }
  directions <- nrow(fit$rotation) - length(fit$details$blueprint$categories)
  draw_scree(view, type, if (kaiser) 1 / directions, choice)
}

draw_scree <- function(view, type, kaiser = NULL, choice = NULL) {
  table <- view$table
  table$kept <- table$component <= (choice$k %||% Inf)
  shown <- nrow(table)
  individual <- any(c("bar", "line") %in% type)
  cumulative <- "cumulative" %in% type
  axis <- if (!cumulative && isTRUE(view$total > 0)) {
    ggplot2::sec_axis(
      multiply_by(view$total),
      name = "Variance (eigenvalue)",
      labels = format_significant
    )
  } else {
    ggplot2::waiver()
  }
  labels <- if (view$shares) percent_labels else format_significant
  title <- if (!view$shares) {
    "Variance (eigenvalue)"
  } else if (individual) {
    "Share of variance"
  } else {
    "Cumulative share of variance"
  }
  new_plot(table, x = "component", y = if (individual) "height" else "cumulative") +
    scree_marks(table, type) +
    scree_references(table, kaiser, choice) +
    (if (view$shares && shown <= 12L) {
      scree_values(table, type, kaiser, choice$threshold, view$log)
    }) +
    ggplot2::scale_x_continuous(
      breaks = if (shown <= 20L) seq_len(shown) else c(1, setdiff(whole_breaks(c(1, shown)), 0))
    ) +
    (if (view$log) {
      ggplot2::scale_y_log10(
        n.breaks = 8,
        labels = labels,
        expand = ggplot2::expansion(0.08),
        sec.axis = axis
      )
    } else {
      ggplot2::scale_y_continuous(
        labels = labels,
        breaks = if (cumulative && table$cumulative[shown] > 0.8) 0:5 / 5 else ggplot2::waiver(),
        limits = c(0, NA),
        expand = ggplot2::expansion(c(0, 0.08)),
        sec.axis = axis
      )
    }) +
    ggplot2::coord_cartesian(clip = "off") +
    plot_titles(
      "Component",
      paste0(title, if (view$log) " (log scale)"),
      c(if (individual && cumulative) "Rising line: the cumulative share.", view$notes)
    ) +
    # The margin holds the mark of how many to keep.
    legend_on_top(
      panel.grid.major.x = ggplot2::element_blank(),
      plot.margin = ggplot2::margin(18, 11, 6.6, 6.6)
    )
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

# Each label leans away from the line through its point. It hides a reference in its way, for above
# that line it would be read as the line's value.
scree_values <- function(table, type, kaiser, threshold, log) {
  room <- 0.11 * max(table[[if ("cumulative" %in% type) "cumulative" else "height"]])
  ratio <- (max(table$height) / min(table$height))^0.11
  crosses <- function(y, line) (line > y & line < if (log) y * ratio else y + room) %in% TRUE
  values <- function(rows, column, colour, hjust) {
    rows$y <- rows[[column]]
    rows$label <- format_share(rows$y)
    rows$hjust <- rep_len(hjust, nrow(rows))
    crossed <- crosses(rows$y, kaiser %||% NA) |
      crosses(rows$y, (threshold %||% NA)[rows$component])
    mapping <- map_columns(y = "y", label = "label", hjust = "hjust")
    list(
      if (any(crossed)) {
        ggplot2::geom_label(
          mapping,
          rows[crossed, ],
          vjust = -0.45,
          size = 2.8,
          colour = "transparent",
          fill = "white",
          label.padding = ggplot2::unit(1, "pt")
        )
      },
      ggplot2::geom_text(mapping, rows, vjust = -0.9, size = 2.8, colour = plot_colours[[colour]])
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
