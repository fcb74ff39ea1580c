test_that("labels are set aside and kept", {
  data <- cbind(iris, day = as.Date("2020-01-01") + 1:150, note = "a")
  expect_message(fit <- pca_fit(data), "`Species`, `day`, and `note`")
  expect_equal(fit$x, pca_fit(iris[1:4])$x)
  expect_identical(fit$details$aside, data[5:7])
})

test_that("id columns label rows, in data frames and matrices", {
  data <- data.frame(code = 100000 + 1:50, USArrests, row.names = NULL)
  for (x in list(data, as.matrix(data))) {
    fit <- pca_fit(x, id = "code")
    expect_identical(rownames(fit$rotation), names(USArrests))
    expect_identical(rownames(fit$x)[1], "100001")
  }
  expect_identical(rownames(predict(pca_fit(data, id = 1), data[3, ])), "100003")
  expect_ferropca_error(pca_fit(data, id = "cod"), "`cod`")
})

test_that("numbers read as text are an error that names column, value and cause", {
  with_column <- function(text) data.frame(a = seq_along(text), height = text)
  expect_ferropca_error(
    pca_fit(with_column(c("1,5", "2,25", "3"))),
    "`height`.*\n.*\"1,5\".*\n.*decimal comma"
  )
  expect_ferropca_error(pca_fit(with_column(c("1.5", "n/a", "3"))), "na.strings = \"n/a\"")
  expect_ferropca_error(pca_fit(with_column(c("1,500.2", "12,000", "3"))), "thousands")
  expect_ferropca_error(pca_fit(with_column(c("cm", "1", "2"))), "units line")
  expect_ferropca_error(pca_fit(with_column(c("12%", "1%", "2%"))), "symbols")
  expect_ferropca_error(pca_fit(with_column(c("1", "2", "3"))), "as.numeric")
  expect_ferropca_error(pca_fit(with_column(factor(c("1,5", "2,25", "3")))), "decimal comma")
  expect_ferropca_error(pca_fit(with_column(c(1:5000, "see note"))), "Row 5001")
  expect_no_error(pca_fit(with_column(c("001", "002", "003")), id = "height"))
  for (labels in list(
    factor(c(4, 6, 8)),
    c("2020-01-02", "01.02.2020", "1/2/20"),
    c("S1", "S2", "S3"),
    c("1a", "2b", "3c")
  )) {
    expect_message(pca_fit(with_column(labels)), "Set aside")
  }
})

test_that("odd names stay text in messages", {
  for (name in c("%s%n", "{stop('no')}", "a}", iconv("h\u00f6he", "UTF-8", "latin1"), "h\xf6he")) {
    data <- stats::setNames(data.frame(1:3, c(1, NA, 2)), c("a", name))
    expect_ferropca_error(pca_fit(data), "Row 2 of column")
    data[[2]] <- 1
    expect_ferropca_error(pca_fit(data, scale = TRUE), "constant column")
    expect_output(print(pca_fit(data)), "Loadings")
  }
})

test_that("distances and arrays are not taken for rows and columns", {
  expect_ferropca_error(pca_fit(dist(USArrests)), "not their distances")
  expect_ferropca_error(pca_retain(iris3), "3 dimensions")
})

test_that("new rows in a matrix are labelled by their id", {
  x <- cbind(as.matrix(USArrests), code = 101:150)
  fit <- pca_fit(x, id = "code")
  expect_equal(predict(fit, x[, 5:1]), fit$x)
})

test_that("a named vector is a row for a fit of one variable too", {
  fit <- pca_fit(cars["speed"])
  expect_equal(as.vector(predict(fit, c(dist = 1, speed = 20))), 20 - mean(cars$speed))
})

test_that("an index that no longer counts the rows is fitted, with a message", {
  x <- data.frame(Idx = 1:50, USArrests, row.names = NULL)
  filtered <- data.frame(x[x$Murder > 5, ], row.names = NULL)
  for (data in list(filtered, scale(x), pca_moments(filtered))) {
    expect_message(fit <- pca_fit(data), "Kept `Idx` as data", class = "ferropca_index")
    expect_identical(rownames(fit$rotation), names(x))
  }
  expect_message(pca_fit(filtered, variables = "rows"), class = "ferropca_index")
  expect_silent(fit <- pca_fit(filtered, id = "Idx"))
  expect_equal(fit$rotation, pca_fit(filtered[-1])$rotation)
  expect_silent(pca_fit(filtered, select = names(x)))
  expect_silent(pca_fit(data.frame(X = quakes$lat, Y = quakes$long)))
})

test_that("a counter is known by the names that DuckDB and Spark give a column without a header", {
  for (name in c("column0", "column00", "_c0")) {
    x <- stats::setNames(cbind(1:50, USArrests), c(name, names(USArrests)))
    expect_message(fit <- pca_fit(x), "only counts the rows")
    expect_equal(fit$rotation, pca_fit(USArrests)$rotation)
  }
  expect_silent(pca_fit(data.frame(column0 = 1:50, column1 = USArrests$Murder)))
})
