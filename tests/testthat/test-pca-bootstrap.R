test_that("a resample draws each row that counts equally often, and no other", {
  weights <- rep(c(1, 0, 0.5, 1), 5)
  counts <- do.call(rbind, resamples_of(random_matrix(20, 2), 600, weights)) /
    rep(weights, each = 600)
  counts <- counts[, weights > 0]
  expect_true(all(rowSums(counts) == 15))
  expect_lt(max(abs(colMeans(counts) - 1)), 0.15)
  expect_equal(mean(counts == 0), (14 / 15)^15, tolerance = 0.05)
})

test_that("intervals are the percentiles of prcomp() on copied rows, tall or wide", {
  wide <- factor_data(24, 70, rank = 3, noise = 0.5)
  for (x in list(trait_data(80) * rep(1:12, each = 80) + 5, wide)) {
    for (case in list(c(TRUE, TRUE), c(TRUE, FALSE), c(FALSE, FALSE), c(FALSE, TRUE))) {
      fit <- pca_fit(x, 2, center = case[1], scale = case[2])
      fit <- pca_align(fit, fit$rotation * rep(c(1, -1), each = ncol(x)))
      for (type in c("loading", "correlation")) {
        found <- quiet_bootstrap(fit, x, times = 50, type = type)
        expect_equal(found$loadings$estimate, pca_variables(fit)[[type]])
        expect_intervals(found, fit$rotation, resamples_of(x, 50), function(weights) {
          copy <- x[rep(seq_len(nrow(x)), round(weights)), ]
          peer <- prcomp(copy, center = case[1], scale. = case[2], rank. = 4)
          list(
            loadings = peer$rotation,
            values = if (type == "correlation") cor(copy, peer$x),
            shares = peer$sdev^2 / sum(peer$sdev^2)
          )
        })
      }
    }
  }
})

test_that("weights, gaps and any scaling are repeated in each resample", {
  for (x in list(trait_data(60), factor_data(24, 40, rank = 3, noise = 0.5))) {
    gappy <- replace(x, cbind(c(2, 5, 9), 1:3), NA)
    uneven <- rep_len(c(1, 2, 0, 3), nrow(x))
    cases <- list(
      list(x, weights = uneven),
      list(x, weights = uneven, scale = "pareto"),
      list(x, center = rep(0.1, ncol(x)), scale = seq_len(ncol(x)) + 10),
      list(gappy, missing = "omit"),
      list(gappy, missing = "mean", scale = TRUE),
      list(gappy, missing = "em", weights = uneven)
    )
    for (case in cases) {
      fit <- do.call(pca_fit, c(case, k = 2))
      found <- quiet_bootstrap(fit, case[[1]], times = 40)
      expect_intervals(found, fit$rotation, resamples_of(x, 40, fit$details$weights), function(w) {
        case[c("weights", "k")] <- list(w, if (identical(case$missing, "em")) 2 else 4)
        refit <- do.call(pca_fit, case)
        list(loadings = refit$rotation, shares = pca_variance(refit)$proportion)
      })
    }
  }
})

test_that("each resample of a rotation is rotated by its own criterion", {
  skip_if_not_installed("GPArotation")
  x <- trait_data(200)
  for (method in c("varimax", "promax", "oblimin", "quartimax")) {
    rotated <- pca_rotate(pca_fit(x, scale = TRUE), 3, method = method)
    found <- quiet_bootstrap(rotated, x, times = 39)
    expect_equal(found$loadings$estimate, c(rotated$loadings))
    refit <- function(weights) {
      copy <- pca_rotate(pca_fit(x[rep(1:200, weights), ], 3, scale = TRUE), method = method)
      list(loadings = copy$loadings, shares = copy$variance$proportion)
    }
    expect_intervals(found, rotated$loadings, resamples_of(x, 39), refit, tolerance = 1e-3)
  }
})

test_that("the large loadings of a real questionnaire have narrow intervals", {
  skip_if_not_installed("psych")
  items <- psych::bfi[1:25]
  rotated <- pca_rotate(pca_fit(items, 5, scale = TRUE, missing = "omit"))
  withr::local_seed(1)
  expect_no_message(found <- pca_bootstrap(rotated, items, times = 100))
  large <- subset(found$loadings, abs(estimate) > 0.7)
  expect_lt(max(large$upper - large$lower), 0.1)
  expect_gt(min(found$stability$agreement), 0.98)
})

test_that("the seed repeats the result at any number of threads", {
  for (x in list(trait_data(3000), factor_data(30, 3000, rank = 3))) {
    for (scale in c(TRUE, FALSE)) {
      fit <- pca_fit(x, 2, scale = scale)
      run <- function(threads, ...) {
        withr::with_options(
          list(ferropca.threads = threads),
          quiet_bootstrap(fit, x, times = 40, ...)
        )
      }
      expect_identical(run(2)[1:2], run(1)[1:2])
      expect_equal(run(2), run(1))
      expect_false(identical(run(1, seed = 2)$loadings, run(1)$loadings))
    }
  }
})

test_that("every kind of fit and of data gives the same intervals, at any magnitude", {
  x <- as.matrix(swiss)
  expected <- quiet_bootstrap(pca_fit(x, 2, scale = TRUE), x, times = 40)
  fits <- list(
    prcomp(x, scale. = TRUE),
    princomp(x, cor = TRUE),
    pca_cov(cor(x)),
    pca_fit(~., swiss, scale = TRUE, scores = FALSE)
  )
  for (fit in fits) {
    fit <- pca_align(fit, pca_fit(x, scale = TRUE))
    expect_equal(quiet_bootstrap(fit, swiss[6:1], k = 2, times = 40)[1:3], expected[1:3])
  }
  skip_if_not_installed("Matrix")
  for (x in list(x, pmax(factor_data(20, 60, rank = 2), 0))) {
    run <- function(x) quiet_bootstrap(pca_fit(x, 2), x, times = 40)[1:3]
    for (other in list(x * 1e150, x * 1e-150, Matrix::Matrix(x, sparse = TRUE))) {
      expect_equal(run(other), run(x))
    }
  }
})

