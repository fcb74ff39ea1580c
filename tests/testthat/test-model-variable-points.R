test_that("variables are clustered as hclust() clusters the transposed data", {
  x <- as.matrix(mtcars)
  expect_tree <- function(tree, distances, linkage = "ward.D2") {
    expect_equal(c(cophenetic(tree)), c(cophenetic(hclust(distances, linkage))))
    expect_identical(tree$labels, colnames(x))
  }
  expect_tree(pca_cluster(x, of = "variables"), dist(t(x)))
  expect_tree(pca_cluster(mtcars, of = "variables", scale = TRUE), dist(t(scale(x))))
  expect_tree(pca_cluster(x, of = "variables", distance = "correlation"), as.dist(1 - cor(x)))
  expect_tree(
    pca_cluster(x, of = "variables", scale = TRUE, distance = "manhattan", linkage = "average"),
    dist(t(scale(x)), "manhattan"),
    "average"
  )
  fit <- pca_fit(x, scale = TRUE)
  expect_tree(pca_cluster(fit, of = "variables"), dist(t(scale(x))))
  expect_tree(
    pca_cluster(pca_cov(cov(x)), of = "variables", distance = "correlation"),
    as.dist(1 - cor(x))
  )
  expect_tree(
    pca_cluster(fit, of = "variables", k = 2),
    dist(t(tcrossprod(fit$x[, 1:2], fit$rotation[, 1:2])))
  )
})

test_that("what can't be measured between variables is refused", {
  expect_ferropca_error(pca_cluster(mtcars, of = "columns"), "`of` must be one of")
  expect_ferropca_error(pca_cluster(mtcars, of = "variables", distance = "mahalanobis"), "rows")
  expect_ferropca_error(
    pca_cluster(pca_fit(mtcars), of = "variables", distance = "manhattan"),
    "data"
  )
  flat <- cbind(mtcars, flat = 1)
  expect_ferropca_error(pca_cluster(flat, of = "variables", distance = "correlation"), "`flat`")
  expect_ferropca_error(
    pca_cluster(pca_fit(flat), of = "variables", distance = "correlation"),
    "`flat`"
  )
  expect_ferropca_error(pca_cluster(mtcars[1], of = "variables"), "2 variables")
})

test_that("a constant variant is dropped from the tree, at any distance", {
  withr::local_seed(1)
  x <- data.frame(matrix(rbinom(480, 2, 0.4), 60))
  x$X3 <- 0L
  means <- colMeans(x[-3])
  points <- t(scale(x[-3], scale = sqrt(means * (1 - means / 2))))
  for (distance in c("euclidean", "manhattan")) {
    expect_message(
      tree <- pca_cluster(x, of = "variables", distance = distance, scale = "binomial"),
      "`X3`"
    )
    expect_identical(tree$labels, names(x)[-3])
    expect_equal(tree$height, hclust(dist(points, distance), tree$method)$height)
  }
})
