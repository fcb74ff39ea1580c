test_that("results that are lists give their main table", {
  fit <- pca_fit(USArrests, k = 2, scale = TRUE)
  expect_identical(as.data.frame(summary(fit)), pca_variance(fit))

  retention <- pca_retain(random_matrix(8, 20), rules = c("kaiser", "bartlett"))
  table <- as.data.frame(retention)
  expect_equal(table[1:2], retention$rules)
  expect_identical(nzchar(table$note), c(FALSE, TRUE))
  expect_identical(as.data.frame(pca_retain(USArrests, rules = "elbow"))$note, "")

  suitability <- pca_suitability(USArrests)
  expect_equal(
    as.data.frame(suitability),
    data.frame(variable = names(USArrests), msa = unname(suitability$msa))
  )
  rotated <- pca_rotate(fit)
  expect_equal(as.matrix(as.data.frame(rotated)[-1]), rotated$loadings, ignore_attr = TRUE)

  confusion <- as.data.frame(pca_validate(pca_classify(Species ~ ., iris), iris))
  expect_named(confusion, c("observed", levels(iris$Species)))
  expect_equal(confusion$versicolor, c(0, 48, 1))

  model <- pca_regress(mpg ~ ., mtcars, k = 2)
  expect_identical(as.data.frame(summary(model)), summary(model)$table)
  expect_equal(as.data.frame(pca_validate(model, mtcars))$k, 0:2)
})

test_that("kable() takes every table, with a line for each row", {
  skip_if_not_installed("knitr")
  fit <- suppressMessages(pca_fit(iris, k = 2, scale = TRUE))
  results <- list(
    pca_variance(fit),
    pca_variables(fit),
    pca_individuals(fit),
    pca_groups(fit, "Species"),
    pca_outliers(fit),
    pca_explain(fit, iris[1, ]),
    summary(fit),
    pca_rotate(fit),
    pca_suitability(USArrests),
    pca_retain(USArrests, rules = c("kaiser", "elbow"))
  )
  for (result in results) {
    expect_length(knitr::kable(result, "pipe"), nrow(as.data.frame(result)) + 2)
  }
})

test_that("a summary knits as a table, and no name from the data takes effect in it", {
  skip_if_not_installed("knitr")
  fit <- pca_fit(cbind(USArrests, "<b>" = "x"), k = 2, scale = TRUE, id = "<b>")
  page <- knitr::knit(text = c("```{r, echo = FALSE}", "summary(fit)", "```"), quiet = TRUE)
  expect_match(page, "[|]PC1 +[|] +1.575[|] +2.48[|] +62.0%[|] +62.0%[|]")
  expect_no_match(page, "##|<b>")
})
