test_that("USArrests has its reference values, from data or correlations", {
  for (found in list(pca_suitability(USArrests), pca_suitability(cor(USArrests), n = 50))) {
    expect_s3_class(found$sphericity, "htest")
    expect_equal(
      unname(c(found$sphericity$statistic, found$sphericity$parameter)),
      c(88.28814687, 6)
    )
    expect_equal(found$sphericity$p.value / 6.868423073e-17, 1, tolerance = 1e-8)
    expect_equal(found$kmo, 0.6538150063)
    expect_equal(
      found$msa,
      c(Murder = 0.6171508245, Assault = 0.6433831897, UrbanPop = 0.5023862768, Rape = 0.778355776)
    )
  }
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
