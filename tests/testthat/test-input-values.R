test_that("results share nothing with a table that is later changed in place", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(cbind(iris, tag = paste0("f", 1:150), w = 1:150 / 10))
  results <- suppressMessages(list(
    pca_fit(table, id = "tag", weights = "w"),
    pca_fit(table, select = 1:4, weights = table$w, supplementary = table[, 5:6]),
    pca_fit(~ log(Sepal.Width) + Petal.Width, table),
    fast_prcomp(~ Sepal.Width + Petal.Width, table),
    pca_moments(table),
    pca_cluster(table, id = "tag"),
    pca_line(table, select = 1:2),
    pca_regress(w ~ Sepal.Width + Species, table, 2),
    pca_classify(Species ~ ., table, id = "tag"),
    pca_impute(data.table::set(data.table::copy(table), 3L, 2L, NA), 1)
  ))
  numbers <- table[, 1:4]
  results <- c(results, list(pca_fit(numbers), fast_prcomp(numbers), fast_princomp(numbers)))
  before <- serialize(results, NULL)
  for (changed in list(table, numbers)) {
    data.table::setorderv(changed, "Sepal.Width")
    data.table::setcolorder(changed, rev(seq_along(changed)))
    data.table::setnames(changed, toupper(names(changed)))
  }
  expect_identical(serialize(results, NULL), before)
})

test_that("codes that a class reports as missing are missing on every path", {
  skip_if_not_installed("haven")
  plain <- replace(USArrests, cbind(1:2, 1), NA)
  coded <- plain
  coded$Murder <- haven::labelled_spss(replace(plain$Murder, 1:2, 999), na_values = 999)
  fit <- pca_fit(USArrests)
  calls <- list(
    function(x) pca_fit(x, missing = "omit")$x,
    function(x) pca_fit(~ log(Murder) + Rape:Murder, x, missing = "omit")$x,
    function(x) fast_prcomp(~ Murder + Rape, x)$x,
    function(x) pca_fit(pca_moments(x, missing = "omit"))$sdev,
    function(x) as.double(pca_impute(x, 1)$Murder),
    function(x) suppressMessages(predict(fit, x)),
    function(x) pca_variables(fit, x["Murder"])$correlation,
    function(x) pca_groups(fit, x$Murder, k = 1)$centroid
  )
  for (call in calls) {
    expect_equal(call(coded), call(plain))
  }
  expect_ferropca_error(fast_prcomp(coded), "Row 1 .* missing")
  expect_ferropca_error(pca_fit(coded, weights = "Murder"), "row 1 .* is NA")
  expect_ferropca_error(pca_regress(Murder ~ ., coded, 1), "response")
})

test_that("integer64 is read as its numbers, also by a formula", {
  skip_if_not_installed("bit64")
  wide <- transform(USArrests, Assault = bit64::as.integer64(Assault))
  formula <- ~ Assault + poly(Assault, 2):Rape + I(Assault * 0.5 + Murder)
  expect_equal(pca_fit(formula, wide)$x, pca_fit(formula, USArrests)$x)
  expect_equal(predict(pca_fit(formula, USArrests), wide), pca_fit(formula, USArrests)$x)
  expect_equal(fast_prcomp(formula, wide)$x, fast_prcomp(formula, USArrests)$x)
  expect_equal(
    coef(pca_regress(Assault ~ ., wide, 2)),
    coef(pca_regress(Assault ~ ., USArrests, 2))
  )
})

test_that("new rows are converted to the fitted units, or refused", {
  skip_if_not_installed("units")
  with_units <- function(x, unit) units::set_units(x, unit, mode = "standard")
  metres <- transform(USArrests, Rape = with_units(Rape, "m"), Murder = with_units(Murder, "g"))
  other <- transform(metres, Rape = with_units(Rape, "km"), Murder = with_units(Murder, "kg"))
  for (fit in list(pca_fit(metres), pca_fit(~ I(Rape^2) + Assault, metres))) {
    expect_equal(predict(fit, other), fit$x)
    expect_equal(predict(fit, USArrests), fit$x)
    seconds <- transform(USArrests, Rape = with_units(Rape, "s"))
    expect_ferropca_error(predict(fit, seconds), "convert column `Rape`")
  }
  model <- pca_regress(Murder ~ ., metres, 2)
  expect_equal(pca_validate(model, other, "loo")$error, pca_validate(model, metres, "loo")$error)
  whole <- with_units(as.matrix(USArrests), "m")
  kilometres <- with_units(as.matrix(USArrests) / 1000, "km")
  expect_equal(predict(pca_fit(whole), kilometres), pca_fit(USArrests)$x)
})

test_that("a time series keeps its dates", {
  skip_if_not_installed("xts")
  series <- xts::xts(unname(as.matrix(USArrests)), as.Date("2020-01-01") + 0:49)
  dates <- rownames(prcomp(series)$x)
  expect_identical(rownames(fast_prcomp(series)$x), dates)
  expect_identical(rownames(predict(pca_fit(series), series[2:3, ])), dates[2:3])
})

test_that("ids that differ get labels that differ", {
  ids <- c(1234567890123450 + 1:48, 0.1, 0.1 + 1e-17 + 2^-55)
  labels <- rownames(pca_fit(cbind(USArrests, code = ids), id = "code")$x)
  # Without long doubles, as on Apple's chips, R does not read 17 digits back exactly.
  expect_identical(labels, c(sprintf("%.0f", ids[1:48]), "0.1", "0.10000000000000005"))
  expect_identical(labels[c(1, 49)], c("1234567890123451", "0.1"))
})
