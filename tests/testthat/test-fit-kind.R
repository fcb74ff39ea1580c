test_that("every kind of uncentred fit gives the correlations of its variables and scores", {
  x <- factor_data(200, 6, rank = 2, noise = 0.5) + rep(c(30, 50, 100, 20, 60, 40), each = 200)
  gappy <- replace(x, cbind(c(3, 9), c(1, 4)), NA)
  fits <- list(
    pca_fit(x, 3, center = FALSE),
    pca_fit(x, 3, center = FALSE, robust = TRUE),
    pca_fit(gappy, 3, center = FALSE, missing = "em"),
    pca_fit(gappy, 3, center = FALSE, missing = "nipals")
  )
  for (fit in c(fits, lapply(fits, function(fit) pca_align(fit, -fit$rotation)))) {
    expect_lt(max(abs(pca_variables(fit)$correlation - c(cor(x, fit$x)))), 0.02)
  }
})
