# The accuracy promise, as seeded properties over shapes, spectra, offsets and magnitudes.

random_spectrum <- function(count) {
  switch(
    sample(6, 1),
    10^-seq(0, runif(1, 0, 16), length.out = count),
    sort(10^-runif(count, 0, runif(1, 1, 15)), decreasing = TRUE),
    sort(10^-sample(c(0, 2, 4, 7, 12), count, replace = TRUE), decreasing = TRUE),
    rep(1, count) * (seq_len(count) <= sample(count, 1)),
    c(1, 10^-runif(1, 1, 9) * sort(runif(count - 1, 0.9, 1), decreasing = TRUE)),
    sort(runif(count), decreasing = TRUE)
  )
}

random_case <- function(seed, sizes) {
  withr::local_seed(seed)
  n <- sample(sizes, 1) + 1
  p <- sample(sizes, 1)
  x <- with_values(random_spectrum(min(n - 1, p)), n, p, seed)
  offsets <- sample(c(0, 0, 1, 1e4, 1e9), 1) * runif(p, -1, 1)
  list(
    x = (x + rep(offsets, each = n)) * sample(c(1, 1, 1e-140, 1e140), 1),
    center = runif(1) < 0.8,
    scale = runif(1) < 0.3,
    scores = runif(1) < 0.7,
    k = sample(max(1, min(n, p) %/% 6), 1)
  )
}

seeds <- function(count) {
  seq_len(count * as.integer(Sys.getenv("FERROPCA_TEST_EFFORT", "1")))
}

test_that("exact fits keep the promise at any shape, conditioning, offset and magnitude", {
  for (seed in seeds(150)) {
    case <- random_case(seed, c(1:9, 17, 33, 64, 100, 150, 270, 700))
    fit <- tryCatch(
      fast_prcomp(case$x, case$scores, case$center, case$scale),
      ferropca_constant = function(error) NULL
    )
    if (is.null(fit)) {
      next
    }
    expect_promised_sdev(fit$sdev, true_sdev(case$x, case$center, case$scale))
    expect_orthonormal(fit$rotation)
    if (case$scores) {
      expect_lte(max(abs(fit$x - predict(fit, case$x))), 1e-11 * fit$sdev[1] * sqrt(nrow(case$x)))
    }
  }
})

test_that("top-k fits keep the promise on every route", {
  for (seed in seeds(60)) {
    case <- random_case(seed, c(64, 90, 150, 270, 500))
    truth <- true_sdev(case$x, case$center)[seq_len(case$k)]
    z <- case$x
    for (pass in seq_len(2 * case$center)) {
      z <- z - rep(colMeans(z), each = nrow(z))
    }
    z <- z / truth[1] / sqrt(nrow(z) - 1)
    for (solver in c("krylov", "cross_product")) {
      fit <- withr::with_options(
        list(ferropca.solver = solver),
        pca_fit(case$x, case$k, center = case$center)
      )
      expect_promised_sdev(fit$sdev[seq_len(case$k)], truth, top_k = TRUE)
      expect_orthonormal(fit$rotation)
      expect_lte(max(abs(fit$x - predict(fit, case$x))), 1e-11 * truth[1] * sqrt(nrow(z)))
      variances <- (truth / truth[1])^2
      residuals <- crossprod(z, z %*% fit$rotation) - fit$rotation * rep(variances, each = ncol(z))
      # Under 1e-13 of the first variance, a residual is the rounding error of computing it.
      expect_lte(max(sqrt(colSums(residuals^2)) / (1e-6 * variances + 1e-13)), 1)
    }
  }
})

test_that("all twelve values of a spectrum spanning 1e11 are found", {
  d <- 10^-(0:11)
  expect_promised_sdev(fast_prcomp(with_values(d))$sdev, d / sqrt(299))
  expect_promised_sdev(fast_prcomp(with_values(d), retx = FALSE)$sdev, d / sqrt(299))
  expect_promised_sdev(unname(fast_princomp(with_values(d))$sdev), d / sqrt(300))
})

test_that("the scores of the smallest components hold no trace of larger ones", {
  for (seed in seeds(5)) {
    d <- 10^-seq(0, 13, length.out = 60 * seed %% 5 + 40)
    fit <- fast_prcomp(with_values(d, 400, length(d), seed))
    expect_promised_sdev(unname(apply(fit$x, 2, sd)), d / sqrt(399))
    expect_orthonormal(fit$rotation)
  }
})

test_that("offsets, time stamps and a distant first row cost no accuracy", {
  x <- random_matrix()
  expect_equal(pca_fit(x + 1e9)$sdev[1], 1.36, tolerance = 1e-2)
  stamps <- cbind(x, stamp = 1.7e9 + 0:199)
  distant <- rbind(1e9, x)
  for (data in list(x + 1e9, stamps, distant, t(stamps), cbind(x, x) + 1e12)) {
    expect_promised_sdev(pca_fit(data)$sdev, true_sdev(data))
    expect_promised_sdev(pca_fit(data, scale = TRUE)$sdev, true_sdev(data, scale = TRUE))
  }
})

test_that("columns of very different magnitudes can be scaled", {
  x <- random_matrix(p = 4)
  mixed <- x * rep(c(1e-150, 1e150, 1, 1e-75), each = 200)
  expect_promised_sdev(pca_fit(mixed, scale = TRUE)$sdev, true_sdev(x, scale = TRUE))
  expect_equal(pca_variance(pca_fit(x * 1e150))$proportion, pca_variance(pca_fit(x))$proportion)
  expect_equal(pca_variance(pca_fit(x * 1e-150))$proportion, pca_variance(pca_fit(x))$proportion)
})

test_that("long data, read in many blocks on several threads, is as accurate", {
  for (shape in list(c(30011, 23), c(21, 30011), c(1500, 700))) {
    x <- with_values(10^-seq(0, 13, length.out = min(shape) - 1), shape[1], shape[2]) + 5
    fit <- pca_fit(x)
    expect_promised_sdev(fit$sdev, true_sdev(x))
    expect_orthonormal(fit$rotation)
  }
})

test_that("data without variance has zero values and orthonormal loadings", {
  for (x in list(matrix(3, 5, 3), matrix(0, 3, 8), matrix(1:4, 1))) {
    fit <- pca_fit(x)
    expect_identical(fit$sdev, numeric(min(dim(x))))
    expect_orthonormal(fit$rotation)
    expect_true(all(fit$x == 0))
  }
})
