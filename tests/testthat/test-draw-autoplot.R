skip_if_not_installed("ggplot2")

test_that("autoplot() draws scores, or what `type` names", {
  fit <- quiet_fit(iris, k = 2)
  expect_equal(ggplot2::autoplot(fit)$data, pca_plot_scores(fit)$data)
  expect_equal(ggplot2::autoplot(fit, "scree", k = 2)$data$proportion, pca_variance(fit)$proportion)
  expect_equal(ggplot2::autoplot(fit, "outliers")$data$x, pca_outliers(fit)$t2)
  expect_equal(drawn_labels(ggplot2::autoplot(pca_cov(cor(USArrests)))), names(USArrests))
  expect_ferropca_error(ggplot2::autoplot(fit, "pie"), "`type`")
})

test_that("ggfortify's own arguments reach it on a full fit", {
  skip_if_not_installed("ggfortify")
  fit <- pca_fit(iris[1:4])
  plot <- suppressWarnings(ggplot2::autoplot(fit, data = iris, colour = "Species", scale = 0))
  expect_equal(plot$data$PC1, unname(fit$x[, 1]))
})

test_that("a summary of rows, and its fit, draw what they can", {
  moments <- pca_moments(USArrests)
  whole <- pca_fit(USArrests, scale = TRUE)
  expect_equal(ggplot2::autoplot(moments, scale = TRUE)$data, pca_plot_scree(whole)$data)
  fit <- pca_fit(moments, scale = TRUE)
  expect_equal(ggplot2::autoplot(fit)$data, pca_plot_loadings(whole)$data)
  expect_equal(pca_plot_biplot(fit, newdata = USArrests)$data, pca_plot_biplot(whole)$data)
})

kinds_of_fit <- function() {
  x <- random_matrix(40, 5) %*% random_matrix(5, 5, seed = 2)
  gaps <- replace(x, c(3, 50, 97, 160), NA)
  suppressMessages(list(
    prcomp = prcomp(x),
    princomp = princomp(x),
    excluded = prcomp(~., data.frame(gaps), na.action = na.exclude),
    uncentred = pca_fit(x + 5, 3, center = FALSE),
    weighted = pca_fit(x, 3, weights = 0:39),
    omitted = pca_fit(gaps, 3, missing = "omit"),
    nipals = pca_fit(gaps, 2, missing = "nipals"),
    em = pca_fit(gaps, 2, missing = "em"),
    robust = pca_fit(x, 2, robust = TRUE),
    tiny = pca_fit(x * 1e-149, 2),
    huge = pca_fit(x * 1e149, 2)
  ))
}

test_that("every kind of fit is drawn at its own scores and shares", {
  fits <- kinds_of_fit()
  for (fit in fits) {
    scores <- unname(stats::na.omit(predict(fit)[, 2]))
    share <- sprintf("PC2 (%.1f%%)", 100 * pca_variance(fit)$proportion[2])
    plot <- pca_plot_biplot(fit, colour = FALSE)
    expect_equal(plot$data$y / max(scores), as.vector(scores) / max(scores))
    expect_equal(plot$labels$y, share)
    expect_draws(plot)
    found <- pca_outliers(fit, 2)
    expect_equal(pca_plot_outliers(fit, 2)$data$outlier, found$outlier[!is.na(found$t2)])
    expect_equal(sum(pca_plot_contributions(fit)$data$contribution), 100)
    expect_lte(max(pca_plot_loadings(fit)$data$x^2), 1)
  }
})

test_that("degenerate fits are drawn without a warning", {
  x <- random_matrix(9, 3)
  for (data in list(matrix(1, 5, 3), x[, 1, drop = FALSE], x[1:2, ], outer(1:9, 1:3))) {
    fit <- pca_fit(data)
    for (type in c("scores", "scree", "loadings")) {
      expect_draws(ggplot2::autoplot(fit, type))
    }
    expect_draws(pca_plot_scores(fit, max_points = 1))
  }
})
