# Draws a `lines_view()` or a `bars_view()`. `title` names the values. Unless they are `comparable`,
# each panel has its own scale.
draw_profile <- function(view, title, comparable = TRUE) {
  if (is.null(view$axis)) {
    draw_bars(view, title, comparable)
  } else {
    draw_lines(view, title, comparable)
  }
}

draw_lines <- function(view, title, comparable) {
  count <- length(view$axis$values)
  main <- plot_colours[["main"]]
  new_plot(view$table, x = "x", y = view$value) +
    (if (!is.null(view$table[["lower"]])) {
      band <- map_columns(ymin = "lower", ymax = "upper")
      ggplot2::geom_ribbon(band, fill = plot_colours[["faint"]], na.rm = TRUE)
    }) +
    zero_lines(vertical = FALSE) +
    (if (count > 1L) {
      ggplot2::geom_line(colour = main, linewidth = if (count > 2000L) 0.3 else 0.6)
    }) +
    (if (count < 30L) ggplot2::geom_point(colour = main)) +
    ggplot2::scale_x_continuous(n.breaks = 8) +
    ggplot2::scale_y_continuous(labels = plain_labels) +
    ggplot2::facet_wrap(
      "panel",
      ncol = if (nlevels(view$table$panel) > 4L) 2L else 1L,
      scales = if (comparable) "fixed" else "free_y"
    ) +
    plot_titles(view$axis$title, title, view$notes)
}

draw_bars <- function(view, title, comparable) {
  table <- view$table
  count <- nlevels(table$panel)
  across <- if (!view$shared) {
    if (count == 4L) 2L else min(count, 3L)
  } else if (count > 8L) {
    ceiling(count / 2)
  } else {
    count
  }
  scales <- c("fixed", "free_y", "free_x", "free")[1L + (!view$shared) + 2L * (!comparable)]
  new_plot(table, x = view$value, y = "position") +
    horizontal_bars("sign", c(positive = group_palette[1L], negative = group_palette[2L])) +
    zero_lines(horizontal = FALSE) +
    sparse_axis(across = across) +
    ggplot2::scale_y_discrete(labels = stats::setNames(table$label, table$position)) +
    side_panels(across, scales) +
    plot_titles(title, NULL, view$notes)
}
