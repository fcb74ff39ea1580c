iterative_methods <- c("nipals", "em")

allowing_inflation <- function(code) suppressWarnings(code, classes = "ferropca_inflated")

test_that("without gaps, NIPALS and EM are the exact fit", {
  for (x in list(factor_data(), factor_data(15, 40), random_matrix())) {
    # A gap in a supplementary row makes the iteration run on complete data.
    extended <- rbind(x, replace(x[1, ], 1, NA))
    exact <- pca_fit(x, 4, scale = TRUE)
    for (method in iterative_methods) {
      expect_equal(pca_fit(x, 4, scale = TRUE, missing = method)$x, exact$x)
      fit <- pca_fit(extended, 4, scale = TRUE, missing = method, weights = rep(1:0, c(nrow(x), 1)))
      expect_identical(fit$details$solver, method)
      expect_same_model(fit, exact, 1e-6)
      expect_equal(fit$x[seq_len(nrow(x)), ], exact$x, tolerance = 1e-6)
      expect_equal(pca_variance(fit), pca_variance(exact), tolerance = 1e-6)
    }
  }
  expect_identical(class(pca_fit(USArrests, 4, missing = "em")), "ferropca")
})

test_that("NIPALS agrees with the nipals package, on components of noise too", {
  skip_if_not_installed("nipals")
  cases <- expand.grid(share = c(0.05, 0.2, 0.4), n = c(20, 100), scale = c(FALSE, TRUE))
  for (i in seq_len(nrow(cases))) {
    x <- with_gaps(factor_data(cases$n[i], 25, rank = 2, seed = i), cases$share[i], seed = i)
    fit <- allowing_inflation(pca_fit(x, 4, scale = cases$scale[i], missing = "nipals"))
    peer <- nipals::nipals(x, 4, scale = cases$scale[i], tol = 1e-20, maxiter = 1e4)
    expect_equal(fit$sdev[1:4], unname(peer$eig) / sqrt(nrow(x) - 1), tolerance = 1e-6)
    expect_equal(fit$rotation, signed_like(peer$loadings, fit$rotation), tolerance = 1e-6)
    scores <- peer$scores * rep(peer$eig, each = nrow(x))
    expect_equal(fit$x, signed_like(scores, fit$x), tolerance = 1e-6)
    expect_equal(pca_variance(fit)$proportion, peer$R2, tolerance = 1e-6)
  }
})

test_that("EM recovers the complete data's components, however much is missing", {
  cases <- list(c(300, 30, 0.1), c(3000, 10, 0.5), c(3000, 50, 0.9), c(400, 600, 0.95))
  for (case in cases) {
    complete <- factor_data(case[1], case[2])
    x <- with_gaps(complete, case[3])
    fit <- pca_fit(x, 3, missing = "em")
    exact <- pca_fit(complete, 3)
    expect_lt(max(abs(fit$sdev[1:3] / exact$sdev[1:3] - 1)), 0.1)
    expect_lt(max(abs(pca_variance(fit)$proportion - pca_variance(exact)$proportion)), 0.03)
    expect_lt(subspace_degrees(fit$rotation, exact$rotation), 12)
  }
})

test_that("with many rows EM is the maximum of the likelihood", {
  x <- with_gaps(factor_data(4000, 4, rank = 1, noise = 2), 0.3)
  patterns <- split(seq_len(nrow(x)), is.na(x) %*% 2^(1:4))
  deviance <- function(theta) {
    model <- tcrossprod(theta[1:4]) + diag(theta[9]^2, 4)
    sum(vapply(patterns, FUN.VALUE = 0, function(rows) {
      seen <- !is.na(x[rows[1], ])
      part <- model[seen, seen, drop = FALSE]
      sum(mahalanobis(x[rows, seen, drop = FALSE], theta[5:8][seen], part) + log(det(part)))
    }))
  }
  best <- optim(c(1:4, colMeans(x, na.rm = TRUE), 1), deviance, method = "BFGS")$par
  fit <- pca_fit(x, 1, missing = "em")
  expect_equal(fit$sdev[1], sqrt(sum(best[c(1:4, 9)]^2)), tolerance = 2e-3)
  expect_equal(fit$center, best[5:8], tolerance = 1e-3)
  expect_lt(subspace_degrees(fit$rotation, best[1:4] / sqrt(sum(best[1:4]^2))), 0.1)
})

test_that("a column with two values does not take a component over", {
  x <- factor_data(200, 12)
  fit <- pca_fit(replace(x, 3:200, NA), 3, missing = "em")
  expect_equal(fit$sdev[1:3], pca_fit(x[, -1], 3)$sdev[1:3], tolerance = 0.1)
})

