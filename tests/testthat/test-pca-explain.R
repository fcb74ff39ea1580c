test_that("parts are never negative, and add up to each row's T2 and Q", {
  x <- random_matrix(60, 7) %*% diag(1:7)
  new <- random_matrix(2500, 7, seed = 2)
  colnames(x) <- colnames(new)
  new[cbind(1:7, 1:7)] <- NA
  fits <- c(
    equivalent_fits(x),
    list(
      princomp(x),
      pca_cov(cov(x), center = colMeans(x)),
      pca_fit(x, 3, robust = TRUE),
      pca_fit(replace(x, 1:3 * 50, NA), 3, missing = "mean"),
      pca_fit(replace(x, 1:3 * 50, NA), 3, missing = "mean", center = FALSE),
      pca_fit(replace(x, 1:3 * 50, NA), 3, missing = "nipals"),
      pca_fit(replace(x, 1:3 * 50, NA), 3, missing = "em")
    )
  )
  for (fit in fits) {
    parts <- pca_explain(fit, new, 2)
    expect_gte(min(parts$t2, parts$q), 0)
    expect_equal(
      rowsum(parts[c("t2", "q")], parts$row),
      pca_outliers(fit, 2, newdata = new)[c("t2", "q")],
      ignore_attr = TRUE
    )
  }
})

test_that("the variable that was disturbed has the largest part", {
  withr::local_seed(1)
  draw <- factor_model(12)
  rows <- draw(2)
  rows[2, 5] <- rows[2, 5] + 15
  parts <- pca_explain(pca_fit(draw(200), 3), rows)
  expect_named(parts, c("row", "variable", "t2", "q"))
  expect_identical(parts$row, rep(1:2, each = 12))
  expect_identical(as.list(parts[which.max(parts$q), 1:2]), list(row = 2L, variable = "V5"))
})

test_that("it asks for the rows, and has no Q without a residual space", {
  fit <- pca_fit(USArrests)
  expect_ferropca_error(pca_explain(fit), "newdata")
  expect_identical(pca_explain(fit, USArrests[1, ])$q, rep(NA_real_, 4))
  expect_identical(nrow(pca_explain(fit, USArrests[0, ])), 0L)
})
