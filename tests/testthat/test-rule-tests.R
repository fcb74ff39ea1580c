expect_tests <- function(table, statistic, df, p_value) {
  testthat::expect_equal(table$statistic, statistic, tolerance = 1e-8)
  testthat::expect_equal(table$df, df)
  testthat::expect_equal(log(table$p_value), log(p_value), tolerance = 1e-8)
}

test_that("USArrests has its reference statistics", {
  found <- pca_retain(
    USArrests,
    scale = TRUE,
    rules = c("anderson", "bartlett", "lawley", "likelihood_ratio")
  )$details
  expect_tests(
    found$anderson,
    c(92.37265188, 36.91314192, 6.230263506),
    c(9, 5, 2),
    c(5.433962082e-16, 6.23446997e-07, 0.04437266053)
  )
  expect_tests(
    found$bartlett,
    c(88.28814687, 34.77870854, 5.785244684),
    c(6, 5, 2),
    c(6.868423073e-17, 1.665659533e-06, 0.0554306637)
  )
  expect_tests(
    found$lawley,
    c(89.38782129, 35.24685542, 5.867636071),
    c(9, 5, 2),
    c(2.160082306e-15, 1.343251744e-06, 0.05319355507)
  )
  expect_tests(
    found$likelihood_ratio,
    c(88.28814687, 9.149894575),
    c(6, 2),
    c(6.868423073e-17, 0.01030684246)
  )
  unscaled <- pca_retain(scale(USArrests), rules = "bartlett")$details$bartlett
  expect_tests(
    unscaled,
    c(89.38782129, 35.19722489, 5.848818801),
    c(9, 5, 2),
    c(2.160082306e-15, 1.374254469e-06, 0.0536963956)
  )
})

test_that("level is one minus the size of the tests", {
  expect_identical(pca_retain(USArrests, rules = "likelihood_ratio", level = 0.99)$k, 1L)
})

test_that("the tests mostly stop at a planted rank", {
  withr::local_seed(1)
  rules <- c("bartlett", "anderson", "lawley", "likelihood_ratio")
  found <- replicate(20, pca_retain(factor_model(12)(300), rules = rules)$rules$k)
  expect_gte(min(rowMeans(found == 3L)), 0.8)
  expect_identical(pca_retain(with_values(rep(1, 5)), rules = rules)$rules$k, rep(0L, 4))
})
