gap_error <- function(filled, truth, gappy) {
  sqrt(mean((filled - truth)[is.na(gappy)]^2))
}

test_that("filling is nearly as good as knowing the model, even with too large a k", {
  truth <- factor_data(400, 30)
  clean <- factor_data(400, 30, noise = 0)
  model <- cov(clean) + diag(0.25, 30)
  for (share in c(0.05, 0.2, 0.4)) {
    x <- with_gaps(truth, share)
    best <- t(apply(sweep(x, 2, colMeans(clean)), 1, function(z) {
      seen <- !is.na(z)
      colMeans(clean) + drop(model[, seen] %*% solve(model[seen, seen], z[seen]))
    }))
    for (k in c(3, 8)) {
      expect_lt(gap_error(pca_impute(x, k), truth, x), 1.03 * gap_error(best, truth, x))
    }
  }
})

test_that("data of exactly low rank is restored", {
  truth <- factor_data(60, 20, noise = 0)
  expect_equal(pca_impute(with_gaps(truth, 0.3), 3), truth, tolerance = 1e-6)
})

test_that("NIPALS fills in its fitted values, and the mean method means", {
  x <- with_gaps(factor_data(), 0.2)
  fit <- pca_fit(x, 3, missing = "nipals", scale = TRUE)
  expect_equal(pca_impute(x, 3, missing = "nipals", scale = TRUE), ifelse(is.na(x), fitted(fit), x))
  means <- rep(colMeans(x, na.rm = TRUE), each = nrow(x))
  expect_equal(pca_impute(x, missing = "mean", center = FALSE), ifelse(is.na(x), means, x))
})

test_that("a matrix keeps its attributes and observed cells, and is not modified", {
  x <- structure(with_gaps(factor_data(), 0.2), units = "mm")
  before <- x + 0
  filled <- pca_impute(x, 3)
  expect_identical(x, before)
  expect_false(anyNA(filled))
  expect_identical(replace(filled, is.na(x), NA), x)
  expect_identical(pca_impute(replace(x, is.na(x), -99), 3, na_codes = -99), filled)
  series <- ts(x, start = 2000)
  expect_identical(attributes(pca_impute(series, 3)), attributes(series))
  expect_identical(pca_impute(USArrests, 2), USArrests)
})

test_that("a data frame keeps its class and all that is not a variable", {
  skip_if_not_installed("tibble")
  data <- tibble::tibble(site = c(NA, rep("a", 152)), airquality, w = 1)
  data$Day[3] <- NA
  filled <- suppressMessages(pca_impute(data, 2, scale = TRUE, id = "Day", weights = "w"))
  expect_identical(attributes(filled)[names(attributes(data))], attributes(data))
  expect_identical(filled[-(2:3)], data[-(2:3)])
  expect_equal(as.matrix(filled[2:6]), pca_impute(as.matrix(airquality[1:5]), 2, scale = TRUE))
  expect_identical(.row_names_info(pca_impute(airquality, 2)), -153L)
})

test_that("matrix columns, labels in a matrix and constant columns are filled in place", {
  x <- with_gaps(factor_data(), 0.2)
  expected <- pca_impute(x, 3, scale = TRUE)
  nested <- data.frame(first = x[, 1], block = I(x[, 2:11]), last = x[, 12])
  filled <- pca_impute(nested, 3, scale = TRUE)
  expect_s3_class(filled$block, "AsIs")
  expect_equal(as.matrix(filled), expected, ignore_attr = TRUE)
  extended <- cbind(label = c(NA, 2:120), fixed = c(4, 4, NA), x)
  expect_no_message(filled <- pca_impute(extended, 3, scale = TRUE, id = "label"))
  expect_equal(filled, cbind(label = c(NA, 2:120), fixed = 4, expected))
})

test_that("a sparse matrix stays sparse", {
  skip_if_not_installed("Matrix")
  x <- with_gaps(factor_data() * (random_matrix(120, 12) > 0.7), 0.05)
  filled <- pca_impute(Matrix::Matrix(x, sparse = TRUE), 2)
  expect_s4_class(filled, "dgCMatrix")
  expect_equal(as.matrix(filled), pca_impute(x, 2))
})

test_that("64-bit integers stay so", {
  skip_if_not_installed("bit64")
  data <- transform(airquality, Ozone = bit64::as.integer64(Ozone))
  expect_identical(
    pca_impute(data, 2)$Ozone,
    bit64::as.integer64(round(pca_impute(airquality, 2)$Ozone))
  )
})

test_that("bad input is named", {
  expect_ferropca_error(pca_impute(airquality), "`k` must be given")
  expect_ferropca_error(pca_impute(airquality, 2, missing = "omit"), "one of")
  expect_ferropca_error(pca_impute(airquality, 2, robust = TRUE), "robust")
  expect_ferropca_error(pca_impute(k = 2), "`x` is absent")
  error <- expect_ferropca_error(pca_impute(rbind(airquality, Inf), 2), "Row 154")
  expect_identical(conditionCall(error)[[1]], quote(pca_impute))
})

test_that("an id given by position may share its name with a variable", {
  x <- stats::setNames(airquality[c(6, 1:4)], c("a", "a", "b", "c", "d"))
  expect_equal(unname(pca_impute(x, 2, id = 1)[-1]), unname(pca_impute(airquality[1:4], 2)))
})

test_that("a filled data.table does not claim an order that it has lost", {
  skip_if_not_installed("data.table")
  keyed <- data.table::as.data.table(airquality, key = "Ozone")
  data.table::setindexv(keyed, "Solar.R")
  filled <- pca_impute(keyed, 2)
  expect_null(data.table::key(filled))
  expect_null(data.table::indices(filled))
  expect_equal(data.table::key(keyed), "Ozone")
})
