# How a plot copes with many points: samples, densities, outlines and smaller symbols.

# Evenly spread in [0, 1) with no period, so it samples sorted or cyclic rows fairly. It stands in
# for random numbers, which would disturb the user's seed.
scatter_key <- function(count) {
  key <- seq_len(count) * 0.6180339887498949
  key - floor(key)
}

# About `most` of `count` positions, in which small groups stay visible, and all of `always`.
thin_rows <- function(count, most, groups = NULL, always = integer()) {
  key <- scatter_key(count)
  rate <- most / count
  if (is.factor(groups)) {
    codes <- as.integer(groups)
    codes[is.na(codes)] <- nlevels(groups) + 1L
    sizes <- tabulate(codes)
    rate <- pmax(rate, min(50, most / length(sizes)) / sizes)[codes]
  }
  chosen <- union(which(key < rate), always)
  # In this order no group is drawn on top of another.
  chosen[order(key[chosen])]
}

# The centres, edges and counts of the occupied cells of a grid.
density_cells <- function(x, y, square = TRUE, bins = 140L) {
  spans <- c(diff(range(x)), diff(range(y)))
  steps <- (if (square) rep(max(spans), 2L) else spans) / bins
  steps[steps == 0] <- 1
  column <- as.integer((x - min(x)) / steps[1L])
  row <- as.integer((y - min(y)) / steps[2L])
  counts <- tabulate(column + (bins + 1L) * row + 1L)
  cells <- which(counts > 0L) - 1L
  left <- min(x) + cells %% (bins + 1L) * steps[1L]
  bottom <- min(y) + cells %/% (bins + 1L) * steps[2L]
  new_frame(
    x = left + steps[1L] / 2,
    y = bottom + steps[2L] / 2,
    xmin = left,
    xmax = left + steps[1L],
    ymin = bottom,
    ymax = bottom + steps[2L],
    count = counts[cells + 1L]
  )
}

# The lowest and highest point in each of `bins` slices of x. At the width of a page, a line through
# them looks the same as one through all the points, and keeps every peak.
outline_rows <- function(x, y, series, bins = 1000L) {
  slice <- as.integer((x - min(x)) / max(diff(range(x)), .Machine$double.xmin) * bins)
  key <- series * (bins + 1) + slice
  sorted <- order(key, y)
  sort(sorted[!duplicated(key[sorted]) | !duplicated(key[sorted], fromLast = TRUE)])
}

# Points shrink and fade as they crowd.
point_style <- function(count) {
  crowding <- log10(max(count, 1))
  list(
    size = stats::approx(c(1.7, 3, 4.3), c(2.3, 1.5, 0.7), crowding, rule = 2)$y,
    alpha = stats::approx(c(1.7, 3, 4.3), c(0.9, 0.65, 0.45), crowding, rule = 2)$y
  )
}

most_model_points <- 5000
