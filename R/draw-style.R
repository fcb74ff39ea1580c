# The look of the plots: the theme, and layers that several ggplot2 plots use.

#' The theme of the plots
#'
#' The ggplot2 theme that the `pca_plot_*()` functions use, for your own plots to match, or to
#' change the size or family of the text.
#'
#' @param base_size A positive number: the size of text, in points.
#' @param base_family A string: the font family, or `""` for the device's own.
#' @return A ggplot2 theme.
#' @examplesIf rlang::is_installed("ggplot2")
#' pca_plot_scree(pca_fit(USArrests, scale = TRUE)) + theme_ferropca(base_size = 16)
#' @family plots
#' @export
theme_ferropca <- function(base_size = 11, base_family = "") {
  check_ggplot()
  if (!is_number(base_size) || !is.finite(base_size) || base_size <= 0) {
    abort_argument(base_size, "a positive number", "base_size", environment())
  }
  check_string(base_family)
  text <- function(colour, ...) ggplot2::element_text(colour = plot_colours[[colour]], ...)
  margin <- function(...) do.call(ggplot2::margin, lapply(list(...), `*`, base_size))
  spaced <- function(...) ggplot2::element_text(margin = margin(...))
  size <- ggplot2::rel
  blank <- ggplot2::element_blank()
  # Replacing elements takes a third of the time of merging them, so each is given in full.
  changes <- ggplot2::theme(
    text = text(
      "ink",
      family = base_family,
      face = "plain",
      size = base_size,
      lineheight = 0.9,
      hjust = 0.5,
      vjust = 0.5,
      angle = 0,
      margin = margin(),
      debug = FALSE
    ),
    axis.text = text("muted", size = size(0.8)),
    axis.text.x.bottom = spaced(t = 0.45),
    axis.text.x.top = spaced(b = 0.45),
    axis.text.y.left = spaced(r = 0.45),
    axis.text.y.right = spaced(l = 0.45),
    axis.ticks = blank,
    axis.title.x.bottom = spaced(t = 0.6),
    axis.title.y.left = spaced(r = 0.6),
    panel.background = blank,
    panel.grid = ggplot2::element_line(colour = plot_colours[["grid"]], linewidth = 0.4),
    panel.grid.minor = blank,
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.title = text(
      "ink",
      face = "bold",
      size = size(1.2),
      hjust = 0,
      vjust = 1,
      margin = margin(b = 0.5)
    ),
    plot.subtitle = text("muted", hjust = 0, vjust = 1, margin = margin(b = 0.5)),
    plot.caption = text(
      "muted",
      size = size(0.75),
      hjust = 0,
      vjust = 1,
      lineheight = 1.1,
      margin = margin(t = 0.5)
    ),
    plot.title.position = "plot",
    plot.caption.position = "plot",
    plot.margin = margin(1, 1, 0.6, 0.6),
    legend.background = blank,
    legend.key = blank,
    legend.title = text("ink", size = size(0.9), hjust = 0),
    strip.background = blank,
    strip.text = text(
      "ink",
      face = "bold",
      size = size(0.9),
      hjust = 0,
      margin = margin(0.4, 0.4, 0.4, 0.4)
    ),
    complete = TRUE
  )
  ggplot2::`%+replace%`(ggplot2::theme_grey(base_size, base_family), changes)
}

check_ggplot <- function(call = caller_env()) {
  check_installed("ggplot2", "for this plot; `plot()` and `biplot()` work without it", call)
}

# A ggplot2 mapping from aesthetics to the names of columns; a NULL one is left out. Unlike `aes()`
# it captures no frame, so a saved plot does not carry the fit with it.
map_columns <- function(...) {
  columns <- Filter(Negate(is.null), list(...))
  quosures <- lapply(columns, function(column) {
    rlang::new_quosure(if (is.character(column)) as.name(column) else column, topenv())
  })
  ggplot2::aes(!!!quosures)
}

new_plot <- function(data, ...) {
  ggplot2::ggplot(data, map_columns(...), environment = topenv()) + theme_ferropca()
}

plot_titles <- function(x, y, notes = NULL, ...) {
  caption <- if (length(notes) > 0L) paste(strwrap(notes, 85), collapse = "\n")
  ggplot2::labs(x = x, y = y, caption = caption, ...)
}

zero_lines <- function(vertical = TRUE) {
  colour <- plot_colours[["guide"]]
  list(
    ggplot2::geom_hline(yintercept = 0, colour = colour, linewidth = 0.35),
    if (vertical) ggplot2::geom_vline(xintercept = 0, colour = colour, linewidth = 0.35)
  )
}

# A dashed line at `xintercept` or `yintercept`.
limit_line <- function(...) {
  line <- if ("xintercept" %in% ...names()) ggplot2::geom_vline else ggplot2::geom_hline
  line(..., colour = plot_colours[["accent"]], linetype = "dashed", linewidth = 0.5)
}

# Bars along x, filled by the `colours` named after the values of a column.
horizontal_bars <- function(column, colours) {
  list(
    ggplot2::geom_col(map_columns(fill = column), width = 0.72, orientation = "y"),
    ggplot2::scale_fill_manual(values = colours, guide = "none"),
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
  )
}

