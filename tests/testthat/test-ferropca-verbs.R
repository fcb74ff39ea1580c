test_that("fits without scores do what the table of verbs says", {
  x <- as.matrix(USArrests)
  whole <- pca_fit(x, 2, scale = TRUE)
  fits <- list(
    pca_fit(x, 2, scale = TRUE, scores = FALSE),
    pca_fit(c(pca_moments(x[1:20, ]), pca_moments(x[21:50, ])), 2, scale = TRUE),
    pca_cov(cov(x), 2, center = colMeans(x), scale = TRUE, n = 50)
  )
  for (fit in fits) {
    expect_equal(pca_variables(fit), pca_variables(whole))
    expect_equal(pca_individuals(fit, x), pca_individuals(whole, x))
    expect_equal(pca_outliers(fit, newdata = x, training = TRUE), pca_outliers(whole))
    expect_equal(
      pca_outliers(fit, newdata = x),
      pca_outliers(whole, newdata = x, q_method = "jackson_mudholkar")
    )
    expect_equal(pca_explain(fit, x), pca_explain(whole, x))
    expect_equal(predict(pca_rotate(fit), x), pca_rotate(whole)$scores)
    expect_ferropca_error(pca_individuals(fit), "newdata")
    expect_ferropca_error(pca_outliers(fit), "newdata")
    expect_ferropca_error(pca_groups(fit, state.region), "no scores")
    expect_ferropca_error(pca_variables(fit, x), "no scores")
  }
})

test_that("fits around gaps and outliers give nearly the tables of the clean data", {
  withr::local_seed(1)
  x <- factor_model(12)(1000) %*% diag(rep_len(c(3, 2, 1), 12))
  patchy <- replace(x, runif(length(x)) < 0.05, NA)
  whole <- pca_fit(x, 3)
  fits <- list(
    pca_fit(patchy, 3, missing = "nipals"),
    pca_fit(patchy, 3, missing = "em"),
    pca_fit(rbind(x, matrix(rnorm(600, sd = 50), 50)), 3, robust = TRUE)
  )
  for (fit in fits) {
    expect_lt(max(abs(pca_variables(fit)$cos2 - pca_variables(whole)$cos2)), 0.06)
    rows <- subset(pca_individuals(fit), row <= 1000)
    expect_gt(cor(rows$cos2, pca_individuals(whole)$cos2), 0.97)
    expect_equal(pca_rotate(fit)$variance, pca_rotate(whole)$variance, tolerance = 0.06)
  }
  expect_true(all(pca_outliers(fits[[3]])$outlier[1001:1050]))
})
