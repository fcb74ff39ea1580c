test_that("the trees' leave-one-out errors are those of true refits", {
  wrong <- function(data, ...) {
    which(pca_validate(pca_classify(class ~ ., data, ...), data)$predicted != data$class)
  }
  expect_equal(wrong(tree_growth), c(5, 9, 10, 11, 13))
  expect_equal(wrong(tree_growth, prior = rep(1 / 3, 3)), c(4, 5, 9, 10, 11))
  expect_equal(wrong(tree_growth, k = 2), c(5, 9, 10, 12, 13))
  expect_equal(wrong(tree_growth, k = 1, method = "qda"), c(5, 9, 10, 11, 13))
  # Holding the priors at those of all rows gives the four errors that MASS reports.
  expect_equal(wrong(tree_growth, prior = c(7, 3, 3) / 13), c(5, 9, 10, 11))
  two <- transform(tree_growth, class = factor(class == "A"))
  expect_equal(wrong(two, method = "qda"), c(2, 5, 8, 11))
  expect_length(wrong(two), 0)
})

test_that("with fixed priors, leave-one-out agrees with MASS", {
  skip_if_not_installed("MASS")
  prior <- c(0.2, 0.3, 0.5)
  for (method in c("lda", "qda")) {
    ours <- pca_validate(pca_classify(Species ~ ., iris, method = method, prior = prior), iris)
    theirs <- getExportedValue("MASS", method)(Species ~ ., iris, prior = prior, CV = TRUE)
    expect_equal(ours$posterior, theirs$posterior, ignore_attr = TRUE)
  }
})

test_that("every update of a discriminant agrees with brute-force refits", {
  withr::local_seed(1)
  tall <- class_frame(36, 4)
  wide <- class_frame(28, 50, shift = 0.3)
  for (method in c("lda", "qda")) {
    for (folds in list("loo", 4)) {
      expect_refit_classes(tall, folds, method)
      expect_refit_classes(tall, folds, method, prior = c(0.6, 0.3, 0.1))
      for (scale in c(FALSE, TRUE)) {
        expect_refit_classes(tall, folds, method, 2, scale)
        expect_refit_classes(wide, folds, method, 3, scale)
      }
    }
  }
})

test_that("many rows, in many classes and stored as integers, agree with refits too", {
  data <- class_frame(12000, 3, classes = 40)
  data[1:3] <- lapply(data[1:3], function(column) as.integer(100 * column))
  expect_refit_classes(data, rep_len(1:3, 12000), "qda")
})

test_that("every update of a regression agrees with brute-force refits", {
  withr::local_seed(1)
  for (x in list(random_matrix(30, 6) + 5, random_matrix(16, 40) + 5)) {
    for (folds in list("loo", 3)) {
      for (scale in list(FALSE, TRUE, "pareto", seq_len(ncol(x)))) {
        expect_refit_regression(regression_frame(x), folds, 5, scale = scale)
      }
      expect_refit_regression(regression_frame(x), folds, 5, center = FALSE)
    }
  }
  expect_refit_regression(regression_frame(random_matrix(3000, 40)), 5, 10, scale = TRUE)
})

test_that("data that would spoil an update is refitted instead", {
  withr::local_seed(1)
  x <- random_matrix(30, 5)
  graded <- x * rep(10^-(0:4 * 1.5), each = 30)
  collinear <- with_values(10^-(0:4 * 1.5), 30)
  outlier <- replace(x, 67, 1e6)
  rare <- cbind(x, rare = c(1, numeric(29)))
  for (hard in list(graded, collinear, outlier)) {
    expect_refit_regression(regression_frame(hard), "loo", 5)
  }
  expect_refit_regression(regression_frame(rare), "loo", 4, scale = TRUE)
  data <- class_frame(40, 3)
  data$v2[7] <- 1e6
  for (method in c("lda", "qda")) {
    expect_refit_classes(data, "loo", method)
    expect_refit_classes(data, 4, method)
  }
})

