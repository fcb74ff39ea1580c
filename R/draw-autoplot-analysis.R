#' Plot a check of suitability, or a choice of components
#'
#' Methods of `ggplot2::autoplot()`:
#' * [pca_suitability()]: each variable's Kaiser-Meyer-Olkin measure, against the overall one.
#' * [pca_retain()]: the scree with the threshold of parallel analysis, or what each rule keeps.
#'
#' @param object A result of one of those functions.
#' @param type For a retention, `"scree"` or `"rules"`.
#' @param top A whole number: the most variables to draw. They are those with the lowest measure.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf rlang::is_installed("ggplot2")
#' ggplot2::autoplot(pca_suitability(mtcars))
#'
#' retention <- pca_retain(mtcars, scale = TRUE)
#' ggplot2::autoplot(retention)
#' ggplot2::autoplot(retention, "rules")
#' @family plots
#' @name autoplot-analysis
NULL

# nolint start: object_name_linter, object_length_linter.

#' @rdname autoplot-analysis
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_suitability <- function(object, ..., top = 20) {
  check_dots_empty(...)
  check_count(top)
  chosen <- largest(-object$msa, top)
  if (length(chosen) == 0L) {
    abort_ferropca("There is no measure to plot, because the variables are exactly uncorrelated.")
  }
  count <- length(object$msa)
  table <- new_frame(
    label = labels_at(names(object$msa), chosen),
    position = factor(chosen, chosen),
    msa = unname(object$msa[chosen])
  )
  table$adequate <- table$msa >= kmo_minimum
  notes <- c(
    paste0("Dashed: all variables together, ", format_kmo(object$kmo), "."),
    if (!all(table$adequate)) paste0("Orange: under ", kmo_minimum, ", which is unacceptable."),
    if (top < count) paste0("The lowest ", top, " of ", count_of(count, "variable"), ".")
  )
  new_plot(table, x = "msa", y = "position") +
    horizontal_bars("adequate", c("TRUE" = group_palette[1L], "FALSE" = group_palette[5L])) +
    limit_line(xintercept = object$kmo) +
    ggplot2::scale_x_continuous(
      limits = 0:1,
      breaks = 0:5 / 5,
      expand = ggplot2::expansion(c(0, 0.02))
    ) +
    ggplot2::scale_y_discrete(labels = table$label) +
    plot_titles("Kaiser-Meyer-Olkin measure", NULL, notes)
}

#' @rdname autoplot-analysis
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_retention <- function(object, type = "scree", ...) {
  check_dots_empty(...)
  check_choice(type, c("scree", "rules"))
  if (type == "rules") {
    return(draw_rules(object))
  }
  scree <- object$details$scree
  k <- if (!is.na(object$k)) object$k
  table <- utils::head(scree, if (nrow(scree) <= 12L) 12L else max(10L, k + 3L))
  table$height <- table$variance
  note <- if (nrow(table) < nrow(scree)) paste0("The first ", nrow(table), " components.")
  view <- list(table = table, shares = FALSE, notes = note)
  draw_scree(view, "line", choice = list(k = k, threshold = scree$threshold))
}

# nolint end

draw_rules <- function(retention, call = caller_env()) {
  rules <- retention$rules
  table <- rules[order(rules$k, decreasing = TRUE, na.last = NA), ]
  if (nrow(table) == 0L) {
    abort_ferropca("There is nothing to plot, because no rule applies.", call = call)
  }
  table$position <- factor(table$rule, table$rule, rule_titles[table$rule])
  table$recommended <- table$rule == retention$details$recommended
  notes <- c(
    paste0("Recommended: ", retention$k, ", in dark blue."),
    if (anyNA(rules$k)) {
      paste0("Not applicable: ", toString(rule_titles[rules$rule[is.na(rules$k)]]), ".")
    }
  )
  new_plot(table, x = "k", y = "position") +
    horizontal_bars(
      "recommended",
      c("TRUE" = plot_colours[["main"]], "FALSE" = plot_colours[["faint"]])
    ) +
    ggplot2::geom_text(
      map_columns(label = "k"),
      hjust = -0.6,
      size = 3,
      colour = plot_colours[["ink"]]
    ) +
    ggplot2::scale_x_continuous(breaks = whole_breaks, expand = ggplot2::expansion(c(0, 0.08))) +
    plot_titles("Components to keep", NULL, notes)
}
