random_weights <- function(n, seed = 1) withr::with_seed(seed, rexp(n))

test_that("weights agree with cov.wt() on every route", {
  on_every_route(function(x, store) {
    w <- replace(random_weights(nrow(x)), 5:9, 0)
    for (scale in c(FALSE, TRUE)) {
      fit <- pca_fit(store(x), 3, weights = w, scale = scale)
      moments <- cov.wt(x, w, cor = TRUE)
      truth <- eigen(if (scale) moments$cor else moments$cov, symmetric = TRUE)
      expect_promised_sdev(fit$sdev[1:3], sqrt(truth$values[1:3]), top_k = TRUE)
      expect_equal(
        unname(fit$rotation),
        signed_like(truth$vectors[, 1:3], fit$rotation),
        tolerance = 1e-5
      )
      expect_orthonormal(fit$rotation)
      expect_equal(fit$center, moments$center)
      expect_equal(pca_variance(fit)$proportion, truth$values[1:3] / sum(truth$values))
      z <- scale(x, fit$center, fit$scale)
      expect_equal(fit$x, z %*% fit$rotation)
      expect_equal(fit$details$residual_ss, rowSums((z - tcrossprod(fit$x, fit$rotation))^2))
    }
  })
})

test_that("rows of weight zero are scored but shape nothing, whatever they hold", {
  on_every_route(function(x, store) {
    x[1, 3] <- NA
    x[2, 1:2] <- Inf
    x[3, ] <- 1e200
    fit <- pca_fit(store(x), 3, scale = TRUE, weights = rep(0:1, c(4, nrow(x) - 4)))
    rest <- pca_fit(x[-(1:4), ], 3, scale = TRUE)
    expect_same_model(fit, rest, 1e-6)
    expect_length(fit$sdev, length(rest$sdev))
    expect_identical(unname(fit$x[1:2, ]), matrix(NA_real_, 2, 3))
    expect_equal(fit$x[-(1:3), ], predict(fit, x[-(1:3), ]))
  })
})

test_that("weighted fits keep the accuracy of exact ones", {
  w <- 10^withr::with_seed(1, runif(300, -3, 3))
  for (x in list(
    with_values(10^-(0:11)),
    random_matrix(300, 8) + 1e9,
    t(random_matrix(400, 300))
  )) {
    z <- x
    for (pass in 1:2) {
      z <- z - rep(colSums(z * w) / sum(w), each = 300)
    }
    truth <- svd(z * sqrt(w), 0, 0)$d / sqrt(sum(w) - sum(w^2) / sum(w))
    fit <- pca_fit(x, weights = w)
    expect_promised_sdev(fit$sdev, truth)
    expect_orthonormal(fit$rotation)
  }
})

test_that("only the ratios of weights matter", {
  w <- random_weights(50)
  fit <- pca_fit(USArrests, weights = w)
  for (unit in c(1e-200, 1e200)) {
    rescaled <- pca_fit(USArrests, weights = unit * w)
    expect_same_model(rescaled, fit)
    expect_equal(rescaled$details$n_effective, sum(w)^2 / sum(w^2))
  }
  expect_same_model(pca_fit(USArrests, weights = rep(3L, 50)), pca_fit(USArrests))
  expect_same_model(pca_fit(USArrests, weights = w > 1), pca_fit(USArrests[w > 1, ]))
})

test_that("weights apply about any centre", {
  x <- as.matrix(USArrests)
  w <- random_weights(50)
  for (center in list(FALSE, c(5, 100, 50, 10))) {
    expect_equal(
      pca_fit(x, weights = w, center = center)$sdev^2,
      eigen(cov.wt(x, w, center = center)$cov)$values
    )
  }
})

test_that("a column of weights is not a variable", {
  data <- cbind(USArrests, w = random_weights(50))
  expected <- pca_fit(USArrests, weights = data$w)
  expect_same_model(pca_fit(data, weights = "w"), expected)
  expect_same_model(pca_fit(as.matrix(data), weights = "w"), expected)
  expect_same_model(pca_fit(~., data, weights = "w"), expected)
  expect_same_model(pca_fit(~ Murder + Assault + UrbanPop + Rape, data, weights = "w"), expected)
  expect_equal(rownames(pca_fit(~ . - Rape, data, weights = "w")$rotation), names(data)[1:3])
  expect_equal(predict(expected, data), expected$x)
})

test_that("a weighted fit is not a prcomp object, and says how it was weighted", {
  fit <- pca_fit(USArrests, weights = rep(c(0, 1, 3), c(10, 20, 20)))
  expect_identical(class(fit), "ferropca")
  expect_output(print(fit), "PCA of 40 rows.*effective sample size 32.0, 10 supplementary rows")
})

test_that("bad weights are errors that say which", {
  fit_with <- function(weights, ...) pca_fit(USArrests, weights = weights, ...)
  for (bad in c(-1, NA, NaN, Inf)) {
    expect_ferropca_error(fit_with(replace(rep(1, 50), 3, bad)), "row 3 \\(`Arizona`\\)")
  }
  expect_ferropca_error(fit_with(1:49), "each of the 50 rows, not 49")
  expect_ferropca_error(fit_with(1), "each of the 50 rows, not 1")
  expect_ferropca_error(fit_with(numeric(50)), "all zero")
  expect_ferropca_error(fit_with("size"), "0 are called `size`")
  expect_ferropca_error(fit_with("Murder", na_codes = 13.2), "row 1 .* is NA")
  for (bad in list(factor(1:50), as.list(1:50), matrix(1, 25, 2), c("a", "b"))) {
    expect_ferropca_error(fit_with(bad), "one number per row")
  }
  expect_ferropca_error(pca_fit(iris, weights = "Species"), "numeric column")
  expect_identical(conditionCall(expect_ferropca_error(fit_with(1)))[[1]], quote(pca_fit))
})
