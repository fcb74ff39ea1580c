test_that("every way of giving the variables gives the same model", {
  data <- regression_frame(random_matrix(30, 3))
  x <- as.matrix(data[1:3])
  outside <- data$y
  expected <- unname(coef(pca_regress(y ~ ., data, 2)))
  labelled <- cbind(data, tag = 101:130)
  models <- list(
    pca_regress(y ~ v1 + v2 + v3, data, 2),
    pca_regress(y ~ ., as.matrix(data), 2),
    pca_regress(y ~ v1 + v2 + v3, as.matrix(data), 2),
    pca_regress(y ~ v1 + v2 + v3, as.list(data), 2),
    pca_regress(y ~ x, data.frame(y = outside, x = I(x)), 2),
    pca_regress(outside ~ x, k = 2),
    pca_regress(outside ~ ., unname(x), 2),
    pca_regress(y ~ . - tag, labelled, 2),
    pca_regress(y ~ ., labelled, 2, id = "tag"),
    pca_regress(y ~ v1 + v2 + v3, labelled, 2, id = 5),
    pca_regress(y ~ . - tag - v3 + I(v3), labelled, 2)
  )
  for (model in models) {
    expect_equal(unname(coef(model)), expected)
  }
  expect_named(predict(models[[10]], labelled[2:3, ]), c("102", "103"))
  expect_equal(predict(models[[8]], data), predict(models[[1]], data))
  errors <- pca_validate(models[[1]], data)$error
  expect_equal(pca_validate(models[[7]], unname(x))$error, errors)
  expect_equal(pca_validate(models[[6]], list(x = x))$error, errors)
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(as.matrix(data), sparse = TRUE)
  expect_equal(pca_validate(pca_regress(y ~ ., sparse, 2), sparse)$error, errors)
})

test_that("a saved model holds no copy of the data, and still works", {
  make <- function(data) {
    force(data)
    twice <- function(value) 2 * value
    list(
      pca_regress(twice(y) ~ . + twice(v1 * v2), data, 1),
      pca_regress(data$y ~ ., data, 1),
      pca_classify(y > 0 ~ ., data, 1),
      pca_classify(y > 0 ~ ., data, 1, method = "simca")
    )
  }
  data <- regression_frame(random_matrix(2000, 60))
  for (model in make(data)) {
    saved <- serialize(model, NULL)
    expect_lt(length(saved), object.size(data) / 3)
    expect_identical(predict(unserialize(saved), data), predict(model, data))
    folds <- rep(1:2, 1000)
    expect_identical(
      pca_validate(unserialize(saved), data, folds),
      pca_validate(model, data, folds)
    )
  }
})

test_that("formulas that would mislead are refused", {
  expect_ferropca_error(pca_regress(~ wt + hp, mtcars), "with a response")
  expect_ferropca_error(pca_regress(mtcars), "with a response")
  expect_ferropca_error(pca_regress(mpg ~ wt + offset(hp), mtcars), "offset")
  expect_ferropca_error(pca_regress(mpg ~ wt - 1, mtcars), "intercept")
  expect_ferropca_error(pca_regress(mpg ~ wt + mpg, mtcars), "among its predictors")
  expect_ferropca_error(pca_regress(mpg ~ 1, mtcars), "without predictors")
  expect_ferropca_error(pca_regress(nothing ~ wt, mtcars), "Can't evaluate")
  expect_ferropca_error(pca_regress(mpg ~ nothing, mtcars), "Can't evaluate")
  expect_ferropca_error(pca_regress(1:3 ~ wt, mtcars), "32 rows, not 3")
  expect_ferropca_error(pca_regress(mpg ~ ., "mtcars"), "`data` must be")
})

test_that("a category that the formula names is coded as lm() codes it", {
  cars <- transform(
    mtcars,
    gears = letters[gear],
    size = cut(disp, 3, ordered_result = TRUE)
  )
  formulas <- c(mpg ~ wt + factor(cyl), mpg ~ wt * gears, mpg ~ size + log(hp) + I(am == 1))
  for (formula in formulas) {
    expected <- lm(formula, cars)
    model <- pca_regress(formula, cars, k = length(coef(expected)) - 1)
    expect_equal(unname(coef(model)), unname(coef(expected)))
    expect_equal(predict(model, cars[5, ]), predict(expected, cars[5, ]))
  }
  expect_named(coef(pca_regress(formulas[[2]], cars, 2)), names(coef(lm(formulas[[2]], cars))))
  expect_ferropca_error(
    predict(pca_regress(formulas[[1]], cars, 2), transform(cars, cyl = 5)),
    "`5`"
  )
  expect_message(
    model <- pca_regress(mpg ~ . + gears, cars[c("mpg", "wt", "gears", "size")], 3),
    "`size`"
  )
  expect_equal(coef(model), coef(lm(mpg ~ wt + gears, cars)))
})
