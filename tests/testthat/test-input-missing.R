test_that("omitting rows gives the fit of the others, and keeps their place", {
  on_every_route(function(x, store) {
    x[cbind(c(3, 3, 10, 40), c(1, 5, 2, 70))] <- c(NA, NaN, NA, -99)
    fit <- pca_fit(store(x), 3, scale = TRUE, missing = "omit", na_codes = -99)
    complete <- pca_fit(x[-c(3, 10, 40), ], 3, scale = TRUE)
    expect_same_model(fit, complete, 1e-6)
    expect_equal(fit$x[-c(3, 10, 40), ], complete$x, tolerance = 1e-6)
    expect_identical(unname(fit$x[c(3, 10, 40), ]), matrix(NA_real_, 3, 3))
    expect_equal(
      fit$details$missing,
      list(method = "omit", cells = 4, share = 4 / length(x), rows = 3)
    )
  })
})

test_that("omitting rows matches prcomp() with na.exclude", {
  fit <- pca_fit(airquality, scale = TRUE, missing = "omit")
  expected <- prcomp(~., airquality, scale. = TRUE, na.action = na.exclude)
  expect_s3_class(fit, "prcomp")
  expect_equal(fit$sdev, expected$sdev)
  expect_equal(unname(fit$x), unname(signed_like(expected$x, fit$x)))
  expect_output(print(fit), "111 rows.*44 cells \\(4.8%\\) in 42 rows; rows omitted")
})

test_that("mean filling gives the fit of the filled data on every route", {
  on_every_route(function(x, store) {
    x <- with_gaps(x, 0.05)
    coded <- store(replace(x, which(is.na(x))[c(TRUE, FALSE)], -99))
    w <- rep_len(c(1, 2, 0, 0.5), nrow(x))
    for (case in list(list(scale = TRUE), list(weights = w), list(center = FALSE))) {
      means <- apply(x, 2, weighted.mean, case$weights %||% rep(1, nrow(x)), na.rm = TRUE)
      filled <- ifelse(is.na(x), rep(means, each = nrow(x)), x)
      fit <- do.call(pca_fit, c(list(coded, 3, missing = "mean", na_codes = -99), case))
      expected <- do.call(pca_fit, c(list(filled, 3), case))
      expect_same_model(fit, expected, 1e-6)
      own <- (case$weights %||% rep(1, nrow(x))) > 0
      expect_equal(fit$x[own, ], expected$x[own, ], tolerance = 1e-6)
      expect_equal(
        fit$details$residual_ss[own],
        expected$details$residual_ss[own],
        tolerance = 1e-6
      )
      expect_equal(pca_variance(fit), pca_variance(expected))
      scores <- suppressMessages(predict(fit, coded))
      expect_equal(scores, suppressMessages(predict(expected, x)), tolerance = 1e-6)
      expect_equal(fit$x[!own, ], scores[!own, ])
    }
  })
})

test_that("codes are the same as NA for every method and type of column", {
  coded <- airquality
  coded$Ozone[is.na(coded$Ozone)] <- -99L
  coded$Solar.R[is.na(coded$Solar.R)] <- 9999
  for (method in c("omit", "mean", "nipals", "em")) {
    fit <- pca_fit(coded, 2, scale = TRUE, missing = method, na_codes = c(-99, 9999))
    expected <- pca_fit(airquality, 2, scale = TRUE, missing = method)
    expect_equal(fit$x, expected$x)
    expect_equal(predict(fit, coded), predict(expected, airquality))
    expect_equal(is.na(residuals(fit, coded)), is.na(as.matrix(airquality)))
  }
  expect_ferropca_error(pca_fit(coded, na_codes = -99), "Row 5 of column `Ozone`.*na_codes")
})

