fit_by <- function(solver, ...) {
  withr::with_options(list(ferropca.solver = solver), pca_fit(...))
}

sparse_counts <- function(n, p, filled, seed = 1) {
  withr::with_seed(seed, Matrix::rsparsematrix(n, p, filled, rand.x = function(n) 1 + rpois(n, 2)))
}

expect_same_components <- function(fit, exact, k) {
  expect_promised_sdev(fit$sdev[1:k], exact$sdev[1:k], top_k = TRUE)
  expect_equal(fit$rotation, exact$rotation, tolerance = 1e-4)
  expect_equal(fit$x, exact$x, tolerance = 1e-4)
  expect_equal(pca_variance(fit), pca_variance(exact))
  expect_equal(fit$details$residual_ss, exact$details$residual_ss, tolerance = 1e-5)
}

test_that("all routes agree on values, loadings, signs, shares and residuals", {
  for (x in list(random_matrix(900, 200) + 1e6, random_matrix(150, 1100) + 1e6)) {
    exact <- fit_by("exact", x, 7, scale = TRUE)
    for (solver in c("cross_product", "krylov")) {
      fit <- fit_by(solver, x, 7, scale = TRUE)
      expect_identical(fit$details$solver, solver)
      expect_identical(is.na(fit$sdev), seq_len(min(dim(x))) > 7)
      expect_same_components(fit, exact, 7)
    }
  }
})

test_that("every copy of a repeated value is found, however many", {
  for (solver in c("cross_product", "krylov")) {
    x <- with_values(c(rep(10, 4), seq(9, 1, length.out = 96)))
    expect_promised_sdev(
      fit_by(solver, x, 5)$sdev[1:5],
      c(10, 10, 10, 10, 9) / sqrt(299),
      top_k = TRUE
    )
    for (spread in c(0, 1e-9, 1e-7, 1e-5)) {
      d <- c(12, 10 * (1 - spread * 0:36), seq(9, 1, length.out = 250))
      expect_promised_sdev(
        fit_by(solver, with_values(d), 40)$sdev[1:40],
        d[1:40] / sqrt(299),
        top_k = TRUE
      )
    }
  }
})

test_that("tolerances are relative, and flat spectra converge", {
  x <- random_matrix(400, 300)
  expect_promised_sdev(
    fit_by("krylov", x * 1e-9, 2)$sdev[1:2],
    1e-9 * true_sdev(x)[1:2],
    top_k = TRUE
  )
  for (d in list(rep(1, 200), seq(1, 0.999, length.out = 200))) {
    expect_promised_sdev(
      fit_by("krylov", with_values(d), 10)$sdev[1:10],
      d[1:10] / sqrt(299),
      top_k = TRUE
    )
  }
})

test_that("clusters that are wider than a block and tighter than the tolerance converge", {
  for (order in c(150, 700)) {
    d <- rep(c(1, 0.01, 1e-4), each = 75)[1:150] * (1 - 1e-6 * random_matrix(150, 1)[, 1]^2)
    fit <- fit_by("krylov", with_values(d, 800, order), 25)
    expect_promised_sdev(fit$sdev[1:25], sort(d, TRUE)[1:25] / sqrt(799), top_k = TRUE)
  }
  skip_if_not_installed("Matrix")
  d <- withr::with_seed(1, sort(c(1 - 1e-7 * runif(100), 0.9 * runif(1400)), TRUE))
  fit <- fit_by("krylov", Matrix::Diagonal(x = d), 25, center = FALSE)
  expect_promised_sdev(fit$sdev[1:25], d[1:25] / sqrt(1499), top_k = TRUE)
})

test_that("a solver that runs out of passes is an error with the residual reached", {
  withr::local_options(ferropca.max_passes = 4)
  expect_error(
    fit_by("krylov", random_matrix(400, 300), 5),
    "residual was still [0-9]",
    class = "ferropca_not_converged"
  )
})

test_that("a share of variance is reached without the whole spectrum", {
  x <- with_values(0.85^(0:299), 400)
  fit <- fit_by("krylov", x, variance = 0.99)
  expect_identical(fit$details$solver, "krylov")
  expect_equal(fit$x, fit_by("exact", x, variance = 0.99)$x, tolerance = 1e-5)
  expect_true(anyNA(fit$sdev))
})

