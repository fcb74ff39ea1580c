skip_if_not_installed("ggplot2")

biplot_parts <- function(plot) {
  points <- drawn(plot, "GeomPoint")[[1]]
  arrows <- drawn(plot, "GeomSegment")[[1]]
  # The arrows are read off their own axis, as a reader would.
  unstretch <- plot$scales$get_scales("x")$secondary.axis$trans
  list(rows = cbind(points$x, points$y), arrows = unstretch(cbind(arrows$xend, arrows$yend)))
}

test_that("in every scaling, rows times arrows are the fitted values", {
  fit <- pca_fit(USArrests, k = 2, scale = TRUE)
  for (scaling in c("distance", "correlation", "symmetric")) {
    plot <- pca_plot_biplot(fit, scaling = scaling)
    parts <- biplot_parts(plot)
    expect_equal(tcrossprod(parts$rows, parts$arrows), unname(tcrossprod(fit$x, fit$rotation)))
    expect_equal(plot$coordinates$ratio, 1)
  }
  expect_setequal(drawn_labels(plot), unlist(dimnames(USArrests)))
  expect_draws(plot)
})

test_that("the scalings keep distances and correlations", {
  fit <- pca_fit(USArrests, scale = TRUE)
  expect_equal(biplot_parts(pca_plot_biplot(fit))$rows, unname(fit$x[, 1:2]))
  arrows <- biplot_parts(pca_plot_biplot(fit, scaling = "correlation"))$arrows
  expect_equal(arrows, unname(cor(USArrests, fit$x[, 1:2])))
})

test_that("of many variables the leading ones are drawn, and the caption says so", {
  x <- random_matrix(20, 2000)
  x[, c(5, 1500)] <- 50 * x[, c(5, 1500)]
  plot <- pca_plot_biplot(pca_fit(x, k = 2), top = 2, label = FALSE)
  expect_equal(drawn_labels(plot), c("v5", "v1500"))
  expect_match(caption(plot), "2 of 2,000 variables")
})

test_that("a biplot needs two components and a known scaling", {
  expect_ferropca_error(pca_plot_biplot(pca_fit(USArrests, k = 1)), "needs 2 components")
  expect_ferropca_error(pca_plot_biplot(pca_fit(USArrests), scaling = 1), "`scaling`")
})

test_that("up to 30 variables are all drawn, or those that are chosen", {
  fit <- pca_fit(random_matrix(70, 30))
  expect_length(drawn_labels(pca_plot_biplot(fit)), 30)
  plot <- pca_plot_biplot(fit, variables = c("v9", "v2"))
  expect_equal(biplot_parts(plot)$arrows, unname(fit$rotation[c(2, 9), 1:2]))
  expect_match(caption(plot), "2 of 30 variables, as chosen")
  expect_equal(drawn_labels(pca_plot_biplot(fit, variables = 4)), "v4")
  expect_ferropca_error(pca_plot_biplot(fit, variables = "w"), "`w`")
  expect_ferropca_error(pca_plot_biplot(fit, variables = 1, top = 1), "not both")
})

test_that("a dominant component does not hide the other's variables, nor one peak a spectrum", {
  scores <- random_matrix(30, 2)
  x <- cbind(outer(9 * scores[, 1], rep(c(1, -1), 20)), outer(scores[, 2], c(1, -1, 1)))
  colnames(x) <- paste0("v", 1:43)
  labels <- drawn_labels(pca_plot_biplot(pca_fit(x, 2), label = FALSE))
  expect_true(all(c("v41", "v42", "v43") %in% labels))
  labels <- drawn_labels(pca_plot_biplot(pca_fit(volcano, 2)))
  expect_equal(labels[c(1, 2, 10)], c("V1", "V8", "V61"))
})

test_that("a facet names its own rows and all the arrows, also on a reversed axis", {
  fit <- quiet_fit(cbind(USArrests, region = state.region))
  plot <- pca_plot_biplot(fit) + ggplot2::facet_wrap(~region)
  plot <- suppressMessages(plot + ggplot2::scale_x_reverse())
  labels <- subset(drawn(plot, "GeomText")[[1]], PANEL == 2 & nzchar(label))
  expect_equal(labels$label, c(names(USArrests), state.name[state.region == "South"]))
  expect_equal(labels$x[1:4], subset(drawn(plot, "GeomSegment")[[1]], PANEL == 2)$xend)
})

test_that("a short legend makes way for the names of many arrows", {
  fit <- pca_fit(`colnames<-`(random_matrix(30, 20), paste("Variable", 1:20)), 2)
  place <- function(...) pca_plot_biplot(fit, ...)$theme$legend.position
  expect_equal(place(colour = rep(c("a", "b"), 15)), "top")
  expect_equal(place(colour = rep(letters[1:10], 3)), "right")
  expect_equal(place(colour = rep(c("a", "b"), 15), top = 5), "right")
})
