skip_if_not_installed("ggplot2")

test_that("plot() draws every result, and returns it", {
  withr::local_seed(1)
  fit <- pca_fit(USArrests, 2, scale = TRUE)
  results <- suppressMessages(list(
    "Kaiser-Meyer-Olkin measure" = pca_suitability(USArrests),
    "Component" = pca_retain(USArrests, scale = TRUE, rules = "parallel"),
    "Share of variance" = pca_moments(USArrests),
    "Loading" = pca_bootstrap(fit, USArrests, times = 100),
    "UrbanPop" = pca_rotate(fit),
    "Murder" = pca_table(fit)
  ))
  for (text in names(results)) {
    expect_true(text %in% page_text(value <- expect_invisible(plot(results[[text]]))))
    expect_identical(value, results[[text]])
  }
  error <- expect_ferropca_error(plot(results[[2]], "pie"), "`type`")
  expect_equal(error$call[[1]], quote(plot))
})

test_that("a table's heat map has its loadings, and says what it lacks", {
  table <- pca_table(pca_fit(mtcars, scale = TRUE), 2)
  plot <- ggplot2::autoplot(table)
  expect_equal(plot$data$loading, c(table$PC1, table$PC2))
  expect_equal(plot$data$text == "", abs(plot$data$loading) < 0.3)
  expect_match(caption(ggplot2::autoplot(table, top = 4)), "4 of 11 variables")
})

test_that("the intervals of a spectrum are a band along all of it", {
  withr::local_seed(1)
  wavelengths <- seq(900, 1700, by = 4)
  x <- random_matrix(40, 2) %*% (3:2 * t(outer(wavelengths, c(1100, 1500), dnorm, sd = 60)))
  colnames(x) <- paste(wavelengths, "nm")
  found <- suppressMessages(pca_bootstrap(pca_fit(x, 2), x, times = 100))
  plot <- ggplot2::autoplot(found, components = 2)
  band <- drawn(plot, "GeomRibbon")[[1]]
  own <- found$loadings[found$loadings$component == 2, ]
  expect_equal(
    cbind(band$x, band$ymin, band$ymax),
    unname(cbind(wavelengths, own$lower, own$upper))
  )
  expect_draws(plot)
  expect_equal(nrow(ggplot2::autoplot(found, top = 6)$data), 12)
})

test_that("a small share is not written as none", {
  found <- pca_associate(quiet_fit(iris))
  found$r_squared[1:2] <- c(0.004, 0)
  expect_equal(ggplot2::autoplot(found)$data$text[1:2], c("<0.01*", "0.00*"))
})