test_that("sparse data gives the dense answer, tall or wide, whatever its columns hold", {
  skip_if_not_installed("Matrix")
  for (shape in list(c(20000, 90), c(120, 2500))) {
    x <- sparse_counts(shape[1], shape[2], 0.08)
    x[, 2] <- 1e9 + random_matrix(shape[1], 1)
    x[-1, 3] <- 50 + random_matrix(shape[1] - 1, 1, 2)
    dense <- as.matrix(x)
    for (options in list(list(), list(scale = TRUE), list(center = FALSE))) {
      exact <- do.call(fit_by, c(list("exact", dense, 9), options))
      for (solver in c("exact", "cross_product", "krylov")) {
        fit <- do.call(fit_by, c(list(solver, x, 9), options))
        expect_same_components(fit, exact, 9)
        expect_equal(predict(fit, x), predict(fit, dense))
      }
    }
  }
})

test_that("every sparse class of Matrix is read", {
  skip_if_not_installed("Matrix")
  x <- sparse_counts(30, 30, 0.3)
  kinds <- list(
    methods::as(x, "RsparseMatrix"),
    methods::as(x, "TsparseMatrix"),
    x > 0,
    methods::as(x, "nMatrix"),
    Matrix::forceSymmetric(x),
    Matrix::triu(x),
    Matrix::Diagonal(30)
  )
  for (kind in kinds) {
    expect_equal(pca_fit(kind)$sdev, true_sdev(as.matrix(kind) + 0))
  }
  x[4, 7] <- NA
  expect_ferropca_error(pca_fit(x), "Row 4 of column 7")
})

test_that("sparse data past 2^31 cells is fitted, and a request too large is refused", {
  skip_if_not_installed("Matrix")
  x <- withr::with_seed(
    1,
    Matrix::sparseMatrix(sample(3e5, 2e5, TRUE), sample(1e4, 2e5, TRUE), x = 1, dims = c(3e5, 1e4))
  )
  x <- x %*% Matrix::Diagonal(x = c(30, 20, rep(1, 9998)))
  fit <- pca_fit(x, 2)
  expect_equal(fit$sdev[1:2], c(sd(x[, 1]), sd(x[, 2])), tolerance = 1e-3)
  huge <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(1e6, 1e6))
  expect_ferropca_error(pca_fit(huge), "needs .*TB of memory.*\n.*`k`.*`scores = FALSE`")
})

test_that("the route follows the spectrum, and survives a sample that misleads", {
  noise <- random_matrix(6000, 400)
  factors <- random_matrix(6000, 4, 2) %*% random_matrix(4, 400, 3)
  for (orient in list(identity, t)) {
    expect_identical(pca_fit(orient(noise + factors), 4)$details$solver, "krylov")
    expect_false(pca_fit(orient(noise), 4)$details$solver == "krylov")
    # The sampled rows are empty, which promises a quick iteration.
    x <- orient(noise * (seq_len(6000) %% 1495 > 100))
    fit <- pca_fit(x, 4, center = FALSE)
    expect_false(fit$details$solver == "krylov")
    expect_same_components(fit, fit_by("exact", x, 4, center = FALSE), 4)
  }
})

test_that("strong factors do not make the noise after them look easy", {
  x <- random_matrix(4000, 3, 2) %*% random_matrix(3, 1200, 3) + random_matrix(4000, 1200)
  expect_identical(pca_fit(x, 8)$details$solver, "cross_product")
})

test_that("doubles read in place give the fit and scores of a standardised copy", {
  for (shape in list(c(3301, 131), c(70, 1205), c(3100, 3109))) {
    factors <- random_matrix(shape[1], 11) %*% (11:1 * random_matrix(11, shape[2], 2))
    counts <- round(factors + random_matrix(shape[1], shape[2], 3)) + 1e9
    # Integers are copied.
    integers <- array(as.integer(counts), shape)
    reference <- fit_by("krylov", integers, 11, scale = TRUE)
    for (size in c(1, 2^-450, 2^450)) {
      fit <- fit_by("krylov", counts * size, 11, scale = TRUE)
      expect_promised_sdev(fit$sdev[1:11], reference$sdev[1:11], top_k = TRUE)
      expect_equal(fit$x, reference$x, tolerance = 1e-9)
      expect_equal(fit$details$residual_ss, reference$details$residual_ss, tolerance = 1e-8)
      expect_equal(predict(fit, counts * size, k = 5), fit$x[, 1:5], tolerance = 1e-12)
    }
  }
})