test_that("a weighted fit's rows are found by name", {
  fit <- pca_fit(swiss, 2, weights = 1:47)
  expect_equal(
    quiet_bootstrap(fit, swiss[c(2:47, 1), ], times = 40)$loadings$estimate,
    c(fit$rotation)
  )
})

test_that("omitted rows need not be given, and a few rows are enough", {
  fit <- pca_fit(airquality[1:4], 2, scale = TRUE, missing = "omit")
  expect_equal(
    quiet_bootstrap(fit, na.omit(airquality), times = 40),
    quiet_bootstrap(fit, airquality, times = 40)
  )
  x <- replace(random_matrix(8, 12), 1, NA)
  for (missing in c("mean", "nipals")) {
    found <- quiet_bootstrap(pca_fit(x, 2, missing = missing), x, times = 40, type = "correlation")
    expect_true(all(found$loadings$lower < found$loadings$upper))
  }
})

test_that("it says when components are too close, also to one that the fit left out", {
  withr::local_seed(1)
  tied <- with_values(c(10, 5, 4.95, 1, 0.5), n = 300)
  expect_message(pca_bootstrap(pca_fit(tied, 3), tied, times = 100), "apart:\\s+PC2\\s+and\\s+PC3")
  expect_message(pca_bootstrap(pca_fit(tied, 2), tied, times = 100), "apart:\\s+PC2[.]")
  expect_no_message(pca_bootstrap(pca_fit(tied, 1), tied, times = 100))
  noise <- random_matrix(40, 300)
  expect_output(print(quiet_bootstrap(pca_fit(noise, 2), noise, times = 50)), "overstate")
  noise <- random_matrix(100, 12)
  expect_output(
    print(quiet_bootstrap(pca_rotate(pca_fit(noise, 3)), noise, times = 50)),
    "Unstable"
  )
})

test_that("resamples that can't be fitted are counted, and many are an error", {
  x <- cbind(trait_data(100), rare = rep(1:0, c(3, 97)))
  fit <- pca_fit(x, 2, scale = TRUE)
  lost <- sum(vapply(resamples_of(x, 200), function(weights) all(weights[1:3] == 0), NA))
  for (each in list(fit, pca_rotate(fit))) {
    expect_output(
      print(quiet_bootstrap(each, x, times = 200)),
      paste("Left out", lost, "resamples")
    )
  }
  x[2:3, "rare"] <- 0
  fit <- pca_fit(x, 2, scale = TRUE)
  expect_ferropca_error(pca_bootstrap(fit, x, times = 100), "`rare`")
  expect_ferropca_error(pca_bootstrap(pca_rotate(fit), x, times = 100), "`rare`")
})

test_that("other data, and bad arguments, are refused by name", {
  fit <- pca_fit(swiss, 2, scale = TRUE)
  expect_ferropca_error(pca_bootstrap(fit), "`data` is absent")
  expect_ferropca_error(pca_bootstrap(fit, swiss[-1, ]), "46 rows")
  expect_ferropca_error(pca_bootstrap(fit, log(swiss)), "other components")
  expect_ferropca_error(pca_bootstrap(fit, pca_moments(swiss)), "in memory")
  expect_ferropca_error(
    pca_bootstrap(pca_cov(cor(swiss, method = "spearman"), 2), swiss),
    "other comp"
  )
  expect_ferropca_error(pca_bootstrap(pca_fit(swiss, 2, robust = TRUE), swiss), "robust fit")
  expect_ferropca_error(pca_bootstrap(fit, swiss, times = 38), "at least 39")
  expect_ferropca_error(pca_bootstrap(fit, swiss, level = 95), "`level`")
  expect_ferropca_error(pca_bootstrap(fit, swiss, type = "cos2"), "`type`")
  expect_ferropca_error(pca_bootstrap(pca_rotate(fit), swiss, k = 1), "rotated together")
  expect_ferropca_error(pca_bootstrap(pca_fit(swiss[1:8, ]), swiss[1:8, ], k = 4), "at most 3")
  old <- readRDS(test_path("saved", "0.1.1.rds"))$rotation
  expect_ferropca_error(pca_bootstrap(old$fit, old$rows), "pca_rotate")
  expect_s3_class(quiet_bootstrap(pca_rotate(old$fit), old$rows, times = 40), "ferropca_bootstrap")
})

test_that("it prints and draws what it holds, and says what it leaves out", {
  x <- factor_data(100, 50, rank = 3)
  found <- quiet_bootstrap(pca_fit(x, 7), x, times = 40)
  expect_output(print(found), "unit length.*more variables and 1 more component")
  expect_identical(as.data.frame(found), found$loadings)
  skip_if_not_installed("ggplot2")
  plot <- ggplot2::autoplot(found, components = 2, top = 50)
  drawn <- ggplot2::layer_data(plot, 2)
  expect_setequal(drawn$xmin, found$loadings$lower[found$loadings$component == 2])
  expect_match(ggplot2::autoplot(found, top = 12)$labels$caption, "of\\s50\\svariables")
  expect_equal(
    ggplot2::layer_data(ggplot2::autoplot(found, "variance"), 2)$xmax,
    found$variance$upper
  )
  expect_ferropca_error(ggplot2::autoplot(found, components = 8), "only 7")
})
