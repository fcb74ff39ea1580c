test_that("a full fit is prcomp's five fields and private details", {
  fit <- pca_fit(USArrests, scale = TRUE)
  expect_s3_class(fit, c("ferropca", "prcomp"), exact = TRUE)
  expect_named(fit, c("sdev", "rotation", "center", "scale", "x", "details"))
  expect_identical(unclass(fit)[1:5], unclass(fast_prcomp(USArrests, scale = TRUE)))
  expect_identical(fit$details$format, 2L)
})

test_that("only a fit with all components and scores is a prcomp", {
  expect_s3_class(pca_fit(USArrests, 2), "ferropca", exact = TRUE)
  expect_s3_class(pca_fit(USArrests, variance = 1), "ferropca", exact = TRUE)
  bare <- pca_fit(USArrests, scores = FALSE)
  expect_s3_class(bare, "ferropca", exact = TRUE)
  expect_named(bare, c("sdev", "rotation", "center", "scale", "x", "details"))
  expect_null(bare$x)
})

test_that("k trims, is capped, or follows from a share of variance", {
  x <- random_matrix()
  full <- pca_fit(x)
  trimmed <- pca_fit(x, 3)
  expect_equal(trimmed$x, full$x[, 1:3])
  expect_equal(trimmed$details$residual_ss, rowSums(full$x[, -(1:3)]^2))
  expect_equal(pca_variance(trimmed)$proportion[1], 0.0594, tolerance = 1e-3)
  expect_message(expect_identical(ncol(pca_fit(x, 99)$x), 30L), "only 30 components")
  expect_identical(ncol(pca_fit(USArrests, scale = TRUE, variance = 0.85)$x), 2L)
  expect_identical(ncol(pca_fit(USArrests, scale = TRUE, variance = 0.87)$x), 3L)
})

test_that("small residuals keep their digits", {
  for (x in list(with_values(c(1, 1, 1e-7, 1e-8)), with_values(c(1, 1, 1e-7, 1e-8), 6, 40))) {
    expect_equal(
      1e14 * pca_fit(x, 2)$details$residual_ss,
      1e14 * rowSums(prcomp(x)$x[, 3:4]^2),
      tolerance = 1e-6
    )
  }
})

test_that("signs do not depend on row order, threads or ties", {
  x <- random_matrix()
  shuffled <- x[withr::with_seed(1, sample(200)), ]
  expect_equal(pca_fit(shuffled)$rotation, pca_fit(x)$rotation)
  expect_equal(
    pca_fit(shuffled[, 1:2], scale = TRUE)$rotation,
    pca_fit(x[, 1:2], scale = TRUE)$rotation
  )
  expect_true(all(pca_fit(x[, 1:2], scale = TRUE)$rotation[1, ] > 0))
  expect_true(all(apply(pca_fit(t(x))$rotation, 2, function(v) v[which.max(abs(v))]) > 0))
})

test_that("centres and scales may be Pareto's or given, in any order if named", {
  sds <- sapply(USArrests, sd)
  expect_equal(
    pca_fit(USArrests, scale = "pareto")$sdev,
    prcomp(USArrests, scale. = sqrt(sds))$sdev
  )
  given <- pca_fit(USArrests, center = rev(sds), scale = rev(sds))
  expect_equal(given$sdev, prcomp(USArrests, center = sds, scale. = sds)$sdev)
  expect_identical(given$scale, sds)
  expect_ferropca_error(pca_fit(USArrests, scale = -sds), "positive")
  expect_ferropca_error(pca_fit(USArrests, center = c(1, NA, 1, 1)), "`Assault`")
})

test_that("constant columns are named, or dropped", {
  data <- cbind(USArrests, batch = 1, dose = c(0.3, 0.1 + 0.2))
  expect_ferropca_error(pca_fit(data, scale = TRUE), "2 constant columns: `batch` and `dose`")
  expect_message(fit <- pca_fit(data, scale = TRUE, constant = "drop"), "`batch` and `dose`")
  expect_equal(fit$x, pca_fit(USArrests, scale = TRUE)$x)
  unnamed <- unname(as.matrix(data))
  fit <- suppressMessages(pca_fit(unnamed, scale = TRUE, constant = "drop"))
  expect_equal(predict(fit, unnamed), fit$x)
  expect_ferropca_error(pca_fit(data[5:6], scale = TRUE, constant = "drop"), "Every column")
})

test_that("wrong arguments get a pointer to the right ones, with the user's call", {
  expect_ferropca_error(pca_fit(USArrests, scale. = TRUE), "Use `scale` instead")
  expect_ferropca_error(pca_fit(USArrests, rank. = 2), "Use `k` instead")
  expect_ferropca_error(pca_fit(USArrests, ~Murder), "formula goes first")
  expect_ferropca_error(pca_fit(USArrests, 2, TRUE), "no name")
  expect_ferropca_error(pca_fit(USArrests, 2, variance = 0.5), "not both")
  expect_ferropca_error(pca_fit(USArrests, 1.5), "whole number")
  expect_ferropca_error(pca_fit("data.csv"), "numeric matrix or a data frame")
  error <- expect_ferropca_error(
    pca_fit(replace(random_matrix(), cbind(3, 2), NA)),
    "Row 3 of column `v2`.*\n.*`missing`"
  )
  expect_identical(error$call[[1]], quote(pca_fit))
})

test_that("a fit survives saving, and leaves its input and R's random state alone", {
  withr::local_seed(1)
  x <- random_matrix(400, 200)
  before <- list(x + 0, .Random.seed)
  fit <- withr::with_options(list(ferropca.solver = "krylov"), pca_fit(x, 3))
  expect_identical(list(x, .Random.seed), before)
  expect_identical(unserialize(serialize(fit, NULL)), fit)
})

test_that("k = 0 says what pca_retain() means by it", {
  expect_ferropca_error(pca_fit(USArrests, 0), "stands out from noise")
})