test_that("sparse data gives the fit of dense data", {
  skip_if_not_installed("Matrix")
  x <- factor_data(300, 40) * (random_matrix(300, 40) > 0.8)
  x[, 2] <- x[, 2] + 1e6
  x <- with_gaps(x, 0.05)
  weights <- rep_len(0:3, 300)
  x[1, 3] <- Inf
  for (method in c("mean", iterative_methods)) {
    fits <- lapply(list(x, Matrix::Matrix(x, sparse = TRUE)), function(x) {
      pca_fit(x, 2, missing = method, weights = weights)
    })
    expect_same_model(fits[[2]], fits[[1]], 1e-6)
    expect_equal(pca_outliers(fits[[2]]), pca_outliers(fits[[1]]), tolerance = 1e-6)
  }
})

test_that("NIPALS reports the observed variances, and never doubles one without a word", {
  truth <- pca_fit(state.x77)$sdev[1:2]^2
  doubled <- 0
  for (seed in 1:40) {
    x <- with_gaps(state.x77, 0.03, seed)
    fit <- allowing_inflation(pca_fit(x, 2, missing = "nipals"))
    expect_equal(fit$details$total_sd^2, sum(apply(x, 2, var, na.rm = TRUE)))
    if (any(fit$sdev[1:2]^2 > 1.7 * truth)) {
      doubled <- doubled + 1
      expect_warning(pca_fit(x, 2, missing = "nipals"), class = "ferropca_inflated")
    }
  }
  expect_gt(doubled, 0)
})

test_that("every fit scores incomplete rows from their observed cells", {
  x <- factor_data(160, 400)
  new <- x[121:160, ]
  for (method in c("mean", iterative_methods)) {
    fit <- pca_fit(with_gaps(x[1:120, ], 0.01), 3, missing = method)
    whole <- predict(fit, new)
    expect_equal(whole, scale(new, fit$center, FALSE) %*% fit$rotation)
    expect_equal(suppressMessages(predict(fit, with_gaps(new, 0.8))), whole, tolerance = 0.05)
  }
  # All the components of wide data leave no noise of their own to go by.
  fit <- pca_fit(with_gaps(x[1:120, ], 0.01), missing = "mean")
  found <- suppressMessages(predict(fit, with_gaps(new, 0.7), k = 3))
  expect_equal(found, predict(fit, new, k = 3), tolerance = 0.05)
})

test_that("fits of incomplete data keep the promises", {
  shapes <- list(c(700, 150), c(3000, 5), c(12, 300), c(9, 4))
  for (i in seq_along(shapes)) {
    x <- with_gaps(factor_data(shapes[[i]][1], shapes[[i]][2], seed = i), 0.15, seed = i)
    order <- withr::with_seed(i, sample(nrow(x)))
    for (method in iterative_methods) {
      fit <- pca_fit(x, 3, missing = method, scale = TRUE)
      expect_orthonormal(fit$rotation)
      expect_true(all(apply(fit$rotation, 2, function(v) v[which.max(abs(v))]) > 0))
      expect_identical(is.na(fit$sdev), seq_len(min(dim(x))) > 3)
      expect_equal(fit$scale, apply(x, 2, sd, na.rm = TRUE))
      left <- function(k) sweep(x - fitted(fit, k = k), 2, fit$scale, "/")^2
      squares <- vapply(0:3, function(k) sum(left(k), na.rm = TRUE), 0)
      expect_equal(fit$details$residual_ss, unname(rowSums(left(3), na.rm = TRUE)))
      if (method == "nipals") {
        expect_equal(unname(crossprod(fit$x)) / (nrow(x) - 1), diag(fit$sdev[1:3]^2))
        expect_equal(pca_variance(fit)$cumulative, 1 - squares[-1] / squares[1])
      } else {
        expect_equal(suppressMessages(predict(fit, x)), fit$x)
      }
      q <- rowSums(sweep(residuals(fit, x, k = 2), 2, fit$scale, "/")^2, na.rm = TRUE)
      expect_equal(pca_outliers(fit, 2)$q, unname(q))
      expect_identical(pca_fit(x, 3, missing = method, scale = TRUE), fit)
      expect_same_model(pca_fit(x[order, ], 3, missing = method, scale = TRUE), fit, 1e-6)
      withr::with_options(
        list(ferropca.threads = 1),
        expect_same_model(pca_fit(as.data.frame(x), 3, missing = method, scale = TRUE), fit, 1e-6)
      )
    }
  }
})

