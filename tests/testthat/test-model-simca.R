test_that("each class is judged as pca_outliers() judges new rows of its own fit", {
  model <- pca_classify(Species ~ ., iris, 1:3, method = "simca", scale = TRUE, level = 0.9)
  found <- predict(model, iris)
  expect_identical(found, predict(model))
  for (class in 1:3) {
    fit <- pca_fit(iris[as.integer(iris$Species) == class, 1:4], class, scale = TRUE)
    expected <- pca_outliers(fit, newdata = iris, level = 0.9)
    expect_equal(model$fits[[class]]$rotation, fit$rotation)
    expect_equal(found$t2[, class], expected$t2)
    expect_equal(found$q[, class], expected$q)
    limits <- model$limits[class, ]
    expect_equal(limits$t2, attr(expected, "limits")$t2)
    expect_equal(limits$q, attr(expected, "limits")$q)
    expect_equal(found$distance[, class]^2, pmax(expected$t2 / limits$t2, expected$q / limits$q))
    expect_identical(found$member[, class], !expected$outlier)
  }
})

test_that("a row may belong to several classes or none", {
  model <- pca_classify(Species ~ ., iris, 2, method = "simca")
  found <- predict(model, rbind(iris[1:4], 20))
  expect_setequal(rowSums(found$member), 0:2)
  expect_identical(is.na(found$class), rowSums(found$member) == 0)
  expect_true(all(found$member[cbind(1:151, found$class)], na.rm = TRUE))
  single <- pca_classify(Species ~ ., iris[1:50, ], 4, method = "simca")
  expect_false(any(predict(single, iris[51:150, ])$member))
})

test_that("a class accepts about `level` of its own new rows, on wide data too", {
  withr::local_seed(1)
  share <- function(n, p, k, level) {
    noise <- matrix(rnorm(1000 * p), 1000)
    accepted <- function(scale) {
      loadings <- 3:2 * matrix(rnorm(2 * p), 2)
      draw <- function(noise) matrix(rnorm(2 * nrow(noise)), ncol = 2) %*% loadings + noise
      class <- rep("a", n)
      rows <- draw(matrix(rnorm(n * p), n))
      model <- pca_classify(class ~ ., rows, k, method = "simca", scale = scale, level = level)
      mean(predict(model, draw(noise[sample(1000, 100), ]))$member)
    }
    mean(vapply(rep(c(TRUE, FALSE), 100), accepted, 0))
  }
  expect_lt(abs(share(200, 10, 2, 0.95) - 0.95), 0.01)
  expect_lt(abs(share(200, 10, 2, 0.8) - 0.8), 0.025)
  # With `k = 4`, two components follow noise.
  for (k in c(2, 4)) {
    expect_lt(abs(share(30, 500, k, 0.95) - 0.95), 0.02)
    expect_lt(abs(share(30, 500, k, 0.8) - 0.8), 0.025)
  }
})

test_that("verdicts do not depend on the data's magnitude", {
  verdicts <- function(size) {
    predict(pca_classify(iris$Species ~ ., iris[1:4] * size, 2, method = "simca"))$distance
  }
  expect_equal(verdicts(1e-150), verdicts(1))
  expect_equal(verdicts(1e150), verdicts(1))
})

test_that("validation agrees with refitting the whole model", {
  data <- class_frame(32, 6)
  fit <- function(rows) pca_classify(class ~ ., data[rows, ], 2, method = "simca", scale = TRUE)
  for (folds in list(seq_len(32), rep(1:4, each = 8))) {
    found <- pca_validate(fit(1:32), data, folds)
    refits <- lapply(unique(folds), \(f) predict(fit(folds != f), data[folds == f, ])$distance)
    expect_equal(found$distance, do.call(rbind, refits), ignore_attr = TRUE)
    expect_equal(sum(found$confusion[, "(none)"]), sum(is.na(found$predicted)))
    expect_equal(found$accepted["b", "a"], mean(found$member[data$class == "b", "a"]))
  }
})

