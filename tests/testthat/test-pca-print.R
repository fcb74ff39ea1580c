test_that("a fit prints its size, preprocessing, variances, loadings and a hint", {
  expect_snapshot(pca_fit(USArrests))
  expect_snapshot(summary(pca_fit(USArrests, 2, scale = TRUE)))
})

test_that("a large fit fits on a screen, and printing returns it invisibly", {
  fit <- pca_fit(random_matrix(100, 500))
  lines <- capture.output(expect_invisible(print(fit)))
  expect_lte(length(lines), 24)
  expect_lte(max(nchar(lines)), 80)
})

test_that("the summary's table is prcomp's", {
  expect_equal(summary(pca_fit(mtcars))$importance, summary(prcomp(mtcars))$importance)
})

test_that("errors read well", {
  expect_snapshot(error = TRUE, {
    pca_fit(cbind(USArrests, batch = 1, dose = 2), scale = TRUE)
    pca_fit(airquality)
    pca_fit(USArrests, scale = "yes")
  })
})
