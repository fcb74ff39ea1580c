# The published figures behind the vignettes, and the findings that their text states.

# A published figure agrees to the digits that were printed.
expect_printed <- function(value, published, digits) {
  testthat::expect_equal(signif(as.vector(value), digits), as.vector(published), tolerance = 1e-12)
}

test_that("USArrests has the published variances, loadings and scores", {
  loadings <- rbind(
    Murder = c(-0.5358995, -0.4181809, 0.3412327, 0.64922780),
    Assault = c(-0.5831836, -0.1879856, 0.2681484, -0.74340748),
    UrbanPop = c(-0.2781909, 0.8728062, 0.3780158, 0.13387773),
    Rape = c(-0.5434321, 0.1673186, -0.8177779, 0.08902432)
  )
  for (fit in list(fast_prcomp(USArrests, scale = TRUE), pca_fit(USArrests, scale = TRUE))) {
    fit <- pca_align(fit, loadings)
    expect_equal(round(fit$sdev, 7), c(1.5748783, 0.9948694, 0.5971291, 0.4164494))
    expect_equal(round(fit$sdev^2, 7), c(2.4802416, 0.9897652, 0.3565632, 0.1734301))
    expect_equal(sum(fit$sdev^2), 4)
    expect_printed(pca_variance(fit)$proportion, c(0.6201, 0.2474, 0.08914, 0.04336), 4)
    expect_lte(max(abs(fit$rotation - loadings)), 5e-8)
    alabama <- c(-0.97566045, -1.12200121, 0.43980366, 0.154696581)
    expect_lte(max(abs(fit$x["Alabama", ] - alabama)), 5e-9)
  }
})

test_that("USArrests by hand, and by princomp, agree with the fit", {
  fit <- fast_prcomp(USArrests, scale = TRUE)
  decomposition <- eigen(cov(scale(USArrests)))
  by_hand <- t(t(decomposition$vectors) %*% t(scale(USArrests)))
  expect_equal(fit$sdev^2, decomposition$values)
  expect_equal(unname(pca_align(fit, decomposition$vectors)$x), unname(by_hand))

  other <- pca_align(fast_princomp(USArrests, cor = TRUE), fit)
  expect_equal(unname(other$sdev), fit$sdev)
  expect_equal(unname(other$scores), unname(fit$x) * sqrt(50 / 49))
})

test_that("the retention rules fall as the text says", {
  kept <- function(x, rules) {
    table <- withr::with_seed(1, pca_retain(x, scale = TRUE))$rules
    table$k[match(rules, table$rule)]
  }
  rules <- c("cumulative", "kaiser", "elbow", "bartlett", "anderson", "parallel")
  expect_equal(kept(USArrests, rules), c(2, 1, 1, 2, 3, 1))
  expect_equal(kept(state.x77, c("cumulative", "kaiser", "parallel")), c(4, 3, 2))
})

test_that("iris has the published values, and they are the SVD's", {
  fit <- fast_prcomp(iris[1:4])
  singular_values <- svd(scale(iris[1:4], scale = FALSE))$d
  expect_equal(round(fit$sdev, 3), c(2.056, 0.493, 0.280, 0.154))
  expect_printed(fit$sdev * sqrt(149), c(25.1, 6.01, 3.41, 1.88), 3)
  expect_equal((singular_values / fit$sdev)^2, rep(149, 4))
  first <- c(0.36138659, -0.08452251, 0.85667061, 0.35828920)
  expect_equal(round(unname(fit$rotation[, 1]), 8), first)
  expect_lt(max(fit$x[1:50, 1]), min(fit$x[51:150, 1]))
})

test_that("the error of a compressed image is that of the dropped singular values", {
  hill <- pca_fit(volcano, center = FALSE)
  for (k in c(1, 2, 3, 5, 10)) {
    expect_equal(sum((volcano - pca_reconstruct(hill, k))^2), sum(svd(volcano)$d[-seq_len(k)]^2))
  }
})

test_that("Alaska is extreme, and only Q finds Hawaii", {
  fit <- pca_fit(state.x77, scale = TRUE)
  distances <- pca_outliers(fit, k = 2)
  expect_identical(distances$label[which.max(distances$t2)], "Alaska")
  hawaii <- distances[distances$label == "Hawaii", ]
  expect_true(hawaii$outlier)
  expect_lt(hawaii$t2, median(distances$t2))
  parts <- pca_explain(fit, state.x77["Hawaii", ], k = 2)
  expect_identical(parts$variable[order(-parts$q)][1:3], c("Frost", "Life Exp", "Illiteracy"))
})