test_that("zero can be the code of a sparse matrix", {
  skip_if_not_installed("Matrix")
  x <- with_gaps(factor_data(), 0.6)
  sparse <- Matrix::Matrix(replace(x, is.na(x), 0), sparse = TRUE)
  for (method in c("mean", "em")) {
    expect_equal(
      pca_fit(sparse, 2, missing = method, na_codes = 0)$x,
      pca_fit(x, 2, missing = method)$x
    )
  }
})

test_that("codes apply before a formula computes", {
  coded <- replace(airquality, is.na(airquality), -99)
  coded$Day[1] <- coded$Temp[1] + 99
  plain <- replace(coded, coded == -99, NA)
  formula <- ~ I(Ozone^2) + Solar.R:Wind + I(Temp - Day) + scale(Solar.R)
  fit <- pca_fit(formula, coded, k = 2, missing = "mean", scale = TRUE, na_codes = -99)
  expected <- pca_fit(formula, plain, k = 2, missing = "mean", scale = TRUE)
  expect_equal(fit$x, expected$x)
  expect_equal(predict(fit, coded[1:10, ]), predict(expected, plain[1:10, ]))

  ozone <- coded$Ozone
  wind <- coded$Wind
  expect_equal(
    pca_fit(~ log(ozone) + wind, missing = "omit", na_codes = -99)$sdev,
    pca_fit(~ log(Ozone) + Wind, plain, missing = "omit")$sdev
  )
  expect_ferropca_error(pca_fit(~ log(coded$Ozone) + wind, na_codes = -99), "na_codes")
})

test_that("too little observed is an error that names the row or column", {
  x <- as.matrix(USArrests)
  for (method in c("mean", "nipals", "em")) {
    fit <- function(x, ...) pca_fit(x, 2, missing = method, ...)
    expect_ferropca_error(fit(replace(x, 52:100, NA)), "fewer than two observed values: `Assault`")
    empty_row <- replace(x, row(x) == 3, NA)
    supplementary <- fit(empty_row, weights = as.numeric(seq_len(50) != 3))
    expect_identical(which(is.na(supplementary$x[, 1])), c(Arizona = 3L))
    expect_ferropca_error(fit(replace(x, 1:2, c(NA, Inf))), "Row 2 .* `Murder` is Inf")
  }
  expect_ferropca_error(
    pca_fit(replace(x, c(1, 52:100), NA), missing = "omit"),
    "`Assault` lacks the most"
  )
})

test_that("a column that is constant where it counts is named, or dropped", {
  data <- cbind(airquality, flag = ifelse(is.na(airquality$Ozone), NA, 2))
  for (method in c("omit", "mean", "nipals", "em")) {
    expect_ferropca_error(
      pca_fit(data, 2, scale = TRUE, missing = method),
      "constant column: `flag`"
    )
    expect_message(
      fit <- pca_fit(data, 2, scale = TRUE, missing = method, constant = "drop"),
      "`flag`"
    )
    expect_equal(fit$x, pca_fit(airquality, 2, scale = TRUE, missing = method)$x)
  }
  data$flag[is.na(data$flag)] <- 1
  expect_ferropca_error(pca_fit(data, scale = TRUE, missing = "omit"), "`flag`")
})

test_that("omitted and supplementary rows are counted apart", {
  fit <- pca_fit(airquality, missing = "omit", weights = rep(0:1, c(6, 147)))
  expect_output(print(fit), "107 rows.*Weights: 6 supplementary rows.*in 40 rows")
})

test_that("the options are checked", {
  expect_ferropca_error(pca_fit(airquality, missing = "drop"), "one of")
  expect_ferropca_error(pca_fit(airquality, na_codes = "-99"), "na_codes")
  expect_ferropca_error(pca_fit(airquality, na_codes = c(1, NA)), "na_codes")
  expect_ferropca_error(pca_fit(airquality, missing = "em"), "`k` must be given")
  expect_ferropca_error(pca_fit(airquality, missing = "nipals", variance = 0.9), "`variance`")
})
