# Inputs and comparisons that several groups of cases share.

# Ten factors of falling strength, noise, and column offsets.
low_rank <- function(n, p, rank = min(10, p %/% 2), noise = 0.5) {
  factors <- matrix(rnorm(n * rank), n)
  x <- factors %*% (seq(3, 1, length.out = rank) * matrix(rnorm(rank * p), rank))
  x <- x + rnorm(n * p, sd = noise) + rep(runif(p, -100, 100), each = n)
  colnames(x) <- paste0("v", seq_len(p))
  x
}

# Singular values that fall evenly, on a log scale, by a factor of `span`.
ill_conditioned <- function(n, p, span) {
  rotation <- qr.Q(qr(matrix(rnorm(p * p), p)))
  matrix(rnorm(n * p), n) %*% (span^-seq(0, 1, length.out = p) * rotation)
}

# Counts in twenty clusters of rows, each of which favours its own columns.
clustered_counts <- function(n, p, filled) {
  cluster <- sample(20, n, replace = TRUE)
  popularity <- rgamma(p, 2)
  draws <- round(-log(1 - filled) * 1.05 * n * p)
  cells <- lapply(1:20, function(group) {
    rows <- which(cluster == group)
    count <- round(draws * length(rows) / n)
    weights <- popularity * exp(rnorm(p, sd = 0.6))
    cbind(sample(rows, count, replace = TRUE), sample(p, count, replace = TRUE, prob = weights))
  })
  cells <- do.call(rbind, cells)
  Matrix::sparseMatrix(cells[, 1], cells[, 2], x = 1 + rpois(nrow(cells), 1), dims = c(n, p))
}

# The rows and columns of the headline exact fits.
exact_shapes <- list(
  c(1e6, 20),
  c(1e5, 100),
  c(2e4, 500),
  c(5000, 1000),
  c(2000, 2000),
  c(200, 50000)
)

# The least that an exact fit with scores does: the cross-product, the eigenproblem and the product
# that gives the long side's vectors, in two readings of the data.
exact_work <- function(n, p) {
  short <- min(n, p)
  list(
    operations = 3 * n * p * short + 14 / 3 * short^3,
    read = 2 * n * p,
    written = (n + p) * short
  )
}

# The largest difference, relative to the largest value.
relative_difference <- function(a, b) {
  max(abs(a - b)) / max(abs(b))
}

# Compares standard deviations, and the first component's scores up to sign.
fit_difference <- function(ours, peer) {
  k <- min(ncol(ours$rotation), length(peer$sdev))
  max(
    relative_difference(ours$sdev[seq_len(k)], peer$sdev[seq_len(k)]),
    if (!is.null(ours$x)) relative_difference(abs(ours$x[, 1]), abs(peer$x[, 1]))
  )
}
