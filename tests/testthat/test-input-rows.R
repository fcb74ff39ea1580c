region <- stats::setNames(state.region, state.name)
income <- state.x77[, "Income"]

test_that("named inputs are matched to the rows, whatever their order and however many more", {
  fit <- pca_fit(USArrests, scale = TRUE)
  withr::local_pdf(NULL)
  uses <- list(
    function(order) pca_fit(USArrests, weights = income[order])$x,
    function(order) pca_fit(pca_moments(USArrests, weights = income[order]))$sdev,
    function(order) pca_suitability(USArrests, weights = income[order])$kmo,
    function(order) pca_groups(fit, region[order]),
    function(order) pca_groups(fit, data.frame(region)[order, , drop = FALSE]),
    function(order) pca_variables(fit, income[order])$correlation,
    function(order) pca_variables(fit, state.x77[order, 1:2]),
    function(order) pca_variables(fit, data.frame(state = state.name, unname(income))[order, ]),
    function(order) plot(fit, which = "scores", colour = region[order], label = income[order]),
    function(order) pca_regress(Murder ~ ., USArrests, folds = region[order])$rmse,
    function(order) {
      pca_validate(pca_regress(Rape ~ ., USArrests, 2), USArrests, region[order])$error
    },
    function(order) coef(pca_regress(income[order] ~ ., USArrests, 2)),
    function(order) pca_classify(region[order] ~ ., USArrests)$means
  )
  for (use in uses) {
    expect_equal(use(50:1), use(1:50))
    expect_ferropca_error(use(1:49), "lacks `Wyoming`")
  }
  expect_equal(
    pca_fit(USArrests[1:20, ], weights = income)$x,
    pca_fit(USArrests[1:20, ], weights = income[1:20])$x
  )
})

test_that("without names in common, inputs go by position", {
  expected <- pca_fit(USArrests, weights = unname(rev(income)))$sdev
  expect_equal(pca_fit(USArrests, weights = stats::setNames(rev(income), 1:50))$sdev, expected)
  expect_equal(pca_fit(unname(as.matrix(USArrests)), weights = rev(income))$sdev, expected)
  expect_ferropca_error(pca_fit(USArrests, weights = c(income, Ohio = 1)), "repeats `Ohio`")
})

test_that("a sample sheet is matched by its row names, the id or a column of names", {
  expected <- pca_groups(pca_fit(USArrests), region)
  sheet <- data.frame(region = unname(region), state = state.name)[50:1, ]
  rownames(sheet) <- NULL
  numbered <- data.frame(code = 2 * (1:50), USArrests, row.names = NULL)
  fits <- list(
    pca_fit(USArrests, supplementary = sheet),
    pca_fit(USArrests, supplementary = data.frame(sheet, row.names = "state")),
    pca_fit(numbered, id = "code", supplementary = cbind(sheet[1], code = 2 * (50:1))),
    pca_fit(USArrests, supplementary = data.frame(region = unname(region)))
  )
  for (fit in fits) {
    expect_equal(pca_groups(fit, "region"), expected)
  }
  expect_ferropca_error(pca_fit(USArrests, supplementary = sheet[-1, ]), "lacks `Wyoming`")
})

test_that("augment() gives each row of sorted data its own scores", {
  skip_if_not_installed("generics")
  fit <- pca_fit(USArrests)
  expect_equal(generics::augment(fit, USArrests[50:1, ])$.fittedPC1, unname(fit$x[50:1, 1]))
  fit <- pca_fit(iris[1:4])
  sorted <- order(iris$Sepal.Width)
  unnamed <- `rownames<-`(iris[sorted, ], NULL)
  expect_equal(generics::augment(fit, unnamed)$.fittedPC2, fit$x[sorted, 2])
})

test_that("training rows in another order keep their own weights", {
  fit <- pca_fit(USArrests, 2, weights = income)
  found <- pca_outliers(fit, newdata = USArrests[50:1, ], training = TRUE)
  expect_equal(rev(found$t2_limit), pca_outliers(fit)$t2_limit)
})

test_that("names in a column of the data are matched, as row names are", {
  named <- data.frame(state = state.name, USArrests, row.names = NULL)
  sheet <- data.frame(state = state.name, region = state.region)[50:1, ]
  region <- rev(stats::setNames(state.region, state.name))
  weights <- stats::setNames(1:50, state.name)
  plain <- pca_fit(USArrests)
  groups <- pca_groups(plain, state.region)
  fit <- suppressMessages(pca_fit(named, supplementary = sheet))
  expect_equal(fit$details$aside$state, state.name)
  expect_equal(pca_groups(fit, "region"), groups)
  expect_equal(pca_groups(fit, region)$centroid, groups$centroid)
  for (with in list(sheet, stats::setNames(sheet, c("name", "region")), region)) {
    expect_equal(pca_associate(fit, with)$r_squared, pca_associate(plain, state.region)$r_squared)
  }
  expect_equal(
    suppressMessages(pca_fit(named, weights = rev(weights)))$sdev,
    pca_fit(USArrests, weights = weights)$sdev
  )
  area <- rev(stats::setNames(state.area, state.name))
  expect_equal(
    coef(suppressMessages(pca_regress(area ~ ., named, k = 2))),
    coef(pca_regress(area ~ ., USArrests, k = 2))
  )
  expect_equal(
    suppressMessages(pca_regress(Murder ~ ., named, folds = region))$rmse,
    pca_regress(Murder ~ ., USArrests, folds = state.region)$rmse
  )
  expect_error(pca_groups(fit, region[-1]), class = "ferropca_unmatched")

  # Both have row numbers as names, which disagree.
  rownames(sheet) <- NULL
  fit <- suppressMessages(pca_fit(named[-8, ], supplementary = sheet[order(sheet$region), ]))
  expect_equal(fit$details$aside$region, state.region[-8])
})

test_that("rows without scores need no value", {
  blank <- USArrests
  blank[3, ] <- NA
  fit <- suppressMessages(pca_fit(blank))
  clusters <- stats::cutree(pca_cluster(fit), 3)
  expect_equal(pca_groups(fit, clusters), pca_groups(pca_fit(USArrests[-3, ]), clusters))
  expect_equal(
    suppressMessages(pca_fit(blank, weights = clusters))$sdev,
    pca_fit(USArrests[-3, ], weights = clusters)$sdev
  )
  expect_error(pca_groups(fit, clusters[-1]), class = "ferropca_unmatched")
})

test_that("a model's response may be a column of the sample sheet", {
  sheet <- data.frame(state = state.name, area = state.region)[50:1, ]
  model <- pca_classify(area ~ ., t(USArrests), 2, variables = "rows", supplementary = sheet)
  expected <- pca_classify(state.region ~ ., USArrests, 2)
  expect_equal(model$means, expected$means)
  expect_equal(
    pca_validate(model, t(USArrests)[, 50:1])$error,
    pca_validate(expected, USArrests)$error
  )
})

test_that("a named scale may cover columns that are not selected", {
  fit <- pca_fit(USArrests, select = 2:3, scale = vapply(USArrests, sd, 0))
  expect_equal(fit$x, pca_fit(USArrests[2:3], scale = TRUE)$x)
})
