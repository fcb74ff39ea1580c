test_that("parallel analysis finds structure in 5% of noise, with many replicates or few", {
  withr::local_seed(1)
  for (replicates in c(5, 39)) {
    found <- replicate(
      400,
      pca_retain(
        matrix(rexp(800), 100),
        scale = TRUE,
        rules = "parallel",
        replicates = replicates
      )$k
    )
    expect_lt(abs(mean(found > 0L) - 0.05), 0.035)
  }
})

test_that("thresholds are those of permuting each column in R, also when sorted or sparse", {
  withr::local_seed(1)
  x <- apply(pmax(random_matrix(300, 6) - 0.5, 0), 2, sort) %*% diag(sqrt(1:6))
  permuted <- replicate(1000, eigen(cor(apply(x, 2, sample)), TRUE, TRUE)$values)
  expect_permuted <- function(x) {
    found <- pca_retain(x, rules = "parallel", replicates = 1000)$details$parallel
    expect_equal(found$variance, eigen(cor(as.matrix(x)))$values)
    expect_equal(found$mean, rowMeans(permuted), tolerance = 0.003)
    expected <- apply(permuted, 1, quantile, 0.95, names = FALSE)
    expect_equal(found$threshold, expected, tolerance = 0.006)
  }
  expect_permuted(x)
  skip_if_not_installed("Matrix")
  expect_permuted(Matrix::Matrix(x, sparse = TRUE))
})

test_that("long data is shuffled as well in slabs, sorted or not, and a few components as all", {
  withr::local_seed(1)
  excess <- function(x) {
    found <- pca_retain(x, scale = TRUE, rules = "parallel", replicates = 400)$details$parallel
    found$mean[1] - 1
  }
  # For two columns that is the mean size of their correlation.
  sorted <- cbind(1:40003, sort(rnorm(40003)))
  expect_equal(excess(sorted) / sqrt(2 / pi / 40003), 1, tolerance = 0.12)

  skip_if_not_installed("Matrix")
  x <- pmax(random_matrix(400, 90) - 1, 0)
  means <- function(x, ...) {
    found <- pca_retain(x, scale = TRUE, rules = "parallel", replicates = 100, ...)
    found$details$parallel$mean[1:3]
  }
  expect_equal(means(Matrix::Matrix(x, sparse = TRUE), max_k = 3), means(x), tolerance = 0.01)
})

test_that("weights and missing values stay in place while the values are permuted", {
  withr::local_seed(1)
  x <- pmax(random_matrix(80, 6), 0)
  x[1:50, 1:3] <- NA
  weights <- c(0, rexp(79)^2)
  values <- function(x) {
    fill <- function(v) replace(v, is.na(v), weighted.mean(v, weights, na.rm = TRUE))
    eigen(cov.wt(apply(x, 2, fill), weights, cor = TRUE)$cor, TRUE, TRUE)$values
  }
  permute <- function(v, at = !is.na(v) & weights > 0) replace(v, at, sample(v[at]))
  expected <- rowMeans(replicate(600, values(apply(x, 2, permute))))
  expect_permuted <- function(data, ...) {
    found <- pca_retain(
      data,
      ...,
      rules = "parallel",
      replicates = 600,
      weights = weights,
      missing = "mean"
    )
    expect_equal(found$details$parallel$variance, values(x))
    expect_equal(found$details$parallel$mean, expected, tolerance = 0.015)
  }
  expect_permuted(x)
  skip_if_not_installed("Matrix")
  expect_permuted(Matrix::Matrix(replace(x, is.na(x), -99), sparse = TRUE), na_codes = -99)
})

test_that("one seed gives the same draws at any scaling, and in any order of rows and columns", {
  withr::local_seed(1)
  answers <- matrix(sample(3, 720, replace = TRUE), 60) + sample(0:1, 60, replace = TRUE)
  gappy <- replace(answers, sample(720, 70), NA)
  draws <- function(x, weights, ..., rules = c("parallel", "cross_validation")) {
    found <- withr::with_seed(
      2,
      pca_retain(x, rules = rules, weights = weights, missing = "mean", ...)
    )
    found$details[rules]
  }
  rows <- sample(60)
  columns <- sample(12)
  for (x in list(answers, gappy)) {
    for (weights in list(NULL, runif(60))) {
      expected <- draws(x, weights)
      expect_equal(draws(x[rows, columns], weights[rows]), expected)
      expect_equal(draws(x, weights, scale = TRUE)$parallel, expected$parallel)
      rescaled <- cbind(x * rep(10^(1:12), each = 60) + 3, 7)
      expect_equal(draws(rescaled, weights, center = FALSE)$parallel, expected$parallel)
    }
  }
  long <- random_matrix(17000, 3)
  expect_equal(draws(long[17000:1, 3:1], NULL), draws(long, NULL))
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(pmax(random_matrix(60, 40) - 1, 0), sparse = TRUE)
  expect_equal(draws(sparse[rows, 40:1], NULL, max_k = 3), draws(sparse, NULL, max_k = 3))
  expect_equal(draws(sparse, NULL), draws(as.matrix(sparse), NULL))
})