test_that("a large class's rows get their own T2 and Q, and limits that they had no part in", {
  skip_if_not_installed("Matrix")
  dense <- replace(class_frame(230, 5, classes = 1)[1:5], cbind(7, 2), 1e5)
  sparse <- withr::with_seed(1, Matrix::rsparsematrix(230, 300, 0.05))
  cases <- list(list(dense, TRUE, FALSE), list(dense + 3, FALSE, TRUE), list(sparse, TRUE, FALSE))
  for (case in cases) {
    x <- case[[1]]
    fit <- function(rows) {
      class <- rep("a", 230)[rows]
      pca_classify(class ~ ., x[rows, ], 2, method = "simca", center = case[[2]], scale = case[[3]])
    }
    found <- pca_validate(fit(1:230), x)
    for (row in c(7, 100, 201)) {
      alone <- predict(fit(-row), x[row, , drop = FALSE])
      expect_equal(found$t2[[row]], alone$t2[[1]], tolerance = 1e-6)
      expect_equal(found$q[[row]], alone$q[[1]], tolerance = 1e-6)
      limits <- fit(1:230 %% 200 != row %% 200)$limits
      expect_equal(found$distance[[row]]^2, max(found$t2[row] / limits$t2, found$q[row] / limits$q))
    }
  }
})

test_that("a test set may have classes that the model lacks", {
  model <- pca_classify(Species ~ ., iris[51:80, ], 2, method = "simca")
  test <- iris[-(51:80), ]
  found <- pca_validate(model, test)
  member <- predict(model, test)$member[, 1]
  own <- test$Species == "versicolor"
  expect_equal(found$sensitivity, c(versicolor = mean(member[own])))
  expect_equal(found$specificity, c(versicolor = mean(!member[!own])))
  expect_equal(found$error, mean(member != own))
  expect_identical(dim(found$confusion), c(3L, 2L))
  expect_equal(pca_validate(model, iris, 5)$accepted["setosa", ], 0)
})

test_that("predictions convert to a data frame", {
  for (method in c("simca", "lda")) {
    found <- predict(pca_classify(Species ~ ., iris, 2, method = method), iris[c(1, 51), ])
    table <- as.data.frame(found)
    expect_identical(table$class, found$class)
    expect_identical(table$distance.setosa, unname(found$distance[, "setosa"]))
  }
})

test_that("bad input is refused by name", {
  simca <- function(data, ...) pca_classify(class ~ ., data, ..., method = "simca")
  expect_ferropca_error(simca(tree_growth), "needs `k`")
  expect_ferropca_error(simca(tree_growth, 2), "Class `a` is too small.*`k = 1`")
  expect_ferropca_error(simca(tree_growth, 1:2), "each class")
  expect_ferropca_error(simca(tree_growth, 1, prior = 1), "does not apply")
  expect_identical(simca(tree_growth, c(B = 1, a = 1, A = 2))$k, c(A = 2L, a = 1L, B = 1L))
  expect_ferropca_error(pca_validate(simca(tree_growth, 1), tree_growth), "Class `a`.*needs 4")
  flat <- transform(tree_growth, y03 = ifelse(class == "B", 1, y03))
  expect_ferropca_error(simca(flat, 1, scale = TRUE), "class `B`")
  expect_ferropca_error(predict(simca(tree_growth, 1), replace(tree_growth, 2, NA)), "`y04`")
})

test_that("a variant that is constant in one class is refused by name", {
  withr::local_seed(1)
  x <- data.frame(matrix(rbinom(480, 2, 0.4), 60), class = gl(2, 30))
  x$X3[1:30] <- 0L
  expect_error(
    pca_classify(class ~ ., x, k = 2, method = "simca", scale = "binomial"),
    "class `1`.*`X3`",
    class = "ferropca_constant"
  )
})
