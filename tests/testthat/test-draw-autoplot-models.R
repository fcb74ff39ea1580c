skip_if_not_installed("ggplot2")

test_that("orthogonal residuals are at right angles on the page, and least squares ones upright", {
  line <- pca_line(cars, scale = TRUE)
  plot <- ggplot2::autoplot(line)
  segments <- split(drawn(plot, "GeomSegment")[[1]], rep(1:2, each = 50))
  ratio <- plot$coordinates$ratio
  slope <- coef(line)[2, "orthogonal"] * ratio
  expect_equal(with(segments[[1]], (xend - x) + slope * ratio * (yend - y)), numeric(50))
  expect_equal(segments[[2]]$xend, cars$speed)
  expect_equal(segments[[2]]$yend, unname(fitted(lm(dist ~ speed, cars))))
  expect_equal(drawn(plot, "GeomAbline")[[1]]$slope, rep(unname(coef(line)[2, ]), 2))
  expect_draws(plot)
  expect_draws(ggplot2::autoplot(pca_line(cbind(c(-1, 1, 0, 0), c(0, 0, -5, 5)))))
})

test_that("a plane shows the two fits' residuals", {
  plane <- pca_line(trees)
  plot <- ggplot2::autoplot(plane)
  expect_equal(plot$data$x, unname(residuals(plane)))
  expect_equal(plot$data$y, unname(residuals(lm(Volume ~ ., trees))))
})

test_that("a regression and its validation show errors by k, and predictions", {
  model <- pca_regress(mpg ~ ., mtcars, scale = TRUE, folds = "loo")
  plot <- ggplot2::autoplot(model)
  expect_equal(plot$data$rmse[plot$data$kind == "Cross-validated"], model$rmse$validated)
  expect_equal(drawn(plot, "GeomVline")[[1]]$xintercept, model$k)
  expect_draws(plot)
  expect_equal(ggplot2::autoplot(model, "predicted")$data$observed, mtcars$mpg)

  several <- pca_validate(pca_regress(cbind(mpg, qsec) ~ wt + hp + disp, mtcars, k = 2), mtcars)
  expect_equal(ggplot2::autoplot(several)$data$rmse, several$rmse$validated)
  plot <- ggplot2::autoplot(several, "predicted")
  expect_equal(plot$data$predicted, as.vector(several$predicted))
  expect_draws(plot)
})

test_that("a classifier shows its discriminants, with rings around its mistakes", {
  model <- pca_classify(Species ~ ., iris)
  plot <- ggplot2::autoplot(model)
  points <- drawn(plot, "GeomPoint")
  expect_equal(cbind(points[[1]]$x, points[[1]]$y), unname(model$scores[plot$data$row, ]))
  expect_setequal(points[[2]]$x, model$scores[c(71, 84, 134), 1])
  expect_draws(plot)
  expect_draws(ggplot2::autoplot(pca_classify(Species ~ ., iris[1:100, ], method = "qda")))
  expect_ferropca_error(ggplot2::autoplot(model, classes = "setosa"), "only to SIMCA")
})

test_that("in SIMCA, rows within the lines are those that a class accepts", {
  model <- pca_classify(Species ~ ., iris, k = 2, method = "simca")
  plot <- ggplot2::autoplot(model, classes = c("virginica", "versicolor"))
  accepted <- unname(model$fitted$member[plot$data$row, 3])
  expect_equal(plot$data$x <= 1, accepted)
  one <- ggplot2::autoplot(model, classes = "virginica")
  expect_equal(one$data$x <= 1 & one$data$y <= 1, accepted)
  expect_draws(plot)
  expect_ferropca_error(ggplot2::autoplot(model, classes = "rose"), "`classes`")
})

test_that("a validated classifier shows its confusion table", {
  found <- pca_validate(pca_classify(Species ~ ., iris), iris)
  plot <- ggplot2::autoplot(found)
  expect_equal(
    as.vector(xtabs(count ~ observed + predicted, plot$data)),
    as.vector(found$confusion)
  )
  expect_match(caption(plot), "3 of 150")
  expect_draws(plot)
})

test_that("a regression shows its coefficients, as a line for spectra, and its test set", {
  model <- pca_regress(mpg ~ ., mtcars[1:24, ], k = 3, scale = TRUE)
  expect_equal(ggplot2::autoplot(model, "coefficients")$data$coefficient, unname(coef(model)[-1]))
  test <- mtcars[25:32, ]
  plot <- ggplot2::autoplot(model, "predicted", newdata = test)
  expect_equal(plot$data$predicted, unname(predict(model, mtcars)))
  error <- signif(sqrt(mean((predict(model, test) - test$mpg)^2)), 3)
  expect_equal(as.character(plot$data$kind[25]), paste0("Test set (RMSE ", error, ")"))
  expect_true("Predicted mpg" %in% page_text(plot(model, "predicted", newdata = test)))
  expect_true("Test set" %in% page_text(plot(pca_validate(model, test))))
  expect_ferropca_error(ggplot2::autoplot(model, newdata = test), "`newdata`")

  spectra <- list2DF(list(y = sin(1:87)))
  spectra$nir <- structure(volcano, dimnames = list(NULL, paste(900 + 2 * 1:61, "nm")))
  model <- pca_regress(y ~ nir, spectra, k = 4)
  line <- drawn(ggplot2::autoplot(model, "coefficients"), "GeomLine")[[1]]
  expect_equal(cbind(line$x, line$y), cbind(900 + 2 * 1:61, unname(coef(model)[-1])))
})
