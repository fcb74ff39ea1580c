test_that("coefficients, fitted values and validation agree with pls::pcr()", {
  skip_if_not_installed("pls")
  data <- data.frame(y = I(as.matrix(mtcars[c(1, 7)])), x = I(as.matrix(mtcars[-c(1, 7)])))
  folds <- rep_len(1:5, 32)
  for (scale in c(FALSE, TRUE)) {
    segments <- split(1:32, folds)
    theirs <- pls::pcr(y ~ x, 6, data = data, scale = scale, validation = "CV", segments = segments)
    ours <- pca_regress(y ~ x, data, 6, scale = scale)
    for (k in c(1, 6)) {
      slopes <- drop(coef(theirs, k)) / if (scale) theirs$scale else 1
      expect_equal(coef(ours, k = k)[-1, ], slopes, ignore_attr = TRUE)
      expect_equal(predict(ours, data, k = k), drop(predict(theirs, ncomp = k)), ignore_attr = TRUE)
      expect_equal(predict(ours, k = k), drop(predict(theirs, ncomp = k)), ignore_attr = TRUE)
    }
    found <- pca_validate(ours, data, folds)
    expect_equal(found$predicted_by_k, theirs$validation$pred, ignore_attr = TRUE)
  }
})

test_that("with all components it is least squares", {
  formula <- mpg ~ log(disp) + poly(hp, 2) + wt:qsec
  theirs <- lm(formula, mtcars)
  for (center in c(TRUE, FALSE)) {
    ours <- pca_regress(formula, mtcars, 4, center = center)
    expect_equal(coef(ours), coef(theirs))
    expect_equal(fitted(ours), fitted(theirs))
    expect_equal(residuals(ours), residuals(theirs))
    expect_equal(predict(ours, mtcars[3:1, 11:2]), predict(theirs, mtcars[3:1, ]))
    expect_equal(summary(ours)$table$r_squared[5], summary(theirs)$r.squared)
  }
})

test_that("the training error is that of each smaller model", {
  model <- pca_regress(mpg ~ ., mtcars, 4, scale = TRUE)
  errors <- vapply(1:4, function(k) sqrt(mean((predict(model, k = k) - mtcars$mpg)^2)), 0)
  expect_equal(model$rmse$training, c(sd(mtcars$mpg) * sqrt(31 / 32), errors))
})

test_that("set.seed() repeats the choice of k at any thread count", {
  data <- regression_frame(random_matrix(2000, 30))
  choose <- function(threads) {
    withr::local_options(ferropca.threads = threads)
    withr::with_seed(3, pca_regress(y ~ ., data, rule = "minimum"))
  }
  model <- choose(2)
  expect_identical(model$k, which.min(model$rmse$validated[-1]))
  expect_identical(choose(2), model, ignore_attr = TRUE)
  expect_equal(choose(1)$rmse, model$rmse)
  expect_equal(withr::with_seed(3, pca_validate(model, data, 10))$rmse, model$rmse[-3])
  expect_identical(pca_regress(y ~ ., data, max_k = 2, folds = rep(1:2, 1000))$rmse$k, 0:2)
})

test_that("k is the smallest within one standard error of the least error", {
  withr::local_seed(1)
  spared <- 0
  for (responses in c(1, 4)) {
    x <- random_matrix(700, 25) * rep(25:1, each = 700)
    y <- scale(x) %*% matrix(rnorm(25 * responses) / (1:25), 25) + rnorm(700 * responses)
    data <- data.frame(x = I(x), y = I(y * rep(10^(1:responses), each = 700)))
    for (folds in list("loo", rep_len(1:3, 700))) {
      model <- pca_regress(y ~ x, data, folds = folds)
      errors <- pca_validate(model, data, folds)$predicted_by_k - c(data$y)
      losses <- apply(sweep(errors^2, 2, apply(data$y, 2, var), `/`), c(1, 3), sum)
      best <- which.min(colMeans(losses))
      bound <- mean(losses[, best]) + sd(losses[, best]) / sqrt(700)
      expect_identical(model$k, min(which(colMeans(losses) <= bound)))
      spared <- spared + best - model$k
      expect_identical(pca_regress(y ~ x, data, folds = folds, rule = "minimum")$k, unname(best))
    }
  }
  expect_gt(spared, 0)
})

test_that("on real spectra the default is about what pls selects, and predicts new rows", {
  skip_if_not_installed("pls")
  data <- pls::gasoline
  model <- pca_regress(octane ~ NIR, data[1:50, ], folds = "loo")
  theirs <- pls::pcr(octane ~ NIR, 20, data = data[1:50, ], validation = "LOO")
  expect_lte(abs(model$k - pls::selectNcomp(theirs, "onesigma")), 1)
  expect_lt(pca_validate(model, data[51:60, ])$rmsep, 0.25)
})

