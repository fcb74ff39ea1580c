# Small formulas on vectors and matrices.

nan_to_na <- function(x) {
  if (anyNA(x)) replace(x, is.na(x), NA_real_) else x
}

root_sum_of_squares <- function(x) {
  largest <- max(abs(x))
  if (largest == 0) 0 else largest * sqrt(sum((x / largest)^2))
}

leading_columns <- function(matrix, k) {
  if (k == ncol(matrix)) matrix else matrix[, seq_len(k), drop = FALSE]
}

# Rounding can take a correlation just past one.
within_one <- function(x) {
  x / pmax.int(abs(x), 1)
}

cumulative_shares <- function(shares) {
  pmin.int(cumsum(shares), 1)
}

# Adds one value to each column.
shift_columns <- function(x, values) {
  x + if (length(values) == 1L) values[[1L]] else rep(unname(values), each = nrow(x))
}

# Kish's effective sample size.
effective_sample_size <- function(weights) {
  if (!is.null(weights)) {
    weights <- weights / max(weights)
    sum(weights)^2 / sum(weights^2)
  }
}

# The positions of the `count` largest values, largest first.
largest <- function(values, count) {
  positions <- which(!is.na(values))
  if (count == 0L) {
    return(integer())
  }
  if (length(positions) > count) {
    least <- -sort(-values[positions], partial = count)[count]
    positions <- positions[values[positions] >= least]
  }
  utils::head(positions[order(values[positions], decreasing = TRUE)], count)
}
