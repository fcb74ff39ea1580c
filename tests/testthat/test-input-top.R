top_names <- function(...) rownames(pca_fit(...)$rotation)

test_that("top keeps the variables of largest variance, in their order", {
  x <- skewed_counts(40, 60)
  largest <- sort(order(apply(x, 2, var), decreasing = TRUE)[1:10])
  fit <- pca_fit(x, top = 10, scale = TRUE)
  expect_same_fit(fit, pca_fit(x[, largest], scale = TRUE))
  expect_equal(predict(fit, x), fit$x)
  expect_equal(
    predict(pca_fit(unname(x), 2, top = 10), unname(x)),
    unname(pca_fit(x, 2, top = 10)$x),
    ignore_attr = TRUE
  )
  expect_identical(top_names(x, top = 100), colnames(x))
  expect_same_fit(pca_fit(x, top = 10, center = unname(colMeans(x))), pca_fit(x[, largest]))
})

test_that("top comes after select, and skips missing values and rows of no weight", {
  x <- cbind(a = c(1, 2, 3, 400), b = c(10, 30, 20, NA), c = c(1, 5, 9, 2), d = NA, e = 1:4 * 99)
  expect_identical(top_names(x, select = c(1, 3), top = 1), "a")
  chosen <- function(...) suppressMessages(top_names(x, select = 1:4, missing = "mean", ...))
  expect_identical(chosen(top = 2), c("a", "b"))
  expect_identical(chosen(top = 2, weights = c(1, 1, 1, 0)), c("b", "c"))
  expect_true(is.na(suppressMessages(pca_fit(x, select = 2:3, top = 1))$x[4]))
})

test_that("ties go to the first, and an infinite value is not hidden", {
  values <- sqrt(1:50)
  expect_identical(
    top_names(cbind(a = values, b = rev(values), c = sample(values)), top = 2),
    c("a", "b")
  )
  expect_error(pca_fit(cbind(a = 1:3, b = c(0, Inf, 0), c = 3:1), top = 1), "Inf")
  expect_error(pca_fit(USArrests, top = 0), class = "ferropca_error")
})
