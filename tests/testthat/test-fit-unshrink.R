# How far out the populations of new rows lie, as a share of where the fitted ones do.
reach <- function(scores, fit, populations) {
  centres <- function(x) rowsum(x, rep_len(seq_len(populations), nrow(x))) / nrow(x)
  colSums(centres(scores) * centres(fit$x)) / colSums(centres(fit$x)^2)
}

test_that("unshrunk populations land where the fitted ones lie", {
  for (seed in 1:3) {
    x <- simulate_genotypes(240, 3000, 4, drift = 0.02, seed = seed)
    fit <- fit_genotypes(x[1:120, ], 3)
    expect_lt(max(reach(predict(fit, x[121:240, ]), fit, 4)), 0.7)
    expect_lt(max(abs(reach(predict(fit, x[121:240, ], unshrink = TRUE), fit, 4) - 1)), 0.1)
  }
})

test_that("the population variances are those that would give the sample's", {
  spikes <- c(400, 60, 12)
  values <- spikes * (1 + 25 / (spikes - 1))
  shares <- c(values, 35) / (5000 - 3 + sum(spikes))
  expect_equal(population_spikes(shares, 5000, 25), c(spikes, NA))
})

test_that("components of noise, and data without noise, are left as they are", {
  x <- simulate_genotypes(80, 2000, 2)
  fit <- fit_genotypes(x[1:60, ], 3)
  expect_message(
    scores <- predict(fit, x[61:80, ], unshrink = TRUE),
    "`PC2` and `PC3` do not stand"
  )
  expect_equal(scores[, 2:3], predict(fit, x[61:80, ])[, 2:3])
  expect_equal(predict(fit, x[61:80, ], k = 1, unshrink = TRUE), scores[, 1, drop = FALSE])
  exact <- with_values(3:1, 20, 500)
  expect_equal(predict(pca_fit(exact, 3), exact, unshrink = TRUE), pca_fit(exact, 3)$x)
})

test_that("a lazy table is unshrunk too", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  x <- as.data.frame(simulate_genotypes(30, 40, 2, drift = 0.3))
  fit <- pca_fit(x[1:20, ], 1)
  lazy <- predict(fit, arrow::arrow_table(x), unshrink = TRUE)
  expect_equal(dplyr::collect(lazy)$PC1, unname(predict(fit, x, unshrink = TRUE)[, 1]))
  expect_ferropca_error(predict(fit, arrow::arrow_table(x), absent = "missing"), "in memory")
})

test_that("unshrinking needs new rows and the size of the sample", {
  fit <- pca_fit(USArrests)
  expect_ferropca_error(predict(fit, unshrink = TRUE), "needs `newdata`")
  expect_ferropca_error(predict(fit, USArrests, unshrink = NA), "`unshrink` must be")
  unsized <- pca_cov(cov(USArrests), center = colMeans(USArrests))
  expect_ferropca_error(predict(unsized, USArrests, unshrink = TRUE), "number of rows")
})
