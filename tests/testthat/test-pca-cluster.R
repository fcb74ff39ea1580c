linkages <- c(
  "ward.D2",
  "ward.D",
  "single",
  "complete",
  "average",
  "mcquitty",
  "centroid",
  "median"
)

expect_same_tree <- function(ours, theirs, tolerance = 1e-10) {
  expect_identical(ours[c("merge", "order", "labels")], theirs[c("merge", "order", "labels")])
  expect_lt(max(abs(ours$height - theirs$height) / pmax(theirs$height, 1e-300)), tolerance)
}

test_that("every distance and linkage agrees with hclust()", {
  x <- random_matrix(77, 6) + rep(1:6, each = 77)
  distances <- list(
    euclidean = dist(x),
    squared_euclidean = dist(x)^2,
    manhattan = dist(x, "manhattan"),
    correlation = as.dist(1 - cor(t(x))),
    mahalanobis = dist(x %*% solve(chol(cov(x))))
  )
  for (distance in names(distances)) {
    for (linkage in setdiff(linkages, if (distance == "squared_euclidean") "ward.D2")) {
      tree <- pca_cluster(x, distance = distance, linkage = linkage)
      expect_same_tree(tree, hclust(distances[[distance]], linkage))
    }
  }
})

test_that("any shape, storage and thread count gives the same tree", {
  for (shape in list(c(2, 1), c(25, 2), c(49, 700), c(700, 3))) {
    x <- random_matrix(shape[1], shape[2])
    for (threads in 1:2) {
      withr::local_options(ferropca.threads = threads)
      expect_same_tree(pca_cluster(x), hclust(dist(x), "ward.D2"))
    }
  }
  expect_same_tree(pca_cluster(USArrests, scale = TRUE), hclust(dist(scale(USArrests)), "ward.D2"))
  skip_if_not_installed("Matrix")
  x <- pmax(random_matrix(30, 300), 0)
  expect_same_tree(pca_cluster(Matrix::Matrix(x, sparse = TRUE)), hclust(dist(x), "ward.D2"))
})

test_that("the tied distances of iris give the tree of hclust(), up to the order of merges", {
  for (linkage in c("ward.D2", "complete", "average")) {
    ours <- pca_cluster(iris[1:4], linkage = linkage)
    expect_equal(c(cophenetic(ours)), c(cophenetic(hclust(dist(iris[1:4]), linkage))))
  }
})

test_that("many rows, which are linked on a thread of their own, give the same tree", {
  x <- random_matrix(4100, 2)
  expect_same_tree(pca_cluster(x), hclust(dist(x), "ward.D2"))
})

test_that("rows that are reordered for speed give the same tree", {
  x <- random_matrix(2510, 3)
  x[2400, ] <- x[7, ]
  distances <- dist(x)
  for (linkage in linkages) {
    expect_same_tree(pca_cluster(x, linkage = linkage), hclust(distances, linkage))
  }
  expect_same_tree(
    pca_cluster(x, distance = "manhattan", scale = TRUE),
    hclust(dist(scale(x), "manhattan"), "ward.D2")
  )
})

test_that("tied rows keep their order, and so the tree of fastcluster", {
  skip_if_not_installed("fastcluster")
  x <- round(30 * random_matrix(2510, 2))
  ours <- pca_cluster(x, distance = "manhattan", linkage = "complete")
  expect_same_tree(ours, fastcluster::hclust(dist(x, "manhattan"), "complete"))
})

test_that("the trees cluster as published, and the result is a true hclust", {
  x <- tree_growth[1:3]
  tree <- pca_cluster(x, linkage = "average")
  expect_identical(names(tree), names(hclust(dist(x))))
  expect_equal(range(tree$height), c(4.042276586, 35.84495105))
  expect_equal(cor(dist(x), cophenetic(tree)), 0.7476008232)
  expect_equal(cutree(tree, 3), c(1, 1, 1, 2, 3, 1, 1, 1, 3, 3, 3, 3, 3))
  expect_equal(cutree(pca_cluster(x), 3), c(1, 1, 2, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3))
  expect_equal(order.dendrogram(as.dendrogram(tree)), tree$order)
  withr::local_pdf(NULL)
  expect_no_error(plot(tree))
})

test_that("a fit's scores are clustered", {
  fit <- prcomp(USArrests, scale. = TRUE)
  expected <- hclust(dist(fit$x[, 1:2]), "ward.D2")
  expect_same_tree(pca_cluster(fit, k = 2), expected)
  expect_same_tree(pca_cluster(pca_fit(USArrests, 2, scale = TRUE)), expected)
  expect_same_tree(
    pca_cluster(fit, k = 3, distance = "mahalanobis"),
    hclust(dist(scale(fit$x[, 1:3])), "ward.D2")
  )
  named <- data.frame(state = rownames(USArrests), USArrests, row.names = NULL)
  expect_identical(pca_cluster(named, id = "state")$labels, rownames(USArrests))
})

test_that("near-duplicates, offsets and extreme magnitudes keep their accuracy", {
  x <- random_matrix(20, 8) + 1e4
  x <- rbind(x, x[1, ] + 1e-9 * (1:8))
  gap <- x[21, ] - x[1, ]
  lowest <- function(...) pca_cluster(x, ..., linkage = "single")$height[1]
  expect_equal(lowest() / sqrt(sum(gap^2)), 1, tolerance = 1e-14)
  expect_equal(lowest(scale = TRUE) / sqrt(sum((gap / apply(x, 2, sd))^2)), 1, tolerance = 1e-12)
  for (size in c(1e-150, 1e150)) {
    expect_equal(pca_cluster(x[-21, ] * size)$height / size, pca_cluster(x[-21, ])$height)
  }
  expect_equal(pca_cluster(matrix(3, 4, 2))$height, c(0, 0, 0))
})

test_that("bad input is refused by name", {
  x <- random_matrix(10, 4)
  expect_ferropca_error(pca_cluster(x, distance = "squared_euclidean"), "square them again")
  expect_ferropca_error(pca_cluster(x, linkage = "ward"), "`linkage` must be one of")
  expect_ferropca_error(pca_cluster(x[1, , drop = FALSE]), "at least 2 rows")
  expect_ferropca_error(pca_cluster(x, k = 3), "cutree")
  expect_ferropca_error(pca_cluster(dist(x)), "not their distances")
  expect_ferropca_error(pca_cluster(pca_fit(x), scale = TRUE), "not to a fit")
  expect_ferropca_error(pca_cluster(pca_fit(x, scores = FALSE)), "no scores")
  expect_ferropca_error(pca_cluster(replace(x, 13, NA)), "Row 3 of column `v2`")
  expect_ferropca_error(pca_cluster(pca_fit(replace(x, 13, NA), missing = "omit")), "row 3")
  expect_ferropca_error(pca_cluster(rbind(x, 0.1), distance = "correlation"), "Row 11 is constant")
  expect_ferropca_error(pca_cluster(t(x), distance = "mahalanobis"), "at most 3")
  expect_ferropca_error(pca_cluster(cbind(x, x[, 1]), distance = "mahalanobis"), "at most 4")
})

test_that("too many rows are refused before any work", {
  expect_error(pca_cluster(matrix(0, 3e6, 1)), "36 TB", class = "ferropca_memory")
})
