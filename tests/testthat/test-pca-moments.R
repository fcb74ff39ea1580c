merged <- function(parts, ...) do.call(c, lapply(parts, pca_moments, ...))

test_that("merged parts keep the accuracy promise on hard data", {
  for (x in hard_frames()) {
    moments <- merged(uneven_parts(x))
    for (scale in c(FALSE, TRUE)) {
      fit <- pca_fit(moments, scale = scale)
      expect_promised_sdev(fit$sdev, true_sdev(as.matrix(x), scale = scale))
      expect_as_in_memory(fit, pca_fit(x, scale = scale))
    }
  }
})

test_that("any shape, cut, order of parts and order of columns gives the same fit", {
  withr::local_seed(1)
  for (trial in 1:40) {
    n <- sample(c(2, 5, 30, 400), 1)
    p <- sample(c(1, 3, 17, 40), 1)
    x <- random_matrix(n, p, trial) %*% diag(10^runif(p, -2, 2), p) + 10^runif(1, 0, 6)
    colnames(x) <- paste0("v", seq_len(p))
    groups <- split(seq_len(n), sample(sample(n, 1), n, replace = TRUE))
    parts <- lapply(groups, function(rows) x[rows, sample(p), drop = FALSE])
    center <- sample(list(TRUE, FALSE, stats::setNames(x[1, ] + 1, colnames(x))), 1)[[1]]
    scale <- sample(list(FALSE, "pareto", stats::setNames(runif(p), colnames(x))), 1)[[1]]
    expect_as_in_memory(
      pca_fit(merged(parts), center = center, scale = scale),
      pca_fit(x[, colnames(parts[[1]]), drop = FALSE], center = center, scale = scale)
    )
  }
})

test_that("rows added one at a time lose nothing", {
  x <- with_values(10^-(0:5 * 2), 1500) + 1e3
  moments <- Reduce(c, lapply(seq_len(nrow(x)), function(i) pca_moments(x[i, , drop = FALSE])))
  expect_promised_sdev(pca_fit(moments)$sdev, true_sdev(x))
})

test_that("columns of any magnitude can be scaled afterwards", {
  x <- with_values(10^-(0:5 * 2)) %*% diag(10^c(-140, 150, 0, -75, 75, 1))
  moments <- merged(uneven_parts(x))
  expect_promised_sdev(pca_fit(moments, scale = TRUE)$sdev, true_sdev(x, scale = TRUE))
  expect_promised_sdev(pca_fit(moments)$sdev, true_sdev(x))
})

test_that("k, variance and constant work as in memory", {
  x <- with_values(100:1, 400)
  moments <- merged(uneven_parts(x))
  expect_as_in_memory(pca_fit(moments, 3), pca_fit(x, 3))
  expect_as_in_memory(pca_fit(moments, variance = 0.3), pca_fit(x, variance = 0.3))
  expect_message(fit <- pca_fit(pca_moments(x[1:4, ]), 9), "only 4 components")
  expect_identical(fit$sdev[4], 0)

  x <- cbind(random_matrix(100, 3), flat = rep(c(0.3, 0.1 + 0.2), 50), one = 1)
  moments <- merged(uneven_parts(x))
  expect_ferropca_error(pca_fit(moments, scale = TRUE), "`flat` and `one`")
  expect_message(fit <- pca_fit(moments, scale = TRUE, constant = "drop"), "Dropped 2")
  expect_as_in_memory(fit, pca_fit(x[, 1:3], scale = TRUE))
  x <- unname(x[, 5:1])
  bare <- suppressMessages(pca_fit(pca_moments(x), scale = TRUE, constant = "drop"))
  expect_equal(predict(bare, x), predict(bare, x[, 3:5]))
})

