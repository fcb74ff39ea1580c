# The advice in an error must work when it is followed, so these run the code that it gives.

advised_code <- function(code, pattern) {
  text <- cli::ansi_strip(conditionMessage(expect_ferropca_error(code)))
  quoted <- regmatches(text, gregexpr("`[^`]+`", text))[[1]]
  str2lang(gsub("`", "", grep(pattern, quoted, value = TRUE)[1]))
}

test_that("answers that are factors or text", {
  withr::local_options(cli.condition_width = Inf)
  answers <- c("never", "seldom", "often", "always")
  numbers <- as.data.frame(matrix(withr::with_seed(1, sample(4, 120, TRUE)), 30))
  expected <- pca_fit(numbers)$sdev
  for (as_item in list(identity, factor, function(text) factor(text, answers, ordered = TRUE))) {
    x <- as.data.frame(lapply(numbers, function(codes) as_item(answers[codes])))
    advice <- advised_code(pca_fit(x), "^`match")
    expect_equal(pca_fit(as.data.frame(lapply(x, function(column) eval(advice))))$sdev, expected)
    expect_identical(advised_code(fast_prcomp(x), "^`match"), advice)
  }
  expect_message(pca_fit(cbind(x, age = 20 + (1:30)^2)), "ordered answers")
  x <- as.data.frame(lapply(2 * numbers, factor))
  advice <- advised_code(pca_fit(x), "^`as.numeric")
  expect_equal(pca_fit(as.data.frame(lapply(x, function(column) eval(advice))))$sdev, 2 * expected)
})

test_that("t() of a table with a column of names", {
  withr::local_options(cli.condition_width = Inf)
  table <- data.frame(gene = names(USArrests), t(USArrests), row.names = NULL)
  for (x in list(t(table), as.data.frame(t(table)))) {
    advice <- advised_code(pca_fit(x), "^`t\\(data")
    expect_equal(pca_fit(eval(advice))$rotation, pca_fit(USArrests)$rotation)
  }
  expect_ferropca_error(pca_fit(as.matrix(iris)), "Give the data frame")
})

test_that("new rows that are transposed", {
  withr::local_options(cli.condition_width = Inf)
  x <- as.matrix(USArrests)
  listed <- data.frame(gene = colnames(x), t(x), row.names = NULL)
  cases <- list(list(x, t(x)), list(x, listed), list(unname(x), unname(t(x))))
  for (case in cases) {
    fit <- pca_fit(case[[1]])
    newdata <- case[[2]]
    advice <- advised_code(predict(fit, newdata), "^`t\\(")
    expect_equal(unname(predict(fit, eval(advice))), unname(fit$x))
  }
})

test_that("an empty column, for a twin", {
  expect_ferropca_error(fast_prcomp(cbind(USArrests, X = NA)), "wholly missing: `X`.*\n.*Remove it")
})

test_that("an infinite value is not sent to the methods for missing ones", {
  x <- USArrests
  x$Rape[2] <- log(0)
  for (verb in list(pca_fit, pca_retain, pca_cluster, pca_moments, fast_prcomp)) {
    expect_ferropca_error(verb(x), "is -Inf.*\n.*replace the value")
  }
})
