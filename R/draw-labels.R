# Draws labels where `place_labels()` puts them, in ggplot2 and in base graphics.

# The ggplot2 layer of a `label_table()`. Arrows' labels are bold, in the colour `strong`.
label_layer <- function(table, strong = plot_colours[["ink"]]) {
  table$side <- table$angle
  text_layer(table, list(side = "side"), "identity", sum(nzchar(table$label)), strong)
}

# The names of rows, groups and arrows are one layer, so that they avoid each other. Each facet has
# its own rows and groups, and all of the arrows.
rows_label_layer <- function(view) {
  rows <- view$points
  arrows <- view$arrows
  strong <- arrow_colour(view)
  if (nrow(rows) == 0L) {
    return(label_layer(label_table(arrows = arrows), strong))
  }
  rows$label <- if (is.null(rows$named)) "" else replace(rows$label, !rows$named, "")
  rows$.member <- if (names_its_groups(view)) as.character(rows$colour) else NA_character_
  count <- sum(nzchar(rows$label), NROW(arrows), !is.na(unique(rows$.member)))
  text_layer(rows, list(member = ".member", group = 1L), label_stat(arrows), count, strong)
}

label_stat <- function(arrows) {
  force(arrows)
  compute <- function(data, scales) {
    if (!is.null(arrows)) {
      arrows[c("x", "y")] <- list(scales$x$transform(arrows$x), scales$y$transform(arrows$y))
    }
    table <- panel_labels(data, arrows)
    names(table)[names(table) == "angle"] <- "side"
    table
  }
  ggplot2::ggproto(
    NULL,
    ggplot2::Stat,
    optional_aes = "member",
    dropped_aes = "member",
    compute_group = compute
  )
}

text_layer <- function(table, mapping, stat, count, strong) {
  if (count > 0L) {
    ggplot2::layer(
      geom = ggplot2::ggproto(
        NULL,
        ggplot2::GeomText,
        optional_aes = "side",
        draw_panel = draw_label_panel
      ),
      stat = stat,
      position = "identity",
      data = table,
      mapping = do.call(map_columns, c(list(x = "x", y = "y", label = "label"), mapping)),
      params = list(size = if (count > 25L) 2.6 else 3, strong = strong, na.rm = TRUE),
      inherit.aes = FALSE,
      show.legend = FALSE
    )
  }
}

draw_label_panel <- function(data, panel_params, coord, strong) {
  data <- coord$transform(data, panel_params)
  grid::delayGrob(
    label_grobs(data, strong),
    list(data = data, strong = strong, label_grobs = label_grobs)
  )
}

# Runs as the panel is drawn. `data` has positions from 0 to 1.
label_grobs <- function(data, strong) {
  inches <- function(x) grid::unit(x, "in")
  whole <- grid::unit(1, "npc")
  size <- c(grid::convertWidth(whole, "in", TRUE), grid::convertHeight(whole, "in", TRUE))
  data <- data[which(data$x >= 0 & data$x <= 1 & data$y >= 0 & data$y <= 1), ]
  data$x <- data$x * size[1L]
  data$y <- data$y * size[2L]
  labels <- data[nzchar(data$label), ]
  if (nrow(labels) == 0L) {
    return(grid::nullGrob())
  }
  bold <- !is.na(labels$side)
  points <- labels$size * ggplot2::.pt * ifelse(bold & sum(bold) <= 15L, 1.1, 1)
  font <- function(rows, ...) {
    grid::gpar(
      fontsize = points[rows],
      fontface = 1L + bold[rows],
      fontfamily = labels$family[rows],
      ...
    )
  }
  labels$width <- vapply(
    seq_along(bold),
    function(i) {
      if (i > most_labels) {
        return(NA_real_)
      }
      grid::convertWidth(grid::grobWidth(grid::textGrob(labels$label[i], gp = font(i))), "in", TRUE)
    },
    0
  )
  labels$height <- 1.05 * points / 72
  labels$angle <- labels$side
  placed <- place_labels(labels, data, c(0, size[1L], 0, size[2L]))
  shown <- which(!is.na(placed$x))
  led <- which(placed$leader)
  note <- unplaced_note(placed)
  muted <- plot_colours[["muted"]]
  x <- if (length(shown) > 0L) inches(placed$x[shown])
  y <- if (length(shown) > 0L) inches(placed$y[shown])
  grid::grobTree(
    if (length(shown) > 0L) {
      backing <- grid::gpar(col = NA, fill = "#FFFFFFB3")
      grid::rectGrob(x, y, inches(labels$width[shown]), inches(labels$height[shown]), gp = backing)
    },
    if (length(led) > 0L) {
      ends <- lapply(list(labels$x, labels$y, placed$edge_x, placed$edge_y), function(x) {
        inches(x[led])
      })
      do.call(grid::segmentsGrob, c(ends, list(gp = grid::gpar(col = muted, lwd = 0.5))))
    },
    if (length(shown) > 0L) {
      colours <- ifelse(bold[shown], strong, plot_colours[["ink"]])
      grid::textGrob(labels$label[shown], x, y, gp = font(shown, col = colours), name = "labels")
    },
    if (!is.null(note)) {
      grid::textGrob(note, 1, 0, just = c(1, 0), gp = grid::gpar(fontsize = 7, col = muted))
    }
  )
}

# Draws a `label_table()` on a base plot. `taken` is a box in the plot's own units.
base_labels <- function(table, taken = NULL, strong = NULL, cex = 0.75) {
  named <- nzchar(table$label)
  if (!any(named)) {
    return(invisible())
  }
  to_inches <- function(box) {
    c(graphics::grconvertX(box[1:2], to = "inches"), graphics::grconvertY(box[3:4], to = "inches"))
  }
  x <- function(inches) graphics::grconvertX(inches, "inches")
  y <- function(inches) graphics::grconvertY(inches, "inches")
  table$x <- graphics::grconvertX(table$x, to = "inches")
  table$y <- graphics::grconvertY(table$y, to = "inches")
  labels <- table[named, ]
  bold <- !is.na(labels$angle)
  sizes <- cex * ifelse(nrow(labels) <= 25L | bold & sum(bold) <= 15L, 1, 0.8)
  measure <- function(font) graphics::strwidth(labels$label, "inches", font = font)
  labels$width <- sizes * ifelse(bold, measure(2L), measure(1L))
  labels$height <- sizes * 1.45 * graphics::strheight("M", "inches")
  region <- to_inches(graphics::par("usr"))
  placed <- place_labels(labels, table, region, if (!is.null(taken)) to_inches(taken))
  led <- which(placed$leader)
  muted <- plot_colours[["muted"]]
  ends <- list(x(labels$x[led]), y(labels$y[led]), x(placed$edge_x[led]), y(placed$edge_y[led]))
  do.call(graphics::segments, c(ends, col = muted, lwd = 0.5))
  half <- list(x = labels$width[bold] / 2, y = labels$height[bold] / 2)
  if (any(bold)) {
    at <- placed[bold, ]
    corners <- list(x(at$x - half$x), y(at$y - half$y), x(at$x + half$x), y(at$y + half$y))
    do.call(graphics::rect, c(corners, col = faded("white", 0.8), border = NA))
  }
  colours <- ifelse(bold, strong %||% NA, plot_colours[["ink"]])
  graphics::text(
    x(placed$x),
    y(placed$y),
    labels$label,
    cex = sizes,
    font = 1L + bold,
    col = colours
  )
  note <- unplaced_note(placed)
  if (!is.null(note)) {
    graphics::text(x(region[2L]), y(region[3L]), note, adj = c(1.05, -0.5), cex = 0.6, col = muted)
  }
}
