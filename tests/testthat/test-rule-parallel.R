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
  expect_permuted <- function(x, scale, ranks) {
    permute <- function(x) (if (scale) cor else cov)(apply(x, 2, sample))
    permuted <- replicate(1000, eigen(permute(as.matrix(x)), TRUE, TRUE)$values)[ranks, ]
    found <- pca_retain(x, scale = scale, rules = "parallel", replicates = 1000)$details$parallel
    expect_equal(found$mean[seq_along(ranks)], rowMeans(permuted), tolerance = 0.003)
    expect_equal(
      found$threshold[seq_along(ranks)],
      apply(permuted, 1, quantile, 0.95, names = FALSE),
      tolerance = 0.006
    )
  }
  expect_permuted(x, scale = TRUE, 1:6)
  unrelated <- qr.Q(qr(scale(x))) %*% diag(sqrt(1:6))
  expect_permuted(unrelated, scale = FALSE, 1:6)
  skip_if_not_installed("Matrix")
  expect_permuted(Matrix::Matrix(x, sparse = TRUE), scale = TRUE, 1:6)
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

test_that("unscaled data gives its rank, however unequal its loadings or its noise", {
  withr::local_seed(1)
  planted <- function(n, p, strengths, sizes = 1, noise = 1) {
    loadings <- strengths * matrix(rnorm(3 * p), 3) * rep(sizes, each = 3)
    matrix(rnorm(n * 3), n) %*% loadings + rnorm(n * p, sd = rep(noise, each = n))
  }
  kinds <- list(
    function() planted(500, 10, 2),
    function() planted(200, 20, 3:1),
    function() planted(100, 50, 1, sizes = exp(rnorm(50))),
    function() planted(30, 300, 1, sizes = exp(rnorm(300))),
    function() planted(3000, 12, 2, noise = runif(12, 0.3, 2)),
    function() planted(300, 60, 0.5, noise = c(2, 1.8, 1.6, 1.4, rep(1, 56)))
  )
  for (draw in kinds) {
    found <- replicate(20, pca_retain(draw(), rules = "parallel", replicates = 39)$k)
    expect_gte(mean(found == 3L), 0.9)
  }
  noise <- replicate(100, pca_retain(planted(100, 8, 0, noise = 1:8), rules = "parallel")$k)
  expect_lte(mean(noise > 0L), 0.1)
})