test_that("with random labels on wide data, accuracy is at chance", {
  accuracy <- function(seed, k) {
    x <- random_matrix(40, 2000, seed)
    class <- rep(c("a", "b"), 20)
    model <- pca_classify(class ~ ., x, k, scale = seed %% 5 == 0)
    c(
      fitted = mean(predict(model)$class == class),
      drawn = 1 - withr::with_seed(seed, pca_validate(model, x, 5))$error,
      loo = 1 - pca_validate(model, x)$error
    )
  }
  for (k in c(10, 30)) {
    found <- rowMeans(vapply(1:20, accuracy, numeric(3), k))
    expect_gt(found[["fitted"]], 0.65)
    expect_lt(abs(found[["drawn"]] - 0.5), 0.06)
    # Leaving one out is biased against the row's own class, so it may only fall short of chance.
    expect_lt(found[["loo"]], 0.55)
  }
})

test_that("drawn folds are even, stratified and seeded by R, and leave-one-out draws nothing", {
  model <- pca_classify(Species ~ ., iris)
  draw <- function(seed) withr::with_seed(seed, pca_validate(model, iris, 5))
  expect_identical(draw(1), draw(1))
  expect_false(identical(draw(1)$folds, draw(2)$folds))
  expect_true(all(table(draw(1)$folds, iris$Species) == 10))
  expect_equal(draw(1)$confusion, table(observed = iris$Species, predicted = draw(1)$predicted))
  withr::local_seed(1)
  before <- .Random.seed
  pca_validate(model, iris)
  expect_identical(.Random.seed, before)
})

test_that("folds that leave too little are refused by name", {
  validate <- function(data, ..., folds = "loo") {
    pca_validate(pca_classify(class ~ ., data, ...), data, folds)
  }
  expect_ferropca_error(validate(tree_growth, 2, method = "qda"), "Class `a`.*needs 4.*`k = 1`")
  expect_ferropca_error(validate(tree_growth[1:9, ]), "Class `a`.*1 row, and needs 2")
  expect_ferropca_error(validate(class_frame(12, 30), 9), "at most 8")
  rare <- transform(class_frame(), rare = replace(numeric(60), 9, 1))
  expect_ferropca_error(validate(rare), "row 9 is left out.*`rare`")
  expect_ferropca_error(validate(rare, 6), "row 9 is left out.*at most 5")
  expect_ferropca_error(validate(tree_growth, folds = 14), "from 2 to 13")
  expect_ferropca_error(validate(tree_growth, folds = 1:3), "each of the 13 rows")
  expect_ferropca_error(validate(tree_growth, folds = rep("a", 13)), "at least 2 folds")
  model <- pca_classify(Species ~ ., iris[1:100, ])
  expect_ferropca_error(pca_validate(model, iris), "lacks: `virginica`")
  expect_ferropca_error(pca_validate(model, iris[1:50, ], 5), "Class `versicolor`")
  expect_ferropca_error(pca_validate(model, iris[1:4]), "lacks 1 column: `Species`")
  expect_ferropca_error(pca_validate(model), "`data` is absent")
  expect_ferropca_error(pca_validate(pca_fit(USArrests), USArrests), "must be a model")
})

test_that("other rows are a test set, scored as pls scores it", {
  skip_if_not_installed("pls")
  data <- pls::gasoline
  model <- pca_regress(octane ~ NIR, data[1:50, ], 4)
  theirs <- pls::pcr(octane ~ NIR, 4, data = data[1:50, ])
  test <- data[51:60, ]
  found <- pca_validate(model, test)
  expect_null(found$folds)
  expect_equal(found$rmse$validated, c(pls::RMSEP(theirs, newdata = test)$val))
  expect_equal(found$rmsep, c(octane = found$error[[4]]))
  expect_equal(found$r_squared[[1]], pls::R2(theirs, newdata = test)$val[5])
  expect_equal(found$predicted_by_k, predict(theirs, test), ignore_attr = TRUE)
  expect_equal(found$bias[[1]], mean(predict(theirs, test, 4) - test$octane))
  expect_identical(pca_validate(model, test[1, ])$r_squared, c(octane = NA_real_))
  refitted <- pca_validate(pca_regress(octane ~ NIR, test, 4), test)
  expect_equal(pca_validate(model, test, "loo")$error, refitted$error)
})

