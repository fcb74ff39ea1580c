expect_like_princomp <- function(...) {
  ours <- fast_princomp(...)
  theirs <- princomp(...)
  expect_twin(ours, theirs)
  ours
}

test_that("every combination of arguments gives princomp's object", {
  x <- random_matrix(40, 5) + 3
  grid <- expand.grid(cor = c(TRUE, FALSE), scores = c(TRUE, FALSE), fix_sign = c(TRUE, FALSE))
  for (row in seq_len(nrow(grid))) {
    for (input in list(
      list(x),
      list(USArrests),
      list(unname(x)),
      list(x, subset = 40:11),
      list(covmat = cov(x)),
      list(x, covmat = cov.wt(x[1:20, ]))
    )) {
      do.call(expect_like_princomp, c(input, grid[row, ]))
    }
  }
})

test_that("fix_sign gives princomp's own signs", {
  expect_equal(fast_princomp(mtcars, cor = TRUE)$loadings, princomp(mtcars, cor = TRUE)$loadings)
  expect_equal(fast_princomp(mtcars, cor = TRUE)$scores, princomp(mtcars, cor = TRUE)$scores)
})

test_that("covariance lists, square data and formulas work", {
  skip_if_not_installed("MASS")
  robust <- withr::with_seed(1, MASS::cov.rob(stackloss))
  expect_like_princomp(stackloss, covmat = robust)
  expect_like_princomp(covmat = Harman74.cor)
  expect_equal(fast_princomp(random_matrix(4, 4))$sdev[[4]], 0)
  expect_twin(
    fast_princomp(~ Ozone + Wind + Temp, airquality, na.action = na.exclude, cor = TRUE),
    princomp(~ Ozone + Wind + Temp, airquality, na.action = na.exclude, cor = TRUE)
  )
})

test_that("stats' methods work on the result", {
  fit <- fast_princomp(USArrests, cor = TRUE)
  expect_equal(predict(fit, USArrests), fit$scores)
  expect_output(print(summary(fit), loadings = TRUE), "Importance")
  expect_s3_class(loadings(fit), "loadings")
  withr::local_pdf(NULL)
  expect_no_error({
    plot(fit)
    biplot(fit)
  })
})

test_that("bad input is refused", {
  expect_ferropca_error(fast_princomp(random_matrix(3, 4)), "more units than variables")
  expect_ferropca_error(fast_princomp(covmat = matrix(c(2, 1, 0, 2), 2)), "not symmetric")
  expect_ferropca_error(fast_princomp(covmat = matrix(c(1, 2, 2, 1), 2)), "non-negative definite")
  expect_ferropca_error(fast_princomp(covmat = list(cov = diag(2))), "`n.obs`")
  expect_ferropca_error(fast_princomp(cbind(a = 1:5, b = 2), cor = TRUE), "`b`")
  expect_ferropca_error(fast_princomp(), "`x` or `covmat`")
  expect_warning(fast_princomp(USArrests, covmat = cov(USArrests)), "ignored")
})
