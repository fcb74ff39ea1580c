#' Contribution plot
#'
#' The variables or rows that make up most of some components. Over several components, each counts
#' in proportion to its variance, and the bars are divided among them. The dashed line is what each
#' would contribute if all were alike.
#'
#' @inheritParams pca_plot_scree
#' @param components `NULL` for the first two components, or up to eight component numbers.
#' @param of `"variables"` or `"rows"`.
#' @param top A whole number: the most bars to draw.
#' @param label For rows: `NULL` for their names, the name of a set-aside column, or a vector.
#' @return A ggplot object. Its data has the position `index` and its `label`, `component`, and
#'   `contribution`, in percent of the components together.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(USArrests, scale = TRUE)
#' pca_plot_contributions(fit, 1)
#' pca_plot_contributions(fit, 1:2, of = "rows", top = 10)
#' @family plots
#' @export
pca_plot_contributions <- function(
  fit,
  components = NULL,
  ...,
  of = "variables",
  top = 15,
  label = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  call <- environment()
  components <- resolve_components(fit, components, most = length(group_palette))
  check_choice(of, c("variables", "rows"))
  check_count(top)
  if (!is.null(label) && of != "rows") {
    abort_ferropca("{.arg label} needs {.code of = \"rows\"}.")
  }
  parts <- contribution_parts(fit, components, of, call)
  totals <- rowSums(parts)
  counted <- sum(!is.na(totals))
  chosen <- largest(totals, top)
  labels <- if (of == "variables") {
    variable_labels(fit, chosen)
  } else {
    labels_at(resolve_labels(own_subjects(fit), label, NULL, call)$text, chosen)
  }
  table <- new_frame(
    index = rep(chosen, length(components)),
    label = rep(labels, length(components)),
    component = rep(components, each = length(chosen)),
    contribution = as.vector(parts[chosen, ])
  )
  noun <- c(variables = "variable", rows = "row")[[of]]
  notes <- c(
    if (top < counted) {
      sprintf(
        "The largest %s of %s, with %s in all.",
        format_count(top),
        count_of(counted, noun),
        format_share(sum(totals[chosen]) / 100)
      )
    },
    paste0("Dashed: ", format_share(1 / counted), ", if every ", noun, " contributed alike.")
  )
  names <- display_text(labels_of_components(fit))[components]
  draw_contributions(table, axis_titles(fit, components), names, 100 / counted, notes)
}

# A matrix with a column for each component, which adds up to 100. Rows that were not fitted are NA.
contribution_parts <- function(fit, components, of, call) {
  k <- max(components)
  if (min(components) > real_components(fit)) {
    abort_ferropca("Can't share out components that have no variance.", call = call)
  }
  # Their messages are about cos2 and correlations, which are not drawn.
  table <- suppressMessages(
    if (of == "rows") {
      fit_scores(fit, arg = NULL, call)
      with_user_call(pca_individuals(fit, k = k), call)
    } else {
      pca_variables(fit, k = k)
    }
  )
  parts <- matrix(table$contribution, ncol = k)[, components, drop = FALSE]
  parts[, components > real_components(fit)] <- 0
  if (of == "rows") {
    parts[shaping_rows(fit, NULL, call)$weights == 0, ] <- NA
  }
  sdev <- described_sdev(fit)[components]
  variances <- (sdev / max(sdev))^2
  parts * rep(variances / sum(variances), each = nrow(parts))
}

draw_contributions <- function(table, titles, names, uniform, notes) {
  components <- unique(table$component)
  bars <- rev(which(table$component == components[1L]))
  table$position <- factor(table$index, table$index[bars])
  table$part <- factor(table$component, components, titles)
  several <- length(components) > 1L
  colours <- group_palette[c(1L, 6L, 3L, 5L, 4L, 2L, 7L, 8L)]
  new_plot(table, x = "contribution", y = "position") +
    ggplot2::geom_col(
      map_columns(fill = "part"),
      width = 0.72,
      orientation = "y",
      position = ggplot2::position_stack(reverse = TRUE),
      show.legend = several
    ) +
    limit_line(xintercept = uniform) +
    ggplot2::scale_fill_manual(name = NULL, values = colours) +
    ggplot2::scale_x_continuous(
      labels = percentage_labels,
      expand = ggplot2::expansion(c(0, 0.04))
    ) +
    ggplot2::scale_y_discrete(labels = table$label[bars]) +
    plot_titles(
      paste(
        "Contribution to",
        if (several) join_words(names) else titles
      ),
      NULL,
      notes
    ) +
    legend_on_top(panel.grid.major.y = ggplot2::element_blank())
}

percentage_labels <- function(percentages) {
  percent_labels(percentages / 100)
}
