expect_like_prcomp <- function(...) {
  expect_twin(fast_prcomp(...), prcomp(...))
}

test_that("every combination of arguments gives prcomp's object, tall or wide", {
  for (x in list(
    random_matrix(40, 6) + 3,
    random_matrix(5, 6) + 3,
    USArrests[c(1:4, 1:2)] + random_matrix(50, 6)
  )) {
    choices <- list(
      retx = list(TRUE, FALSE),
      center = list(TRUE, FALSE, 1:6),
      scale. = list(TRUE, FALSE, c(a = 2, 1, 3, 1, -1, 5)),
      tol = list(NULL, 0.4),
      rank. = list(NULL, 2.7, 100)
    )
    grid <- expand.grid(lapply(choices, seq_along))
    for (row in seq_len(nrow(grid))) {
      do.call(expect_like_prcomp, c(list(x), Map(`[[`, choices, grid[row, ])))
    }
  }
})

test_that("every kind of input that prcomp takes gives its object", {
  nested <- data.frame(
    a = c(1, 4, 2, 8, 3),
    m = I(random_matrix(5, 2)),
    n = I(unname(random_matrix(5, 2, 2)))
  )
  inputs <- list(
    c(a = 1, b = 4, c = 2),
    1:10,
    random_matrix(9, 1),
    random_matrix(1, 4),
    random_matrix(20, 3) > 0,
    matrix(c(1:11, 40L), 4),
    EuStockMarkets,
    Nile,
    table(cyl = mtcars$cyl, gear = mtcars$gear),
    table(mtcars$carb),
    nested,
    iris[1:4],
    iris[51:60, 1:4],
    transform(mtcars, am = am > 0)
  )
  for (x in inputs) {
    expect_like_prcomp(x)
  }
  waves <- matrix(complex(real = 1:6, imaginary = c(2, 1, 5, 3, 9, 1)), 3)
  expect_identical(fast_prcomp(waves), prcomp(waves))
})

test_that("tibbles, Matrix objects and 64-bit integers are read", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("Matrix")
  skip_if_not_installed("bit64")
  expect_like_prcomp(tibble::as_tibble(mtcars), scale. = TRUE)
  x <- random_matrix(60, 7) * (random_matrix(60, 7, 2) > 0.5)
  expect_like_prcomp(Matrix::Matrix(x, sparse = TRUE), scale. = TRUE)
  expect_like_prcomp(Matrix::Matrix(x, sparse = FALSE))
  counts <- data.frame(a = c(1, 5, 2, 9), b = c(3, 1, 4, 1))
  expect_equal(fast_prcomp(transform(counts, a = bit64::as.integer64(a))), fast_prcomp(counts))
})

test_that("the formula method follows subset and na.action", {
  expect_twin(fast_prcomp(~., USArrests, scale = TRUE), prcomp(~., USArrests, scale = TRUE))
  expect_twin(fast_prcomp(~ Ozone + log(Wind), airquality), prcomp(~ Ozone + log(Wind), airquality))
  expect_twin(
    fast_prcomp(
      ~ Ozone + Wind,
      airquality,
      subset = Month > 6,
      na.action = na.exclude,
      rank = 2
    ),
    prcomp(~ Ozone + Wind, airquality, subset = Month > 6, na.action = na.exclude, rank = 2)
  )
  expect_twin(
    fast_prcomp(~ mpg + wt + poly(hp, 2), mtcars),
    prcomp(~ mpg + wt + poly(hp, 2), mtcars)
  )
  odd <- data.frame(`a b` = c(1, 3, 2, 7), c = c(2, 2, 5, 1), check.names = FALSE)
  expect_equal(fast_prcomp(~., odd)$rotation, fast_prcomp(odd)$rotation)
  expect_ferropca_error(fast_prcomp(mpg ~ wt, mtcars), "no response")
  expect_ferropca_error(fast_prcomp(~., iris), "`Species`")
  expect_ferropca_error(
    fast_prcomp(~ Ozone + Wind, airquality, na.action = na.fail),
    "missing values"
  )
})

test_that("stats' methods work on the result", {
  fit <- fast_prcomp(USArrests, scale = TRUE)
  expect_identical(
    summary(fit)$importance[2:3, ],
    summary(prcomp(USArrests, scale = TRUE))$importance[2:3, ]
  )
  expect_output(print(fit), "Standard deviations")
  withr::local_pdf(NULL)
  expect_no_error({
    plot(fit)
    screeplot(fit, type = "lines")
    biplot(fit)
  })
})

test_that("attributes left by scale() do not spoil predictions", {
  x <- scale(USArrests)
  fit <- fast_prcomp(x, center = FALSE)
  expect_false(fit$center)
  expect_equal(predict(fit, x), fit$x)
})

test_that("bad input is refused by name, and unknown arguments warn", {
  x <- random_matrix()
  for (value in c(NA, NaN, Inf)) {
    expect_ferropca_error(fast_prcomp(replace(x, cbind(3, 2), value)), "Row 3 of column `v2`")
  }
  expect_ferropca_error(fast_prcomp(x[0, ]), "no rows")
  expect_ferropca_error(fast_prcomp(x[, 0]), "no columns")
  expect_ferropca_error(fast_prcomp(data.frame()), "no rows")
  expect_ferropca_error(fast_prcomp(iris), "`Species`")
  expect_ferropca_error(fast_prcomp(data.frame(a = 1:3, day = Sys.Date() + 1:3)), "`day`")
  expect_ferropca_error(
    fast_prcomp(cbind(x, k = rep(c(0.3, 0.1 + 0.2), 100)), scale. = TRUE),
    "constant column: `k`"
  )
  expect_ferropca_error(fast_prcomp(x, center = 1:2), "`center`")
  expect_ferropca_error(fast_prcomp(x, scale. = numeric(30)), "zero")
  expect_ferropca_error(fast_prcomp(x, rank. = 0), "`rank.`")
  expect_warning(fast_prcomp(x, bogus = 1), "bogus")
  expect_warning(fast_prcomp(~., mtcars, bogus = 1), "bogus")
})

test_that("formulas that only pick columns give prcomp's result, gaps in removed ones included", {
  gappy <- replace(mtcars, cbind(3, 2), NA)
  for (data in list(mtcars, data.frame(mtcars, row.names = NULL), gappy)) {
    for (formula in c(~., ~ . - cyl, ~ wt + . - wt - hp + hp, ~ hp + mpg + hp)) {
      ours <- fast_prcomp(formula, data)
      theirs <- prcomp(formula, data)
      expect_equal(abs(ours$x), abs(theirs$x))
      expect_identical(dimnames(ours$rotation), dimnames(theirs$rotation))
      expect_identical(ours$na.action, theirs$na.action)
    }
  }
})
