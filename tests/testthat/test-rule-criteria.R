criteria <- c("parallel", "map", "cross_validation")

test_that("USArrests has its reference partial correlations, whatever the scaling", {
  for (scale in c(TRUE, FALSE)) {
    found <- pca_retain(USArrests, scale = scale, rules = "map")$details$map
    expect_equal(found$square, c(0.2740373871, 0.2080738473, 0.3854993075, 1))
    expect_equal(found$fourth_power, c(0.1238872727, 0.06762307216, 0.2292289453, 1))
  }
})

test_that("a planted rank is recovered, tall or wide, scaled or not", {
  withr::local_seed(1)
  for (size in list(c(500, 10), c(100, 50), c(30, 500))) {
    for (scale in c(FALSE, TRUE)) {
      found <- replicate(
        10,
        pca_retain(factor_model(size[2])(size[1]), scale = scale, rules = criteria)$rules$k
      )
      expect_gte(min(rowMeans(found == 3L)), 0.9)
    }
  }
  expect_identical(pca_retain(factor_model(240, 40)(1500), rules = criteria)$rules$k, rep(40L, 3))
})

test_that("noise has no component", {
  withr::local_seed(1)
  expect_identical(pca_retain(random_matrix(), rules = criteria)$rules$k, rep(0L, 3))
})

test_that("the seed decides the result, at any number of threads", {
  x <- random_matrix(600, 40)
  run <- function(seed, threads) {
    withr::local_options(ferropca.threads = threads)
    withr::with_seed(seed, pca_retain(x, rules = criteria))$details[criteria]
  }
  expect_equal(run(1, 1), run(1, 2), tolerance = 1e-12)
  expect_identical(run(1, 2), run(1, 2))
  expect_false(identical(run(1, 2)$parallel, run(2, 2)$parallel))
})

test_that("cross-validation predicts each cell without it, tall or wide", {
  for (p in c(5, 14)) {
    x <- random_matrix(9, p)
    row_error <- function(i, k) {
      fit <- prcomp(x[-i, ], rank. = k)
      row <- x[i, ] - fit$center
      cell <- function(j) {
        sum(fit$rotation[j, ] * qr.solve(fit$rotation[-j, , drop = FALSE], row[-j]))
      }
      sum((row - vapply(seq_len(p), cell, 0))^2)
    }
    expected <- vapply(1:3, function(k) sum(vapply(1:9, row_error, 0, k)), 0)
    total <- sum(scale(x, scale = FALSE)^2) * (9 / 8)^2
    found <- withr::with_seed(1, pca_retain(x, rules = "cross_validation"))
    expect_equal(found$details$cross_validation$error[1:4], c(1, expected / total))
  }
})

test_that("cross-validation weights both the fit and its errors", {
  weights <- (1:9)^2
  for (p in c(5, 14)) {
    x <- random_matrix(9, p)
    row_errors <- function(i) {
      others <- cov.wt(x[-i, ], weights[-i])
      axis <- eigen(others$cov)$vectors[, 1]
      row <- x[i, ] - others$center
      weights[i] * c(sum(row^2), sum(((row - axis * sum(axis * row)) / (1 - axis^2))^2))
    }
    expected <- rowSums(vapply(1:9, row_errors, numeric(2)))
    found <- withr::with_seed(1, pca_retain(x, rules = "cross_validation", weights = weights))
    expect_equal(found$details$cross_validation$error[1:2], expected / expected[1])
  }
})

test_that("sparse data is cross-validated as its dense copy is", {
  skip_if_not_installed("Matrix")
  for (size in list(c(400, 70), c(70, 400))) {
    x <- pmax(random_matrix(size[1], size[2]) - 1.7, 0)
    errors <- function(x) {
      withr::with_seed(1, pca_retain(x, rules = "cross_validation"))$details$cross_validation
    }
    expect_equal(errors(Matrix::Matrix(x, sparse = TRUE)), errors(x))
  }
})

test_that("data without noise gives its rank", {
  found <- withr::with_seed(1, pca_retain(with_values(c(5, 4, 3), p = 20), rules = criteria))
  expect_identical(found$rules$k, c(3L, NA, 3L))
})
