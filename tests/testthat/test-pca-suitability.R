test_that("USArrests has its reference values, from data or correlations", {
  for (found in list(pca_suitability(USArrests), pca_suitability(cor(USArrests), n = 50))) {
    expect_s3_class(found$sphericity, "htest")
    expect_equal(
      unname(c(found$sphericity$statistic, found$sphericity$parameter)),
      c(88.28814687, 6)
    )
    # With this many rows, even so far out, it is close to that of Bartlett's approximation.
    expect_equal(found$sphericity$p.value / 6.868423073e-17, 1, tolerance = 0.02)
    expect_equal(found$kmo, 0.6538150063)
    expect_equal(
      found$msa,
      c(Murder = 0.6171508245, Assault = 0.6433831897, UrbanPop = 0.5023862768, Rape = 0.778355776)
    )
  }
})

test_that("the p-value is that of the exact distribution, even with one row to spare", {
  withr::local_seed(1)
  for (size in list(c(4, 3), c(60, 50), c(60, 59), c(1e9, 5))) {
    n <- size[1]
    p <- size[2]
    logs <- vapply(2:p, function(j) log1p(-rbeta(2e4, (j - 1) / 2, (n - j) / 2)), numeric(2e4))
    found <- sphericity_tail(-(n - 1 - (2 * p + 5) / 6) * rowSums(logs), n, p)
    expect_equal(c(mean(found < 0.05) / 0.05, mean(found < 0.5) / 0.5), c(1, 1), tolerance = 0.05)
  }
  pair <- random_matrix(12, 2)
  expected <- cor.test(pair[, 1], pair[, 2])$p.value
  expect_equal(pca_suitability(pair)$sphericity$p.value, expected, tolerance = 0.005)
})

test_that("noise is seldom called correlated: with p near n, weights or missing values", {
  withr::local_seed(1)
  rate <- function(n, p, gaps = NULL, ...) {
    p_values <- vapply(
      1:200,
      function(seed) {
        pca_suitability(replace(random_matrix(n, p, seed), gaps, NA), ...)$sphericity$p.value
      },
      0
    )
    mean(p_values < 0.05)
  }
  expect_lt(abs(rate(60, 50) - 0.05), 0.04)
  expect_lt(rate(100, 8, weights = rexp(100)), 0.09)
  # Counting all 100 rows would call a third of these correlated.
  expect_lt(rate(100, 8, gaps = outer(1:60, 100 * 0:3, "+"), missing = "mean"), 0.12)
})

test_that("EM recovers the measure of the complete data", {
  withr::local_seed(1)
  x <- rnorm(1000) + random_matrix(1000, 5, seed = 2)
  gappy <- replace(x, sample(5000, 1500), NA)
  for (method in c("em", "nipals")) {
    found <- suppressMessages(pca_suitability(gappy, missing = method))
    expect_equal(found$kmo, pca_suitability(x)$kmo, tolerance = 0.015)
  }
  expect_ferropca_error(pca_suitability(x, weights = 0.5^(1:1000)), "worth only")
})

test_that("the test stays finite where the determinant underflows", {
  x <- random_matrix(600, 400) + 5 * random_matrix(600, 1, seed = 2)[, 1]
  expected <- -(599 - 805 / 6) * c(determinant(cor(x))$modulus)
  expect_identical(det(cor(x)), 0)
  expect_equal(unname(pca_suitability(x)$sphericity$statistic), expected)
})

test_that("it takes data as pca_fit() does", {
  expected <- pca_suitability(iris[-1, 1:4])$msa
  messy <- transform(iris, Sepal.Width = replace(Sepal.Width, 1, -99), flat = 1, key = 1:150)
  found <- suppressMessages(pca_suitability(
    messy,
    id = "key",
    missing = "omit",
    na_codes = -99,
    constant = "drop"
  ))
  expect_equal(found$msa, expected)
})

test_that("data that can't be checked says why", {
  expect_ferropca_error(pca_suitability(random_matrix(5, 9)), "more rows than variables")
  expect_ferropca_error(pca_suitability(cor(USArrests)), "as `n`")
  expect_ferropca_error(pca_suitability(USArrests[1]), "at least 2 variables")
  expect_ferropca_error(
    pca_suitability(transform(USArrests, Both = Murder + Rape)),
    "exactly related: `Murder`, `Rape`, and `Both`"
  )
  expect_ferropca_error(pca_suitability(pca_fit(USArrests)), "not a fit")
})

test_that("it prints a verdict", {
  expect_output(
    print(pca_suitability(USArrests)),
    "88.29, df = 6.*are correlated.*0.654 \\(mediocre\\).*UrbanPop"
  )
  expect_output(print(pca_suitability(random_matrix(200, 30))), "no evidence.*lowest 12 of 30")
  expect_output(print(pca_suitability(diag(3), n = 10)), "undefined")
})

test_that("options for data are refused with a correlation matrix", {
  expect_ferropca_error(pca_suitability(cor(USArrests), n = 50, id = 1), "`id` applies to data")
})
