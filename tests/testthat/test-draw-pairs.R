skip_if_not_installed("ggplot2")

test_that("each panel has the scores and ellipses of its own pair", {
  fit <- quiet_fit(iris, scale = TRUE)
  components <- c(4, 1, 3, 2)
  plot <- pca_plot_pairs(fit, components, ellipse = TRUE, centroids = TRUE, shape = Species)
  layout <- ggplot2::ggplot_build(plot)$layout$layout
  points <- drawn(plot, "GeomPoint")[[1]]
  outlines <- drawn(plot, "GeomPath")[[1]]
  expect_length(unique(points$PANEL), 6)
  for (panel in unique(points$PANEL)) {
    titles <- layout[layout$PANEL == panel, ]
    scores <- fit$x[, sub(" .*", "", c(titles$across, titles$up))]
    expect_equal(points[points$PANEL == panel, c("x", "y")], data.frame(scores), ignore_attr = TRUE)
    outline <- outlines[outlines$PANEL == panel & outlines$group == 3, c("x", "y")]
    distances <- mahalanobis(outline, colMeans(scores[101:150, ]), cov(scores[101:150, ]))
    expect_equal(unname(distances), rep(qchisq(0.95, 2), 121))
  }
  expect_draws(plot)
})

test_that("a sample keeps a row that only a late component shows, and new rows are added", {
  x <- random_matrix(3000, 4) %*% diag(c(9, 7, 5, 1))
  x[1234, 4] <- 30
  plot <- pca_plot_pairs(pca_fit(x), max_points = 200, label = TRUE, max_labels = 1)
  expect_equal(drawn_labels(plot), rep("1234", 6))
  expect_match(caption(plot), "of 3,000 rows")
  plot <- pca_plot_pairs(pca_fit(x[1:50, ]), 1:3, newdata = x[51:52, ])
  expect_equal(sum(plot$data$role == "New rows"), 6)
  expect_draws(plot)
})

test_that("pairs need two to eight components", {
  expect_draws(pca_plot_pairs(pca_fit(cars)))
  expect_ferropca_error(pca_plot_pairs(pca_fit(cars, k = 1)), "needs 2 components")
  expect_ferropca_error(pca_plot_pairs(pca_fit(mtcars), 1:9), "at most 8")
  expect_match(caption(pca_plot_pairs(pca_rotate(pca_fit(mtcars), 5))), "4 of 5 components")
})
