test_that("the table is long, plain, and right on a trimmed fit", {
  table <- pca_variables(pca_fit(USArrests, 2, scale = TRUE))
  expect_identical(class(table), "data.frame")
  expect_named(
    table,
    c("variable", "component", "loading", "coordinate", "correlation", "cos2", "contribution")
  )
  expect_identical(table$variable, rep(names(USArrests), 2))
  expect_identical(table$component, rep(1:2, each = 4))
  expect_equal(table$loading[1:4], c(0.5358994749, 0.5831836349, 0.2781908746, 0.5434320914))
  expect_equal(table$contribution[2], 100 * 0.5831836349^2)
})

test_that("correlations are those of the variables with the scores, under any preprocessing", {
  x <- random_matrix(40, 6) %*% diag(1:6) + 2
  for (center in list(TRUE, FALSE, 1:6 / 2)) {
    for (scale in list(FALSE, TRUE, "pareto", 6:1)) {
      fit <- pca_fit(x, 3, center = center, scale = scale)
      table <- pca_variables(fit)
      z <- scale(x, fit$center, fit$scale)
      expect_equal(table$correlation, c(cor(x, fit$x)))
      expect_equal(table$cos2, c(crossprod(z, fit$x)^2 / outer(colSums(z^2), colSums(fit$x^2))))
    }
  }
})

test_that("every kind of fit gives its correlations", {
  x <- as.matrix(USArrests)
  fits <- list(
    prcomp(x),
    prcomp(x, center = FALSE),
    prcomp(x, scale. = TRUE, rank. = 2),
    princomp(x),
    princomp(x, cor = TRUE)
  )
  for (fit in fits) {
    expect_equal(pca_variables(fit)$correlation, c(cor(x, predict(fit))))
  }
  expected <- pca_variables(pca_fit(x, 2))
  expect_equal(pca_variables(pca_cov(cov(x), 2)), expected)
  expect_equal(pca_variables(pca_fit(x, scores = FALSE), k = 2), expected)
  expect_message(table <- pca_variables(prcomp(x, rank. = 2)), "does not record")
  expect_true(all(is.na(table$cos2)))

  weights <- seq(0, 2, length.out = 50)
  fit <- pca_fit(x, 2, weights = weights)
  expect_equal(
    pca_variables(fit)$correlation,
    c(cov.wt(cbind(x, fit$x), weights, cor = TRUE)$cor[1:4, 5:6])
  )
})

test_that("a top-k fit of sparse data gives its correlations", {
  skip_if_not_installed("Matrix")
  withr::local_options(ferropca.solver = "krylov")
  x <- pmax(random_matrix(300, 80) - 1, 0)
  fit <- pca_fit(Matrix::Matrix(x, sparse = TRUE), 3)
  expect_equal(pca_variables(fit)$correlation, c(cor(x, fit$x)), tolerance = 1e-6)
})

test_that("an active variable lands in the same place when it is supplementary", {
  x <- as.matrix(USArrests)
  fits <- list(
    pca_fit(x, 2),
    pca_fit(x, scale = TRUE),
    pca_fit(x, 3, scale = "pareto", weights = 0:49),
    pca_fit(x, 2, robust = TRUE),
    princomp(x)
  )
  for (fit in fits) {
    table <- pca_variables(fit, x)
    parts <- split(table[c("variable", "coordinate", "correlation", "cos2")], is.na(table$loading))
    expect_equal(parts[[1]], parts[[2]], ignore_attr = TRUE)
  }
})

test_that("supplementary variables may have gaps, be vectors, or be id columns", {
  fit <- pca_fit(mtcars, 2, scale = TRUE, id = "mpg")
  expect_equal(
    subset(pca_variables(fit, "mpg"), variable == "mpg")$correlation,
    c(cor(mtcars$mpg, fit$x))
  )
  patchy <- replace(mtcars$mpg, 3:9, NA)
  expect_equal(
    subset(pca_variables(fit, patchy), variable == "patchy")$correlation,
    c(cor(patchy, fit$x, use = "complete"))
  )
  expect_ferropca_error(pca_variables(fit, 1:5), "each of the 32 rows")
  expect_ferropca_error(pca_variables(fit, "hp"), "not among the columns")
  expect_ferropca_error(pca_variables(fit, cbind(a = c(Inf, 2:32))), "Row 1 of column `a`")
  expect_ferropca_error(pca_variables(pca_cov(cov(mtcars)), mtcars), "no scores")
})

test_that("constant variables have no correlation, and magnitude does not matter", {
  x <- random_matrix(20, 3)
  table <- pca_variables(pca_fit(cbind(x, flat = 0.1), 2), cbind(level = rep(7, 20)))
  expect_identical(table$correlation[table$variable %in% c("flat", "level")], rep(NA_real_, 4))
  for (size in c(1e-150, 1e150)) {
    expect_equal(pca_variables(pca_fit(x * size), x * size)$cos2, pca_variables(pca_fit(x), x)$cos2)
  }
})

test_that("the three tables agree with FactoMineR", {
  skip_if_not_installed("FactoMineR")
  cars <- transform(mtcars[c(1, 3:7, 2)], cyl = factor(cyl))
  active <- cars[1:28, ]
  for (scale in c(TRUE, FALSE)) {
    peer <- FactoMineR::PCA(
      cars,
      scale,
      ncp = 5,
      ind.sup = 29:32,
      quanti.sup = 1,
      quali.sup = 7,
      graph = FALSE
    )
    fit <- pca_align(pca_fit(active, 2, scale = scale, id = c("mpg", "cyl")), peer$var$coord)
    agrees <- function(ours, theirs) expect_equal(ours, c(theirs[, 1:2]), tolerance = 1e-6)
    ratio <- sqrt(27 / 28)
    variables <- pca_variables(fit)
    agrees(variables$coordinate * if (scale) 1 else ratio, peer$var$coord)
    agrees(variables$correlation, peer$var$cor)
    agrees(variables$cos2, peer$var$cos2)
    agrees(variables$contribution, peer$var$contrib)
    further <- subset(pca_variables(fit, "mpg"), variable == "mpg")
    agrees(further$coordinate * if (scale) 1 else ratio, unname(peer$quanti.sup$coord))
    agrees(pca_individuals(fit)$cos2, peer$ind$cos2)
    agrees(pca_individuals(fit)$contribution, peer$ind$contrib)
    agrees(pca_individuals(fit, cars[29:32, ])$cos2, peer$ind.sup$cos2)
    agrees(pca_groups(fit, "cyl")$centroid / if (scale) ratio else 1, peer$quali.sup$coord)
    agrees(pca_groups(fit, "cyl")$v_test, peer$quali.sup$v.test)
  }
})

test_that("correlations are right for a prcomp fit with any given centre or scale", {
  x <- as.matrix(USArrests)
  fits <- list(
    prcomp(x, center = apply(x, 2, median)),
    prcomp(x, center = 1:4, scale. = TRUE),
    prcomp(x, scale. = c(1, -2, 3, -4))
  )
  for (fit in fits) {
    expect_equal(pca_variables(fit)$correlation, as.vector(cor(x, fit$x)))
  }
  expect_identical(as_fit(prcomp(x + 1e12))$details$centering, "mean")
})
