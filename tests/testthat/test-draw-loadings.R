skip_if_not_installed("ggplot2")

arrow_tips <- function(plot, layer = 1) {
  arrows <- drawn(plot, "GeomSegment")[[layer]]
  cbind(arrows$xend, arrows$yend)
}

test_that("the circle shows correlations, scaled or not, at any k", {
  for (scale in c(TRUE, FALSE)) {
    fit <- pca_fit(mtcars, k = 3, scale = scale)
    plot <- pca_plot_loadings(fit, c(3, 1))
    expect_equal(arrow_tips(plot), unname(cor(mtcars, fit$x[, c(3, 1)])))
  }
  circle <- drawn(plot, "GeomPath")[[1]]
  expect_equal(circle$x^2 + circle$y^2, rep(1, nrow(circle)))
  expect_equal(drawn_labels(plot), names(mtcars))
  expect_draws(plot)
})

test_that("supplementary variables are added, and constant ones left out with a note", {
  fit <- pca_fit(cbind(USArrests, same = 1))
  plot <- pca_plot_loadings(fit, supplementary = state.x77[, 2:3])
  expect_equal(arrow_tips(plot, 2), unname(cor(state.x77[, 2:3], fit$x[, 1:2])))
  expect_match(caption(plot), "1 variable without variance")
  expect_draws(plot)
})

test_that("of many variables the leading ones get arrows, and the rest dots", {
  plot <- pca_plot_loadings(pca_fit(random_matrix(20, 500), k = 2), top = 5)
  expect_equal(nrow(arrow_tips(plot)), 5)
  expect_equal(nrow(drawn(plot, "GeomPoint")[[1]]), 495)
  expect_match(caption(plot), "5 of 500 variables")
})

test_that("spectra are drawn as lines along the numbers in their names", {
  wavelengths <- seq(900, 1700, by = 8)
  x <- random_matrix(20, 3) %*% t(outer(wavelengths, c(1000, 1300, 1500), dnorm, sd = 60))
  colnames(x) <- paste(wavelengths, "nm")
  fit <- pca_fit(x, k = 3)
  plot <- pca_plot_loadings(fit)
  lines <- drawn(plot, "GeomLine")[[1]]
  expect_equal(lines$x, rep(wavelengths, 3))
  expect_equal(lines$y, as.vector(fit$rotation))
  expect_equal(plot$labels$x, "Wavelength (nm)")
  expect_equal(pca_plot_loadings(fit, 1, along = 1e7 / wavelengths)$data$x, 1e7 / wavelengths)
  expect_draws(plot)
})

test_that("a long line is thinned without losing its peaks", {
  x <- random_matrix(5, 20000)
  x[, 12345] <- 100 * x[, 12345]
  fit <- pca_fit(x, k = 1)
  line <- drawn(pca_plot_loadings(fit, type = "lines"), "GeomLine")[[1]]
  expect_lt(nrow(line), 2100)
  expect_equal(range(line$y), range(fit$rotation))
  expect_equal(line$x[which.max(line$y)], 12345)
})

test_that("bars keep variables of the same name apart", {
  x <- random_matrix(20, 3)
  colnames(x) <- c("a", "a", "b")
  fit <- pca_fit(x, k = 1)
  plot <- pca_plot_loadings(fit)
  bars <- drawn(plot, "GeomCol")[[1]]
  expect_equal(bars$xmin + bars$xmax, as.vector(fit$rotation))
  axis <- ggplot2::ggplot_build(plot)$layout$panel_params[[1]]$y
  expect_equal(unlist(axis$get_labels())[bars$y], colnames(x), ignore_attr = TRUE)
})

test_that("options that a type cannot use are refused", {
  fit <- pca_fit(USArrests)
  expect_ferropca_error(pca_plot_loadings(fit, type = "bars", along = 1:4), "`along`")
  expect_ferropca_error(pca_plot_loadings(fit, along = 1:3), "4 variables")
  expect_ferropca_error(pca_plot_loadings(fit, type = "bars", supplementary = 1:50), "circle")
  expect_ferropca_error(pca_plot_loadings(fit, 1, type = "circle"), "needs 2 components")
})

test_that("each panel of bars has its own largest loadings, under their own names", {
  fit <- pca_fit(random_matrix(20, 60), k = 3)
  plot <- pca_plot_loadings(fit, 1:3, type = "bars", top = 5)
  panels <- ggplot2::ggplot_build(plot)$layout$panel_params
  bars <- drawn(plot, "GeomCol")[[1]]
  for (i in 1:3) {
    own <- bars[bars$PANEL == i, ]
    names <- unlist(panels[[i]]$y$get_labels())[own$y]
    expect_setequal(names, names(sort(-abs(fit$rotation[, i])))[1:5])
    expect_equal(own$xmin + own$xmax, unname(fit$rotation[names, i]))
  }
})

test_that("a rotation's plot has all its components, or says that it lacks some", {
  rotation <- pca_rotate(pca_fit(mtcars, scale = TRUE), 7)
  expect_equal(unique(pca_plot_loadings(rotation)$data$component), 1:7)
  expect_match(caption(pca_plot_loadings(rotation, type = "arrows")), "2 of 7 components")
})

test_that("arrows can be the raw loadings, chosen, or coloured by cos2", {
  fit <- pca_fit(mtcars, scale = TRUE)
  plot <- pca_plot_loadings(fit, type = "arrows", variables = c("mpg", "wt"))
  expect_equal(arrow_tips(plot), unname(fit$rotation[c("mpg", "wt"), 1:2]))
  plot <- pca_plot_loadings(fit, colour = "cos2")
  expect_equal(plot$data$colour, unname(rowSums(cor(mtcars, fit$x[, 1:2])^2)))
  expect_length(unique(drawn(plot, "GeomSegment")[[1]]$colour), 11)
  expect_ferropca_error(pca_plot_loadings(fit, colour = "red"), "cos2")
  expect_ferropca_error(pca_plot_loadings(fit, type = "lines", variables = 1), "`variables`")
})

test_that("a spectrum's variables can be picked, and code is no title for its axis", {
  fit <- pca_fit(volcano)
  expect_equal(nrow(arrow_tips(pca_plot_loadings(fit, top = 4))), 4)
  expect_equal(unique(pca_plot_loadings(fit, 1:3, variables = 7:8)$data$variable), 7:8)
  expect_ferropca_error(pca_plot_loadings(fit, type = "lines", top = 4), "`top`")
  expect_equal(pca_plot_loadings(fit, along = seq(0, 600, 10))$labels$x, "Variable")
  metres <- seq(0, 600, 10)
  expect_equal(pca_plot_loadings(fit, along = metres)$labels$x, "metres")
})

test_that("narrow panels have zero and a few more ticks", {
  plot <- pca_plot_loadings(pca_fit(mtcars, scale = TRUE), 1:3)
  ticks <- ggplot2::get_guide_data(plot, "x")$.value
  expect_true(0 %in% ticks && length(ticks) %in% 2:4)
  expect_equal(fewer_breaks(4)(c(-0.035, 0.079)), c(-0.04, 0, 0.04, 0.08))
})
