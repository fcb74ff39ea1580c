test_that("placed labels overlap nothing and stay in the region, however crowded", {
  withr::local_seed(1)
  for (spread in c(0, 0.1, 0.5, 1.5)) {
    labels <- data.frame(
      x = 3 + runif(40, -spread, spread),
      y = 2 + runif(40, -spread, spread),
      width = runif(40, 0.2, 0.9),
      height = 0.12,
      angle = c(runif(5, -pi, pi), rep(NA, 35))
    )
    placed <- ferropca:::place_labels(labels, labels, c(0, 6, 0, 4))
    shown <- !is.na(placed$x)
    expect_gte(sum(shown), if (spread >= 1) 40 else 10)
    x <- placed$x[shown]
    y <- placed$y[shown]
    half <- labels$width[shown] / 2
    apart <- abs(outer(x, x, `-`)) >= outer(half, half, `+`) | abs(outer(y, y, `-`)) >= 0.12 - 1e-9
    expect_true(all(apart[upper.tri(apart)]))
    expect_true(all(x - half >= 0 & x + half <= 6 & y >= 0.06 & y <= 3.94))
    gaps <- pmax(abs(x - labels$x[shown]) - half, abs(y - labels$y[shown]) - 0.06)
    expect_true(all(gaps < 0.1 | placed$leader[shown]))
  }
})

test_that("a ggplot writes every label that has room, and counts the rest", {
  skip_if_not_installed("ggplot2")
  fit <- pca_fit(USArrests, scale = TRUE)
  expect_true(all(unlist(dimnames(USArrests)) %in% page_text(print(pca_plot_biplot(fit)))))
  x <- matrix(rep(0:1, each = 30), 60, 2, dimnames = list(paste("a long name", 1:60), NULL))
  text <- page_text(print(pca_plot_scores(pca_fit(x))))
  absent <- sum(!rownames(x) %in% text)
  expect_gt(absent, 1)
  expect_true(paste("No room for", absent, "labels") %in% text)
})
