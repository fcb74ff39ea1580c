# The parts that base graphics plots share: the frame, rows, legend, arrows and notes.

# Calls a base graphics function, where the user's arguments replace the defaults.
draw_with <- function(draw, defaults, ...) {
  given <- list(...)
  arguments <- c(defaults[setdiff(names(defaults), names(given))], given)
  do.call(draw, arguments, quote = TRUE)
}

base_notes <- function(notes, line = 4) {
  if (length(notes) > 0L) {
    text <- paste(notes, collapse = " ")
    fits <- graphics::par("pin")[1L] / graphics::strwidth(text, "inches")
    size <- min(0.7, fits) * graphics::par("cex")
    # A narrow margin would cut the notes off, so they go inside the frame.
    if (graphics::par("mar")[1L] < line + 0.9) {
      line <- -1.1
      text <- paste0(" ", text)
    }
    graphics::mtext(text, 1, line = line, adj = 0, cex = size, col = plot_colours[["muted"]])
  }
}

# Opens a plot that has `x` and `y` in view.
base_frame <- function(x, y, titles, equal, ...) {
  pad <- function(values) grDevices::extendrange(values, f = 0.06)
  defaults <- list(
    x = pad(x),
    y = pad(y),
    type = "n",
    xlab = titles[1L],
    ylab = titles[2L],
    # Long numbers would run into the axis title if they lay flat.
    las = as.integer(max(nchar(format(pretty(y)))) <= 4L)
  )
  draw_with(graphics::plot.default, c(defaults, if (equal) list(asp = 1)), ...)
  graphics::abline(h = 0, v = if (equal) 0, col = plot_colours[["guide"]])
}

# Draws the density, points and legend of a `rows_view()`. Returns the legend's box.
base_rows <- function(view, ...) {
  cells <- view$cells
  if (!is.null(cells)) {
    shades <- ramp_colours(log(cells$count), grDevices::colorRampPalette(density_palette)(64L))
    graphics::rect(cells$xmin, cells$ymin, cells$xmax, cells$ymax, col = shades, border = NA)
  }
  points <- view$points
  key <- colour_key(points[["colour"]], view$colour$fixed, view$colour$palette)
  colours <- rep_len(key$colours, nrow(points))
  colours[!mapped_rows(points, "colour")] <- plot_colours[["ink"]]
  style <- point_style(nrow(points))
  given <- list(...)
  # Graphical parameters with one value for each row follow the rows that are drawn.
  per_row <- function(value) {
    if (any(names(value) %in% view$subjects$row_names)) {
      value <- row_values(view$subjects, value, "...", NULL)
    }
    if (!is.null(value)) rep_len(value, max(points$row, 1L))[points$row]
  }
  colours <- per_row(given[["col"]]) %||% faded(colours, (view$fade %||% 1)^2)
  size <- per_row(given[["cex"]]) %||% (style$size / 2.8)
  shapes <- per_row(given[["pch"]]) %||% role_shapes[points$role]
  if (!is.null(view$shape)) {
    added <- points$role != "Fitted rows"
    ring <- role_shapes[points$role[added]]
    graphics::points(points$x[added], points$y[added], pch = ring, col = colours[added], cex = 1.8)
    shapes <- replace(group_shapes[points$shape], is.na(points$shape), missing_shape)
    shapes[!mapped_rows(points, "shape")] <- NA
  }
  graphics::points(points$x, points$y, pch = shapes, col = colours, bg = "white", cex = size)
  key <- rows_key(view, ...)
  if (length(key$labels) > 0L) {
    base_legend(points, key)
  }
}

