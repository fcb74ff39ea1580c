test_that("the rows that pass T2 have the moments of a simulation", {
  withr::local_seed(1)
  t2 <- 0.5 * rchisq(1e5, 3) / rchisq(1e5, 20)
  found <- passing_rows(0.15, rep(0.5, 3), free = 19)
  growth <- 1 + t2[t2 <= 0.15]
  expect_equal(found$share, mean(t2 <= 0.15), tolerance = 0.005)
  expect_equal(found$mean - 1, mean(growth) - 1, tolerance = 0.01)
  expect_equal(found$spread, sd(growth) / mean(growth), tolerance = 0.01)
})

test_that("with many rows the limits are those of independent tests", {
  fit <- pca_fit(random_matrix(5000, 60) %*% diag(c(5, 4, rep(1, 58))), 2)
  expect_true(needs_joint_limits(fit))
  apart <- limit_rule(fit, 2, new = TRUE, call = NULL)(sqrt(0.9))
  expect_equal(joint_limits(fit, 2, 0.9, call = NULL), apart, tolerance = 1e-3)
})

test_that("limits are finite and rise with the level, whatever the data", {
  shapes <- list(random_matrix(8, 300), random_matrix(40, 3), diag(12), diag(12) * 12:1)
  for (x in c(shapes, list(rbind(random_matrix(50, 5), diag(5) * 1e4)))) {
    limits <- function(level) unlist(joint_limits(pca_fit(x, 2), 2, level, call = NULL))
    found <- vapply(c(0.01, 0.5, 0.9, 0.9999), limits, c(0, 0))
    expect_true(all(is.finite(found)) && all(diff(t(found)) >= 0))
  }
})
