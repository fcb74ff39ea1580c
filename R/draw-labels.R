# Labels that never collide, placed when the size of the plot is known, for base graphics and
# ggplot2 alike. Lengths are in inches, and a box is a row of left, right, bottom and top.

# `labels` has x, y, width, height, and `angle`: the side that an arrow's label prefers, else NA.
# Returns the centre of each label, NA where no place is free, and whether a `leader` line must join
# its point to its edge at (`edge_x`, `edge_y`). `obstacles` are points to leave uncovered if
# possible, and `taken` is a box to avoid always.
place_labels <- function(labels, obstacles, region, taken = NULL) {
  count <- nrow(labels)
  tried <- seq_len(min(count, most_labels))
  options <- lapply(tried, function(i) {
    label_options(lapply(labels, `[`, i), obstacles, region, taken)
  })
  chosen <- rep(NA_integer_, length(tried))
  boxes <- matrix(NA_real_, length(tried), 4L)
  good_places <- vapply(options, function(option) sum(option$cost < 3), 0L)
  for (i in order(is.na(labels$angle[tried]), good_places)) {
    chosen[i] <- best_option(options[[i]], boxes)
    boxes[i, ] <- options[[i]]$boxes[chosen[i], ]
  }
  if (count <= 100L) {
    chosen <- improve_places(options, chosen, boxes)
  }
  columns <- c(x = "x", y = "y", edge_x = "edge_x", edge_y = "edge_y", leader = "leader")
  list2DF(lapply(columns, function(name) {
    unlist(Map(function(option, i) option[[name]][i], options, chosen))[seq_len(count)]
  }))
}

# The places around a label's point that lie in the region, each with its `cost`, cheapest first.
label_options <- function(label, obstacles, region, taken) {
  turns <- rep(seq(-5, 6) * pi / 6, 6L)
  distance <- rep(c(0.045, 0.12, 0.22, 0.36, 0.55, 0.8), each = 12L)
  directed <- !is.na(label$angle)
  angles <- turns + if (directed) label$angle else pi / 2
  edge_x <- label$x + cos(angles) * distance
  edge_y <- label$y + sin(angles) * distance
  x <- edge_x + pmax(pmin(2 * cos(angles), 1), -1) * label$width / 2
  y <- edge_y + pmax(pmin(2 * sin(angles), 1), -1) * label$height / 2
  half <- c(label$width / 2 + 0.02, label$height / 2)
  boxes <- cbind(x - half[1L], x + half[1L], y - half[2L], y + half[2L])
  near <- abs(obstacles$x - label$x) < 0.9 + label$width & abs(obstacles$y - label$y) < 1
  near <- utils::head(which(near & (obstacles$x != label$x | obstacles$y != label$y)), 2000L)
  within <- function(radius) {
    sqrt(rowSums(overlaps(boxes, point_boxes(obstacles$x[near], obstacles$y[near], radius))))
  }
  cost <- 16 *
    distance +
    if (directed) {
      within(0.025) + 1.2 * abs(turns)
    } else {
      # A label that only touches another point could still be taken for its name.
      6 * within(0.025) + within(0.06) + abs(sin(2 * turns)) / 3 + abs(turns) / 20
    }
  usable <- boxes[, 1L] >= region[1L] &
    boxes[, 2L] <= region[2L] &
    boxes[, 3L] >= region[3L] &
    boxes[, 4L] <= region[4L] &
    rowSums(overlaps(boxes, matrix(as.double(taken), ncol = 4L))) == 0
  kept <- which(usable)[order(cost[which(usable)])]
  places <- new_frame(
    x = x,
    y = y,
    edge_x = edge_x,
    edge_y = edge_y,
    leader = distance > 0.1,
    cost = cost
  )
  c(
    lapply(places, `[`, kept),
    list(
      boxes = boxes[kept, , drop = FALSE],
      midpoints = point_boxes((edge_x + label$x)[kept] / 2, (edge_y + label$y)[kept] / 2, 0)
    )
  )
}

point_boxes <- function(x, y, radius) {
  cbind(x - radius, x + radius, y - radius, y + radius)
}

# Whether each box of `a` overlaps each of `b`. A box of NA overlaps none.
overlaps <- function(a, b) {
  result <- outer(a[, 1L], b[, 2L], `<`) &
    outer(a[, 2L], b[, 1L], `>`) &
    outer(a[, 3L], b[, 4L], `<`) &
    outer(a[, 4L], b[, 3L], `>`)
  result & !is.na(result)
}

