skip_if_not_installed("plotly")

built_3d <- function(...) {
  plotly::plotly_build(pca_plot_3d(...))$x
}

test_that("each group is a trace of its scores, on axes of equal units", {
  fit <- quiet_fit(iris, k = 3)
  built <- expect_silent(built_3d(fit))
  expect_equal(vapply(built$data, `[[`, "", "name"), levels(iris$Species))
  places <- do.call(rbind, lapply(built$data, function(trace) cbind(trace$x, trace$y, trace$z)))
  expect_equal(places, unname(fit$x))
  scene <- built$layout$scene
  expect_equal(scene$xaxis$title$text, "PC1 (92.5%)")
  spans <- vapply(scene[c("xaxis", "yaxis", "zaxis")], function(axis) diff(axis$range), 0)
  expect_equal(unname(spans / spans[1]), unname(unlist(scene$aspectratio) / scene$aspectratio$x))
})

test_that("names stay text", {
  x <- random_matrix(6, 3)
  markup <- "<a href='x'>&</a>"
  dimnames(x) <- list(rep(markup, 6), rep(markup, 3))
  built <- built_3d(pca_fit(x), colour = rep(markup, 6), arrows = 3)
  text <- unlist(lapply(built$data, `[`, c("name", "text")))
  expect_false(any(grepl("<a", text, fixed = TRUE)))
  expect_equal(built$data[[1]]$name, "&lt;a href='x'&gt;&amp;&lt;/a&gt;")
})

test_that("many rows are sampled, with a note; numbers colour them; new rows are added", {
  x <- random_matrix(5000, 4)
  fit <- pca_fit(x)
  built <- built_3d(fit, colour = x[, 1], newdata = x[1, ], max_points = 500)
  expect_lt(length(built$data[[1]]$x), 520)
  rows <- match(built$data[[1]]$x, fit$x[, 1])
  expect_equal(as.vector(built$data[[1]]$marker$color), x[rows, 1])
  expect_equal(as.vector(built$data[[2]]$z), fit$x[[1, 3]])
  expect_match(built$layout$annotations[[1]]$text, "of 5,000 rows")
})

test_that("it takes three components", {
  expect_ferropca_error(pca_plot_3d(pca_fit(USArrests, k = 2)), "larger `k`")
})

test_that("shapes are symbols, and new rows keep their groups", {
  fit <- quiet_fit(cbind(iris, batch = c("u", "v"))[1:100, ])
  built <- built_3d(fit, shape = batch, newdata = iris[c(1, 150), ], variables = "Petal.Width")
  expect_equal(as.vector(built$data[[1]]$marker$symbol), rep(c("circle", "square"), 25))
  expect_match(built$layout$annotations[[1]]$text, "circle for u, square for v")
  expect_equal(built$data[[3]]$marker$color, built$data[[1]]$marker$color)
  expect_equal(built$data[[4]]$name, "New rows: virginica")
})
