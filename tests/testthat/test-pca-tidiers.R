skip_if_not_installed("broom")

test_that("every part is tidied as broom tidies it for prcomp", {
  for (x in list(USArrests, unname(random_matrix(12, 11)))) {
    fit <- pca_fit(x, scale = TRUE)
    reference <- pca_align(prcomp(x, scale. = TRUE), fit)
    for (part in names(tidy_parts)) {
      # broom rounds the shares to five places.
      tolerance <- if (tidy_parts[[part]] == "variances") 1e-4 else 1e-8
      expect_equal(broom::tidy(fit, part), broom::tidy(reference, part), tolerance = tolerance)
    }
    expect_identical(broom::tidy(fit), broom::tidy(fit, "scores"))
  }
})

test_that("augment() agrees with broom's, with no data, the data, and new rows", {
  fit <- pca_fit(USArrests, k = 2, scale = TRUE)
  reference <- pca_align(prcomp(USArrests, scale. = TRUE, rank. = 2), fit)
  expect_equal(broom::augment(fit), broom::augment(reference))
  expect_equal(broom::augment(fit, USArrests), broom::augment(reference, USArrests))
  rows <- USArrests[c(9, 2), 4:1]
  expect_equal(broom::augment(fit, newdata = rows), broom::augment(reference, newdata = rows))
})

test_that("shares are of the total variance on a trimmed or top-k fit", {
  x <- random_matrix(300, 80)
  shares <- true_sdev(x)^2 / sum(true_sdev(x)^2)
  for (solver in c("exact", "krylov")) {
    fit <- withr::with_options(list(ferropca.solver = solver), pca_fit(x, k = 3))
    expect_equal(broom::tidy(fit, "d")$percent, shares[1:3])
    expect_equal(
      as.list(broom::glance(fit)),
      list(rows = 300, columns = 80, k = 3, explained = sum(shares[1:3]), solver = solver)
    )
  }
  expect_true(is.na(broom::glance(pca_cov(cov(x)))$rows))
})

test_that("augment() shows set-aside columns, and keeps omitted rows in place", {
  augmented <- broom::augment(suppressMessages(pca_fit(iris, k = 1)))
  expect_named(augmented, c(".rownames", "Species", ".fittedPC1"))
  expect_identical(augmented$Species, iris$Species)

  augmented <- broom::augment(pca_fit(airquality, k = 2, missing = "omit"), airquality)
  expect_identical(is.na(augmented$.fittedPC1), !complete.cases(airquality))
})

test_that("augment() takes every kind of rows", {
  fit <- pca_fit(USArrests, k = 2)
  expected <- broom::augment(fit, USArrests)
  expect_equal(broom::augment(fit, as.matrix(USArrests)), expected)
  expect_equal(broom::augment(pca_fit(USArrests, k = 2, scores = FALSE), USArrests), expected)
  expect_equal(broom::augment(fit, newdata = unlist(USArrests[1, ]))[-1], expected[1, -1])
  expect_equal(broom::augment(fit, newdata = USArrests[0, ]), expected[0, ])
  expect_equal(broom::augment(fit, newdata = expected)[-1], expected[-1])

  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(as.matrix(USArrests), sparse = TRUE)
  expect_equal(broom::augment(fit, newdata = sparse), broom::augment(fit))
})

test_that("bad input names its cause", {
  fit <- pca_fit(USArrests, k = 2)
  expect_ferropca_error(broom::tidy(fit, "w"), "`matrix` must be one of")
  expect_ferropca_error(broom::augment(fit, USArrests[1:3, ]), "50 rows, not 3")
  expect_ferropca_error(broom::augment(fit, mean), "a data frame or matrix")
  expect_ferropca_error(broom::augment(fit, newdata = USArrests[1:3]), "Rape")
  bare <- pca_fit(USArrests, scores = FALSE)
  expect_ferropca_error(broom::tidy(bare), "no scores")
  expect_ferropca_error(broom::augment(bare), "Give the rows as `data`")
})

test_that("broom's own methods work on the twin", {
  twin <- fast_prcomp(USArrests, scale. = TRUE)
  reference <- pca_align(prcomp(USArrests, scale. = TRUE), twin)
  for (part in c("scores", "loadings", "eigenvalues")) {
    expect_equal(broom::tidy(twin, part), broom::tidy(reference, part))
  }
  expect_equal(broom::augment(twin, USArrests), broom::augment(reference, USArrests))
})

test_that("augment() gives incomplete data the fit's own scores", {
  skip_if_not_installed("generics")
  set.seed(1)
  wide <- as.data.frame(replace(matrix(rnorm(1500), 60), sample(1500, 50), NA))
  for (x in list(airquality[1:4], wide)) {
    for (missing in c("mean", "nipals", "em", "omit")) {
      fit <- suppressMessages(pca_fit(x, if (missing != "mean") 1, scale = TRUE, missing = missing))
      expect_equal(generics::augment(fit, x)$.fittedPC1, unname(fit$x[, 1]))
      flipped <- pca_align(fit, -fit$rotation)
      expect_equal(generics::augment(flipped, x)$.fittedPC1, -unname(fit$x[, 1]))
    }
  }
  rotated <- pca_rotate(pca_fit(airquality, scale = TRUE, missing = "mean"), 2)
  expect_equal(generics::augment(rotated, airquality)$.fittedRC1, unname(rotated$scores[, 1]))
})

test_that("augment() keeps the scores of a fit that did not record how its rows project", {
  air <- airquality[1:4]
  for (missing in c("mean", "nipals")) {
    fit <- pca_fit(air, 2, scale = TRUE, missing = missing)
    # As in format 1.
    fit$details$projected <- NULL
    expect_equal(augment.ferropca(fit, air)$.fittedPC1, unname(fit$x[, 1]))
    turned <- as_frame(lapply(air, rev))
    expected <- suppressMessages(predict(fit, turned))[, 1]
    expect_equal(augment.ferropca(fit, turned)$.fittedPC1, unname(expected))
  }
})

test_that("augment() gives a fit's own scores when the variables are in rows", {
  skip_if_not_installed("generics")
  x <- t(as.matrix(airquality[1:4]))
  colnames(x) <- paste0("day", seq_len(ncol(x)))
  for (missing in c("omit", "mean")) {
    fit <- pca_fit(x, 2, variables = "rows", missing = missing)
    expect_equal(generics::augment(fit, x)$.fittedPC1, unname(fit$x[, 1]))
    expect_equal(generics::augment(fit, x[, 153:1])$.fittedPC1, unname(fit$x[153:1, 1]))
  }
})
