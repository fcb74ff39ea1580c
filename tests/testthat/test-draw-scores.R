skip_if_not_installed("ggplot2")

# The squared Mahalanobis distance of each point of an outline.
outline_distances <- function(outline, center, covariance) {
  unname(mahalanobis(cbind(outline$x, outline$y), center, covariance))
}

test_that("points are the chosen scores, at equal aspect, with true shares on the axes", {
  fit <- pca_fit(random_matrix(), k = 3)
  plot <- pca_plot_scores(fit, c(3, 1))
  points <- drawn(plot, "GeomPoint")[[1]]
  expect_equal(cbind(points$x, points$y), unname(fit$x[, c(3, 1)]))
  expect_equal(plot$labels$y, "PC1 (5.9%)")
  expect_equal(plot$coordinates$ratio, 1)
})

test_that("rows are coloured by a set-aside column, a vector or one colour", {
  fit <- quiet_fit(iris)
  colours <- function(...) drawn(pca_plot_scores(fit, ...), "GeomPoint")[[1]]$colour
  expect_equal(colours(), c("#0072B2", "#D55E00", "#009E73")[iris$Species])
  expect_equal(colours(colour = "Species"), colours())
  expect_equal(colours(color = rev(iris$Species)), rev(colours()))
  expect_equal(unique(colours(colour = "red")), "red")
  expect_length(unique(colours(colour = FALSE)), 1)
  expect_length(unique(colours(colour = as.Date("2020-01-01") + 1:150 %% 5)), 5)
  expect_length(unique(colours(colour = letters[1:150 %% 20 + 1])), 20)
  expect_ferropca_error(colours(colour = "species"), "It has `Species`")
  expect_ferropca_error(colours(colour = 1:3), "150 values")
})

test_that("labels are text, never keys", {
  x <- random_matrix(6, 3)
  rownames(x) <- c("a", "a", NA, "", "{b} %s", "bad \xff\nline")
  plot <- pca_plot_scores(pca_fit(x))
  expect_equal(drawn(plot, "GeomPoint")[[1]]$x, unname(pca_fit(x)$x[, 1]))
  expect_equal(drawn_labels(plot), c("a", "a", "NA", "{b} %s", "bad <ff> line"))
  expect_draws(plot)
  expect_equal(drawn_labels(pca_plot_scores(pca_fit(x), label = 11:16)), as.character(11:16))
  expect_length(drawn_labels(pca_plot_scores(pca_fit(x), label = FALSE)), 0)
})

test_that("of many named rows, those farthest out are labelled", {
  x <- random_matrix(200, 2)
  x[7, ] <- 9
  rownames(x) <- paste0("r", 1:200)
  plot <- pca_plot_scores(pca_fit(x), max_labels = 1)
  expect_equal(drawn_labels(plot), "r7")
  expect_match(caption(plot), "1 row farthest out")
})

test_that("no more labels are tried than a page could hold", {
  plot <- pca_plot_scores(pca_fit(random_matrix(5000, 2)), label = TRUE, max_labels = 5000)
  expect_length(drawn_labels(plot), 400)
})

test_that("ellipses of groups of 4, 4 and 3 rows are all drawn, and all in view", {
  fit <- pca_fit(random_matrix(11, 4))
  group <- rep(c("a", "b", "c"), c(4, 4, 3))
  plot <- pca_plot_scores(fit, colour = group, ellipse = TRUE)
  outlines <- drawn(plot, "GeomPath")[[1]]
  for (i in 1:3) {
    scores <- fit$x[group == letters[i], 1:2]
    distances <- outline_distances(outlines[outlines$group == i, ], colMeans(scores), cov(scores))
    expect_equal(distances, rep(qchisq(0.95, 2), 121))
  }
  ranges <- panel_ranges(plot)
  expect_equal(range(ranges$x, outlines$x), ranges$x)
  expect_equal(range(ranges$y, outlines$y), ranges$y)
  expect_draws(plot)
})

test_that("a group too small for an ellipse is named in a message", {
  fit <- pca_fit(random_matrix(11, 4))
  group <- rep(c("many", "{few}"), c(9, 2))
  expect_message(
    plot <- pca_plot_scores(fit, colour = group, ellipse = TRUE),
    "`{few}`",
    fixed = TRUE
  )
  expect_length(unique(drawn(plot, "GeomPath")[[1]]$group), 1)
})

test_that("the ellipse of a mean is Hotelling's confidence region", {
  fit <- pca_fit(USArrests, scale = TRUE)
  outline <- drawn(pca_plot_scores(fit, ellipse = "mean", level = 0.9), "GeomPath")[[1]]
  distances <- outline_distances(outline, c(0, 0), cov(fit$x[, 1:2]) / 50)
  expect_equal(distances, rep(2 * 49 / 48 * qf(0.9, 2, 48), 121))
})

test_that("the T2 ellipse is the limit of pca_outliers(), for own and new rows", {
  fit <- pca_fit(USArrests[1:40, ], scale = TRUE)
  for (newdata in list(NULL, USArrests[41:50, ])) {
    outline <- drawn(pca_plot_scores(fit, t2 = TRUE, newdata = newdata), "GeomPath")[[1]]
    limit <- pca_outliers(fit, 2, newdata = newdata)$t2_limit[1]
    expect_equal(outline_distances(outline, c(0, 0), diag(fit$sdev[1:2]^2)), rep(limit, 121))
  }
})

test_that("new rows are drawn at their predicted scores, in their groups' colours", {
  fit <- quiet_fit(iris[-c(1, 150), ])
  plot <- pca_plot_scores(fit, newdata = iris[c(1, 150), 5:1])
  new <- drawn(plot, "GeomPoint")[[2]]
  expect_equal(cbind(new$x, new$y), unname(predict(fit, iris[c(1, 150), ], k = 2)))
  expect_equal(new$colour, c("#0072B2", "#009E73"))
  expect_draws(plot)
})

