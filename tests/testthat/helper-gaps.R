# Seeded data with structure, gaps and outliers.

# `rank` factors of falling strength, noise, and column offsets.
factor_data <- function(n = 120, p = 12, rank = 3, noise = 0.5, seed = 1) {
  withr::with_seed(seed, {
    directions <- qr.Q(qr(matrix(rnorm(p * rank), p)))
    x <- matrix(rnorm(n * rank), n) %*% (sqrt(p) * seq(3, 1, length.out = rank) * t(directions))
    x <- x + rnorm(n * p, sd = noise) + rep(runif(p, -10, 10), each = n)
    matrix(x, n, dimnames = list(NULL, paste0("v", seq_len(p))))
  })
}

# Removes about this share of the cells, but none from the first two rows and never a whole row.
with_gaps <- function(x, share = 0.1, seed = 1) {
  withr::with_seed(seed + 1000, {
    gone <- matrix(runif(length(x)) < share, nrow(x))
    gone[cbind(seq_len(nrow(x)), sample(ncol(x), nrow(x), replace = TRUE))] <- FALSE
    gone[1:2, ] <- FALSE
    replace(x, gone, NA)
  })
}

# Replaces these rows by a cluster that lies `distance` from the means.
with_cluster <- function(x, rows, distance, spread = 1, seed = 1) {
  withr::with_seed(seed + 2000, {
    direction <- rnorm(ncol(x))
    center <- colMeans(x) + distance * direction / sqrt(sum(direction^2))
    x[rows, ] <- rep(center, each = length(rows)) + rnorm(length(rows) * ncol(x), sd = spread)
    x
  })
}

# The largest principal angle between two sets of loadings.
subspace_degrees <- function(a, b) {
  acos(min(svd(crossprod(a, b))$d, 1)) * 180 / pi
}

expect_same_model <- function(fit, expected, tolerance = 1e-8) {
  kept <- seq_len(ncol(expected$rotation))
  testthat::expect_equal(fit$sdev[kept], expected$sdev[kept], tolerance = tolerance)
  fields <- c("rotation", "center", "scale")
  testthat::expect_equal(unclass(fit)[fields], unclass(expected)[fields], tolerance = tolerance)
}

# Calls `check(x, store)` for tall and wide `x`, stored dense and sparse, under each solver.
on_every_route <- function(check) {
  testthat::skip_if_not_installed("Matrix")
  for (size in list(c(260, 70), c(90, 200))) {
    x <- factor_data(size[1], size[2])
    x[withr::with_seed(3, runif(length(x)) < 0.7)] <- 0
    x[, 2] <- x[, 2] + 50
    for (solver in c("exact", "cross_product", "krylov")) {
      withr::local_options(ferropca.solver = solver)
      check(x, identity)
      check(x, function(x) Matrix::Matrix(x, sparse = TRUE))
    }
  }
}
