skip_if_not_installed("ggplot2")

tree <- pca_cluster(USArrests, scale = TRUE)

test_that("leaves are in the tree's order, and two of them join at their cophenetic height", {
  plot <- pca_plot_tree(tree)
  expect_equal(order(plot$data$x), tree$order)
  axis <- ggplot2::ggplot_build(plot)$layout$panel_params[[1]]$x
  expect_equal(unlist(axis$get_labels()), labels(as.dendrogram(tree)))
  branches <- drawn(plot, "GeomSegment")[[1]]
  across <- branches[branches$x != branches$xend, ]
  spans <- function(gap) pmin(across$x, across$xend) <= gap & pmax(across$x, across$xend) >= gap
  joins <- as.matrix(cophenetic(tree))[cbind(tree$order[-50], tree$order[-1])]
  expect_equal(vapply(1:49 + 0.49, function(gap) min(across$y[spans(gap)]), 0), joins)
  expect_draws(plot)
})

test_that("clusters are those of cutree(), also where heights fall", {
  for (each in list(tree, hclust(dist(USArrests), "centroid"))) {
    for (groups in c(1, 2, 7, 50)) {
      plot <- pca_plot_tree(each, groups = groups)
      expect_equal(plot$data$cluster, unname(cutree(each, groups)))
      boxes <- drawn(plot, "GeomRect")[[1]]
      numbers <- drawn(plot, "GeomText")[[1]]$label
      expect_equal(numbers[findInterval(plot$data$x, boxes$xmin)], plot$data$cluster)
    }
  }
  expect_draws(plot)
})

test_that("classes are matched by name, and colour the branches that hold one class", {
  regions <- rev(setNames(state.region, state.name))
  plot <- pca_plot_tree(tree, colour = regions, shape = regions, groups = 4)
  expect_equal(plot$data$colour, state.region)
  leaves <- drawn(plot, "GeomPoint")[[1]]
  stems <- subset(drawn(plot, "GeomSegment")[[2]], y == 0)
  expect_equal(stems$colour, leaves$colour)
  expect_equal(max(drawn(plot, "GeomSegment")[[1]]$y), max(tree$height))
  expect_draws(plot)
  expect_draws(pca_plot_tree(tree, colour = USArrests$Murder))
  expect_draws(pca_plot_tree(hclust(dist(1:2)), colour = c("a", NA)))
})

test_that("many leaves are not named, and bad arguments are", {
  expect_match(caption(pca_plot_tree(pca_cluster(iris[1:4]))), "150 leaves are too many")
  expect_ferropca_error(pca_plot_tree(USArrests), "`tree`")
  expect_ferropca_error(pca_plot_tree(replace(tree, "height", list(1))), "`tree`")
  expect_ferropca_error(pca_plot_tree(tree, groups = 51), "`groups`")
  expect_ferropca_error(pca_plot_tree(tree, colour = 1:3), "50 values")
  expect_ferropca_error(pca_plot_tree(tree, colour = "class"), "a vector")
})
