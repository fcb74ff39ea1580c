# The text that a plot draws, which also shows that it leaves the device's layout as it was.
drawn_text <- function(x, ...) {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, compress = FALSE, useKerning = FALSE, code = {
    expect_identical(expect_silent(expect_invisible(plot(x, ...))), x)
    expect_identical(par("mfrow"), c(1L, 1L))
  })
  lines <- grep(") Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  gsub("\\", "", sub("^[^(]*[(](.*)[)] Tj$", "\\1", lines), fixed = TRUE)
}

expect_drawn <- function(text, x, ...) {
  expect_identical(setdiff(text, drawn_text(x, ...)), character())
}

test_that("lines and planes are drawn beside least squares", {
  expect_drawn(c("Orthogonal", "Least squares", "speed", "Feet"), pca_line(cars), ylab = "Feet")
  expect_drawn("Volume", pca_line(trees), theta = 10)
  expect_drawn("Volume", pca_line(trees, 1))
  expect_drawn("Orthogonal residual", pca_line(USArrests))
  expect_drawn("Orthogonal", pca_line(cbind(x = 2, y = 1:5)))
  expect_drawn("Orthogonal", pca_line(cbind(x = 2, y = 1:5, z = c(1, 3, 2, 5, 9))))
})

test_that("a regression shows its error against k", {
  model <- pca_regress(mpg ~ ., mtcars, folds = "loo")
  expect_drawn(c("RMSE of mpg", "Cross-validated", "Fitted rows"), model)
  several <- pca_regress(cbind(mpg, qsec) ~ ., mtcars, 3)
  expect_drawn(c("mpg", "qsec", "Cross-validated"), pca_validate(several, mtcars))
})

test_that("classifiers and their validation are drawn", {
  model <- pca_classify(Species ~ ., iris)
  expect_drawn(c("LD1 (99.1% of the separation)", "setosa"), model)
  expect_drawn("Rings: misclassified rows, 3 of 150 (2.0%).", model)
  expect_drawn(c("Error: 3 of 150 (2.0%)", "48"), pca_validate(model, iris))
  expect_drawn("Row", pca_classify(am ~ mpg + wt, mtcars, method = "qda"))
  simca <- pca_classify(Species ~ ., iris, c(2, 2, 4), method = "simca")
  expect_drawn(c("Distance to setosa", "Distance to versicolor"), simca)
  expect_drawn("Root of T2 over its limit, for virginica", simca, classes = "virginica")
  expect_ferropca_error(plot(simca, classes = "rose"), "one or two of")
  expect_ferropca_error(plot(model, classes = "setosa"), "only to SIMCA")
})
