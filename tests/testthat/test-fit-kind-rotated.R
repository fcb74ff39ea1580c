test_that("a rotation's tables are those of its scores", {
  x <- as.matrix(swiss)
  fits <- list(pca_fit(x), pca_fit(x, scale = TRUE), pca_fit(x, center = FALSE), prcomp(x))
  for (fit in fits) {
    for (method in c("varimax", "promax")) {
      rotated <- pca_rotate(fit, 3, method = method)
      variables <- pca_variables(rotated)
      expect_equal(variables$loading, c(rotated$loadings))
      expect_equal(variables$coordinate, c(rotated$structure))
      expect_equal(variables$correlation, c(cor(x, rotated$scores)))
      expect_equal(pca_variables(rotated, k = 1), variables[1:6, ])
      expect_equal(pca_variance(rotated)[names(rotated$variance)], rotated$variance)
      expect_equal(as.data.frame(summary(rotated)), pca_variance(rotated))
      rows <- pca_individuals(rotated)
      expect_equal(rows$score, c(rotated$scores))
      expect_equal(rows$contribution, c(100 * proportions(rotated$scores^2, 2)))
      expect_true(all(is.na(rows$cos2)))
      expect_equal(pca_individuals(rotated, x)$score, rows$score)
    }
  }
  variables <- pca_variables(rotated, x[, 1:2])
  expect_equal(variables$cos2, variables$correlation^2)
  expect_equal(variables[7:8, 4:6], variables[1:2, 4:6], ignore_attr = TRUE)
})

test_that("groups and weights reach a rotation, at any magnitude", {
  weights <- rep(1:3, 50)
  for (size in c(1, 1e150, 1e-150)) {
    x <- data.frame(iris[1:4] * size, iris[5])
    rotated <- pca_rotate(pca_fit(x, 2, weights = weights), method = "promax")
    groups <- pca_groups(rotated, "Species")
    sums <- rowsum(rotated$scores * weights, iris$Species)
    expect_equal(groups$centroid, c(sums / c(rowsum(weights, iris$Species))))
    expect_false(anyNA(groups$v_test))
  }
})

test_that("what does not depend on the rotation is the fit's answer", {
  fit <- pca_fit(swiss, scale = TRUE)
  rotated <- pca_rotate(fit, 2, method = "promax")
  expect_equal(pca_outliers(rotated), pca_outliers(fit, 2))
  expect_equal(pca_explain(rotated, swiss), pca_explain(fit, swiss, 2))
  expect_equal(pca_cluster(rotated)$height, pca_cluster(fit, k = 2)$height)
  expect_equal(fitted(rotated), fitted(fit, k = 2))
  expect_equal(residuals(rotated, swiss), residuals(fit, k = 2))
  expect_equal(pca_reconstruct(rotated, scores = rotated$scores), fitted(fit, k = 2))
  expect_equal(pca_rotate(rotated)[1:7], pca_rotate(fit, 2)[1:7])
  expect_equal(pca_rotate(rotated, 3)[1:7], pca_rotate(fit, 3)[1:7])
  expect_ferropca_error(residuals(rotated), "newdata")
  expect_ferropca_error(as_factominer(rotated), "rotation")
})

test_that("alignment restores the order and signs of a rotation", {
  rotated <- pca_rotate(pca_fit(mtcars, 3, scale = TRUE), method = "promax")
  turn <- function(x) x[, c(3, 1, 2)] * rep(c(-1, 1, -1), each = nrow(x))
  aligned <- pca_align(rotated, turn(rotated$loadings)[11:1, ])
  expect_equal(aligned$loadings, turn(rotated$loadings))
  expect_equal(predict(aligned, mtcars), turn(rotated$scores))
  expect_equal(aligned$correlation, cor(aligned$scores))
  expect_equal(aligned$structure, cor(mtcars, aligned$scores))
  expect_equal(pca_align(aligned, rotated), rotated)
  expect_equal(pca_align(rotated, -rotated$loadings[, 2])$loadings[, 1], -rotated$loadings[, 2])
})

test_that("tidiers, plots and the report use a rotation and its names", {
  skip_if_not_installed("generics")
  names <- c("<i>Size</i>", "Shape")
  fit <- pca_fit(iris, scale = TRUE)
  rotated <- pca_rotate(fit, 2, method = "promax", names = names)
  expect_equal(generics::tidy(rotated, "loadings")$value, c(t(rotated$loadings)))
  expect_equal(generics::augment(rotated, iris)$.fittedShape, unname(rotated$scores[, 2]))
  expect_equal(generics::glance(rotated)$explained, pca_variance(fit)$cumulative[2])
  withr::local_pdf(NULL)
  expect_equal(plot(rotated, which = "scores")$x, unname(rotated$scores[, 1]))
  expect_equal(screeplot(rotated), screeplot(fit))
  expect_no_error(biplot(rotated))
  skip_if_not_installed("ggplot2")
  expect_match(pca_plot_biplot(rotated)$labels$y, "^Shape")
  expect_match(pca_plot_contributions(rotated)$labels$x, "and Shape")
  expect_equal(pca_plot_scree(rotated)$data, pca_plot_scree(fit)$data)
  expect_equal(pca_plot_outliers(rotated)$data, pca_plot_outliers(fit, 2)$data)
  expect_ferropca_error(pca_plot_loadings(rotated, type = "circle"), "correlated")
  ellipse <- function(fit) {
    layers <- Filter(
      function(layer) inherits(layer$geom, "GeomPath"),
      pca_plot_scores(fit, t2 = TRUE)$layers
    )
    as.matrix(layers[[1]]$data[c("x", "y")])
  }
  expect_equal(
    range(mahalanobis(ellipse(rotated), c(0, 0), rotated$correlation)),
    range(mahalanobis(ellipse(fit), c(0, 0), diag(fit$sdev[1:2]^2)))
  )
  skip_if_not(rlang::is_installed(c("htmltools", "knitr")) && capabilities("png"))
  page <- paste(readLines(pca_report(rotated, withr::local_tempfile(), data = iris)), collapse = "")
  expect_match(page, "Promax rotation of 2.*differ most on &lt;i&gt;Size.*Correlations of the comp")
  expect_no_match(page, "<i>|Not shown")
})

test_that("a rotation that 0.1 saved takes the new verbs", {
  for (file in c("0.1.0.rds", "0.1.1.rds")) {
    saved <- readRDS(test_path("saved", file))$rotation
    old <- saved$fit
    expect_equal(pca_variables(old)$correlation, c(cor(saved$rows[1:4], old$scores)))
    expect_output(print(pca_table(old)), "Varimax")
    expect_equal(nrow(pca_groups(old, saved$rows$Species)), 6)
    expect_equal(predict(pca_align(old, -old$loadings), saved$rows), -old$scores)
  }
})
