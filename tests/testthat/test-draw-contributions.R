skip_if_not_installed("ggplot2")

test_that("variables' contributions are right on a top-k fit, with the uniform line", {
  plot <- pca_plot_contributions(pca_fit(USArrests, k = 2, scale = TRUE), 1)
  expect_equal(plot$data$label, c("Assault", "Rape", "Murder", "UrbanPop"))
  expect_equal(round(drawn(plot, "GeomCol")[[1]]$xmax[1], 1), 34)
  expect_equal(drawn(plot, "GeomVline")[[1]]$xintercept, 25)
  expect_draws(plot)
})

test_that("rows' contributions to several components are weighted by variance", {
  fit <- pca_fit(USArrests, scale = TRUE)
  plot <- pca_plot_contributions(fit, 1:2, of = "rows", top = 10)
  expected <- sort(100 * rowSums(fit$x[, 1:2]^2) / sum(fit$x[, 1:2]^2), decreasing = TRUE)[1:10]
  bars <- drawn(plot, "GeomCol")[[1]]
  expect_equal(rev(as.vector(tapply(bars$xmax, as.integer(bars$y), max))), unname(expected))
  expect_equal(unique(plot$data$label), names(expected))
  expect_equal(drawn(plot, "GeomVline")[[1]]$xintercept, 2)
  expect_match(caption(plot), "largest 10 of 50 rows")
})

test_that("repeated row names get a bar each, and rows without weight get none", {
  x <- random_matrix(10, 3)
  rownames(x) <- rep("same", 10)
  plot <- pca_plot_contributions(pca_fit(x, weights = rep(1:0, c(8, 2))), 1, of = "rows")
  expect_setequal(plot$data$index, 1:8)
  expect_length(unique(drawn(plot, "GeomCol")[[1]]$y), 8)
  expect_equal(sum(plot$data$contribution), 100)
  expect_equal(drawn(plot, "GeomVline")[[1]]$xintercept, 12.5)
})

test_that("what cannot be drawn is refused", {
  expect_ferropca_error(pca_plot_contributions(pca_cov(cor(mtcars)), of = "rows"), "no scores")
  expect_ferropca_error(pca_plot_contributions(pca_fit(USArrests), of = "ind"), "`of`")
  expect_ferropca_error(pca_plot_contributions(pca_fit(cbind(1:5, 1:5)), 2), "no variance")
})
