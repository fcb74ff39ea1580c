test_that("the line has Deming's slope, beside that of lm()", {
  s <- cov(cars)
  for (ratio in c(1, 9)) {
    line <- pca_line(dist ~ speed, cars, scale = c(1, sqrt(ratio)))
    gap <- s[2, 2] - ratio * s[1, 1]
    slope <- (gap + sqrt(gap^2 + 4 * ratio * s[1, 2]^2)) / (2 * s[1, 2])
    intercept <- mean(cars$dist) - slope * mean(cars$speed)
    expect_equal(coef(line)[, "orthogonal"], c("(Intercept)" = intercept, speed = slope))
    expect_equal(
      residuals(line),
      (cars$dist - intercept - slope * cars$speed) / sqrt(ratio + slope^2)
    )
    expect_equal(coef(line)[, "least_squares"], coef(lm(dist ~ speed, cars)))
  }
  expect_equal(coef(pca_line(cars))[2, 1], 1 / coef(pca_line(cars[2:1]))[2, 1])
  expect_equal(coef(pca_line(cars, center = FALSE))[2, 2], coef(lm(dist ~ speed - 1, cars))[[1]])
})

test_that("lines and planes in space are the fit's reconstruction and lm()'s", {
  x <- as.matrix(trees)
  for (k in 1:2) {
    line <- pca_line(trees, k, scale = TRUE)
    theirs <- lm(x[, -(1:k)] ~ x[, 1:k])
    feet <- fitted(line)
    expect_equal(feet, pca_reconstruct(pca_fit(trees, k, scale = TRUE)))
    expect_equal(
      cbind(1, feet[, 1:k]) %*% line$orthogonal$coefficients,
      feet[, -(1:k), drop = FALSE]
    )
    expect_equal(residuals(line)^2, colSums((t(x - feet) / line$scale)^2))
    expect_equal(c(line$least_squares$coefficients), unname(c(coef(theirs))))
    expect_equal(c(fitted(line, method = "least_squares")), c(x[, 1:k], unname(fitted(theirs))))
    squares <- rowSums(as.matrix(residuals(theirs))^2)
    expect_equal(residuals(line, method = "least_squares")^2, unname(squares))
  }
})

test_that("a vertical line has no equation, and a round cloud no best line", {
  line <- pca_line(cbind(x = 2, y = 1:5))
  expect_true(all(is.na(coef(line))))
  expect_equal(abs(drop(line$normals)), c(x = 1, y = 0))
  expect_equal(residuals(line), numeric(5))
  expect_output(print(line), "NA")
  expect_warning(pca_line(cbind(c(1, -1, 0, 0), c(0, 0, 1, -1))), "same variance")
})

test_that("normals that the data leaves open are those of version 0.1.0", {
  upright <- pca_line(cbind(c(-1, 1, -1, 1), c(-3, -3, 3, 3)))
  expect_equal(residuals(upright), c(1, -1, 1, -1))
  line <- pca_line(trees, k = 1)
  expect_equal(unname(line$normals), qr.Q(qr(line$directions), complete = TRUE)[, -1])
})

test_that("bad input is refused by name", {
  expect_ferropca_error(pca_line(cars[1]), "at least 2 variables")
  expect_ferropca_error(pca_line(cars, 2), "from 1 to 1")
  expect_ferropca_error(pca_line(cbind(1:5, 2:6, 3:7)), "at most 1")
  expect_ferropca_error(pca_line(airquality[1:3]), "Row 5 of column `Ozone`")
})

test_that("it prints", {
  expect_snapshot(pca_line(cars))
})
