test_that("LDA and QDA agree with MASS", {
  skip_if_not_installed("MASS")
  data <- class_frame(90, 20)
  new <- class_frame(12, 20, seed = 5)
  for (prior in list(c(46, 22, 22) / 90, c(0.1, 0.3, 0.6))) {
    for (method in c("qda", "lda")) {
      ours <- pca_classify(class ~ ., data, method = method, prior = prior)
      theirs <- getExportedValue("MASS", method)(class ~ ., data, prior = prior)
      expect_equal(ours$means, theirs$means)
      expect_identical(predict(ours, new[21:1])$class, predict(theirs, new)$class)
      expect_equal(predict(ours, new)$posterior, predict(theirs, new)$posterior, ignore_attr = TRUE)
    }
    expect_equal(ours$svd, theirs$svd)
    expect_equal(signed_like(ours$scaling, theirs$scaling), theirs$scaling)
    scores <- predict(theirs)$x
    expect_equal(signed_like(ours$scores, scores), scores, ignore_attr = TRUE)
  }
})

test_that("the trees give the reference values", {
  model <- pca_classify(class ~ ., tree_growth)
  expect_equal(model$svd, c(4.399234158, 0.6457376318))
  expect_equal(
    predict(model)$posterior[5, ],
    c(A = 0.1961163343, a = 0.3533366016, B = 0.4505470641)
  )
  expect_identical(which(predict(model)$class != tree_growth$class), 5L)
  qda <- pca_classify(class ~ ., tree_growth, 2, method = "qda")
  expect_identical(predict(qda)$class, tree_growth$class)
})

test_that("posteriors and distances are those of normal classes, on variables or scores", {
  data <- class_frame(1500, 6)
  x <- as.matrix(data[1:6])
  scores <- prcomp(x, scale. = TRUE, rank. = 3)$x
  for (method in c("lda", "qda")) {
    both <- function(...) {
      found <- predict(pca_classify(class ~ ., data, ..., method = method), data)
      unname(cbind(found$posterior, found$distance))
    }
    expect_equal(both(), normal_verdicts(x, data$class, x, method))
    expect_equal(both(k = 3, scale = TRUE), normal_verdicts(scores, data$class, scores, method))
  }
})

test_that("offsets and magnitudes change nothing", {
  data <- class_frame()
  x <- round(data[1:5] * 1024) / 1024
  posterior <- function(x) {
    data[1:5] <- x
    pca_validate(pca_classify(class ~ ., data, method = "qda"), data)$posterior
  }
  for (changed in list(x + 2^30, x * 1e150, x * 1e-150, x * rep(10^(-2:2 * 20), each = 60))) {
    expect_equal(posterior(changed), posterior(x), tolerance = 1e-11)
  }
})

test_that("classes may be text, logicals or codes, and priors go by name", {
  expect_identical(pca_classify(Species ~ ., iris[1:100, ])$levels, c("setosa", "versicolor"))
  expect_identical(pca_classify(cyl ~ mpg + wt, mtcars)$levels, c("4", "6", "8"))
  expect_identical(pca_classify(am == 1 ~ mpg, mtcars)$levels, c("FALSE", "TRUE"))
  model <- pca_classify(as.character(am) ~ mpg, mtcars, prior = c("1" = 0.9, "0" = 0.1))
  expect_equal(model$prior, c("0" = 0.1, "1" = 0.9))
  expect_length(predict(model, mtcars[0, ])$class, 0)
})

test_that("a small class or a singular covariance is named, with a k that works", {
  expect_ferropca_error(
    pca_classify(class ~ ., tree_growth, method = "qda"),
    "Class `a` is too small.*needs 4.*`k = 2`"
  )
  expect_ferropca_error(pca_classify(class ~ ., class_frame(12, 30)), "at most 9")
  expect_identical(pca_classify(class ~ ., class_frame(12, 30), 9)$k, 9L)
  data <- transform(class_frame(), total = v1 + v2)
  expect_ferropca_error(pca_classify(class ~ ., data), "pooled.*Column `total`.*at most 5")
  expect_identical(pca_classify(class ~ ., data, 5)$k, 5L)
  data <- transform(class_frame(), v2 = ifelse(class == "b", c(0.3, 0.1 + 0.2, 0.3), v2))
  expect_ferropca_error(pca_classify(class ~ ., data, method = "qda"), "class `b`.*Column `v2`")
})

test_that("the k that a singular covariance suggests works at once", {
  data <- class_frame()
  data[data$class == "c", 1:5] <- data[data$class == "c", 1:5][rep(1:3, 5), ]
  expect_ferropca_error(pca_classify(class ~ ., data, 4, method = "qda"), "class `c`.*at most 2")
  expect_identical(pca_classify(class ~ ., data, 2, method = "qda")$k, 2L)
})

test_that("dependence is found behind nearly collinear columns", {
  for (seed in 1:10) {
    data <- transform(class_frame(seed = seed), near = v1 + 1e-4 * v2, v2 = NULL)
    data$hidden <- (data$near - data$v1) * 1e4
    expect_error(pca_classify(class ~ ., data), "`hidden`", class = "ferropca_singular")
  }
})

test_that("bad input is refused by name", {
  expect_ferropca_error(pca_classify(mpg ~ ., mtcars), "pca_regress")
  expect_ferropca_error(pca_classify(Species ~ ., iris[1:50, ]), "at least 2 classes")
  expect_ferropca_error(pca_classify(replace(Species, 4, NA) ~ ., iris), "row 4")
  expect_ferropca_error(pca_classify(Species ~ ., iris, prior = c(0.5, 0.5)), "each class")
  expect_ferropca_error(pca_classify(Species ~ ., iris, prior = 1:3), "add up to 1")
  expect_ferropca_error(pca_classify(Species ~ ., iris, level = 0.9), "does not apply to LDA")
  for (k in list(NULL, 2)) {
    model <- pca_classify(Species ~ ., iris, k)
    expect_ferropca_error(predict(model, iris[-1]), "`Sepal.Length`")
    expect_ferropca_error(predict(model, replace(iris, 4, Inf)), "column `Petal.Width` is Inf")
    expect_ferropca_error(predict(model, replace(iris, 4, NA)), "column `Petal.Width` is missing")
  }
})

test_that("it prints", {
  expect_snapshot(pca_classify(class ~ ., tree_growth))
  expect_snapshot(pca_classify(class ~ ., tree_growth, method = "qda"), error = TRUE)
})
