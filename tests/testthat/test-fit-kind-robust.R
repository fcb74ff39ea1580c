test_that("a distant cluster in a fifth of the rows is flagged, and moves nothing", {
  shapes <- list(c(60, 6), c(500, 30), c(50, 400))
  cases <- expand.grid(shape = 1:3, spread = c(0, 1, 20), scale = c(FALSE, TRUE))
  for (i in seq_len(nrow(cases))) {
    size <- shapes[[cases$shape[i]]]
    bad <- seq(2, size[1], by = 5)
    x <- with_cluster(
      factor_data(size[1], size[2], seed = i),
      bad,
      30 * sqrt(size[2]),
      cases$spread[i],
      i
    )
    fit <- pca_fit(x, 3, robust = TRUE, scale = cases$scale[i])
    clean <- pca_fit(x[-bad, ], 3, scale = cases$scale[i])
    expect_lt(subspace_degrees(fit$rotation, clean$rotation), 5)
    expect_equal(fit$sdev[1:3], clean$sdev[1:3], tolerance = 0.1)
    expect_equal(fit$center, clean$center, tolerance = 0.1)
    expect_equal(fit$scale, clean$scale, tolerance = 0.1)
    expect_equal(pca_variance(fit)$proportion, pca_variance(clean)$proportion, tolerance = 0.1)
    expect_true(all(pca_outliers(fit)$outlier[bad]))
    expect_orthonormal(fit$rotation)
  }
})

test_that("it withstands 40% far off, and a cluster that only the residuals show", {
  for (seed in 1:3) {
    x <- factor_data(400, 20, seed = seed)
    far <- pca_fit(with_cluster(x, 1:160, 300, seed = seed), 3, robust = TRUE)
    expect_lt(subspace_degrees(far$rotation, pca_fit(x[-(1:160), ], 3)$rotation), 2)
    clean <- pca_fit(x[-(1:80), ], 4)
    # This shift is about one standard deviation of the first component.
    x[1:80, ] <- x[1:80, ] + rep(15 * clean$rotation[, 4], each = 80)
    expect_gt(subspace_degrees(pca_fit(x, 3)$rotation, clean$rotation[, 1:3]), 45)
    expect_lt(subspace_degrees(pca_fit(x, 3, robust = TRUE)$rotation, clean$rotation[, 1:3]), 2)
  }
})

test_that("it finds the known outliers of the octane and hbk data", {
  skip_if_not_installed("rrcov")
  skip_if_not_installed("robustbase")
  utils::data("octane", package = "rrcov", envir = environment())
  fit <- pca_fit(octane[-1], 2, robust = TRUE)
  expect_equal(which(!fit$details$kind$retained), c(25, 26, 36:39))
  expect_equal(which(pca_outliers(fit, level = 0.99)$outlier), c(25, 26, 36:39))
  for (k in 2:4) {
    expect_equal(
      which(pca_outliers(pca_fit(robustbase::hbk, k, robust = TRUE), level = 0.99)$outlier),
      1:14
    )
  }
})

test_that("clean data gives nearly the classical fit, and limits that hold their level", {
  for (size in list(c(1000, 10), c(60, 300))) {
    shares <- vapply(
      1:6,
      function(seed) {
        x <- factor_data(size[1] + 500, size[2], seed = seed)
        fit <- pca_fit(x[-(1:500), ], 3, robust = TRUE)
        expect_equal(fit$sdev[1:3], pca_fit(x[-(1:500), ], 3)$sdev[1:3], tolerance = 0.03)
        flagged <- function(...) mean(pca_outliers(fit, ..., newdata = x[1:500, ])$outlier)
        c(flagged(), flagged(k = 2))
      },
      numeric(2)
    )
    expect_lt(max(abs(rowMeans(shares) - 0.05)), 0.025)
  }
})

test_that("it is repeatable, whatever the order, storage, units and threads", {
  skip_if_not_installed("Matrix")
  x <- with_cluster(factor_data(1500, 20), 1:200, 40)
  withr::local_seed(1)
  state <- .Random.seed
  fit <- pca_fit(x, 3, robust = TRUE)
  expect_identical(.Random.seed, state)
  expect_identical(pca_fit(x, 3, robust = TRUE), fit)
  expect_equal(predict(fit, x), fit$x)
  expect_same_model(pca_fit(x[sample(1500), ], 3, robust = TRUE), fit)
  expect_same_model(pca_fit(Matrix::Matrix(x, sparse = TRUE), 3, robust = TRUE), fit)
  for (unit in c(1e-150, 1e150)) {
    expect_equal(pca_fit(x * unit, 3, robust = TRUE)$sdev / unit, fit$sdev)
  }
  expect_equal(pca_fit(x + 1e9, 3, robust = TRUE)$sdev, fit$sdev, tolerance = 1e-6)
  withr::local_options(ferropca.threads = 1)
  expect_same_model(pca_fit(as.data.frame(x), 3, robust = TRUE), fit)
})

test_that("a few cells of any size are harmless", {
  x <- factor_data()
  for (scale in list(FALSE, TRUE, "pareto", 1:12)) {
    fit <- pca_fit(
      replace(x, c(1, 122, 243), c(1e150, -1e30, 1e6)),
      3,
      robust = TRUE,
      scale = scale
    )
    retained <- fit$details$kind$retained
    expect_false(any(retained[1:3]))
    expect_gte(sum(retained), 116)
    # The two differ only by the correction for trimming.
    expect_same_model(fit, pca_fit(x[retained, ], 3, scale = scale), 1e-3)
  }
})

