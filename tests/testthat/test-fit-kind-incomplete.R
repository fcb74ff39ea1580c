iterative_methods <- c("nipals", "em")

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
    fit <- pca_fit(x, 4, scale = cases$scale[i], missing = "nipals")
    peer <- nipals::nipals(x, 4, scale = cases$scale[i], tol = 1e-20, maxiter = 1e4)
    expect_equal(fit$sdev[1:4], unname(peer$eig) / sqrt(nrow(x) - 1), tolerance = 1e-6)
    expect_equal(fit$rotation, signed_like(peer$loadings, fit$rotation), tolerance = 1e-6)
    scores <- peer$scores * rep(peer$eig, each = nrow(x))
    expect_equal(fit$x, signed_like(scores, fit$x), tolerance = 1e-6)
    expect_equal(pca_variance(fit)$proportion, peer$R2, tolerance = 1e-6)
  }
})

test_that("an EM fit is the fit of the data that it fills", {
  for (size in list(c(120, 12), c(20, 150))) {
    x <- with_gaps(factor_data(size[1], size[2]), 0.3)
    for (case in list(list(), list(center = FALSE), list(weights = seq_len(size[1]) %% 4))) {
      fit <- do.call(pca_fit, c(list(x, 3, missing = "em", scale = TRUE), case))
      filled <- do.call(pca_impute, c(list(x, 3, scale = TRUE), case))
      expected <- do.call(pca_fit, c(list(filled, 3, scale = fit$scale), case))
      expect_same_model(fit, expected, 1e-6)
      expect_equal(fit$x, expected$x, tolerance = 1e-6)
    }
  }
})

test_that("fits of incomplete data keep the promises, and their shares are of observed cells", {
  shapes <- list(c(700, 150), c(3000, 5), c(12, 300), c(9, 4))
  for (i in seq_along(shapes)) {
    x <- with_gaps(factor_data(shapes[[i]][1], shapes[[i]][2], seed = i), 0.15, seed = i)
    order <- withr::with_seed(i, sample(nrow(x)))
    for (method in iterative_methods) {
      fit <- pca_fit(x, 3, missing = method, scale = TRUE)
      expect_orthonormal(fit$rotation)
      expect_true(all(apply(fit$rotation, 2, function(v) v[which.max(abs(v))]) > 0))
      expect_equal(
        crossprod(fit$x) / (nrow(x) - 1),
        diag(fit$sdev[1:3]^2),
        tolerance = 1e-6,
        ignore_attr = TRUE
      )
      expect_identical(is.na(fit$sdev), seq_len(min(dim(x))) > 3)
      expect_equal(fit$scale, apply(x, 2, sd, na.rm = TRUE))
      left <- function(k) sweep(x - fitted(fit, k = k), 2, fit$scale, "/")^2
      squares <- vapply(0:3, function(k) sum(left(k), na.rm = TRUE), 0)
      expect_equal(pca_variance(fit)$cumulative, 1 - squares[-1] / squares[1])
      expect_equal(fit$details$residual_ss, rowSums(left(3), na.rm = TRUE))
      expect_equal(fit$details$observed, rowSums(!is.na(x)))
      expect_equal(predict(fit, x), fit$x)
      expect_equal(predict(fit, x[1:2, ], k = 2), fit$x[1:2, 1:2])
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
  expect_equal(fit$x, predict(repeated, x), tolerance = 1e-6)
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
      expect_message(fit <- pca_fit(x, 50, missing = method), "only")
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
    expect_equal(predict(bare, x), fit$x)
    flipped <- pca_align(fit, fit$rotation * rep(c(1, -1, 1), each = ncol(x)))
    expect_equal(predict(flipped, x), flipped$x)
  }
})

test_that("a new row's gaps take their conditional means", {
  x <- factor_data(200, 9)
  rows <- with_gaps(factor_data(300, 9), 0.3)
  for (k in c(2, 8, 9)) {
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
  fits <- lapply(c("mean", "nipals", "em"), function(method) pca_fit(gappy, 2, missing = method))
  for (fit in c(fits, list(pca_fit(USArrests), pca_fit(USArrests, 2)))) {
    expect_message(scores <- predict(fit, rows), "1 row without any value")
    expect_identical(unname(is.na(scores[, 1])), c(FALSE, TRUE, FALSE))
    infinite <- replace(as.matrix(USArrests), c(1, 53), c(NA, -Inf))
    expect_ferropca_error(predict(fit, infinite), "Row 3 .* `Assault` is -Inf")
    expect_identical(dim(predict(fit, USArrests[0, ])), c(0L, ncol(fit$rotation)))
  }
})
