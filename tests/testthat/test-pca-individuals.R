test_that("cos2 is a share of the whole distance, however few components were kept", {
  alaska <- c(0.408542467, 0.1237310462, 0.447062644, 0.02066384271)
  for (fit in c(equivalent_fits(USArrests), list(princomp(USArrests, cor = TRUE)))) {
    cos2 <- subset(pca_individuals(fit), label == "Alaska")$cos2
    expect_equal(cos2, alaska[seq_along(cos2)])
    expect_equal(pca_individuals(fit, USArrests["Alaska", ], k = 1)$cos2, alaska[1])
  }
})

test_that("the table is long and plain, and contributions add up to 100", {
  fit <- pca_fit(iris[1:4])
  table <- pca_individuals(fit)
  expect_identical(class(table), "data.frame")
  expect_named(table, c("row", "label", "component", "score", "cos2", "contribution"))
  expect_identical(table$row, rep(1:150, 4))
  expect_identical(table$label, as.character(table$row))
  expect_identical(table$component, rep(1:4, each = 150))
  expect_identical(table$score, c(fit$x))
  expect_equal(c(rowsum(table$contribution, table$component)), rep(100, 4))
  expect_equal(c(rowsum(table$cos2, table$row)), rep(1, 150))
  expect_identical(pca_individuals(fit, iris[0, ]), table[0, ])
})

test_that("labels are text, and may repeat", {
  x <- data.frame(site = c("a", "a", "{b}", "\u00e9"), u = c(1, 2, 4, 8), v = c(3, 1, 2, 0))
  expect_identical(pca_individuals(pca_fit(x, id = "site"))$label, rep(x$site, 2))
})

test_that("rows that took no part have no contribution, and the rest count by weight", {
  x <- replace(random_matrix(30, 4), 2, NA)
  weights <- c(0, 1, 1:28)
  fit <- pca_fit(x, 1, weights = weights, missing = "omit")
  table <- pca_individuals(fit)
  parts <- weights[-(1:2)] * fit$x[-(1:2)]^2
  expect_equal(table$contribution, c(NA, NA, 100 * parts / sum(parts)))
  expect_identical(which(is.na(table$cos2)), 2L)
  expect_identical(pca_individuals(fit, x[3:4, ])$contribution, c(NA_real_, NA_real_))

  far <- random_matrix(60, 4) + c(50, numeric(59))
  contribution <- pca_individuals(pca_fit(far, 1, robust = TRUE))$contribution
  expect_true(is.na(contribution[1]))
  expect_equal(sum(contribution, na.rm = TRUE), 100)
})

test_that("what is not defined is NA", {
  table <- pca_individuals(pca_fit(cbind(-1:1, c(-2, 0, 2))))
  expect_identical(table$cos2[c(2, 5)], c(NA_real_, NA_real_))
  expect_equal(table$contribution, c(50, 0, 50, NA, NA, NA))
})

test_that("a fit that lacks something asks for the data", {
  expect_ferropca_error(pca_individuals(pca_fit(USArrests, scores = FALSE)), "newdata")
  expect_ferropca_error(pca_individuals(pca_cov(cov(USArrests)), USArrests), "center")
  trimmed <- prcomp(USArrests, rank. = 2)
  expect_message(table <- pca_individuals(trimmed), "newdata")
  expect_true(all(is.na(table$cos2)))
  expect_equal(
    pca_individuals(trimmed, USArrests)$cos2,
    pca_individuals(pca_fit(USArrests, 2))$cos2
  )
})

test_that("the cos2 of a new row with gaps does not depend on how many components are shown", {
  x <- as.matrix(mtcars[1:7])
  x[cbind(1:14, 1:7)] <- NA
  fit <- pca_fit(x, 3, scale = TRUE, missing = "em")
  expect_equal(
    pca_individuals(fit, x, k = 1)$cos2,
    pca_individuals(fit)$cos2[1:32],
    tolerance = 1e-6
  )
})
