test_that("predict() reapplies the terms, with their training constants", {
  fit <- pca_fit(~ mpg + log(disp) + scale(hp) + poly(wt, 2) + mpg:qsec, mtcars)
  expect_equal(predict(fit, mtcars[3:4, ]), fit$x[3:4, ])
  expect_equal(
    fit$sdev,
    prcomp(~ mpg + log(disp) + scale(hp) + poly(wt, 2) + mpg:qsec, mtcars)$sdev
  )
  expect_ferropca_error(predict(fit, mtcars[-1]), "`mpg`")
})

test_that("dots, removals and labels work as in a data frame", {
  plain <- pca_fit(iris[1:4])
  expect_equal(suppressMessages(pca_fit(~., iris))$x, plain$x)
  for (formula in c(~ . - Species, ~ . + Species)) {
    fit <- suppressMessages(pca_fit(formula, iris))
    expect_equal(predict(fit, iris[1:4]), plain$x, ignore_attr = TRUE)
    expect_identical(fit$details$aside$Species, iris$Species)
  }
  expect_ferropca_error(pca_fit(Sepal.Width ~ ., iris), "no response")
  expect_ferropca_error(pca_fit(~ nothing + Sepal.Width, iris), "nothing")
  expect_ferropca_error(pca_fit(~ Species:Sepal.Width, iris), "`Species`")
})

test_that("a fit keeps no data through its formula, but keeps the functions that it uses", {
  make_fit <- function() {
    data <- as.data.frame(random_matrix(20000, 3))
    power <- 2
    bend <- function(value) {
      data <- value^power
      data + 1
    }
    pca_fit(~ v1 + bend(v2) + I(v3 * power), data, scores = FALSE)
  }
  saved <- serialize(make_fit(), NULL)
  expect_lt(length(saved), 20000)
  fit <- unserialize(saved)
  expect_equal(
    unname(predict(fit, data.frame(v1 = 1, v2 = 3, v3 = 4))),
    unname((c(1, 10, 8) - fit$center) %*% fit$rotation)
  )
})

test_that("new rows never borrow a variable from the workspace", {
  a <- c(1, 4, 2, 8)
  b <- c(3, 1, 4, 1)
  expect_ferropca_error(predict(pca_fit(~ a + b), data.frame(a = 1:4)), "`b`")
})

test_that("data that a term extracts from an object is neither kept nor scored again", {
  parts <- as.list(cars)
  x <- as.matrix(USArrests)
  from_list <- pca_fit(~ parts$speed + parts$dist)
  from_rows <- pca_fit(~ x[1:20, 1] + x[1:20, 2])
  expect_false(exists("parts", environment(from_list$details$blueprint$terms), inherits = FALSE))
  expect_false(exists("x", environment(from_rows$details$blueprint$terms), inherits = FALSE))
  expect_ferropca_error(predict(from_list, cars), "`parts`")
  expect_ferropca_error(predict(from_rows, USArrests[21:40, ]), "`x`")
  expect_equal(predict(from_list, list(parts = parts)), from_list$x)
})

test_that("a plain sum of columns gives the fit that R's terms give", {
  withr::local_seed(1)
  data <- data.frame(mtcars[1:5], `odd name` = 32:1 %% 5, kind = "a", check.names = FALSE)
  rownames(data) <- NULL
  words <- c(".", "mpg", "cyl", "disp", "`odd name`", "kind")
  for (case in 1:60) {
    sum <- paste("hp", paste(sample(c("+", "-"), 4, TRUE), sample(words, 4, TRUE), collapse = " "))
    sum <- paste(sum, "+ hp")
    fit <- function(sum) suppressMessages(pca_fit(as.formula(paste("~", sum)), data, id = "drat"))
    plain <- fit(sum)
    expected <- fit(paste0("(", sum, ")"))
    expect_null(plain$details$blueprint$terms)
    expect_identical(plain[1:5], expected[1:5], info = sum)
    expect_setequal(names(plain$details$aside), names(expected$details$aside))
    for (rows in list(data, data[3:1, ], as.list(data), list2env(data), as.matrix(data[1:6]))) {
      expect_identical(predict(plain, rows), predict(expected, rows), info = sum)
    }
    expect_ferropca_error(predict(plain, as.list(data)[-4]), "lacks 1 column")
  }
})

test_that("a formula on thousands of columns keeps nothing of their number squared", {
  data <- as.data.frame(unname(random_matrix(5, 4000)))
  fit <- pca_fit(~ . - V1, data, k = 1)
  expect_identical(rownames(fit$rotation), names(data)[-1])
  expect_lt(object.size(fit), 1e6)
})

test_that("the variables of a matrix have one name, whatever else is in the formula", {
  spectra <- as.matrix(stats::setNames(mtcars[3:4], c("a", "b")))
  data <- data.frame(mtcars[c("mpg", "wt", "cyl")], NIR = I(spectra))
  variables <- function(formula) {
    model <- pca_regress(formula, data, 2)
    expect_equal(predict(model, data), fitted(model))
    names(coef(model))[-1]
  }
  expect_identical(variables(mpg ~ NIR), c("NIR.a", "NIR.b"))
  expect_identical(variables(mpg ~ NIR + log(wt)), c("NIR.a", "NIR.b", "log(wt)"))
  expect_identical(variables(mpg ~ NIR + factor(cyl))[1:3], c("NIR.a", "NIR.b", "factor(cyl)6"))
  expect_identical(variables(mpg ~ log(NIR)), c("log(NIR).a", "log(NIR).b"))
  expect_identical(variables(mpg ~ poly(wt, 2)), c("poly(wt, 2)1", "poly(wt, 2)2"))
  expect_identical(rownames(pca_fit(~spectra)$rotation), c("spectra.a", "spectra.b"))
  expect_identical(rownames(fast_prcomp(~NIR, data)$rotation), c("NIRa", "NIRb"))
})
