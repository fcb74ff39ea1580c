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
  box <- function(later) box_law(list(mean = sum(later), sd = sqrt(2 * sum(later^2))))$limit(0.95)
  expect_equal(box(c(0.3565631806, 0.1734300877)), 1.652631254)
  later <- c(10, rep(0.1, 300))
  limit <- jackson_mudholkar_law(colSums(outer(later, 1:3, `^`)), 1)$limit(0.95)
  expect_equal(limit, box(later))
  draws <- withr::with_seed(1, 10 * rchisq(1e4, 1) + 0.1 * rchisq(1e4, 300))
  expect_lt(abs(mean(draws > limit) - 0.05), 0.02)
})

test_that("one gross residual does not bring the limit of Q down on every row", {
  q <- c(1e7, withr::with_seed(1, rchisq(2000, 5)))
  expect_identical(which(q > box_law(q_moments(q))$limit(0.95)), 1L)
})

test_that("moments skip the rows that say nothing", {
  found <- q_moments(
    c(1, 2, 3, NA, 9, 9),
    shrinkage = c(rep(0.25, 4), 0, 1),
    coverage = c(rep(1, 5), 0)
  )
  expect_equal(found, list(mean = 8, sd = 4))
})

test_that("the tail of every law is the inverse of its limit", {
  x <- factor_data(60, 10)
  fits <- list(pca_fit(x), pca_fit(x, weights = 1:60), pca_fit(x, 3, robust = TRUE), princomp(x))
  for (fit in lapply(fits, as_fit)) {
    for (new in c(TRUE, FALSE)) {
      rows <- list(weights = fit$details$weights, coverage = 1:60 / 60)
      laws <- list(t2_rule(fit, 2, new), q_rule(fit, 2, new, "moments", NULL, NULL))
      if (ncol(fit$rotation) == 10) {
        laws <- c(laws, list(q_rule(fit, 3, new, "jackson_mudholkar", NULL, NULL)))
      }
      for (law in laws) {
        for (level in c(0.8, 0.999)) {
          expect_equal(range(law$tail(law$limit(level, rows), rows)), rep(1 - level, 2))
        }
      }
    }
  }
})

test_that("the tails of many rows are those of a few", {
  x <- c(NA, 0, Inf, withr::with_seed(1, rexp(3e4, 0.1)))
  skewed <- box_law(list(mean = 3, sd = 50))
  for (law in list(t2_law(1, 1e5, FALSE, TRUE), t2_law(4, 8, TRUE, TRUE), skewed)) {
    expect_lt(max(abs(p_values(list(t2 = law), list(t2 = x), 1, NULL) - law$tail(x))[-1]), 1e-9)
    for (q in list(skewed, bound_law(20))) {
      found <- p_values(list(t2 = law, q = q), list(t2 = x, q = rev(x)), 1.5, NULL)
      expected <- 1 - (1 - pmin(law$tail(x), q$tail(rev(x))))^1.5
      expect_identical(which(is.na(found)), c(1L, length(x)))
      expect_lt(max(abs(found - expected), na.rm = TRUE), 1e-9)
    }
  }
})

test_that("joint limits are those that decide, and rise with the level whatever the data", {
  shapes <- list(random_matrix(8, 300), random_matrix(40, 3), diag(12), diag(12) * 12:1)
  for (x in c(shapes, list(rbind(random_matrix(50, 5), diag(5) * 1e4)))) {
    fit <- pca_fit(x, 2)
    limits <- function(level) unlist(joint_limits(as_fit(fit), 2, level, call = NULL))
    found <- vapply(c(0.01, 0.5, 0.9, 0.9999), limits, c(0, 0))
    expect_true(all(is.finite(found)) && all(diff(t(found)) >= 0))
    expect_equal(limits(0.95), unlist(attr(pca_outliers(fit, newdata = x), "limits")[1:2]))
  }
})
