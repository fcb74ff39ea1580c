# What the plot of a cluster tree shows.

check_tree <- function(tree, call) {
  count <- if (inherits(tree, "hclust") && is.list(tree)) length(tree$order) else 0L
  valid <- count >= 2L &&
    identical(dim(tree$merge), c(count - 1L, 2L)) &&
    setequal(tree$order, seq_len(count)) &&
    setequal(tree$merge, c(-seq_len(count), seq_len(count - 2L))) &&
    all(tree$merge < row(tree$merge)) &&
    sum(is.finite(tree$height)) == count - 1L
  if (!valid) {
    abort_argument(tree, "a tree from `pca_cluster()` or `hclust()`", "tree", call)
  }
}

# The leaves and then the merges, each with its place `x`, height `y`, `parent`, the places of its
# `first` and `last` leaves, and the group `code` that all of its leaves share, or NA.
tree_nodes <- function(tree, codes) {
  count <- length(tree$order)
  children <- ifelse(tree$merge < 0, -tree$merge, tree$merge + count)
  x <- first <- last <- c(order(tree$order), numeric(count - 1L))
  codes <- c(codes, rep(NA_integer_, count - 1L))
  for (merge in seq_len(count - 1L)) {
    pair <- children[merge, ]
    node <- count + merge
    x[node] <- sum(x[pair]) / 2
    first[node] <- min(first[pair])
    last[node] <- max(last[pair])
    codes[node] <- if (isTRUE(codes[pair[1L]] == codes[pair[2L]])) codes[pair[1L]] else NA
  }
  parent <- rep(NA_integer_, length(x))
  parent[c(children)] <- count + c(row(children))
  y <- c(numeric(count), tree$height)
  new_frame(x = x, y = y, parent = parent, first = first, last = last, code = codes)
}

# The `boxes` of the `groups` clusters from left to right, and each leaf's `cluster`. They are
# numbered as by `cutree()`, whose time grows with the square of the leaves.
cut_tree <- function(nodes, groups) {
  count <- (nrow(nodes) + 1L) / 2L
  last_kept <- nrow(nodes) - groups + 1L
  tops <- which(seq_len(nrow(nodes)) <= last_kept & !(nodes$parent <= last_kept) %in% TRUE)
  tops <- tops[order(nodes$first[tops])]
  box <- findInterval(nodes$x[seq_len(count)], nodes$first[tops])
  below <- max(nodes$y[seq_len(last_kept)])
  above <- if (groups > 1L) max(nodes$y[last_kept + 1L], below) else 1.1 * below
  boxes <- new_frame(
    cluster = match(seq_len(groups), unique(box)),
    xmin = nodes$first[tops] - 0.4,
    xmax = nodes$last[tops] + 0.4,
    ymax = rep((below + above) / 2, groups)
  )
  list(boxes = boxes, cluster = boxes$cluster[box])
}

# As `rows_view()`, with the leaves as its points. It adds `branches`, and any `boxes`.
tree_view <- function(tree, colour, colour_code, shape, shape_code, groups, label, call) {
  count <- length(tree$order)
  check_count(groups, max = count, null = TRUE, call = call)
  names <- if (!is.null(tree$labels)) as.character(tree$labels)
  subjects <- list(rows = count, row_names = names)
  cut <- if (!is.null(groups)) cut_tree(tree_nodes(tree, rep(NA_integer_, count)), groups)
  if (is.null(colour) && !is.null(cut) && groups <= most_groups) {
    colour <- factor(cut$cluster)
    colour_code <- quote(Cluster)
  }
  view <- list(
    colour = resolve_colour(subjects, colour, colour_code, call),
    shape = resolve_shape(subjects, shape, shape_code, call),
    boxes = cut$boxes
  )
  values <- view$colour$values
  nodes <- tree_nodes(tree, if (is.factor(values)) as.integer(values) else rep(NA_integer_, count))
  named <- if (is.null(label)) count <= most_leaf_labels else !isFALSE(label)
  text <- resolve_labels(subjects, label, NULL, call)$text
  points <- new_frame(row = seq_len(count), x = nodes$x[seq_len(count)], y = numeric(count))
  points$label <- display_text(text %||% points$row, 24L)
  points$role <- rep("Fitted rows", count)
  points[c("colour", "shape", "cluster")] <- list(values, view$shape$values, cut$cluster)
  view$points <- view$all <- points
  check_shapes(view, length(group_shapes), call)
  # Each node goes up to its parent's height, and then across to it.
  child <- frame_rows(nodes, -nrow(nodes))
  view$branches <- new_frame(
    x = rep(child$x, 2L),
    y = c(child$y, nodes$y[child$parent]),
    xend = c(child$x, nodes$x[child$parent]),
    yend = rep(nodes$y[child$parent], 2L),
    colour = if (is.factor(values)) {
      factor(levels(values), levels(values))[rep(child$code, 2L)]
    } else {
      rep(NA, 2L * nrow(child))
    }
  )
  view$labels <- if (named) points$label[tree$order]
  # Many symbols would hide each other, so a strip of colours stands in for them.
  if (count > 150L && is.null(view$shape)) {
    view$fade <- 0
    view$strip <- if (!is.null(values)) -0.04 * max(nodes$y)
  }
  view$notes <- c(
    sprintf("Distance: %s.", sub("_", " ", tree$dist.method, fixed = TRUE)),
    sprintf("Linkage: %s.", tree$method),
    if (!is.null(cut)) paste0("Boxes: the tree cut into ", count_of(groups, "cluster"), "."),
    if (!named && is.null(label)) paste("The", format_count(count), "leaves are too many to name."),
    colour_notes(view)
  )
  view
}

# As many names as fit side by side on a page.
most_leaf_labels <- 70L