test_that("weights of any size, gaps and codes are merged", {
  x <- as.data.frame(random_matrix(120, 4))
  x$v2[c(5, 42, 60)] <- c(NA, NA, -99)
  for (size in c(1e-200, 1, 1e200)) {
    x$w <- size * (seq_len(120) - 1) %% 7
    moments <- merged(uneven_parts(x), weights = "w", missing = "omit", na_codes = -99)
    reference <- pca_fit(x, weights = "w", missing = "omit", na_codes = -99, scale = TRUE)
    fit <- pca_fit(moments, scale = TRUE)
    expect_as_in_memory(fit, reference)
    expect_equal(fit$details$n_effective, reference$details$n_effective)
  }
  weights <- c(1e20, rep(1, 49))
  expect_as_in_memory(
    pca_fit(c(pca_moments(USArrests[1, ], weights = 1e20), pca_moments(USArrests[-1, ]))),
    pca_fit(USArrests, weights = weights)
  )
})

test_that("a summary is small, survives saving, and is the same for sparse data", {
  x <- pmax(random_matrix(5000, 5), 1) - 1
  moments <- pca_moments(x)
  expect_lt(length(serialize(moments, NULL)), 2000)
  expect_identical(pca_fit(unserialize(serialize(moments, NULL))), pca_fit(moments))
  expect_identical(c(moments, NULL, pca_moments(x[0, ])), moments)
  expect_output(print(moments), "Summary of 5,000 rows and 5 variables")
  skip_if_not_installed("Matrix")
  expect_as_in_memory(pca_fit(pca_moments(Matrix::Matrix(x, sparse = TRUE))), pca_fit(x))
})

test_that("summaries that do not match are refused", {
  moments <- pca_moments(USArrests)
  expect_ferropca_error(c(moments, pca_moments(USArrests[-2])), "lacks `Assault`")
  expect_ferropca_error(c(pca_moments(USArrests[-2]), moments), "also has `Assault`")
  expect_ferropca_error(c(moments, pca_moments(unname(as.matrix(USArrests)))), "column names")
  expect_ferropca_error(c(moments, 1), "must be a summary")
  moments$means <- 1
  expect_ferropca_error(pca_fit(moments), "damaged")
})

test_that("an option that cannot work is refused by name", {
  moments <- pca_moments(USArrests)
  expect_ferropca_error(pca_fit(moments, weights = "w"), "`weights`")
  expect_ferropca_error(pca_fit(moments, id = 1, na_codes = 9), "`id` and `na_codes`")
  expect_ferropca_error(pca_fit(moments, missing = "omit"), "`missing`")
  expect_ferropca_error(pca_fit(moments, 2, missing = "em"), "missing = \"em\"")
  expect_ferropca_error(pca_fit(moments, 2, robust = TRUE), "robust = TRUE")
  expect_ferropca_error(pca_fit(moments, scores = TRUE), "scores = TRUE")
  expect_ferropca_error(pca_fit(moments, scale. = TRUE), "Use `scale`")
  expect_ferropca_error(pca_moments(USArrests, scale = TRUE), "pca_fit")
  expect_ferropca_error(pca_moments(USArrests, missing = "mean"), "`missing` must be")
  expect_ferropca_error(pca_moments(airquality), "Row 5 of column `Ozone`")
  expect_ferropca_error(pca_fit(pca_moments(USArrests[0, ])), "no rows")
  expect_ferropca_error(pca_fit(pca_moments(airquality[c(6, 10), ], missing = "omit")), "Every row")
})

test_that("empty rows, empty columns and counters are judged on all the blocks together", {
  withr::local_seed(2)
  outcome <- function(fit) {
    tryCatch(evaluate_promise(fit), ferropca_error = function(error) list(error = class(error)[1]))
  }
  for (trial in 1:120) {
    x <- data.frame(X = sample(30), random_matrix(30, 4, trial), w = sample(3, 30, TRUE))
    x$X[1] <- x$X[1] + sample(c(0, 0, 100), 1)
    x[sample(30, sample(0:4, 1)), if (max(x$X) == 30) 2:6 else 2:5] <- NA
    x[seq_len(sample(c(0, 0, 8, 30), 1)), sample(2:5, 1)] <- NA
    missing <- sample(c("error", "omit"), 1)
    blocks <- split(x, cut(1:30, sample(2:30, 1)))
    expected <- outcome(pca_fit(x, weights = "w", missing = missing))
    found <- outcome(pca_fit(merged(blocks, weights = "w", missing = missing)))
    expect_identical(is.null(found$error), is.null(expected$error))
    if (is.null(expected$error)) {
      expect_as_in_memory(found$result, expected$result)
      expect_same_messages(found, expected)
    }
  }
})

