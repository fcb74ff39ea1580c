# Layers and scales that several ggplot2 plots use.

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
  ggplot2::labs(x = x, y = y, caption = caption_text(notes), ...)
}

zero_lines <- function(vertical = TRUE, horizontal = TRUE) {
  colour <- plot_colours[["guide"]]
  list(
    if (horizontal) ggplot2::geom_hline(yintercept = 0, colour = colour, linewidth = 0.35),
    if (vertical) ggplot2::geom_vline(xintercept = 0, colour = colour, linewidth = 0.35)
  )
}

# An axis for small panels, of which a number lie `across` the page.
sparse_axis <- function(scale = ggplot2::scale_x_continuous, across = 1L) {
  scale(
    breaks = if (across > 2L) fewer_breaks(if (across > 4L) 3L else 4L) else few_breaks,
    labels = plain_labels,
    guide = ggplot2::guide_axis(check.overlap = TRUE)
  )
}

few_breaks <- function(limits) {
  for (n in 2:6) {
    breaks <- pretty(limits, n)
    if (sum(breaks >= limits[1L] & breaks <= limits[2L]) >= 3L) {
      break
    }
  }
  breaks
}

# Every second one, counted from zero, where more than `most` would run together.
fewer_breaks <- function(most) {
  force(most)
  function(limits) {
    breaks <- few_breaks(limits)
    crowded <- sum(breaks >= limits[1L] & breaks <= limits[2L]) > most
    if (crowded) breaks[round(breaks / diff(breaks[1:2])) %% 2 == 0] else breaks
  }
}

plain_labels <- function(breaks) {
  format_significant(zapsmall(breaks, 12L))
}

# Panels side by side, by the column `panel`, with titles wrapped to fit.
side_panels <- function(across, scales = "fixed") {
  labeller <- ggplot2::label_wrap_gen(48L %/% across)
  list(
    ggplot2::facet_wrap("panel", ncol = across, scales = scales, labeller = labeller),
    ggplot2::theme(
      panel.spacing.x = ggplot2::unit(0.9, "lines"),
      strip.clip = "off",
      strip.text.x = ggplot2::element_text(size = ggplot2::rel(if (across > 3L) 0.85 else 1)),
      # Lines lead the eye from a name to the far panels.
      panel.grid.major.y = if (across > 1L) ggplot2::element_line() else ggplot2::element_blank()
    )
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

# Tiles shaded by a `column` of shares, or of `signed` values up to 1, with any `text` of the cells.
tile_layers <- function(cells, column, size, ..., signed = FALSE) {
  dark <- (abs(cells[[column]]) > 0.7) %in% TRUE
  text <- function(rows, colour) {
    ggplot2::geom_text(map_columns(label = "text"), cells[rows, ], colour = colour, size = size)
  }
  colours <- c(if (signed) plot_colours[["accent"]], "#F1F5F9", plot_colours[["main"]])
  list(
    ggplot2::geom_tile(map_columns(fill = column), colour = "white", linewidth = 0.8),
    if (!is.null(cells$text)) list(text(dark, "white"), text(!dark, plot_colours[["ink"]])),
    ggplot2::scale_fill_gradientn(colours = colours, limits = c(-signed, 1), ...),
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
  paste0(format_significant(100 * shares), "%")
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
    ncol = if (count > 8L) 1L,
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
    arrow = ggplot2::arrow(
      20,
      ggplot2::unit(if (nrow(arrows) > 15L) 4.5 else 6, "pt"),
      type = "closed"
    ),
    inherit.aes = FALSE,
    ...
  )
  layer$colour <- colour
  do.call(ggplot2::geom_segment, layer)
}

# Where the arrows' labels are likely to end, in a plot that extends `reach` from the origin. Unless
# the page is `wide` open, room for long names would shrink the plot more than it helps.
arrow_room <- function(arrows, reach, wide = TRUE) {
  angle <- atan2(arrows$y, arrows$x)
  new_frame(
    x = arrows$x +
      reach * cos(angle) * (0.04 + 0.035 * pmin(nchar(arrows$label), if (wide) 22L else 14L)),
    y = arrows$y + reach * sin(angle) * 0.08
  )
}

# Limits that hold `x` and `y` and, at equal aspect, do not make a thin strip of the plot.
balanced_limits <- function(x, y, least = 0.6) {
  limits <- list(x = range(x, finite = TRUE), y = range(y, finite = TRUE))
  span <- least * max(diff(limits$x), diff(limits$y))
  widen <- function(range) range + c(-0.5, 0.5) * max(span - diff(range), 0)
  list2DF(lapply(limits, widen))
}

row_axis <- function() {
  ggplot2::scale_x_continuous(breaks = whole_breaks, labels = format_count)
}

multiply_by <- function(factor) {
  force(factor)
  function(x) x * factor
}

# For `plot()` of a result that only ggplot2 draws.
show_ggplot <- function(x, ..., call = caller_env()) {
  check_ggplot(call)
  print(with_user_call(ggplot2::autoplot(x, ...), call))
  invisible(x)
}
