skip_if_not_installed("ggplot2")

test_that("the lines drawn are those that decide which rows are outliers", {
  x <- random_matrix(300, 8)
  fit <- pca_fit(x[1:150, ], k = 3)
  for (newdata in list(NULL, x[151:300, ])) {
    found <- pca_outliers(fit, newdata = newdata, level = 0.9)
    plot <- pca_plot_outliers(fit, newdata = newdata, level = 0.9, max_labels = 150)
    points <- drawn(plot, "GeomPoint")[[1]]
    expect_equal(cbind(points$x, points$y), cbind(found$t2, found$q))
    beyond <- points$x > drawn(plot, "GeomVline")[[1]]$xintercept |
      points$y > drawn(plot, "GeomHline")[[1]]$yintercept
    expect_equal(beyond, found$outlier)
    expect_equal(drawn_labels(plot), found$label[found$outlier])
  }
  expect_draws(plot)
})

test_that("a chart of one distance draws that distance's own limit", {
  fit <- pca_fit(USArrests, 2, scale = TRUE)
  found <- pca_outliers(fit)
  for (type in c("t2", "q")) {
    plot <- pca_plot_outliers(fit, type = type)
    limit <- found[[paste0(type, "_limit")]][1]
    expect_equal(drawn(plot, "GeomHline")[[1]]$yintercept, limit)
    expect_setequal(drawn_labels(plot), found$label[found[[type]] > limit])
  }
})

test_that("a fit with all components shows the Mahalanobis distance by row", {
  plot <- pca_plot_outliers(pca_fit(USArrests))
  expected <- sqrt(mahalanobis(USArrests, colMeans(USArrests), cov(USArrests)))
  expect_equal(drawn(plot, "GeomPoint")[[1]]$y, unname(expected))
  limit <- drawn(plot, "GeomHline")[[1]]$yintercept
  expect_equal(limit, sqrt(49^2 / 50 * qbeta(0.95, 2, 45 / 2)))
  expect_equal(drawn_labels(plot), names(which(expected > limit)))
  expect_draws(plot)
})

test_that("a gross outlier gets a root scale, and many rows a density", {
  x <- random_matrix(3000, 5)
  fit <- pca_fit(x, k = 2)
  x[9, ] <- 40
  plot <- pca_plot_outliers(fit, newdata = x, max_points = 1000, max_labels = 1)
  expect_match(plot$labels$y, "root scale")
  expect_equal(drawn_labels(plot), "9")
  cells <- Filter(function(layer) inherits(layer$geom, "GeomRect"), plot$layers)[[1]]$data
  expect_equal(sum(cells$count), 3000)
  expect_gte(max(cells$ymax), max(plot$data$y))
  expect_draws(plot)
})

test_that("a distance that the fit lacks is refused, in the user's call", {
  expect_ferropca_error(pca_plot_outliers(pca_fit(USArrests), type = "q"), "smaller `k`")
  top <- pca_fit(USArrests, k = 2)
  expect_ferropca_error(pca_plot_outliers(top, type = "mahalanobis"), "all components")
  error <- expect_ferropca_error(pca_plot_outliers(top, k = 3), "only 2")
  expect_equal(error$call[[1]], quote(pca_plot_outliers))
})

test_that("T2 and Q are drawn along time, each under its own limit", {
  x <- data.frame(random_matrix(200, 6), day = as.Date("2024-01-01") + 200:1)
  x[7, 1:6] <- c(9, -9, 9, 9, -9, 9)
  fit <- quiet_fit(x[-7, ], k = 2)
  found <- pca_outliers(fit, newdata = x)
  plot <- pca_plot_outliers(fit, newdata = x, along = day)
  expect_equal(plot$data$x, rep(x$day, 2))
  expect_equal(plot$data$y, c(found$t2, found$q))
  limits <- unlist(attr(found, "limits")[c("t2", "q")], use.names = FALSE)
  expect_equal(drawn(plot, "GeomHline")[[1]]$yintercept^2, limits)
  expect_equal(plot$data$outlier, plot$data$y > rep(limits, each = 200))
  expect_setequal(plot$data$row[plot$data$outlier], which(found$outlier))
  expect_equal(plot$labels$x, "day")
  expect_draws(plot)
  expect_draws(pca_plot_outliers(fit, along = "day", max_points = 50))
  plot <- pca_plot_outliers(fit, type = "q", along = c(NA, 2:199))
  expect_match(caption(plot), "Left out: 1 row")
  expect_ferropca_error(pca_plot_outliers(fit, along = format(x$day[-7])), "as.Date")
  expect_ferropca_error(pca_plot_outliers(fit, along = rep(NA_real_, 199)), "only missing")
})

test_that("of many variables, Q fills its axis and its outliers are named", {
  x <- random_matrix(100, 2) %*% random_matrix(2, 3000, 2) + random_matrix(100, 3000, 3)
  x[5, ] <- x[5, ] + 0.6 * c(random_matrix(1, 3000, 4))
  x[6, ] <- x[6, ] + 5 * random_matrix(2, 3000, 2)[1, ]
  fit <- pca_fit(x, 2)
  found <- pca_outliers(fit)
  limits <- attr(found, "limits")
  expect_gt(found$t2[6] / limits$t2, found$q[5] / limits$q)
  plot <- pca_plot_outliers(fit, max_labels = 1)
  expect_equal(drawn_labels(plot), "5")
  expect_lt(diff(panel_ranges(plot)$y), 1.2 * diff(range(found$q)))
  expect_lte(panel_ranges(pca_plot_outliers(pca_fit(USArrests, 2)))$y[1], 0)
})
