test_that("`select` takes names, positions and logicals, for any kind of data", {
  expected <- pca_fit(mtcars[c("mpg", "disp", "hp")])
  for (x in list(mtcars, as.matrix(mtcars))) {
    for (select in list(c("mpg", "disp", "hp"), c(1, 3, 4), 1:11 %in% c(1, 3, 4), -c(2, 5:11))) {
      expect_equal(pca_fit(x, select = select)[1:5], expected[1:5])
    }
  }
  expect_equal(pca_fit(~ . - cyl, mtcars, select = 1:4)$x, expected$x)
  bare <- unname(as.matrix(mtcars))
  fit <- pca_fit(bare, select = c(4, 1, 3))
  expect_equal(predict(fit, bare), fit$x)
  expect_equal(predict(fit, bare[, c(4, 1, 3)]), fit$x)
  expect_ferropca_error(pca_fit(mtcars, select = "weight"), "`weight`")
  expect_ferropca_error(pca_fit(mtcars, select = c(TRUE, FALSE)), "11 logicals")
  expect_ferropca_error(pca_fit(~ mpg + hp, mtcars, select = 1:3), "not both")
})

test_that("supplementary columns are kept, are not fitted, and do not label the rows", {
  expect_silent(fit <- pca_fit(mtcars, scale = TRUE, supplementary = c("cyl", "qsec")))
  expect_equal(fit$x, pca_fit(mtcars[-c(2, 7)], scale = TRUE)$x)
  expect_equal(tail(pca_variables(fit, "qsec", k = 1)$correlation, 1), cor(mtcars$qsec, fit$x[, 1]))
  expect_equal(pca_groups(fit, "cyl"), pca_groups(fit, mtcars$cyl))
})

test_that("row numbers that a program wrote are set aside after rows are filtered out", {
  x <- data.frame(n = 1:50, USArrests)[USArrests$Murder > 5, ]
  rownames(x) <- NULL
  expected <- pca_fit(x[-1])$sdev
  for (name in c("...1", "Unnamed: 0", "row_id")) {
    names(x)[1] <- name
    expect_message(fit <- pca_fit(x), "only counts the rows")
    expect_equal(fit$sdev, expected)
    expect_equal(suppressMessages(pca_fit(pca_moments(x)))$sdev, expected)
  }
  names(x) <- paste0("...", 1:5)
  expect_length(pca_fit(x)$sdev, 5)
})

test_that("new rows need none of the columns that a formula's dot set aside", {
  x <- data.frame(X = 1:150, empty = NA_real_, iris)
  fit <- suppressMessages(pca_fit(~ log(Petal.Width):Sepal.Width + ., x))
  expect_equal(predict(fit, iris[1:4]), fit$x)
  model <- suppressMessages(pca_regress(Sepal.Length ~ . + factor(Species), x, 3))
  expect_equal(predict(model, iris), fitted(model))
})

test_that("a column's name without quotes is an error that says so", {
  expect_error(pca_fit(mtcars, select = c(disp, hp)), '"disp"', class = "ferropca_error")
  expect_error(pca_fit(~., mtcars, weights = wt), '"wt"', class = "ferropca_error")
  expect_error(pca_regress(mpg ~ ., mtcars, 2, id = gear), '"gear"', class = "ferropca_error")
  expect_error(pca_fit(mtcars, id = stop("other")), "^other$")
})

test_that("a row counter is set aside, unless it is asked for", {
  expected <- pca_fit(USArrests)$sdev
  counted <- data.frame(X = 1:50, USArrests, row.names = NULL)
  for (name in c("X", "...1", "id", "row_id", "V1", "Idx")) {
    names(counted)[1] <- name
    for (x in list(counted, as.matrix(counted), counted[50:1, ])) {
      expect_message(fit <- pca_fit(x), "only counts the rows")
      expect_equal(fit$sdev, expected)
    }
    expect_length(pca_fit(counted, select = 1:5)$sdev, 5)
  }
  expect_equal(suppressMessages(pca_fit(counted[-8, ]))$sdev, pca_fit(USArrests[-8, ])$sdev)
  expect_length(pca_fit(~ Idx + Rape, counted)$sdev, 2)
  expect_length(suppressMessages(pca_fit(~ . + log(Rape), counted))$sdev, 5)
  expect_length(fast_prcomp(counted)$sdev, 5)
  for (kept in list(
    longley,
    data.frame(x = 1:9, y = 9:1),
    data.frame(V1 = 1:9, V2 = (9:1)^2),
    data.frame(X = (1:9)^2, y = 9:1)
  )) {
    expect_length(pca_fit(kept)$sdev, length(kept))
  }
})

