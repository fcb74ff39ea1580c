test_that("centroids and v-tests follow their definitions", {
  fit <- suppressMessages(pca_fit(iris, 2))
  table <- pca_groups(fit, "Species")
  expect_named(table, c("group", "component", "n", "centroid", "v_test"))
  expect_identical(table$group, rep(levels(iris$Species), 2))
  expect_identical(table$n, rep(50L, 6))
  expect_equal(table$centroid, c(rowsum(fit$x, iris$Species)) / 50)
  expect_equal(table$v_test, table$centroid / fit$sdev[table$component] / sqrt(1 / 50 - 1 / 150))
  expect_identical(pca_groups(fit, iris["Species"]), table)
  expect_equal(pca_groups(pca_align(prcomp(iris[1:4]), fit), iris$Species, k = 2), table)
})

test_that("groups keep their order, and empty or missing ones are left out", {
  fit <- pca_fit(random_matrix(6, 2), 1)
  by <- c("z", NA, "a", "z", "a", "z")
  expect_identical(pca_groups(fit, by)[c("group", "n")], data.frame(group = c("z", "a"), n = 3:2))
  expect_identical(pca_groups(fit, factor(by, c("a", "m", "z")))$group, c("a", "z"))
  expect_identical(pca_groups(fit, rep(TRUE, 6))$v_test, NA_real_)
  expect_identical(nrow(pca_groups(fit, rep(NA, 6))), 0L)
})

test_that("v-tests of random groups have unit variance, also with weights", {
  withr::local_seed(1)
  weights <- c(0, rexp(199))
  fit <- pca_fit(random_matrix(200, 3), 1, weights = weights)
  by <- rep(1:4, 50)
  expect_equal(pca_groups(fit, by)$centroid, c(rowsum(fit$x * weights, by) / rowsum(weights, by)))
  expect_identical(pca_groups(fit, by)$n, c(49L, 50L, 50L, 50L))
  expect_equal(sd(replicate(300, pca_groups(fit, sample(by))$v_test)), 1, tolerance = 0.15)
})

test_that("bad groups are named", {
  fit <- suppressMessages(pca_fit(iris))
  expect_ferropca_error(pca_groups(fit), "`by` is absent")
  expect_ferropca_error(pca_groups(fit, "{kind}"), "It set aside `Species`")
  expect_ferropca_error(pca_groups(fit, 1:3), "150 rows, not 3")
  expect_ferropca_error(pca_groups(fit, as.list(1:150)), "`by` must be")
  expect_ferropca_error(pca_groups(pca_cov(diag(2)), 1:3), "no scores")
})