test_that("new spectra may come as a bare matrix", {
  x <- random_matrix(30, 8)
  snv <- function(spectra) t(scale(t(spectra)))
  for (spectra in list(x, unname(x))) {
    data <- data.frame(y = x[, 1], NIR = I(spectra))
    for (formula in c(y ~ NIR, y ~ ., y ~ snv(NIR))) {
      model <- pca_regress(formula, data, 3)
      expected <- unname(predict(model, data[1:4, ]))
      expect_equal(unname(predict(model, x[1:4, ])), expected)
      expect_equal(unname(predict(model, unname(x[1:4, ]))), expected)
      expect_equal(unname(predict(model, x[2, ])), expected[2])
      expect_ferropca_error(predict(model, unname(x[, -1])), "8 columns, as `NIR` had, not 7")
    }
  }
  model <- pca_classify(y > 0 ~ NIR, data.frame(y = x[, 1], NIR = I(x)), 3)
  expect_equal(predict(model, x[, 8:1]), predict(model), ignore_attr = TRUE)
  expect_equal(predict(model, as.data.frame(x)), predict(model), ignore_attr = TRUE)
  expect_ferropca_error(predict(model, x[, -2]), "lacks 1 column: `v2`")
  y <- x[, 1]
  outside <- pca_regress(y ~ x, k = 3)
  expect_equal(predict(outside, x), predict(outside), ignore_attr = TRUE)
})

test_that("a search that ends too soon says so", {
  x <- random_matrix(400, 120)
  data <- data.frame(x, y = rowSums(x))
  expect_message(pca_regress(y ~ ., data, folds = rep(1:2, 200)), "max_k")
})

test_that("components without variance are never used", {
  x <- random_matrix(30, 3) + 1e6
  data <- regression_frame(cbind(x, total = rowSums(x)))
  expect_message(model <- pca_regress(y ~ ., data, 4), "only 3 components")
  expect_equal(fitted(model), fitted(lm(y ~ I(x - 1e6), data)), ignore_attr = TRUE)
  searched <- pca_regress(y ~ ., data, folds = "loo")
  expect_identical(searched$rmse$validated[5], searched$rmse$validated[4])
})

test_that("offsets and magnitudes change nothing but the units", {
  data <- regression_frame(round(random_matrix(40, 4) * 1024) / 1024)
  base <- pca_regress(y ~ ., data, folds = "loo")
  shifted <- cbind(data[1:4] + 2^30, data[5])
  expect_equal(predict(pca_regress(y ~ ., shifted, folds = "loo"), shifted), predict(base, data))
  for (size in c(1e-150, 1e150)) {
    model <- pca_regress(y ~ ., data * size, folds = "loo")
    expect_equal(coef(model)[-1], coef(base)[-1])
    expect_equal(model$rmse[3:4] / size, base$rmse[3:4])
  }
})

test_that("bad input is refused by name", {
  expect_ferropca_error(pca_regress(Species ~ ., iris), "pca_classify")
  expect_ferropca_error(pca_regress(Ozone ~ Wind, airquality), "missing or infinite in row 5")
  expect_ferropca_error(pca_regress(Wind ~ ., airquality), "Row 5 of column `Ozone`")
  expect_ferropca_error(pca_regress(mpg ~ ., mtcars, 2, folds = 3), "pca_validate")
  expect_ferropca_error(pca_regress(mpg ~ ., mtcars, ncomp = 2), "Use `k`")
  expect_ferropca_error(pca_regress(mpg ~ ., mtcars[1:2, ]), "at least 3 rows")
  expect_ferropca_error(pca_regress(y ~ x, data.frame(x = 1, y = 1:5)), "do not vary")
  model <- pca_regress(mpg ~ ., mtcars, 2)
  expect_ferropca_error(predict(model, mtcars[-2]), "lacks 1 column: `cyl`")
  expect_ferropca_error(predict(model, replace(mtcars, "wt", NA)), "column `wt`")
  expect_ferropca_error(predict(model, mtcars, k = 3), "only 2")
})

test_that("it prints", {
  model <- pca_regress(mpg ~ ., mtcars, scale = TRUE, folds = "loo")
  expect_snapshot(model)
  expect_snapshot(summary(model))
})

test_that("a matrix column's model takes new rows that are sparse or packed", {
  skip_if_not_installed("Matrix")
  x <- simulate_genotypes(40, 12)
  data <- data.frame(y = x[, 1] + seq_len(40) / 40, G = I(x))
  for (formula in c(y ~ G, y ~ sqrt(G))) {
    model <- pca_regress(formula, data, 3)
    expected <- unname(fitted(model))
    expect_equal(unname(predict(model, as_bed(x[, 12:1]))), expected)
    expect_equal(unname(predict(model, Matrix::Matrix(unname(x), sparse = TRUE))), expected)
    expect_ferropca_error(predict(model, as_bed(x[, -3])), "lacks 1 column: `rs3`")
  }
})