test_that("a gap that only another block shows is found by c(), in its row of the whole", {
  x <- as.data.frame(random_matrix(30, 3))
  x$v2[21:30] <- NA
  expect_ferropca_error(merged(split(x, 1:30 > 20)), "Row 21 of column `v2` is missing")
  x$v2[3:20] <- NA
  moments <- merged(split(x, 1:30 > 20), missing = "omit")
  expect_output(print(moments), "Omitted: 28 incomplete rows")
  expect_message(pca_fit(moments, 1), "leaves out 28 of 30 rows")
  expect_ferropca_error(pca_fit(moments, 2), "`v2` lacks the most: 28 of 30")
})

test_that("a counter that the rows' names repeat is set aside, and one with gaps is refused", {
  x <- data.frame(X = 1:30, random_matrix(30, 2))
  some <- x[-c(2, 9), ]
  expect_message(pca_fit(merged(split(some, some$X > 12))), "counts the rows: `X`")
  expect_length(pca_fit(pca_moments(x, select = 1:3))$sdev, 3)
  x$X[30] <- NA
  expect_ferropca_error(pca_fit(pca_moments(x, missing = "omit")), "supplementary")
  expect_as_in_memory(pca_fit(pca_moments(x, supplementary = "X")), pca_fit(x[-1]))
})

test_that("text that is empty in one block, and so logical there, does not stop a merge", {
  blocks <- list(cbind(USArrests[1:20, ], note = NA), cbind(USArrests[21:50, ], note = "a"))
  expect_as_in_memory(pca_fit(suppressMessages(merged(blocks))), pca_fit(USArrests))
})

test_that("a summary keeps its units", {
  skip_if_not_installed("units")
  x <- converted <- transform(USArrests, Rape = units::set_units(Rape, "m"))
  units(converted$Rape) <- "km"
  fit <- pca_fit(merged(uneven_parts(x)))
  expect_equal(predict(fit, converted), predict(fit, x))
  expect_ferropca_error(merged(list(x, converted)), "other units for `Rape`")
})

test_that("the help's loop adds blocks to NULL", {
  total <- NULL
  for (block in uneven_parts(USArrests)) {
    total <- c(pca_moments(block), total)
  }
  expect_as_in_memory(pca_fit(total), pca_fit(USArrests))
})

test_that("a summary in format 1 merges with a new one, and keeps its count of omitted rows", {
  saved <- readRDS(test_path("saved", "0.1.1.rds"))$moments
  rows <- saved$rows[1:4]
  expect_as_in_memory(pca_fit(c(saved$fit, pca_moments(rows))), pca_fit(rbind(rows, rows)))
  saved$fit$omitted <- c(2, 3)
  gappy <- rbind(rows, c(NA, NA, 1, 1), c(1, 1, 1, NA))
  expect_as_in_memory(pca_fit(saved$fit), pca_fit(gappy, missing = "omit"))
})

test_that("the fit of a summary reads new rows from the assay that was summarised", {
  object <- cell_seurat()
  parts <- lapply(list(1:20, 21:40), function(cells) pca_moments(object[, cells], assay = "counts"))
  fit <- pca_fit(do.call(c, parts), 2)
  expect_equal(predict(fit, object), pca_fit(object, 2, assay = "counts")$x, tolerance = 1e-7)
  expect_ferropca_error(c(parts[[1]], pca_moments(object)), "different assays")
})

test_that("a summary of genotypes keeps which allele it counts", {
  x <- simulate_genotypes(40, 12)
  swapped <- as_bed(2 - x, first = "G", second = "A")
  fit <- pca_fit(c(pca_moments(as_bed(x[1:20, ])), pca_moments(as_bed(x[21:40, 12:1]))), 2)
  expect_equal(predict(fit, swapped), pca_fit(x, 2)$x)
  expect_ferropca_error(c(pca_moments(as_bed(x)), pca_moments(swapped)), "other alleles of `rs1`")
})
