test_that("a covariance or correlation matrix gives the data's fit", {
  means <- colMeans(USArrests)
  for (scale in list(FALSE, TRUE, "pareto", c(1, 10, 5, 2))) {
    fit <- pca_cov(cov(USArrests), center = means, scale = scale, n = 50)
    direct <- pca_fit(USArrests, scale = scale)
    expect_equal(unclass(fit)[1:4], unclass(direct)[1:4])
    expect_equal(predict(fit, USArrests), direct$x)
    expect_equal(pca_variance(fit), pca_variance(direct))
  }
  scaled <- pca_fit(USArrests, 2, scale = TRUE)$x
  expect_equal(
    predict(pca_cov(cor(USArrests), 2, center = means, scale = sapply(USArrests, sd)), USArrests),
    scaled
  )
  expect_equal(predict(pca_cov(cov.wt(USArrests), 2, scale = TRUE), USArrests), scaled)
})

test_that("variances are within 1e-13 of the largest, at any magnitude", {
  d <- 10^-seq(0, 9, length.out = 60)
  for (size in c(1e-140, 1, 1e140)) {
    fit <- pca_cov(crossprod(with_values(d) * size))
    expect_lte(max(abs((fit$sdev / size)^2 - d^2)), 1e-13)
    expect_orthonormal(fit$rotation)
  }
})

test_that("it refuses what is not a covariance matrix, and to predict without a centre", {
  expect_ferropca_error(predict(pca_cov(cov(USArrests)), USArrests), "`center`")
  expect_ferropca_error(pca_cov(USArrests), "square")
  expect_ferropca_error(pca_cov(matrix(c(1, 0.5, 0, 1), 2)), "not symmetric")
  expect_ferropca_error(pca_cov(matrix(c(1, NA, NA, 1), 2)), "missing")
  expect_ferropca_error(pca_cov(matrix(c(1, 2, 2, 1), 2)), "eigenvalue -1")
  expect_ferropca_error(pca_cov(diag(c(1, 0)), scale = TRUE), "constant")
  expect_ferropca_error(pca_cov(diag(4), n = 2), "rank")
})

test_that("options that need rows are refused, not ignored", {
  covariance <- cov(USArrests)
  expect_ferropca_error(pca_cov(covariance, variance = 0.9), "variance")
  expect_ferropca_error(pca_cov(covariance, weights = 1:50), "weights")
  expect_ferropca_error(pca_cov(covariance, 2, robust = TRUE), "robust")
})

test_that("a weighted cov.wt() gives the limits of the weighted fit", {
  weights <- c(0, 0, 1:48)^2
  limit <- function(fit) pca_outliers(fit, 2, newdata = USArrests)$t2_limit
  expect_equal(
    limit(pca_cov(cov.wt(USArrests, weights))),
    limit(pca_fit(USArrests, weights = weights))
  )
})

test_that("the means reveal a column that is constant up to rounding", {
  x <- cbind(USArrests, dose = c(0.3, 0.1 + 0.2))
  expect_ferropca_error(pca_cov(cov(x), center = colMeans(x), scale = TRUE), "`dose`")
  fit <- pca_cov(cor(USArrests), center = rep(1e20, 4), scale = TRUE)
  expect_equal(fit$sdev, prcomp(USArrests, scale. = TRUE)$sdev)
})

test_that("a rounded or pairwise matrix gives its leading components, and says what was repaired", {
  pairwise <- cor(with_gaps(as.matrix(longley), 0.2), use = "pairwise")
  for (r in list(round(cor(longley), 2), pairwise)) {
    truth <- eigen(r, symmetric = TRUE)
    expect_warning(fit <- pca_cov(r, 2, n = 16), "negative eigenvalue", class = "ferropca_repaired")
    expect_equal(pca_variance(fit)$proportion, truth$values[1:2] / 7)
    expect_equal(unname(fit$rotation), signed_like(truth$vectors[, 1:2], fit$rotation))
    expect_output(print(fit), sprintf("Repaired: %d negative", sum(truth$values < 0)))
  }
})
