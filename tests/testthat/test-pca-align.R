test_that("signs follow another fit or a loadings matrix", {
  theirs <- prcomp(USArrests, scale. = TRUE)
  fit <- pca_fit(USArrests, scale = TRUE)
  aligned <- pca_align(fit, theirs)
  expect_equal(unclass(aligned)[1:5], unclass(theirs))
  expect_s3_class(aligned, "ferropca")
  partly <- pca_align(fit, -fit$rotation[4:1, 1:2])
  expect_equal(partly$x, fit$x * rep(c(-1, -1, 1, 1), each = 50))
  other <- pca_align(princomp(USArrests, cor = TRUE), fit)
  expect_s3_class(other$loadings, "loadings")
  expect_equal(unclass(other$loadings), fit$rotation, ignore_attr = TRUE)
  expect_ferropca_error(pca_align(fit, diag(3)), "4 variables")
  expect_ferropca_error(pca_align(fit, pca_fit(mtcars)), "`Murder`")
})

test_that("a princomp fit with components lost in rounding follows its target", {
  for (seed in 1:5) {
    x <- withr::with_seed(seed, matrix(rnorm(360), 60)) %*% diag(c(1e8, 1, 1, 1, 1, 1e-8))
    fit <- princomp(x)
    to <- -unclass(fit$loadings)
    expect_identical(unclass(pca_align(fit, to)$loadings), to)
  }
})