test_that("neither units nor offsets matter", {
  x <- with_gaps(round(factor_data() * 1024) / 1024, 0.2)
  for (method in iterative_methods) {
    fit <- pca_fit(x, 3, missing = method)
    for (unit in c(1e-150, 1e150)) {
      rescaled <- pca_fit(x * unit, 3, missing = method)
      expect_equal(rescaled$sdev / unit, fit$sdev, tolerance = 1e-6)
      expect_equal(rescaled$x / unit, fit$x, tolerance = 1e-6)
      expect_equal(
        pca_variance(rescaled)$proportion,
        pca_variance(fit)$proportion,
        tolerance = 1e-6
      )
    }
    expect_equal(pca_fit(x + 1e9, 3, missing = method)$x, fit$x, tolerance = 1e-6)
  }
})

test_that("columns of very different sizes converge, and NIPALS says when they mislead it", {
  x <- with_gaps(state.x77, 0.1)
  for (k in c(3, 7)) {
    fit <- pca_fit(x, k, missing = "em")
    expect_orthonormal(fit$rotation)
    expect_equal(fit$sdev[1], pca_fit(state.x77)$sdev[1], tolerance = 0.1)
    expect_warning(fit <- pca_fit(x, k, missing = "nipals"), class = "ferropca_inflated")
    expect_orthonormal(fit$rotation)
  }
})

test_that("weights act as repeats of rows", {
  x <- with_gaps(factor_data(), 0.2)
  w <- rep_len(0:3, nrow(x))
  fit <- pca_fit(x, 3, missing = "nipals", weights = w)
  repeated <- pca_fit(x[rep(seq_along(w), w), ], 3, missing = "nipals")
  expect_equal(fit$rotation, repeated$rotation, tolerance = 1e-6)
  expect_equal(fit$x[rep(seq_along(w), w), ], repeated$x, tolerance = 1e-6)
  expect_equal(fit$x[w == 0, ], suppressMessages(predict(fit, x[w == 0, ])))
  expect_equal(pca_variance(fit)$proportion, pca_variance(repeated)$proportion, tolerance = 1e-6)
  observed_sd <- function(v) sqrt(drop(cov.wt(cbind(na.omit(v)), w[!is.na(v)])$cov))
  expect_equal(
    pca_fit(x, 3, missing = "em", weights = w, scale = TRUE)$scale,
    apply(x, 2, observed_sd)
  )
})

test_that("supplementary rows may hold anything", {
  x <- with_gaps(factor_data(), 0.2)
  for (method in iterative_methods) {
    fit <- pca_fit(rbind(Inf, 1e300, x), 3, missing = method, weights = rep(0:1, c(2, nrow(x))))
    expect_same_model(fit, pca_fit(x, 3, missing = method), 1e-6)
    expect_true(all(is.na(fit$x[1, ])))
    expect_false(anyNA(pca_variance(fit)))
  }
})

test_that("degenerate data and the largest k give sound fits", {
  inputs <- list(
    with_gaps(matrix(7, 10, 3), 0.2),
    with_gaps(outer(1:30, c(1, -2, 3, 5, 8)), 0.1),
    with_gaps(cbind(factor_data(40, 4), 1), 0.1),
    with_gaps(factor_data(6, 20), 0.1),
    rbind(c(1, 2), c(2, 5), c(3, NA))
  )
  for (x in inputs) {
    for (method in iterative_methods) {
      expect_message(fit <- allowing_inflation(pca_fit(x, 50, missing = method)), "only")
      expect_orthonormal(fit$rotation)
      expect_true(all(is.finite(fit$x)))
      expect_lte(sum(pca_variance(fit)$proportion), 1 + 1e-12)
    }
  }
})

test_that("EM settles on data without noise, however many components beyond its rank", {
  for (seed in 1:25) {
    truth <- factor_data(40, 6, rank = 2, noise = 0, seed = seed)
    x <- with_gaps(truth, 0.1, seed)
    filled <- pca_impute(x, 6)
    placed <- rowSums(!is.na(x)) > 2
    expect_equal(filled[placed, ], truth[placed, ], tolerance = 1e-3)
  }
})

test_that("EM never drops a small real component as collapsed", {
  withr::local_seed(1)
  withr::local_options(ferropca.max_passes = 500)
  errors <- replicate(40, {
    truth <- matrix(rnorm(120), 30) %*% (10^-c(0, 1.3, 2.6, 4) * matrix(rnorm(48), 4))
    x <- replace(truth, sample(360, 18), NA)
    fit <- tryCatch(pca_fit(x, 4, missing = "em"), ferropca_not_converged = function(error) NULL)
    if (is.null(fit)) NA else abs(fit$sdev[4] / prcomp(truth)$sdev[4] - 1)
  })
  expect_gt(mean(!is.na(errors)), 0.5)
  expect_lt(max(errors, na.rm = TRUE), 0.01)
})

