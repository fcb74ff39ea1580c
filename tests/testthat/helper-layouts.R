# Counts with fuller and emptier columns, named rows and columns, and three strong components.
skewed_counts <- function(n, p, seed = 1) {
  withr::local_seed(seed)
  rates <- exp(matrix(rnorm(n * 3), n) %*% matrix(rnorm(3 * p, sd = 0.4), 3))
  counts <- stats::rpois(n * p, rates * rep(stats::rgamma(p, 1, 12) + 0.02, each = n))
  x <- matrix(log1p(counts), n, dimnames = list(paste0("cell", 1:n), paste0("gene", 1:p)))
  x[cbind(seq_len(p) %% n + 1, seq_len(p))] <- 1
  x
}

expect_same_fit <- function(found, expected, tolerance = 1e-6) {
  kept <- seq_len(ncol(expected$rotation))
  expect_equal(found$sdev[kept], expected$sdev[kept], tolerance = 1e-9)
  parts <- c("rotation", "x", "center", "scale")
  expect_equal(unclass(found)[parts], unclass(expected)[parts], tolerance = tolerance)
  expect_equal(found$details$residual_ss, expected$details$residual_ss, tolerance = tolerance)
}

# Each of `layouts` turns a matrix into a list of the data and any options that it needs.
expect_same_in_layouts <- function(x, layouts, ..., solver = NULL) {
  withr::local_options(ferropca.solver = solver)
  expected <- pca_fit(x, ...)
  for (layout in layouts) {
    found <- do.call(pca_fit, c(layout(x), list(...)))
    expect_same_fit(found, expected)
  }
}

as_sparse <- function(x, layout = "CsparseMatrix") {
  methods::as(methods::as(Matrix::Matrix(x, sparse = TRUE), "generalMatrix"), layout)
}

# The ways of weighing, choosing and filling that every layout must follow, for every solver.
expect_layouts_agree <- function(layouts) {
  for (x in list(skewed_counts(700, 90), skewed_counts(80, 600))) {
    weights <- rep_len(c(0, 1, 2.5), nrow(x))
    chosen <- rev(seq_len(ncol(x)))[-(3:9)]
    gappy <- replace(x, seq(5, length(x), by = 101), c(NA, -9))
    shifted <- x
    shifted[, 2] <- shifted[, 2] + 1e7
    for (solver in c("exact", "cross_product", "krylov")) {
      agree <- function(x, ...) expect_same_in_layouts(x, layouts, k = 3, ..., solver = solver)
      agree(x, scale = TRUE)
      agree(replace(x, 1, NA), weights = weights, select = chosen)
      agree(gappy, missing = "mean", na_codes = -9, top = 70)
      agree(shifted)
    }
  }
}
