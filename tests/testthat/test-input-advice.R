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

test_that("t() of a table with several columns of text, and missing values", {
  withr::local_options(cli.condition_width = Inf)
  x <- data.frame(gene = names(airquality), kind = "weather", t(airquality), row.names = NULL)
  expect_identical(advised_code(pca_fit(t(x)), "^`variables"), str2lang('variables = "rows"'))
  fit <- suppressMessages(pca_fit(x, variables = "rows", missing = "omit"))
  expect_equal(fit$rotation, pca_fit(airquality, missing = "omit")$rotation)
})

test_that("functions without a `missing` argument do not advise one of their own", {
  x <- airquality[1:4]
  expect_ferropca_error(pca_cluster(x), "cluster a fit from `pca_fit")
  expect_ferropca_error(pca_cluster(x, distance = "mahalanobis"), "cluster a fit from `pca_fit")
  expect_s3_class(pca_cluster(pca_fit(x, 2, missing = "em")), "hclust")
  expect_ferropca_error(pca_line(x), "is missing \\(NA or NaN\\).\n[^\n]*`na.omit")
  expect_ferropca_error(pca_line(Ozone ~ Wind, x), "in row 5.\n[^\n]*`na.omit")
  skip_if_not_installed("arrow")
  expect_ferropca_error(pca_cluster(arrow::arrow_table(x), of = "variables"), "variables of a fit")
})

test_that("what only stands for rows is refused with a way to get them", {
  fit <- pca_fit(USArrests, 2)
  expect_ferropca_error(pca_fit("study.bed"), "read it first")
  expect_ferropca_error(pca_retain(pca_moments(USArrests)), "A summary does not keep them")
  skip_if_not_installed("arrow")
  expect_ferropca_error(pca_outliers(fit, newdata = arrow::arrow_table(USArrests)), "collect")
})

test_that("slips in a formula or an argument are named", {
  fit <- pca_fit(iris, supplementary = "Species")
  expect_ferropca_error(pca_groups(fit, Species), "put its name in quotes")
  expect_ferropca_error(pca_associate(fit, Species), "put its name in quotes")
  expect_ferropca_error(pca_fit(~ log(.), USArrests), "dot inside a function")
  expect_ferropca_error(pca_impute(~ Ozone + Wind, airquality), "write `data = `")
  expect_ferropca_error(pca_fit(iris, id = rownames(iris)), "Check the names in `id`")
  expect_ferropca_error(pca_fit(iris, supplementary = iris$Species), "must be a data frame, ")
  expect_ferropca_error(pca_fit(iris, select = character()), "No column of `x` is left")
  expect_ferropca_error(pca_fit(t(mtcars), variables = "rows", select = "Valiant"), "names rows")
  bed <- as_bed(simulate_genotypes(32, 5))
  expect_ferropca_error(pca_regress(mpg ~ bed, mtcars, 2), "Give it as `data`")
  expect_s3_class(pca_regress(mtcars$mpg ~ ., bed, 2), "ferropca_regress")
})

test_that("a package of Bioconductor's is not said to be on CRAN", {
  skip_if(rlang::is_installed("BiocSingular"))
  expect_ferropca_error(FerropcaParam(), 'BiocManager::install\\("BiocSingular"')
})