test_that("one wrong digit turns a classical fit, and not a robust one", {
  clean <- iris[1:50, 1:2]
  typo <- clean
  typo[1, 1] <- 9.1
  turn <- function(fit) acos(min(abs(sum(fit$rotation * pca_fit(clean, 1)$rotation)), 1)) * 180 / pi
  expect_gt(turn(pca_fit(typo, k = 1)), 30)
  expect_lt(turn(pca_fit(typo, k = 1, robust = TRUE)), 2)
})

test_that("on scaled data, the slopes of the two lines differ by the correlation", {
  slopes <- coef(pca_line(dist ~ speed, cars, scale = TRUE))["speed", ]
  expect_equal(slopes[["least_squares"]] / slopes[["orthogonal"]], cor(cars)[1, 2])
})

test_that("the trees have the reference eigenvalues, distances and clusters", {
  growth <- as.matrix(tree_growth[1:3])
  fit <- pca_fit(growth)
  expect_equal(fit$sdev^2, c(171.6623931, 124.1732657, 23.52857192))
  expect_equal(12 * fit$sdev^2, c(2059.948718, 1490.079189, 282.342863))
  expect_equal(
    pca_fit(growth, scale = apply(growth, 2, sd) * sqrt(12 / 13))$sdev^2,
    c(1.749899465, 1.005278966, 0.2448215691) * 13 / 12
  )
  expect_equal(predict(pca_cov(cov(growth), center = colMeans(growth)), growth), fit$x)

  distances <- pca_outliers(fit)
  expect_equal(distances$t2[distances$outlier], c(7.02359229, 6.395830003))
  expect_equal(distances$t2_limit[1], 6.234586455)

  groups <- function(...) unname(cutree(pca_cluster(growth, ...), 3))
  expect_equal(groups(linkage = "average"), c(1, 1, 1, 2, 3, 1, 1, 1, 3, 3, 3, 3, 3))
  expect_equal(groups(), c(1, 1, 2, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3))
  expect_identical(which(groups() != groups(scale = TRUE)), 5L)
})

test_that("the trees are classified as the text says", {
  wrong <- function(predicted) which(predicted != tree_growth$class)
  lda <- pca_classify(class ~ ., tree_growth)
  expect_equal(wrong(predict(lda)$class), 5)
  expect_equal(wrong(pca_validate(lda, tree_growth)$predicted), c(5, 9, 10, 11, 13))

  qda <- function(k) pca_classify(class ~ ., tree_growth, k, method = "qda")
  expect_ferropca_error(qda(NULL), "too small")
  expect_length(wrong(predict(qda(2))$class), 0)
  expect_ferropca_error(pca_validate(qda(2), tree_growth), "too small")
  expect_equal(wrong(pca_validate(qda(1), tree_growth)$predicted), c(5, 9, 10, 11, 13))

  candidates <- data.frame(y03 = c(45, 10), y04 = c(33, 90), y05 = c(28, 5))
  simca <- pca_classify(class ~ ., tree_growth, k = 1, method = "simca")
  accepted <- rowSums(predict(simca, candidates)$member)
  expect_gt(accepted[[1]], 1)
  expect_equal(accepted[[2]], 0)
  expect_gt(predict(lda, candidates)$posterior[2, "A"], 0.999)
})

test_that("the chromatograms are classified and calibrated with their -99 codes", {
  withr::local_seed(1)
  peaks <- sapply(c(4, 7, 11), function(at) exp(-(seq(0.05, 15, by = 0.05) - at)^2 / 0.2))
  origin <- rep(c("north", "south"), each = 8)
  amounts <- cbind(
    rnorm(16, ifelse(origin == "north", 10, 6), 0.5),
    rnorm(16, 8, 1.2),
    rnorm(16, ifelse(origin == "north", 3, 6), 0.5)
  )
  complete <- amounts %*% t(peaks) + rnorm(16 * 300, sd = 0.05)
  readings <- replace(complete, sample(length(complete), 150), -99)
  samples <- data.frame(origin, amount = amounts[, 2], signal = I(readings))
  for (missing in c("em", "nipals")) {
    model <- pca_classify(origin ~ signal, samples, k = 2, na_codes = -99, missing = missing)
    expect_identical(pca_validate(model, samples)$error, 0)
  }
  test <- c(4, 8, 12, 16)
  model <- pca_regress(amount ~ signal, samples[-test, ], 3, na_codes = -99, missing = "em")
  expect_lt(pca_validate(model, samples[test, ])$rmsep, 0.05)
  expect_equal(predict(model, readings[test, ]), amounts[test, 2], tolerance = 0.01)
})
