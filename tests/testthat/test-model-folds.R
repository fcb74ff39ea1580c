# Models of data with missing values, which each fold treats by itself.

coded_iris <- function(seed = 1) {
  withr::with_seed(seed, replace(iris, cbind(sample(150, 30), sample(4, 30, TRUE)), -99))
}

test_that("folds with gaps agree with refitting the whole model", {
  data <- coded_iris()
  folds <- rep_len(1:3, 150)
  by_refits <- function(fit, read) {
    parts <- lapply(1:3, \(fold) read(predict(fit(data[folds != fold, ]), data[folds == fold, ])))
    unname(do.call(rbind, parts)[order(order(folds)), , drop = FALSE])
  }
  for (missing in c("omit", "mean", "nipals", "em")) {
    for (method in c("lda", "qda", "simca")) {
      fit <- function(rows) {
        pca_classify(Species ~ ., rows, 2, method = method, missing = missing, na_codes = -99) |>
          suppressWarnings(classes = "ferropca_inflated")
      }
      found <- suppressWarnings(pca_validate(fit(data), data, folds), classes = "ferropca_inflated")
      expect_equal(unname(found$distance), by_refits(fit, \(verdicts) verdicts$distance))
    }
    fit <- function(rows) {
      pca_regress(
        Petal.Width ~ . - Species,
        rows,
        2,
        scale = TRUE,
        missing = missing,
        na_codes = -99
      )
    }
    found <- pca_validate(fit(data), data, folds)
    expected <- drop(by_refits(fit, as.matrix))
    observed <- replace(data$Petal.Width, data$Petal.Width == -99, NA)
    used <- !is.na(observed + expected)
    expect_identical(!is.na(unname(found$predicted)), used)
    expect_equal(unname(found$predicted)[used], expected[used])
    expect_equal(found$rmsep[[1]], sqrt(mean((expected - observed)[used]^2)))
  }
})

test_that("a model predicts its own incomplete rows as it fitted them, and knows them again", {
  data <- coded_iris()[c(1:15, 51:65, 101:115), ]
  for (missing in c("omit", "mean", "nipals", "em")) {
    models <- list(
      pca_regress(Species == "setosa" ~ ., data, 2, missing = missing, na_codes = -99),
      pca_classify(Species ~ ., data, 2, missing = missing, na_codes = -99),
      pca_classify(Species ~ ., data, 1, method = "simca", missing = missing, na_codes = -99)
    )
    for (model in models) {
      expect_equal(predict(model, data), predict(model))
      expect_false(is.null(pca_validate(model, data)$folds))
    }
  }
})

test_that("omitting rows is what lm() and MASS do", {
  formula <- Ozone ~ Solar.R + Wind + Temp
  ours <- pca_regress(formula, airquality, 3, missing = "omit")
  theirs <- lm(formula, airquality, na.action = na.exclude)
  expect_equal(coef(ours), coef(theirs))
  expect_equal(residuals(ours), unname(residuals(theirs)))
  expect_equal(predict(ours, airquality), unname(predict(theirs, airquality)))
  expect_identical(unname(predict(ours, airquality[5:6, ])), c(NA_real_, NA_real_))
  expect_output(print(ours), "Left out for missing values: 42 rows")
  found <- pca_validate(ours, airquality)
  expect_equal(found$rmsep[[1]], sqrt(mean(rstandard(theirs, type = "pred")^2, na.rm = TRUE)))
  expect_equal(pca_validate(ours, airquality, found$folds), found)
  skip_if_not_installed("MASS")
  cells <- MASS::biopsy[-1]
  ours <- predict(pca_classify(class ~ ., cells, missing = "omit"))$posterior
  expect_identical(!is.na(unname(ours[, 1])), complete.cases(cells))
  expect_equal(na.omit(ours), predict(MASS::lda(class ~ ., cells))$posterior, ignore_attr = TRUE)
})

test_that("k is chosen from fits of each size", {
  data <- airquality[!is.na(airquality$Ozone), ]
  folds <- rep_len(1:4, nrow(data))
  fit <- function(...) pca_regress(Ozone ~ ., data, ..., scale = TRUE, missing = "em")
  model <- fit(folds = folds)
  each <- lapply(1:5, \(k) pca_validate(fit(k), data, folds))
  expect_equal(model$rmse$validated[-1], vapply(each, \(found) found$rmsep[[1]], 0))
  losses <- vapply(each, \(found) (found$predicted - data$Ozone)^2, numeric(nrow(data)))
  best <- losses[, which.min(colMeans(losses))]
  expect_identical(model$k, which.max(colMeans(losses) <= mean(best) + sd(best) / sqrt(nrow(data))))
})

test_that("a column that a fold can't use has no part in it", {
  data <- regression_frame(random_matrix(20, 3))
  data$thin <- c(1, 2, rep(NA, 18))
  data$rare <- c(1, numeric(19))
  found <- expect_silent(pca_validate(
    pca_regress(y ~ ., data, 2, scale = TRUE, missing = "em"),
    data
  ))
  without <- pca_regress(y ~ v1 + v2 + v3, data[-1, ], 2, scale = TRUE)
  expect_equal(found$predicted[[1]], predict(without, data[1, ])[[1]])
})

test_that("results with rows left out can be drawn", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  data <- coded_iris()
  own <- seq(1, 150, 2)
  models <- list(
    pca_regress(Petal.Width ~ . - Species, data[own, ], 2, missing = "omit", na_codes = -99),
    pca_classify(Species ~ ., data[own, ], missing = "omit", na_codes = -99),
    pca_classify(Species ~ ., data[own, ], 2, method = "simca", missing = "em", na_codes = -99)
  )
  for (model in models) {
    for (result in list(
      model,
      pca_validate(model, data[own, ], 3),
      pca_validate(model, data[2 * 1:20, ])
    )) {
      expect_silent(plot(result))
      expect_silent(print(ggplot2::autoplot(result)))
      expect_output(print(result))
    }
  }
  expect_silent(print(ggplot2::autoplot(pca_validate(models[[1]], data[-own, ]), "predicted")))
})

test_that("what can't be done is refused, with a fix", {
  data <- coded_iris()
  classify <- function(...) pca_classify(Species ~ ., data, ..., na_codes = -99)
  expect_ferropca_error(classify(2), "missing = \"omit\"")
  expect_ferropca_error(classify(missing = "em"), "`k` must be given")
  expect_ferropca_error(classify(missing = "drop"), "`missing` must be")
  data$Sepal.Width[1:50] <- -99
  expect_ferropca_error(
    classify(1, method = "simca", missing = "em"),
    "class `setosa`.*`Sepal.Width`"
  )
  data$Sepal.Length[51:150] <- -99
  expect_ferropca_error(classify(missing = "omit"), "Every row lacks")
})
