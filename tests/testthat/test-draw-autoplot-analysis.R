skip_if_not_installed("ggplot2")

test_that("suitability shows the lowest measures against the overall one", {
  found <- pca_suitability(mtcars)
  plot <- ggplot2::autoplot(found, top = 5)
  expect_equal(drawn(plot, "GeomCol")[[1]]$xmax, unname(sort(found$msa)[1:5]))
  expect_equal(plot$data$label, names(sort(found$msa))[1:5])
  expect_equal(drawn(plot, "GeomVline")[[1]]$xintercept, found$kmo)
  expect_draws(plot)
})

test_that("retention shows the scree with its threshold, or each rule's choice", {
  found <- withr::with_seed(1, pca_retain(USArrests, scale = TRUE))
  plot <- ggplot2::autoplot(found)
  lines <- drawn(plot, "GeomLine")
  expect_equal(lines[[1]]$y, eigen(cor(USArrests))$values)
  expect_equal(lines[[2]]$y, found$details$scree$threshold)
  expect_draws(plot)
  rules <- ggplot2::autoplot(found, "rules")
  expect_equal(
    drawn(rules, "GeomCol")[[1]]$xmax,
    found$rules$k[match(rules$data$rule, found$rules$rule)]
  )
  expect_draws(rules)
  expect_named(ferropca:::rule_titles, found$rules$rule)
})

test_that("a rotation shows its own loadings, scores and shares", {
  rotated <- pca_rotate(pca_fit(mtcars, k = 2, scale = TRUE), method = "promax")
  plot <- ggplot2::autoplot(rotated)
  expect_equal(plot$data$loading, as.vector(rotated$loadings))
  expect_draws(plot)
  scores <- ggplot2::autoplot(rotated, "scores", colour = factor(mtcars$cyl))
  expect_equal(cbind(scores$data$x, scores$data$y), unname(rotated$scores))
  expect_equal(scores$labels$y, sprintf("RC2 (%.1f%%)", 100 * rotated$variance$proportion[2]))
})