test_that("empty rows and columns change nothing, and rows keep their place", {
  clean <- mtcars[1:6]
  untidy <- cbind(clean[c(1:9, NA, 10:32, NA), ], blank = NA)
  kept <- -c(10, 34)
  messages <- capture_messages(fit <- pca_fit(untidy, scale = apply(untidy, 2, sd, na.rm = TRUE)))
  expect_length(messages, 1)
  expect_match(messages, "`blank`.*\n.*2 empty rows")
  expect_equal(fit$x[kept, ], pca_fit(clean, scale = TRUE)$x)
  expect_identical(unname(fit$x[-kept, 1]), c(NA_real_, NA_real_))
  expect_output(print(fit), "32 rows.*Left out: 2 empty rows")
  expect_equal(suppressMessages(predict(fit, untidy)), fit$x)
  answers <- list(
    function(x) pca_fit(x, 2, missing = "em", weights = "cyl")$sdev,
    function(x) pca_fit(x, 2, robust = TRUE)$sdev,
    function(x) stats::na.omit(pca_outliers(pca_fit(x), 2)$q_limit)[1:32],
    function(x) withr::with_seed(1, pca_retain(x, scale = TRUE)$rules),
    function(x) pca_suitability(x)$msa,
    function(x) pca_cluster(x)[c("merge", "height", "labels")],
    function(x) pca_cluster(pca_fit(x), distance = "mahalanobis")$height,
    function(x) coef(pca_line(x)),
    function(x) coef(pca_regress(mpg ~ ., x, folds = "loo")),
    function(x) pca_validate(pca_classify(cyl ~ ., x, 2), x)$error
  )
  for (answer in answers) {
    expect_equal(suppressMessages(answer(untidy)), answer(clean))
  }
  expect_length(fitted(suppressMessages(pca_regress(mpg ~ ., untidy, 2))), 34)
  expect_length(residuals(suppressMessages(pca_line(untidy))), 34)
  filled <- suppressMessages(pca_impute(replace(untidy, cbind(1, 3), NA), 1))
  expect_identical(is.na(filled), is.na(untidy))
  expect_ferropca_error(pca_fit(untidy[c(10, 34), ]), "no values")
})

test_that("a matrix of correlations or covariances is not taken for data", {
  published <- data.frame(X = names(USArrests), round(cor(USArrests), 2), row.names = NULL)
  for (x in list(cor(USArrests), unname(cor(USArrests)), cov(USArrests), published)) {
    expect_ferropca_error(suppressMessages(pca_fit(x)), "pca_cov")
    expect_ferropca_error(suppressMessages(pca_retain(x)), "pca_cov")
    expect_length(pca_cov(x)$sdev, 4)
    expect_length(pca_fit(x, select = which(sapply(as.data.frame(x), is.numeric)))$sdev, 4)
  }
  expect_length(pca_fit(diag(4))$sdev, 4)
})

test_that("a constant column whose scale is given as zero is dropped", {
  x <- cbind(flat = 3, as.matrix(USArrests))
  for (data in list(x, pca_moments(x))) {
    expect_message(fit <- pca_fit(data, scale = apply(x, 2, sd), constant = "drop"), "`flat`")
    expect_equal(fit$sdev, pca_fit(USArrests, scale = TRUE)$sdev)
    expect_ferropca_error(pca_fit(data, scale = c(0, 0, 1, 1, 1), constant = "drop"), "`Murder`")
  }
})

test_that("omitting says so when it drops most rows, and stops when too few are left", {
  x <- random_matrix(100, 120)
  x[cbind(4:100, 4:100)] <- NA
  expect_message(pca_fit(x, 2, missing = "omit"), "97 of 100 rows")
  expect_ferropca_error(pca_fit(x, 3, missing = "omit"), "97 of 100 rows.*\n.*\n.*\"em\"")
  expect_ferropca_error(pca_fit(pca_moments(x, missing = "omit"), 3), "97 of 100 rows")
  expect_silent(pca_fit(airquality, missing = "omit"))
})

test_that("predict() counts the rows that it scored from incomplete data", {
  fit <- pca_fit(stats::na.omit(airquality), 2)
  expect_message(predict(fit, airquality), "42 of 153 rows from incomplete data")
  expect_message(predict(pca_rotate(fit), airquality), "42 of 153")
  expect_silent(predict(fit, airquality[1:4, ]))
})
