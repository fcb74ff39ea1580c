test_that("the tables are FactoMineR's, allowing for its divisor", {
  skip_if_not_installed("FactoMineR")
  x <- mtcars[1:6]
  for (scaled in c(TRUE, FALSE)) {
    fit <- pca_fit(x, k = 3, scale = scaled, weights = rep(1:0, c(30, 2)))
    ours <- as_factominer(fit, supplementary = mtcars[7:8])
    theirs <- FactoMineR::PCA(mtcars[1:8], scaled, 3, 31:32, 7:8, graph = FALSE)
    expect_equal(ours$eig[1:3, 2:3], theirs$eig[1:3, 2:3])
    expect_equal(ours$var[c("cos2", "contrib")], theirs$var[c("cos2", "contrib")])
    expect_equal(abs(ours$var$cor), abs(theirs$var$cor))
    expect_equal(ours$ind[c("cos2", "contrib")], theirs$ind[c("cos2", "contrib")])
    expect_equal(ours$ind.sup$cos2, theirs$ind.sup$cos2)
    expect_equal(ours$quanti.sup$cos2, theirs$quanti.sup$cos2)
    stretch <- if (scaled) sqrt(30 / 29) else 1
    expect_equal(abs(ours$ind$coord) * stretch, abs(theirs$ind$coord))
    expect_equal(ours$ind$dist * stretch, theirs$ind$dist)
    expect_identical(ours$call$scale.unit, scaled)
  }
})

test_that("new rows are supplementary, or the only rows of a fit without scores", {
  rows <- USArrests[46:50, ]
  fit <- pca_fit(USArrests[1:45, ], k = 2, scale = TRUE)
  converted <- as_factominer(fit, newdata = rows)
  expect_equal(unname(converted$ind.sup$coord), unname(predict(fit, rows)))
  expect_equal(converted$ind.sup$dist, sqrt(rowSums(scale(rows, fit$center, fit$scale)^2)))

  bare <- pca_fit(USArrests[1:45, ], k = 2, scale = TRUE, scores = FALSE)
  expect_named(as_factominer(bare), c("eig", "var", "svd", "call"))
  expect_equal(as_factominer(bare, newdata = rows)$ind$cos2, converted$ind.sup$cos2)
  expect_true(as_factominer(pca_cov(cor(USArrests)))$call$scale.unit)
})

test_that("rows that took no part add nothing", {
  omitted <- as_factominer(pca_fit(airquality, k = 2, missing = "omit"))
  expect_identical(rownames(omitted$ind$coord), as.character(which(complete.cases(airquality))))
  expect_null(omitted$ind.sup)
  robust <- as_factominer(pca_fit(stackloss, k = 2, robust = TRUE))
  expect_identical(nrow(robust$ind$coord), nrow(stackloss))
  for (converted in list(omitted, robust)) {
    expect_equal(unname(colSums(converted$ind$contrib)), c(100, 100))
  }
  gaps <- pca_fit(airquality, k = 2, scale = TRUE, missing = "nipals")
  expect_equal(unname(as_factominer(gaps)$eig[, 2]), 100 * pca_variance(gaps)$proportion)
})

test_that("it takes the fits of stats, prints, and refuses bad input", {
  expected <- as_factominer(pca_fit(USArrests, scale = TRUE), k = 1)
  for (fit in list(prcomp(USArrests, scale. = TRUE), princomp(USArrests, cor = TRUE))) {
    expect_equal(as_factominer(fit, k = 1)$ind$cos2, expected$ind$cos2)
  }
  expect_output(print(expected), "50 rows, 4 variables and 1 component (62.0%", fixed = TRUE)
  expect_ferropca_error(as_factominer(USArrests), "must be a fit")
  error <- expect_ferropca_error(as_factominer(fit, supplementary = 1:3), "50 rows")
  expect_identical(error$call[[1]], quote(as_factominer))
})

test_that("factoextra is right on a trimmed fit", {
  skip_if_not_installed("factoextra")
  converted <- as_factominer(pca_fit(USArrests, k = 2, scale = TRUE))
  expect_equal(factoextra::get_pca_ind(converted)$cos2["Alaska", 1], 0.408542467)
  expect_equal(factoextra::get_pca_var(converted)$contrib["Assault", 1], 100 * 0.5831836349^2)
  expect_identical(factoextra::fviz_pca_biplot(converted)$labels$x, "Dim1 (62%)")
})

test_that("factoextra is right on a top-k fit", {
  skip_if_not_installed("factoextra")
  x <- random_matrix(200, 80)
  full <- prcomp(x)
  fit <- withr::with_options(list(ferropca.solver = "krylov"), pca_fit(x, k = 3))
  expect_true(anyNA(fit$sdev))
  converted <- as_factominer(fit)
  expect_equal(factoextra::get_eig(converted), as.matrix(factoextra::get_eig(full))[1:3, ])
  expect_equal(
    unname(factoextra::get_pca_ind(converted)$cos2),
    unname(full$x[, 1:3]^2 / rowSums(full$x^2)),
    tolerance = 1e-6
  )
  expect_equal(factoextra::fviz_eig(converted)$data$eig, factoextra::fviz_eig(full)$data$eig[1:3])
  bars <- factoextra::fviz_contrib(converted, "ind", axes = 1:3)$data
  expect_equal(sum(bars$contrib), 100)
})

test_that("factoextra colours by a set-aside column, and takes repeated names", {
  skip_if_not_installed("factoextra")
  flowers <- cbind(iris, plot = rep(c("north", "south"), 75))
  fit <- suppressMessages(pca_fit(flowers, k = 2, id = "plot", weights = rep(0:1, c(3, 147))))
  plot <- factoextra::fviz_pca_ind(as_factominer(fit), geom = "point", habillage = "Species")
  expect_identical(plot$data$Species, iris$Species[-(1:3)])
  expect_equal(plot$data$x, unname(fit$x[-(1:3), 1]))
})
