skip_if_not_installed("ggplot2")

sensors <- random_matrix(80, 2) %*% random_matrix(2, 12, seed = 2) + random_matrix(80, 12, 3) / 10
colnames(sensors) <- paste0("s", 1:12)

test_that("the sizes are those of pca_explain(), for any kind of fit and with missing values", {
  gaps <- replace(sensors, c(5, 165), NA)
  fits <- suppressMessages(list(
    pca_fit(sensors, 4, scale = TRUE),
    pca_fit(gaps, 2, missing = "nipals"),
    pca_fit(sensors, 2, robust = TRUE),
    prcomp(sensors)
  ))
  for (fit in fits) {
    for (row in 4:5) {
      plot <- suppressMessages(pca_plot_explain(fit, gaps, row, k = 2))
      parts <- suppressMessages(pca_explain(fit, gaps[row, , drop = FALSE], 2))
      expect_equal(abs(plot$data$part), c(parts$t2, parts$q))
    }
  }
  expect_match(caption(plot), "lacks 2 values")
  expect_draws(plot)
})

test_that("a sensor that reads high is positive, and one that reads low negative", {
  faulty <- rbind(odd = sensors[1, ] + replace(numeric(12), c(3, 8), c(6, -6)))
  fit <- pca_fit(sensors, 2)
  plot <- pca_plot_explain(fit, faulty, top = 2)
  q <- plot$data[as.integer(plot$data$panel) == 2, ]
  expect_equal(sign(q$part[match(c("s3", "s8"), q$label)]), c(1, -1))
  expect_match(caption(plot), "Row odd")
  turned <- pca_fit(t(sensors), 2, variables = "rows")
  expect_equal(pca_plot_explain(turned, t(faulty), "odd", top = 2)$data, plot$data)
  line <- pca_fit(cbind(a = 1:9, b = 9:1), 1)
  expect_equal(sign(pca_plot_explain(line, cbind(a = 20, b = -9))$data$part[1:2]), c(1, -1))
})

test_that("spectra are lines, and a full fit has no Q", {
  plot <- pca_plot_explain(pca_fit(volcano, 3), volcano, 9, along = 61:1)
  expect_equal(drawn(plot, "GeomLine")[[1]]$x, rep(1:61, 2))
  expect_draws(plot)
  expect_equal(nlevels(pca_plot_explain(pca_fit(cars), cars, 1)$data$panel), 1)
})

test_that("the row must be one that is there", {
  fit <- pca_fit(USArrests, 2)
  expect_ferropca_error(pca_plot_explain(fit), "`newdata`")
  expect_ferropca_error(pca_plot_explain(fit, USArrests), "50 rows")
  expect_ferropca_error(pca_plot_explain(fit, USArrests, 51), "`row`")
  expect_ferropca_error(pca_plot_explain(fit, USArrests, "Ontario"), "no rows named")
  expect_ferropca_error(pca_plot_explain(fit, USArrests, 1, top = 2, along = 1:4), "not both")
})

test_that("the titles show which distance is unusual, and the bars follow that one", {
  fit <- pca_fit(state.x77, scale = TRUE)
  plot <- pca_plot_explain(fit, state.x77, "Hawaii", k = 2)
  usual <- signif(vapply(pca_outliers(fit, 2)[c("t2", "q")], median, 0), 3)
  titles <- paste0(c("T\u00b2 = 0.0755", "Q = 12.5"), " (usual\u00a0", usual, ")")
  expect_equal(levels(plot$data$panel), titles)
  q <- plot$data[plot$data$panel == titles[2], ]
  expect_false(is.unsorted(q$part[order(q$position)]))
  # Hawaii has no frost, yet its part of T2 is positive.
  expect_equal(sign(plot$data$part[plot$data$label == "Frost"]), c(1, -1))
  expect_match(caption(plot), "direction in which the variable rises. Q: positive if the value")
  bare <- pca_fit(state.x77, 2, scale = TRUE, scores = FALSE)
  plot <- pca_plot_explain(bare, state.x77, "Hawaii")
  expect_equal(levels(plot$data$panel), c("T\u00b2 = 0.0755", "Q = 12.5"))
  expect_no_match(caption(plot), "Usual")
})
