test_that("the T2 limit of new rows is a multiple of F, and tends to chi-square", {
  expect_equal(t2_limit(0.95, 2, 50, new = TRUE), 6.514401644 * 51 / 50)
  expect_equal(t2_limit(0.99, 3, 20, new = TRUE, centred = FALSE), 19 * 3 / 18 * qf(0.99, 3, 18))
  for (new in c(TRUE, FALSE)) {
    expect_equal(t2_limit(0.95, 4, 1e10, new), qchisq(0.95, 4), tolerance = 1e-7)
  }
})

test_that("leverage is the hat value of a regression on the scores", {
  weights <- 1:30
  fit <- pca_fit(random_matrix(30, 6), 2, weights = weights)
  found <- row_leverage(pca_outliers(fit)$t2, fit$details$n_effective, weights)
  expect_equal(found, unname(hatvalues(lm(weights ~ fit$x, weights = weights))))
})

test_that("Box's limit has its reference value, and stands in when h0 is not positive", {
  box <- function(later) q_limit_moments(0.95, list(mean = sum(later), sd = sqrt(2 * sum(later^2))))
  expect_equal(box(c(0.3565631806, 0.1734300877)), 1.652631254)
  later <- c(10, rep(0.1, 300))
  limit <- q_limit_jackson_mudholkar(0.95, sqrt(later))
  expect_equal(limit, box(later))
  draws <- withr::with_seed(1, 10 * rchisq(1e4, 1) + 0.1 * rchisq(1e4, 300))
  expect_lt(abs(mean(draws > limit) - 0.05), 0.02)
})

test_that("one gross residual does not bring the limit of Q down on every row", {
  q <- c(1e7, withr::with_seed(1, rchisq(2000, 5)))
  expect_identical(which(q > q_limit_moments(0.95, q_moments(q))), 1L)
})

test_that("moments skip the rows that say nothing", {
  found <- q_moments(
    c(1, 2, 3, NA, 9, 9),
    leverage = c(rep(0.5, 4), 1, 0),
    coverage = c(rep(1, 5), 0)
  )
  expect_equal(found, list(mean = 8, sd = 4))
})
