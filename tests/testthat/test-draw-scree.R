skip_if_not_installed("ggplot2")

test_that("bars, line and cumulative line show the shares of USArrests", {
  fit <- pca_fit(USArrests, scale = TRUE)
  shares <- c(2.4802416, 0.9897652, 0.3565632, 0.1734301) / 4
  bars <- pca_plot_scree(fit)
  expect_equal(drawn(bars, "GeomCol")[[1]]$y, shares, tolerance = 1e-7)
  expect_equal(drawn_labels(bars), c("62.0%", "24.7%", "8.9%", "4.3%"))
  lines <- drawn(pca_plot_scree(fit, type = c("line", "cumulative")), "GeomLine")
  expect_equal(lines[[1]]$y, shares, tolerance = 1e-7)
  expect_equal(lines[[2]]$y, cumsum(shares), tolerance = 1e-7)
  expect_draws(bars)
})

test_that("a top-k fit shows shares of all the variance, and says what it left out", {
  plot <- pca_plot_scree(pca_fit(random_matrix(), k = 3), k = 3)
  expect_equal(round(drawn(plot, "GeomCol")[[1]]$y[1], 4), 0.0594)
  expect_match(caption(plot), "first 3 of 30 components")
})

test_that("Kaiser's line is at the mean variance, scaled or not", {
  for (scale in c(TRUE, FALSE)) {
    fit <- pca_fit(mtcars, scale = scale)
    line <- drawn(pca_plot_scree(fit, kaiser = TRUE), "GeomLine")[[1]]
    expect_equal(line$y * sum(fit$sdev^2), rep(mean(fit$sdev^2), 2))
  }
})

test_that("a retention result is drawn in, and one of other data is refused", {
  withr::local_seed(1)
  retain <- pca_retain(mtcars, scale = TRUE, rules = "parallel")
  plot <- pca_plot_scree(pca_fit(mtcars, scale = TRUE), retain = retain)
  expect_equal(drawn(plot, "GeomVline")[[1]]$xintercept, 2.5)
  expect_equal(plot$data$kept, 1:11 <= 2)
  threshold <- drawn(plot, "GeomLine")[[1]]$y * 11
  expect_equal(threshold, retain$details$scree$threshold[seq_along(threshold)])
  expect_draws(plot)
  expect_ferropca_error(pca_plot_scree(pca_fit(mtcars), retain = retain), "other variances")
})

test_that("a fit without its total variance shows variances and no shares", {
  fit <- prcomp(mtcars, rank. = 2)
  fit$sdev <- fit$sdev[1:2]
  plot <- pca_plot_scree(fit)
  expect_equal(drawn(plot, "GeomCol")[[1]]$y, fit$sdev^2)
  expect_equal(pca_plot_scores(fit)$labels$x, "PC1")
  expect_ferropca_error(pca_plot_scree(fit, kaiser = TRUE), "total variance")
})

test_that("bad arguments are named", {
  fit <- pca_fit(USArrests)
  expect_ferropca_error(pca_plot_scree(USArrests), "`fit` must be a fit")
  expect_ferropca_error(pca_plot_scree(fit, type = "pie"), "`type`")
  expect_ferropca_error(pca_plot_scree(fit, type = NULL), "`type`")
  expect_ferropca_error(pca_plot_scree(fit, k = 0), "`k`")
  expect_ferropca_error(pca_plot_scree(fit, retain = "two"), "`retain`")
  expect_ferropca_error(pca_plot_scree(fit, addlabels = TRUE), "addlabels")
})

test_that("a log scale shows small components, and leaves out those without variance", {
  fit <- pca_fit(cbind(mtcars, twice = 2 * mtcars$mpg))
  plot <- pca_plot_scree(fit, log = TRUE, kaiser = TRUE, retain = 2)
  expect_equal(10^drawn(plot, "GeomPoint")[[1]]$y, pca_variance(fit)$proportion[1:11])
  expect_match(caption(plot), "no variance")
  expect_draws(plot)
  expect_draws(ggplot2::autoplot(pca_retain(mtcars, rules = "parallel"), log = TRUE))
  page_text(expect_silent(screeplot(fit, type = "lines", log = "y")))
  expect_ferropca_error(pca_plot_scree(fit, type = "bar", log = TRUE), "line")
})

test_that("only all of the variance is called 100%", {
  fit <- pca_cov(diag(c(1e4, 1, 1)))
  expect_equal(
    drawn_labels(pca_plot_scree(fit, type = "cumulative")),
    c(">99.9%", ">99.9%", "100.0%")
  )
  expect_match(caption(pca_plot_scree(fit, 2)), "over 99.9%")
  expect_equal(pca_plot_loadings(fit, type = "arrows")$labels$x, "Loading on PC1 (>99.9%)")
})

test_that("a share's label stays on its bar, wherever a reference line runs", {
  plot <- pca_plot_scree(pca_fit(state.x77, scale = TRUE), kaiser = TRUE)
  expect_equal(drawn(plot, "GeomText")[[1]]$y, plot$data$proportion)
  expect_true("8.8%" %in% drawn(plot, "GeomLabel")[[1]]$label)
  expect_draws(plot)
})