test_that("running out of passes is an error that gives the residual", {
  withr::local_options(ferropca.max_passes = 2)
  for (method in iterative_methods) {
    error <- expect_ferropca_error(pca_fit(airquality, 2, missing = method), "residual was still")
    expect_s3_class(error, "ferropca_not_converged")
  }
})

test_that("scores can be left out, and signs can be flipped", {
  x <- with_gaps(factor_data(), 0.2)
  for (method in iterative_methods) {
    fit <- pca_fit(x, 3, missing = method)
    bare <- pca_fit(x, 3, missing = method, scores = FALSE)
    expect_null(bare[["x"]])
    expect_equal(predict(bare, x), predict(fit, x))
    flipped <- pca_align(fit, fit$rotation * rep(c(1, -1, 1), each = ncol(x)))
    expect_equal(predict(flipped, x), predict(fit, x) * rep(c(1, -1, 1), each = nrow(x)))
    expect_equal(pca_outliers(flipped), pca_outliers(fit))
  }
})

test_that("a new row's gaps take their conditional means", {
  for (size in list(c(9, 2, 0.3), c(9, 8, 0.3), c(9, 9, 0.3), c(110, 35, 0.3), c(140, 12, 0.01))) {
    x <- factor_data(200, size[1])
    rows <- with_gaps(factor_data(300, size[1]), size[3])
    k <- size[2]
    fit <- pca_fit(x, k, scale = TRUE)
    spectrum <- eigen(cor(x))
    values <- replace(spectrum$values, -seq_len(k), mean(spectrum$values[-seq_len(k)]))
    model <- spectrum$vectors %*% (values * t(spectrum$vectors))
    complete <- t(apply(scale(rows, fit$center, fit$scale), 1, function(z) {
      seen <- !is.na(z)
      drop(model[, seen, drop = FALSE] %*% solve(model[seen, seen], z[seen]))
    }))
    expect_equal(predict(fit, rows), complete %*% fit$rotation)
    expect_equal(predict(fit, rows, k = 1), complete %*% fit$rotation[, 1, drop = FALSE])
    found <- project_rows(fit, as_table(rows), 2, residuals = TRUE)
    left <- (complete - tcrossprod(found$scores, fit$rotation[, 1:2]))^2
    expect_equal(found$residual_ss, rowSums(left * !is.na(rows)))
  }
})

test_that("rows of exactly low rank are scored exactly from a few cells", {
  skip_if_not_installed("Matrix")
  for (n in c(8, 100)) {
    x <- factor_data(n, 20, noise = 0)
    rows <- with_gaps(x, 0.4)
    for (fit in list(pca_fit(x, 3), pca_fit(x))) {
      expect_equal(predict(fit, rows), fit$x, tolerance = 1e-6)
      expect_equal(predict(fit, Matrix::Matrix(rows, sparse = TRUE)), predict(fit, rows))
      expect_equal(fitted(fit, rows), x, tolerance = 1e-6)
    }
  }
})

test_that("new rows that can't be scored are named", {
  rows <- USArrests[1:3, ]
  rows[2, ] <- NA
  gappy <- with_gaps(as.matrix(USArrests))
  fits <- lapply(c("mean", "nipals", "em"), function(method) {
    allowing_inflation(pca_fit(gappy, 2, missing = method))
  })
  for (fit in c(fits, list(pca_fit(USArrests), pca_fit(USArrests, 2)))) {
    expect_message(scores <- predict(fit, rows), "1 row without any value")
    expect_identical(unname(is.na(scores[, 1])), c(FALSE, TRUE, FALSE))
    infinite <- replace(as.matrix(USArrests), c(1, 53), c(NA, -Inf))
    expect_ferropca_error(predict(fit, infinite), "Row 3 .* `Assault` is -Inf")
    expect_identical(dim(predict(fit, USArrests[0, ])), c(0L, ncol(fit$rotation)))
  }
})

test_that("a row that lacks a dominant column gets one score, whatever comes with it", {
  skip_if_not_installed("Matrix")
  for (size in c(1e6, 1e8, 1e9)) {
    x <- random_matrix(400, 8, 2) %*% random_matrix(8, 40, 3) + random_matrix(400, 40)
    x[, 1] <- x[, 1] * size
    fit <- pca_fit(x, 8)
    few <- replace(x, 1, NA)
    many <- few
    many[-1, 2:6] <- NA
    zeros <- few
    zeros[-1, 1] <- 0
    first <- function(rows) suppressMessages(predict(fit, rows))[1, ] / fit$sdev[1:8]
    expected <- first(many)
    expect_equal(first(few), expected, tolerance = 1e-7)
    for (rows in list(few, zeros)) {
      expect_equal(first(Matrix::Matrix(rows, sparse = TRUE)), expected, tolerance = 1e-7)
    }
  }
})
