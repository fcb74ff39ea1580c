# Labels that never collide, placed when the size of the plot is known, for base graphics and
# ggplot2 alike. Lengths are in inches, and a box is a row of left, right, bottom and top.

# No page has room for more, and the search for places is quadratic.
most_labels <- 400L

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
  within <- function(radius, near) {
    sqrt(rowSums(overlaps(boxes, point_boxes(obstacles$x[near], obstacles$y[near], radius))))
  }
  cost <- 16 *
    distance +
    if (directed) {
      # At the tip of another arrow, it would be read as that one's name.
      within(0.025, near) +
        3 * within(0.05, near[nzchar(obstacles$label)[near] %in% TRUE]) +
        1.2 * abs(turns)
    } else {
      # A label that only touches another point could still be taken for its name.
      6 * within(0.025, near) + within(0.06, near) + abs(sin(2 * turns)) / 3 + abs(turns) / 20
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

# Many colours are hard to tell apart, so each group is also named where it lies, if there is room.
names_its_groups <- function(view) {
  groups <- levels(view$points[["colour"]])
  count <- length(groups)
  wordy <- count <= most_groups && sum(nchar(groups)) > 200L
  elsewhere <- !is.null(view$colour$palette %||% view$panels %||% view$branches)
  count > length(group_palette) && count <= 60L && !wordy && !elsewhere
}

# The `label_table()` of one panel's `rows`, with the name of each one's group, if any, in `member`.
panel_labels <- function(rows, arrows) {
  rows$named <- nzchar(rows$label)
  table <- label_table(rows, arrows)[c("x", "y", "label", "angle")]
  if (all(is.na(rows$member))) {
    return(table)
  }
  middles <- lapply(rows[c("x", "y")], tapply, rows$member, stats::median)
  rbind(table, data.frame(middles, label = names(middles$x), angle = pi / 2, row.names = NULL))
}