# One legend for the colours, the shapes, and the roles of added rows, unless `...` overrides them.
rows_key <- function(view, ...) {
  points <- view$points
  given <- names(Filter(Negate(is.null), list(...)))
  keyed <- nlevels(points$colour) <= most_groups &&
    is.null(view$colour$palette) &&
    !"col" %in% given
  key <- if (keyed) colour_key(points[["colour"]], NULL)
  lacking <- function(aesthetic) anyNA(points[[aesthetic]][mapped_rows(points, aesthetic)])
  entries <- function(labels, swatches, shapes) {
    if (length(labels) > 0L) data.frame(labels, swatches, shapes, row.names = NULL)
  }
  ink <- plot_colours[["ink"]]
  gap <- length(key$labels) > 0L && lacking("colour")
  table <- entries(
    c(key$labels, if (gap) "NA"),
    c(key$swatches, if (gap) plot_colours[["guide"]]),
    16
  )
  title <- if (!is.null(table)) view$colour$title
  if (!is.null(view$shape)) {
    labels <- c(levels(points$shape), if (lacking("shape")) "NA")
    shapes <- c(group_shapes[seq_len(nlevels(points$shape))], if (lacking("shape")) missing_shape)
    if (!is.null(table) && identical(points$shape, points$colour)) {
      table$shapes <- shapes
    } else {
      table <- rbind(table, entries(paste0(view$shape$title, ": ", labels), ink, shapes))
    }
  }
  added <- if (!"pch" %in% given) intersect(names(role_shapes)[-1L], points$role)
  c(rbind(table, entries(added, ink, role_shapes[added])), list(title = title))
}

# Draws the legend in the corner where it covers the fewest points, and returns its box.
base_legend <- function(points, key) {
  legend <- function(corner, plot, clear = FALSE) {
    box <- graphics::legend(
      corner,
      legend = key$labels,
      col = key$swatches,
      title = key$title,
      pch = key$shapes %||% 16,
      cex = legend_size(key),
      # Where it hides no points, it hides the guide lines.
      bty = if (clear) "o" else "n",
      bg = "white",
      box.col = NA,
      inset = 0.01,
      ncol = legend_columns(key),
      plot = plot
    )$rect
    c(box$left, box$left + box$w, box$top - box$h, box$top)
  }
  corners <- c("topright", "topleft", "bottomright", "bottomleft")
  boxes <- t(vapply(corners, legend, numeric(4L), plot = FALSE))
  # `legend()` gives its box in logarithms on a log axis.
  at <- Map(
    function(x, log) if (log) log10(x) else x,
    points[c("x", "y")],
    graphics::par("xlog", "ylog")
  )
  covered <- rowSums(overlaps(boxes, point_boxes(at$x, at$y, 0)))
  legend(corners[which.min(covered)], TRUE, min(covered) == 0)
}

base_arrows <- function(arrows, colour, head = 0.08, width = 1.4) {
  from <- arrows$from %||% numeric(nrow(arrows))
  inches <- abs(arrows$x) / graphics::xinch() + abs(arrows$y - from) / graphics::yinch()
  # `arrows()` warns of one that is too short to have a direction.
  long <- inches > 0.01
  if (any(long)) {
    graphics::arrows(
      0,
      from[long],
      arrows$x[long],
      arrows$y[long],
      head,
      20,
      col = colour,
      lwd = width
    )
  }
}

legend_size <- function(key) {
  if (length(key$labels) > 8L) 0.65 else 0.8
}

legend_columns <- function(key) {
  ceiling(length(key$labels) / 16)
}

# The range of `x`, widened so that a legend too large for a corner has a strip of its own.
legend_room <- function(x, key) {
  ends <- range(x)
  if (length(key$labels) <= 5L) {
    return(ends)
  }
  width <- max(graphics::strwidth(key$labels, "inches", legend_size(key))) + 0.3
  share <- min(legend_columns(key) * width / graphics::par("pin")[1L], 0.5)
  ends + c(0, diff(ends) * share / (1 - share))
}

# Not every device has transparency.
faded <- function(colours, alpha) {
  clear <- alpha < 1 && isTRUE(grDevices::dev.capabilities()$semiTransparency)
  if (clear && length(colours) > 0L) grDevices::adjustcolor(colours, alpha) else colours
}
