test_that("each rule reads a known scree", {
  x <- with_values(sqrt(c(40, 25, 14, 6, 5, 4, 3, 3)))
  rules <- c("cumulative", "kaiser", "elbow", "broken_stick")
  expect_identical(pca_retain(x, rules = rules)$rules$k, c(4L, 3L, 3L, 2L))
  expect_identical(pca_retain(x, rules = "cumulative", variance = 0.79)$k, 3L)
  expect_identical(pca_retain(with_values(rep(2, 5)), rules = rules)$rules$k, c(4L, 0L, NA, 0L))
})

test_that("the hard threshold has its published values", {
  expect_equal(gavish_donoho_factor(1), 2.858, tolerance = 2e-4)
  expect_equal(gavish_donoho_factor(1e-12), sqrt(2), tolerance = 1e-5)
  for (aspect in c(0.1, 0.3, 0.6, 0.9)) {
    cubic <- 0.56 * aspect^3 - 0.95 * aspect^2 + 1.82 * aspect + 1.43
    expect_lt(abs(gavish_donoho_factor(aspect) - cubic), 0.02)
  }
})

test_that("the hard threshold finds a planted rank, with noise or none", {
  withr::local_seed(1)
  expect_identical(pca_retain(factor_model(60, 5)(200), rules = "gavish_donoho")$k, 5L)
  expect_identical(pca_retain(with_values(3:1, p = 20), rules = "gavish_donoho")$k, 3L)
})
