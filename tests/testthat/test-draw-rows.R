skip_if_not_installed("ggplot2")

batched <- cbind(iris, batch = c("u", "v"))

legend_labels <- function(plot, aesthetic = "colour") {
  scale <- ggplot2::ggplot_build(plot)$plot$scales$get_scales(aesthetic)
  as.character(unlist(scale$get_labels()))
}

test_that("new rows find their group by its whole name, and a new group gets its own entry", {
  groups <- paste("Tumour with receptor status confirmed as", c("negative", "positive", "unclear"))
  data <- transform(iris, Species = groups[Species])
  plot <- pca_plot_scores(quiet_fit(data[1:100, ]), newdata = data[c(100, 1, 150), ])
  points <- drawn(plot, "GeomPoint")
  expect_equal(points[[2]]$colour[1:2], points[[1]]$colour[c(100, 1)])
  expect_false(points[[2]]$colour[3] %in% points[[1]]$colour)
  expect_equal(sub(".*[.]", "", legend_labels(plot)), c("negative", "positive", "unclear"))
  expect_draws(plot)
})

test_that("a missing group is in the legend, but new rows without groups are not", {
  fit <- quiet_fit(iris)
  plot <- pca_plot_scores(fit, colour = replace(iris$Species, 1:9, NA))
  expect_equal(legend_labels(plot), c(levels(iris$Species), NA))
  expect_length(legend_labels(pca_plot_scores(fit, newdata = iris[1:2, 1:4])), 3)
})

test_that("shapes come from an argument or from aes(), with new rows and ellipses too", {
  fit <- quiet_fit(batched)
  for (newdata in list(NULL, batched[1:2, ])) {
    plots <- list(
      pca_plot_scores(fit, shape = batch, ellipse = TRUE, newdata = newdata),
      pca_plot_biplot(fit, shape = batched$batch, newdata = newdata),
      pca_plot_scores(fit, ellipse = TRUE, t2 = TRUE, newdata = newdata) +
        ggplot2::aes(shape = batch)
    )
    for (plot in plots) {
      expect_equal(drawn(plot, "GeomPoint")[[1]]$shape, rep(c(16, 17), 75), ignore_attr = TRUE)
      expect_draws(plot)
    }
  }
  expect_draws(pca_plot_scores(fit, shape = Species))
  expect_ferropca_error(pca_plot_scores(fit, shape = 1:150), "150 groups")
})

test_that("colour takes a bare column, colours themselves, and cos2", {
  fit <- quiet_fit(batched)
  colours <- function(...) drawn(pca_plot_scores(fit, ...), "GeomPoint")[[1]]$colour
  expect_equal(colours(colour = batch), colours(colour = "batch"))
  expect_equal(colours(colour = factor(batch)), colours(colour = "batch"))
  batch <- iris$Species
  expect_equal(colours(colour = batch), colours(colour = "Species"))
  own <- c("red", "#0000FF", "darkgreen")[iris$Species]
  expect_equal(colours(colour = own), own)
  expect_false("white" %in% colours(colour = rep(c("red", "white"), 75)))
  expect_equal(
    pca_plot_scores(fit, c(1, 3), colour = "cos2")$data$colour,
    unname(rowSums(fit$x[, c(1, 3)]^2) / rowSums(fit$x^2))
  )
})

test_that("25 groups have colours that are far apart", {
  plot <- pca_plot_scores(quiet_fit(iris), colour = letters[rep(1:25, 6)])
  rgb <- t(col2rgb(unique(drawn(plot, "GeomPoint")[[1]]$colour))) / 255
  expect_equal(nrow(rgb), 25)
  expect_gt(min(dist(convertColor(rgb, "sRGB", "Lab"))), 20)
  expect_draws(plot)
})

test_that("each facet has the ellipses and centroids of its own rows", {
  fit <- quiet_fit(batched)
  plot <- pca_plot_scores(fit, ellipse = TRUE, centroids = TRUE) + ggplot2::facet_wrap(~batch)
  scores <- fit$x[batched$batch == "v" & batched$Species == "setosa", 1:2]
  place <- function(layer) as.matrix(layer[layer$PANEL == 2 & layer$group == 1, c("x", "y")])
  outline <- place(drawn(plot, "GeomPath")[[1]])
  distances <- mahalanobis(outline, colMeans(scores), cov(scores))
  expect_equal(unname(distances), rep(qchisq(0.95, 2), 121))
  expect_equal(c(place(drawn(plot, "GeomPoint")[[4]])), unname(colMeans(scores)))
  expect_draws(plot)
})

test_that("coded groups get an ellipse each, and a gradient one that says so", {
  fit <- pca_fit(mtcars, scale = TRUE)
  outlines <- function(colour) {
    drawn(pca_plot_scores(fit, colour = colour, ellipse = TRUE), "GeomPath")
  }
  expect_equal(outlines(mtcars$cyl), outlines(factor(mtcars$cyl)))
  expect_match(caption(pca_plot_scores(fit, colour = mtcars$wt, ellipse = TRUE)), "all rows")
})

test_that("a few rows are numbered, thousands are not named, and the aspect can be free", {
  fit <- pca_fit(unname(random_matrix(12, 3)))
  expect_equal(drawn_labels(pca_plot_scores(fit)), as.character(1:12))
  expect_null(pca_plot_scores(fit, aspect = "free")$coordinates$ratio)
  x <- random_matrix(2000, 2)
  rownames(x) <- paste0("cell", 1:2000)
  expect_length(drawn_labels(pca_plot_scores(pca_fit(x))), 0)
})

test_that("many groups are named where they lie, in one layer with the rows' names", {
  x <- random_matrix(120, 2)
  rownames(x) <- paste0("row", 1:120)
  fit <- pca_fit(x)
  groups <- rep(LETTERS[1:12], 10)
  expect_equal(drawn_labels(pca_plot_scores(fit, colour = groups)), LETTERS[1:12])
  layers <- drawn(pca_plot_scores(fit, colour = groups, max_labels = 2), "GeomText")
  expect_length(layers, 1)
  expect_equal(sum(nzchar(layers[[1]]$label)), 14)
  expect_equal(layers[[1]]$x[layers[[1]]$label == "B"], median(fit$x[groups == "B", 1]))
})

test_that("without colours, the shapes make the groups, and centroids carry their shape", {
  fit <- quiet_fit(iris)
  means <- unname(rowsum(fit$x[, 1:2], iris$Species) / 50)
  for (colour in list(FALSE, "Species")) {
    plot <- pca_plot_scores(fit, colour = colour, shape = Species, ellipse = TRUE, centroids = TRUE)
    expect_equal(unique(drawn(plot, "GeomPath")[[1]]$group), 1:3)
    points <- drawn(plot, "GeomPoint")
    expect_equal(cbind(points[[4]]$x, points[[4]]$y), means)
    expect_equal(points[[4]]$shape, unique(points[[1]]$shape))
    expect_match(caption(plot), "each group")
    expect_draws(plot)
  }
  expect_draws(pca_plot_pairs(fit, colour = FALSE, shape = Species, ellipse = TRUE))
})

test_that("many large groups colour the rows, if no column makes fewer", {
  x <- data.frame(random_matrix(70, 3), site = letters[1:14])
  expect_equal(nlevels(pca_plot_scores(quiet_fit(x))$data$colour), 14)
  expect_null(pca_plot_scores(quiet_fit(x[1:42, ]))$data$colour)
  expect_equal(pca_plot_scores(quiet_fit(cbind(x, sex = c("f", "m"))))$labels$colour, "sex")
})