# The cheapest option that is clear of `boxes`, or NA. A leader line through a label costs more.
best_option <- function(option, boxes) {
  free <- which(rowSums(overlaps(option$boxes, boxes)) == 0)
  crossed <- rowSums(overlaps(option$midpoints[free, , drop = FALSE], boxes))
  free[which.min(option$cost[free] + 3 * crossed)][1L]
}

# A badly placed label takes a better place from one neighbour, if the two gain by it together.
improve_places <- function(options, chosen, boxes) {
  cost <- function(i, choice = chosen[i]) if (is.na(choice)) 40 else options[[i]]$cost[choice]
  for (i in rep(seq_along(options), 2L)) {
    better <- utils::head(which(options[[i]]$cost < cost(i) - 1), 8L)
    for (choice in better) {
      trial <- boxes
      trial[i, ] <- options[[i]]$boxes[choice, ]
      other <- setdiff(which(overlaps(trial[i, , drop = FALSE], boxes)), i)
      if (length(other) != 1L) {
        next
      }
      trial[other, ] <- NA
      moved <- best_option(options[[other]], trial)
      if (cost(i, choice) + cost(other, moved) < cost(i) + cost(other)) {
        chosen[c(i, other)] <- c(choice, moved)
        trial[other, ] <- options[[other]]$boxes[moved, ]
        boxes <- trial
        break
      }
    }
  }
  chosen
}

unplaced_note <- function(placed) {
  count <- sum(is.na(placed$x))
  if (count > 0L) paste("No room for", count_of(count, "label"))
}

# Labels, and the points that they should not cover, as one table of x, y, label and angle. An
# obstacle has an empty label. `points` says which of them are `named`; arrows come first.
label_table <- function(points = NULL, arrows = NULL) {
  table <- NULL
  if (NROW(points) > 0L) {
    named <- points$named %||% rep(TRUE, nrow(points))
    # In a crowd there is no clear place to look for.
    table <- frame_rows(points, if (nrow(points) <= 2000L) order(!named) else which(named))
    table$label[seq_len(nrow(table)) > sum(named)] <- ""
    table$angle <- rep(NA_real_, nrow(table))
  }
  if (NROW(arrows) == 0L) {
    return(table)
  }
  from <- arrows$from %||% 0
  along <- rep(if (nrow(arrows) <= 80L) seq(1, 0.1, by = -0.04) else 1, each = nrow(arrows))
  shafts <- new_frame(
    x = along * arrows$x,
    y = from + along * (arrows$y - from),
    label = ifelse(along == 1, arrows$label, ""),
    angle = ifelse(along == 1, atan2(arrows$y - from, arrows$x), NA)
  )
  rbind(shafts, table[names(shafts)])
}

# The ggplot2 layer of a `label_table()`. Arrows' labels are bold, in the colour `strong`.
label_layer <- function(table, strong = plot_colours[["accent"]], stat = "identity") {
  count <- sum(nzchar(table$label))
  if (count == 0L) {
    return(NULL)
  }
  table$side <- table$angle
  group <- if (!is.character(stat)) ".group"
  geom <- ggplot2::ggproto(
    NULL,
    ggplot2::GeomText,
    optional_aes = "side",
    draw_panel = draw_label_panel
  )
  ggplot2::layer(
    geom = geom,
    stat = stat,
    position = "identity",
    data = table,
    mapping = map_columns(x = "x", y = "y", label = "label", side = "side", group = group),
    params = list(size = if (count > 30L) 2.6 else 3, strong = strong, na.rm = TRUE),
    inherit.aes = FALSE,
    show.legend = FALSE
  )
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
  points <- labels$size * ggplot2::.pt * ifelse(bold, 1.1, 1)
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
      backing <- grid::gpar(col = NA, fill = "#FFFFFF99")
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
  sizes <- cex * ifelse(bold | nrow(labels) <= 30L, 1, 0.85)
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
    # Not every device has transparency.
    clear <- isTRUE(grDevices::dev.capabilities()$semiTransparency)
    do.call(graphics::rect, c(corners, col = if (clear) "#FFFFFFCC" else "white", border = NA))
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