test_that("a fit without scores asks for rows, and draws them", {
  fit <- quiet_fit(iris, scores = FALSE)
  expect_ferropca_error(pca_plot_scores(fit), "`newdata`")
  plot <- pca_plot_scores(fit, newdata = iris[1:100, ], colour = "Species")
  expect_equal(plot$data$x, unname(predict(fit, iris[1:100, ])[, 1]))
  expect_equal(levels(plot$data$colour), c("setosa", "versicolor"))
})

test_that("omitted rows are counted, and supplementary ones marked and left out of ellipses", {
  x <- random_matrix(30, 4)
  x[2, 1] <- NA
  fit <- quiet_fit(x, missing = "omit", weights = rep(1:0, c(25, 5)))
  plot <- pca_plot_scores(fit, ellipse = TRUE)
  expect_equal(plot$data$row[plot$data$role == "Supplementary rows"], 26:30)
  expect_match(caption(plot), "1 row without scores")
  outline <- drawn(plot, "GeomPath")[[1]]
  expect_equal(
    outline_distances(outline, c(0, 0), diag(fit$sdev[1:2]^2)),
    rep(qchisq(0.95, 2), 121)
  )
})

test_that("ellipses follow the weights, and leave out what a robust fit left out", {
  x <- random_matrix(60, 4)
  weighted <- pca_fit(x, weights = 1:60)
  outline <- drawn(pca_plot_scores(weighted, ellipse = TRUE), "GeomPath")[[1]]
  distances <- outline_distances(outline, c(0, 0), diag(weighted$sdev[1:2]^2))
  expect_equal(distances, rep(qchisq(0.95, 2), 121))

  x[1:8, ] <- x[1:8, ] + 30
  robust <- pca_fit(x, 2, robust = TRUE)
  outline <- drawn(pca_plot_scores(robust, ellipse = TRUE), "GeomPath")[[1]]
  kept <- robust$x[robust$details$kind$retained, ]
  expect_equal(outline_distances(outline, colMeans(kept), cov(kept)), rep(qchisq(0.95, 2), 121))
  expect_false(any(1:8 %in% pca_plot_contributions(robust, of = "rows")$data$index))
})

test_that("one component is drawn against the row number", {
  fit <- pca_fit(USArrests, k = 1)
  points <- drawn(pca_plot_scores(fit), "GeomPoint")[[1]]
  expect_equal(cbind(points$x, points$y), unname(cbind(1:50, fit$x)))
  expect_ferropca_error(pca_plot_scores(fit, 1:2), "larger `k`")
})

test_that("many rows become a density that counts every one", {
  fit <- pca_fit(random_matrix(30000, 3))
  plot <- pca_plot_scores(fit)
  cells <- Filter(function(layer) inherits(layer$geom, "GeomRect"), plot$layers)[[1]]$data
  expect_equal(sum(cells$count), 30000)
  fullest <- cells[which.max(cells$count), ]
  inside <- function(axis, low, high) fit$x[, axis] >= low & fit$x[, axis] < high
  expect_equal(sum(with(fullest, inside(1, xmin, xmax) & inside(2, ymin, ymax))), fullest$count)
  expect_match(caption(plot), "density of all 30,000 rows")
  expect_draws(plot)
})

test_that("a sample of coloured rows is even, keeps rare groups and far rows, and uses no seed", {
  x <- random_matrix(30000, 3)
  x[777, 1] <- 50
  group <- replace(rep(c("a", "b"), 15000), 1:5, "rare")
  withr::local_seed(1)
  seed <- .Random.seed
  plot <- pca_plot_scores(pca_fit(x), colour = group, max_points = 1000)
  expect_identical(.Random.seed, seed)
  expect_true(all(c(1:5, 777) %in% plot$data$row))
  expect_lt(max(abs(table(plot$data$colour)[c("a", "b")] - 500)), 20)
  expect_match(caption(plot), "Showing 1,0.. of 30,000 rows")
})

test_that("users can add facets, scales and themes", {
  plot <- pca_plot_scores(quiet_fit(iris), ellipse = TRUE, label = TRUE) +
    ggplot2::facet_wrap(~Species) +
    ggplot2::theme_bw()
  expect_equal(as.integer(drawn(plot, "GeomPoint")[[1]]$PANEL), as.integer(iris$Species))
  expect_equal(as.vector(table(drawn(plot, "GeomPath")[[1]]$PANEL)), rep(121, 3))
  expect_draws(plot)
})

test_that("errors show the user's call", {
  fit <- pca_fit(USArrests)
  for (arguments in list(
    list(components = c(1, 1)),
    list(components = 1:3),
    list(components = NA_real_),
    list(label = list(1)),
    list(ellipse = "hull"),
    list(level = 95),
    list(max_labels = -1),
    list(max_points = 0),
    list(newdata = iris)
  )) {
    error <- expect_ferropca_error(
      do.call("pca_plot_scores", c(list(fit), arguments)),
      names(arguments)
    )
    expect_equal(error$call[[1]], quote(pca_plot_scores))
  }
})

test_that("labs() retitles the legend", {
  skip_if_not_installed("ggplot2")
  title <- function(plot) {
    built <- ggplot2::ggplot_build(plot)$plot
    name <- built$scales$get_scales("colour")$name
    if (is.character(name)) name else built$labels$colour
  }
  for (colour in list("Species", iris$Petal.Width)) {
    plot <- pca_plot_scores(suppressMessages(pca_fit(iris)), colour = colour)
    expect_identical(title(plot + ggplot2::labs(colour = "Kind")), "Kind")
  }
})