test_that("a test set of classes is scored as MASS scores it", {
  skip_if_not_installed("MASS")
  for (method in c("lda", "qda")) {
    found <- pca_validate(pca_classify(type ~ ., MASS::Pima.tr, method = method), MASS::Pima.te)
    theirs <- predict(getExportedValue("MASS", method)(type ~ ., MASS::Pima.tr), MASS::Pima.te)
    expect_equal(found$posterior, theirs$posterior, ignore_attr = TRUE)
    right <- c(tapply(theirs$class == MASS::Pima.te$type, MASS::Pima.te$type, mean))
    expect_equal(found$sensitivity, right)
    expect_equal(found$specificity, c(No = right[["Yes"]], Yes = right[["No"]]))
  }
  one_class <- pca_validate(pca_classify(Species ~ ., iris[-(1:5), ]), iris[1:5, ])
  expect_identical(unname(one_class$sensitivity), c(1, NA, NA))
  expect_identical(unname(one_class$specificity), c(NA, 1, 1))
})

test_that("a model knows its own rows in any order, and no others", {
  withr::local_seed(1)
  for (change in list(identity, \(x) x + 1e9, \(x) x * 1e-150)) {
    for (width in c(5, 90)) {
      data <- class_frame(80, width)
      data[1:width] <- change(data[1:width])
      own <- data[1:40, ]
      models <- list(
        pca_regress(v1 ~ . - class, own, 3),
        pca_classify(class ~ ., own, 3),
        pca_classify(class ~ ., own, 2, method = "simca")
      )
      for (model in models) {
        expect_identical(pca_validate(model, own[sample(40), ])$folds, 1:40)
        expect_null(expect_silent(pca_validate(model, data[41:80, ]))$folds)
        expect_message(pca_validate(model, data[1:50, ]), "repeats fitted rows \\(40 of 50\\)")
      }
    }
  }
})

test_that("a response from outside the data is never paired with other rows", {
  x <- random_matrix(40, 3)
  y <- x[1:20, 1]
  model <- pca_regress(y ~ ., x[1:20, ], 3)
  expect_ferropca_error(pca_validate(model, x[21:40, ]), "Can't find the response `y`")
  expect_ferropca_error(pca_validate(model, x[21:30, ]), "Can't find the response `y`")
  expect_lt(pca_validate(model, cbind(x, y = x[, 1])[21:40, ])$rmsep, 1e-12)
})

test_that("predictions by k are left out only where they would be huge", {
  data <- data.frame(x = I(random_matrix(2600, 40)), y = I(random_matrix(2600, 100, 2)))
  model <- pca_regress(y ~ x, data, 40)
  folds <- rep(1:2, 1300)
  found <- pca_validate(model, data, folds)
  expect_null(found$predicted_by_k)
  refit <- predict(pca_regress(y ~ x, data[folds == 2, ], 40), data[folds == 1, ])
  expect_equal(found$predicted[folds == 1, ], refit, ignore_attr = TRUE)
  expect_equal(found$rmsep, sqrt(colMeans((found$predicted - data$y)^2)))
})

test_that("it prints", {
  expect_snapshot(pca_validate(pca_classify(class ~ ., tree_growth), tree_growth))
  expect_snapshot(pca_validate(pca_regress(cbind(mpg, qsec) ~ ., mtcars, 2), mtcars))
  expect_snapshot(pca_validate(pca_regress(mpg ~ ., mtcars[1:24, ], 2), mtcars[25:32, ]))
})

test_that("folds resolve the small components of predictors in very different units", {
  z <- random_matrix(200, 13)
  data <- data.frame(y = rowSums(z), z[, -13] * rep(10^-seq(0, 9, length.out = 12), each = 200))
  folds <- rep_len(1:4, 200)
  found <- pca_validate(pca_regress(y ~ ., data, 11), data, folds)
  for (k in c(6, 11)) {
    refit <- predict(pca_regress(y ~ ., data[folds != 1, ], k), data[folds == 1, ])
    expect_equal(found$predicted_by_k[folds == 1, 1, k], unname(refit), tolerance = 1e-10)
  }
})
