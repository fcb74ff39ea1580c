test_that("the binomial scale comes from the allele frequency of the observed, weighted calls", {
  x <- simulate_genotypes(40, 30, gaps = 0.1)
  weights <- rep(1:4, 10)
  f <- apply(x, 2, weighted.mean, weights, na.rm = TRUE) / 2
  fit <- fit_genotypes(x, weights = weights)
  expect_equal(fit$scale, sqrt(2 * f * (1 - f)))
  expect_equal(fit_genotypes(x, weights = weights, center = FALSE)$scale, fit$scale)
  expect_output(print(fit), "scaled by allele frequency")
})

test_that("constant variables are dropped, through every kind of input", {
  x <- simulate_genotypes(40, 12)
  truth <- pca_fit(x[, -(1:3)], scale = "binomial")
  x[, 1:3] <- rep(0:2, each = 40)
  inputs <- list(x, as.data.frame(x), as_bed(x), pca_moments(x))
  for (input in inputs) {
    expect_message(fit <- pca_fit(input, scale = "binomial"), "Dropped 3 constant columns")
    expect_equal(fit[c("sdev", "rotation", "scale")], truth[c("sdev", "rotation", "scale")])
  }
  trait <- sin(1:40)
  group <- factor(trait > 0)
  others <- list(
    function(x) predict(pca_regress(trait ~ ., x, k = 2, scale = "binomial"), x),
    function(x) predict(pca_classify(group ~ ., x, k = 2, scale = "binomial"), x)$posterior,
    function(x) pca_cluster(x, scale = "binomial")$height,
    function(x) withr::with_seed(1, pca_retain(x, scale = "binomial")$k)
  )
  for (other in others) {
    expect_equal(suppressMessages(other(x)), other(x[, -(1:3)]))
  }
})

test_that("values that are no counts of an allele are refused", {
  x <- simulate_genotypes(40, 12)
  expect_no_error(pca_fit(0.9 * x, scale = "binomial"))
  for (value in c(-9, -0.1, 2.1, Inf)) {
    x[7, 5] <- value
    expect_ferropca_error(pca_fit(x, scale = "binomial"), paste("column `rs5` is", value))
  }
  x[7, 5] <- -9
  expect_no_error(fit_genotypes(x, na_codes = -9))
  expect_no_error(fit_genotypes(x, weights = as.double(1:40 != 7)))
  expect_ferropca_error(pca_fit(pca_moments(x), scale = "binomial"), "`rs5` has other values")
  expect_ferropca_error(pca_cov(cov(x), scale = "binomial"), "on a covariance matrix")
})
