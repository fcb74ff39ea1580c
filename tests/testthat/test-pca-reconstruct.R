test_that("all components give the data back, and fewer the best approximation", {
  x <- as.matrix(USArrests)
  fit <- pca_fit(x, scale = TRUE)
  expect_equal(pca_reconstruct(fit), x)
  expect_equal(pca_reconstruct(princomp(x, cor = TRUE)), x)
  expect_equal(pca_reconstruct(fit, 0)[7, ], colMeans(x))
  parts <- svd(scale(x), 2, 2)
  best <- t(t(parts$u %*% (parts$d[1:2] * t(parts$v))) * fit$scale + fit$center)
  expect_equal(pca_reconstruct(fit, 2), best, ignore_attr = TRUE)
  expect_equal(
    pca_reconstruct(prcomp(x, scale. = TRUE), 2, newdata = x[, 4:1]),
    best,
    ignore_attr = TRUE
  )
  expect_ferropca_error(pca_reconstruct(pca_fit(x, 2), 3), "only 2 components")
})

test_that("fitted values and residuals add up to the data", {
  x <- random_matrix(3000, 150) + 100
  fit <- pca_fit(x, 4, scale = TRUE)
  expect_equal(fitted(fit) + residuals(fit, x), x)
  expect_equal(rowSums(scale(residuals(fit, x), FALSE, fit$scale)^2), fit$details$residual_ss)
  expect_equal(residuals(pca_fit(x, scale = TRUE), k = 4), residuals(fit, x))
  expect_ferropca_error(residuals(fit), "`newdata`")
})

test_that("a fit that filled its gaps gives no residual for them", {
  x <- as.matrix(airquality[1:4])
  fit <- pca_fit(x, missing = "mean")
  expect_ferropca_error(residuals(fit, k = 2), "newdata")
  expect_identical(is.na(residuals(fit, x, k = 2)), is.na(x))
})

test_that("any scores are turned back into data", {
  fit <- pca_fit(USArrests, scale = TRUE)
  expect_equal(pca_reconstruct(fit, scores = fit$x[, 4:1]), as.matrix(USArrests))
  expect_equal(pca_reconstruct(fit, 2, scores = data.frame(fit$x, note = "a")), fitted(fit, k = 2))
  expect_equal(
    unname(pca_reconstruct(fit, scores = unname(fit$x[, 1:3]))),
    unname(fitted(fit, k = 3))
  )
  expect_equal(
    pca_reconstruct(fit, scores = c(PC2 = 3))[1, ],
    fit$center + 3 * fit$rotation[, 2] * fit$scale
  )
  expect_ferropca_error(pca_reconstruct(fit, scores = matrix(0, 1, 5)), "4 components")
  expect_ferropca_error(pca_reconstruct(fit, scores = c(PC1 = 1, PC9 = 1)), "4 components")
  expect_ferropca_error(pca_reconstruct(fit, scores = fit$x, newdata = USArrests), "not both")
})
