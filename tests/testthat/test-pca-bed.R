test_that("packed genotypes give the fit of their matrix, through every solver and shape", {
  for (shape in list(c(61, 300), c(301, 523), c(523, 101), c(1003, 1100))) {
    x <- simulate_genotypes(shape[1], shape[2], 5, gaps = 0.02)
    bed <- as_bed(x)
    weights <- withr::with_seed(1, rpois(nrow(x), 2))
    for (solver in if (shape[1] > 1000) {
      "cross_product"
    } else {
      c("exact", "cross_product", "krylov")
    }) {
      withr::local_options(ferropca.solver = solver)
      expect_same_fit(fit_genotypes(bed, 4), fit_genotypes(x, 4), 1e-9)
      expect_same_fit(
        fit_genotypes(bed, 4, weights = weights, center = FALSE, select = -(2:9)),
        fit_genotypes(x, 4, weights = weights, center = FALSE, select = -(2:9)),
        1e-9
      )
    }
  }
})

test_that("a fit of genotypes is the decomposition of their standardised matrix", {
  x <- simulate_genotypes(270, 400, gaps = 0.05)
  f <- colMeans(x, na.rm = TRUE) / 2
  z <- scale(x, 2 * f, sqrt(2 * f * (1 - f)))
  z[is.na(z)] <- 0
  withr::local_options(ferropca.solver = "krylov")
  fit <- fit_genotypes(as_bed(x), 11)
  expect_promised_sdev(fit$sdev[1:11], true_sdev(z)[1:11], top_k = TRUE)
  expect_orthonormal(fit$rotation)
  expect_equal(fit$x, z %*% fit$rotation)
  expect_equal(fit$details$residual_ss, unname(rowSums(z^2) - rowSums(fit$x^2)))
})

test_that("missing calls are treated as in a matrix", {
  x <- simulate_genotypes(260, 40, gaps = 0.005)
  x[7, ] <- NA
  x[, 3] <- NA
  bed <- as_bed(x)
  quietly <- function(...) suppressMessages(pca_fit(..., k = 2))
  expect_ferropca_error(quietly(bed), "of column `rs\\d+` is missing")
  expect_ferropca_error(quietly(bed[-7, ]), "of column `rs\\d+` is missing")
  for (missing in c("omit", "mean", "em", "nipals")) {
    expect_same_fit(quietly(bed, missing = missing), quietly(x, missing = missing), 1e-6)
  }
  expect_same_fit(
    quietly(bed, missing = "mean", na_codes = 2),
    quietly(x, missing = "mean", na_codes = 2),
    1e-9
  )
  fit <- fit_genotypes(bed)
  expect_equal(suppressMessages(predict(fit, bed)), suppressMessages(predict(fit, x)))
})

test_that("the other functions that take data take genotypes", {
  x <- simulate_genotypes(60, 25)
  holed <- replace(x, c(5, 300), NA)
  group <- factor(rep_len(1:3, 60))
  trait <- x[, 1] + sin(1:60)
  fit <- fit_genotypes(x)
  calls <- list(
    function(read) pca_retain(read(x), scale = "binomial")$k,
    function(read) pca_suitability(read(x))$kmo,
    function(read) pca_impute(read(holed), 2, scale = "binomial"),
    function(read) pca_cluster(read(x), scale = "binomial")$height,
    function(read) pca_fit(pca_moments(read(x)), scale = "binomial")$sdev,
    function(read) pca_fit(read(x), 2, robust = TRUE, scale = "binomial")$sdev,
    function(read) predict(pca_fit(~ rs1 + sqrt(rs2), read(x)), read(x)),
    function(read) predict(pca_regress(trait ~ ., read(x), k = 2, scale = "binomial"), read(x)),
    function(read) predict(pca_classify(group ~ ., read(x), k = 2), read(x))$posterior,
    function(read) {
      predict(pca_classify(group ~ ., read(x), k = 2, method = "simca"), read(x))$class
    },
    function(read) pca_outliers(fit, newdata = read(x)),
    function(read) residuals(fit, read(x))
  )
  for (call in calls) {
    expected <- withr::with_seed(1, call(identity))
    expect_false(is.null(expected))
    expect_equal(withr::with_seed(1, call(as_bed)), expected)
  }
})

test_that("samples and variants are chosen as from a matrix", {
  x <- simulate_genotypes(23, 150, gaps = 0.1)
  bed <- as_bed(x)
  expect_equal(dim(bed), dim(x))
  expect_identical(as.matrix(bed[c(9, 2, 23), -1]), x[c(9, 2, 23), -1])
  expect_identical(as.matrix(bed[, c("rs7", "rs2")]), x[, c("rs7", "rs2")])
  expect_identical(as.matrix(bed[1:23 > 4, ][3, ]), x[7, , drop = FALSE])
  expect_equal(bed[5:6, ]$samples$id, c("s5", "s6"))
  expect_ferropca_error(pca_fit(bed[0, ]), "no rows")
  expect_ferropca_error(pca_fit(bed[, 0]), "no columns")
  for (index in list(24, "nobody", NA, c(-1, 2), c(TRUE, FALSE))) {
    expect_ferropca_error(bed[index, ], "`i` must be")
  }
  expect_ferropca_error(bed[1], "two indices")
  expect_output(print(bed), "Genotypes of 23 samples at 150 variants \\(900 B\\)")
  bed$variants <- bed$variants[-1, ]
  expect_ferropca_error(pca_fit(bed), "no longer agree")
})