test_that("ties and exact relations are handled", {
  fit <- pca_fit(mtcars, 2, robust = TRUE, scale = TRUE)
  expect_equal(fit$scale, vapply(mtcars, sd, 0), tolerance = 0.1)
  flat <- factor_data(noise = 0)
  flat[1:10, 1] <- flat[1:10, 1] + 0.01
  for (k in c(3, 5)) {
    expect_false(any(pca_fit(flat, k, robust = TRUE)$details$kind$retained[1:10]))
  }
  expect_equal(which(!pca_fit(cbind(c(1:20, 500)), 1, robust = TRUE)$details$kind$retained), 21)
  expect_ferropca_error(
    pca_fit(rbind(matrix(1, 20, 3), diag(3)), 2, robust = TRUE),
    "20 of the 23 rows"
  )
})

expect_withstands_ties <- function(x) {
  for (scale in c(FALSE, TRUE)) {
    fit <- pca_fit(x, 2, robust = TRUE, scale = scale)
    classical <- pca_fit(x, 2, scale = scale)
    testthat::expect_lt(
      mean(pca_outliers(fit)$outlier),
      mean(pca_outliers(classical)$outlier) + 0.05
    )
    testthat::expect_equal(fit$sdev[1:2], classical$sdev[1:2], tolerance = 0.1)
    testthat::expect_equal(fit$center, classical$center, tolerance = 0.1)
  }
}

test_that("clean indicators and counts give nearly the classical fit", {
  withr::local_seed(1)
  for (columns in c(4, 6, 12)) {
    for (rate in c(0.15, 0.3, 0.5)) {
      expect_withstands_ties(matrix(rbinom(600 * columns, 1, rate), 600))
      expect_withstands_ties(matrix(rpois(600 * columns, rate), 600))
    }
  }
  expect_withstands_ties(as.matrix(expand.grid(rep(list(0:1), 5))))
})

test_that("so do real answers and ratings, in which bad rows are still found", {
  skip_if_not_installed("psych")
  ratings <- as.matrix(na.omit(psych::bfi[1:25]))
  for (x in list(psych::lsat6, psych::lsat7, ratings, ratings[, 1:4])) {
    expect_withstands_ties(x)
    # One row in ten has the code 99 for "no answer", in two columns or in all.
    bad <- seq(1, nrow(x), 10)
    for (columns in list(1:2, seq_len(ncol(x)))) {
      coded <- x
      coded[bad, columns] <- 99
      fit <- pca_fit(coded, 2, robust = TRUE)
      expect_true(all(pca_outliers(fit)$outlier[bad]))
      expect_lt(subspace_degrees(fit$rotation, pca_fit(x[-bad, ], 2)$rotation), 5)
    }
  }
})

test_that("a lone wild value in a constant column is no ordinary step", {
  fit <- pca_fit(cbind(factor_data(), stuck = c(1e6, numeric(119))), 3, robust = TRUE)
  expect_true(pca_outliers(fit)$outlier[1])
  expect_equal(fit$sdev[1:3], pca_fit(factor_data()[-1, ], 3)$sdev[1:3], tolerance = 0.05)
})

test_that("ties that take over a fit are refused by their columns", {
  withr::local_seed(1)
  group <- factor(sample(c("a", "b", "c"), 400, TRUE, c(0.6, 0.2, 0.2)))
  x <- cbind(model.matrix(~ group - 1), size = rnorm(400))
  expect_ferropca_error(
    pca_fit(x, 2, robust = TRUE),
    "`groupa`, `groupb`, and `groupc`.*leave them out"
  )
  expect_s3_class(pca_fit(x[, 4], 1, robust = TRUE), "ferropca")
  rare <- matrix(rbinom(20000, 1, 0.003), 1000)
  expect_ferropca_error(pca_fit(rare, 2, robust = TRUE), "mostly one value")
})

test_that("it combines with other options, or refuses them by name", {
  x <- with_cluster(factor_data(), 1:20, 100)
  fit <- pca_fit(x[-(100:120), ], 3, robust = TRUE)
  gappy <- replace(x, 100:110, NA)
  combined <- pca_fit(gappy, 3, robust = TRUE, missing = "omit", weights = rep(c(2, 0), c(110, 10)))
  expect_same_model(combined, fit)
  expect_identical(which(is.na(combined$x[, 1])), 100:110)
  bare <- pca_fit(x[-(100:120), ], 3, robust = TRUE, scores = FALSE)
  expect_null(bare[["x"]])
  expect_equal(pca_outliers(bare, newdata = x), pca_outliers(fit, newdata = x))
  for (center in list(FALSE, colMeans(x[-(1:20), ]) + 0.1)) {
    expect_same_model(
      pca_fit(x, 4, robust = TRUE, center = center),
      pca_fit(x[-(1:20), ], 4, center = center),
      0.02
    )
  }
  expect_message(
    pca_fit(cbind(x, one = 1), 3, robust = TRUE, scale = TRUE, constant = "drop"),
    "`one`"
  )
  expect_message(whole <- pca_fit(x, 20, robust = TRUE), "only 12")
  expect_identical(class(whole), "ferropca")
  expect_output(print(fit), "Robust: rests on 79 rows; 20 left out")

  expect_ferropca_error(pca_fit(x, robust = TRUE), "`k` must be given with `robust = TRUE`")
  expect_ferropca_error(pca_fit(x, 2, robust = NA), "`robust`")
  expect_ferropca_error(pca_fit(x, 2, robust = TRUE, missing = "em"), "missing = \"em\"")
  expect_ferropca_error(pca_fit(x, 2, robust = TRUE, weights = 1:120), "unequal `weights`")
  expect_ferropca_error(pca_fit(x[1:8, ], 3, robust = TRUE), "at least 9 rows, not 8")
  expect_ferropca_error(pca_fit(gappy, 3, robust = TRUE), "Row 100 of column `v1`")
})