# Tiles shaded by a `column` of shares. With a `label`, each has that text, white on dark tiles.
share_tiles <- function(cells, column, label, size, ...) {
  dark <- (cells[[column]] > 0.6) %in% TRUE
  text <- function(rows, colour) {
    ggplot2::geom_text(map_columns(label = label), cells[rows, ], colour = colour, size = size)
  }
  list(
    ggplot2::geom_tile(map_columns(fill = column), colour = "white", linewidth = 0.8),
    if (!is.null(label)) list(text(dark, "white"), text(!dark, plot_colours[["ink"]])),
    ggplot2::scale_fill_gradient(low = "#F1F5F9", high = plot_colours[["main"]], limits = 0:1, ...),
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
  )
}

legend_on_top <- function(...) {
  ggplot2::theme(legend.position = "top", legend.justification = "left", ...)
}

# One of `units` has the same length on both axes, and `x` and `y` are in view.
equal_aspect <- function(x, y, units = c(1, 1)) {
  limits <- list2DF(Map(`*`, balanced_limits(x / units[[1L]], y / units[[2L]]), units))
  list(
    ggplot2::geom_blank(map_columns(x = "x", y = "y"), limits, inherit.aes = FALSE),
    ggplot2::coord_fixed(units[[1L]] / units[[2L]])
  )
}

percent_labels <- function(shares) {
  paste0(format(100 * shares, trim = TRUE, drop0trailing = TRUE), "%")
}

whole_breaks <- function(limits) {
  breaks <- pretty(limits)
  breaks[breaks == round(breaks)]
}

# A legend that fits beside a plot five inches high.
group_guide <- function(values, order) {
  count <- nlevels(values)
  ggplot2::guide_legend(
    order = order,
    override.aes = list(alpha = 1, size = 2.5),
    ncol = 1L,
    keyheight = if (count > 8L) ggplot2::unit(min(13, 250 / count), "pt"),
    label.theme = if (count > 8L) ggplot2::element_text(size = 8, colour = plot_colours[["ink"]])
  )
}

# `palette` gives the groups colours that the user chose, which need no legend.
colour_scale <- function(values, palette = NULL) {
  missing <- plot_colours[["guide"]]
  if (is.factor(values)) {
    keyed <- is.null(palette) && nlevels(values) <= most_groups
    return(ggplot2::scale_colour_manual(
      values = palette %||% group_colours(nlevels(values)),
      limits = c(levels(values), if (anyNA(values)) NA),
      na.value = missing,
      guide = if (keyed) group_guide(values, order = 1) else "none"
    ))
  }
  dates <- if (inherits(values, c("Date", "POSIXct"))) pretty(values)
  ggplot2::scale_colour_gradientn(
    colours = continuous_colours(),
    na.value = missing,
    breaks = if (is.null(dates)) ggplot2::waiver() else as.double(dates),
    labels = if (is.null(dates)) ggplot2::waiver() else attr(dates, "labels") %||% format(dates)
  )
}

density_layers <- function(cells, title = "Rows") {
  list(
    ggplot2::geom_rect(
      map_columns(
        xmin = "xmin",
        xmax = "xmax",
        ymin = "ymin",
        ymax = "ymax",
        fill = quote(log10(count))
      ),
      cells,
      inherit.aes = FALSE
    ),
    ggplot2::labs(fill = paste0(title, "\nper cell")),
    ggplot2::scale_fill_gradientn(
      colours = density_palette,
      breaks = log10(if (max(cells$count) < 100) c(1, 3, 10, 30) else 10^(0:12)),
      labels = antilog_labels
    )
  )
}

antilog_labels <- function(logs) {
  format_count(10^logs)
}

# Arrows to (x, y) from the origin, or from the height `from`. Without a `colour`, they take that of
# their column of that name.
arrow_layer <- function(arrows, colour = plot_colours[["accent"]], ..., linewidth = 0.5) {
  arrows$from <- arrows$from %||% 0
  # An arrow without length has no direction to draw its head in.
  visible <- abs(arrows$x) + abs(arrows$y - arrows$from) > 0
  mapped <- if (is.null(colour)) "colour"
  layer <- list(
    map_columns(x = 0, y = "from", xend = "x", yend = "y", colour = mapped),
    arrows[which(visible), ],
    linewidth = linewidth,
    arrow = ggplot2::arrow(20, ggplot2::unit(6, "pt"), type = "closed"),
    inherit.aes = FALSE,
    ...
  )
  layer$colour <- colour
  do.call(ggplot2::geom_segment, layer)
}

# Where the arrows' labels are likely to end, in a plot that extends `reach` from the origin.
arrow_room <- function(arrows, reach) {
  angle <- atan2(arrows$y, arrows$x)
  new_frame(
    x = arrows$x + reach * cos(angle) * (0.04 + 0.035 * pmin(nchar(arrows$label), 14L)),
    y = arrows$y + reach * sin(angle) * 0.08
  )
}
