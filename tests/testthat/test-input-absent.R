test_that("absent variables score as missing values do, whatever holds the rest", {
  x <- simulate_genotypes(50, 20)
  holed <- x
  holed[, c(2, 11)] <- NA
  holed[3, 5] <- NA
  kept <- holed[, -c(2, 11)][, 18:1]
  inputs <- list(kept, as.data.frame(kept), as_bed(kept))
  if (requireNamespace("Matrix", quietly = TRUE)) {
    inputs <- c(inputs, Matrix::Matrix(kept, sparse = TRUE))
  }
  fits <- list(pca_fit(x), pca_fit(x, 3, scale = TRUE), fit_genotypes(replace(x, 1, NA)))
  for (fit in fits) {
    expected <- suppressMessages(predict(fit, holed))
    for (input in inputs) {
      expect_ferropca_error(predict(fit, input), "absent = \"missing\"")
      expect_message(scores <- predict(fit, input, absent = "missing"), "2 of 20 variables")
      expect_equal(scores, expected)
    }
    expect_identical(predict(fit, x, absent = "missing"), predict(fit, x))
  }
})

test_that("a formula's terms are missing where their columns are absent", {
  fit <- pca_fit(~ mpg + log(disp) + log(hp), mtcars, k = 2, scale = TRUE)
  expect_equal(
    suppressMessages(predict(fit, mtcars[c("mpg", "hp")], absent = "missing")),
    suppressMessages(predict(fit, transform(mtcars, disp = NA)))
  )
})

test_that("new rows must share some names with the fit", {
  fit <- pca_fit(USArrests)
  expect_ferropca_error(predict(fit, mtcars, absent = "missing"), "lacks 4 columns")
  expect_ferropca_error(predict(fit, diag(3), absent = "missing"), "no column names")
  expect_ferropca_error(predict(fit, USArrests, absent = TRUE), "`absent` must be one of")
})

test_that("half of the variants put a sample in the same place", {
  x <- simulate_genotypes(120, 2000, gaps = 0.01)
  fit <- fit_genotypes(x[1:90, ])
  whole <- suppressMessages(predict(fit, x[91:120, ]))
  half <- suppressMessages(predict(fit, x[91:120, 1:1000], absent = "missing"))
  expect_lt(max(abs(colSums(half * whole) / colSums(whole^2) - 1)), 0.1)
})

test_that("a bare matrix may lack some of the columns of the fit's matrix", {
  x <- simulate_genotypes(40, 12)
  for (formula in c(~G, ~ I(G + 1))) {
    fit <- pca_fit(formula, data.frame(G = I(x)), 2)
    expected <- suppressMessages(predict(fit, replace(x, col(x) == 3, NA)))
    for (new in list(x[, c(12:4, 1:2)], as.data.frame(x[, -3]), as_bed(x[, -3]))) {
      expect_ferropca_error(predict(fit, new), 'absent = "missing"')
      expect_equal(suppressMessages(predict(fit, new, absent = "missing")), expected)
    }
  }
})
