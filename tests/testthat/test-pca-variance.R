test_that("shares are of the whole variance, for every kind of fit", {
  shares <- c(0.6200604, 0.2474413)
  fits <- list(
    pca_fit(USArrests, 2, scale = TRUE),
    prcomp(USArrests, scale. = TRUE, rank. = 2),
    princomp(USArrests, cor = TRUE),
    pca_cov(cor(USArrests), 2)
  )
  for (fit in fits) {
    table <- pca_variance(fit)[1:2, ]
    expect_named(table, c("component", "sdev", "variance", "proportion", "cumulative"))
    expect_identical(table$component, 1:2)
    expect_equal(table$cumulative, cumsum(shares), tolerance = 1e-7)
  }
  expect_ferropca_error(pca_variance(USArrests), "must be a fit")
})

test_that("a truncated prcomp from another package gives no made-up shares", {
  fit <- prcomp(USArrests, rank. = 2)
  fit$sdev <- fit$sdev[1:2]
  expect_identical(pca_variance(fit)$proportion, c(NA_real_, NA_real_))
})
