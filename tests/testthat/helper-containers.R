# Counts of 60 genes in 40 cells, their logarithms, and the cells' own data.
cell_data <- function() {
  withr::local_seed(1)
  group <- rep(c("a", "b"), 20)
  means <- exp(rnorm(60, 1.5, 1.5) + outer(rnorm(60), group == "b"))
  names <- list(paste0("gene", 1:60), paste0("cell", 1:40))
  counts <- matrix(rpois(2400, means), 60, dimnames = names)
  samples <- data.frame(group, depth = colSums(counts), row.names = names[[2]])
  list(counts = counts, logged = log1p(counts), samples = samples)
}

cell_experiment <- function(cells = cell_data()) {
  testthat::skip_if_not_installed("SingleCellExperiment")
  assays <- list(counts = cells$counts, logcounts = methods::as(cells$logged, "CsparseMatrix"))
  loadNamespace("Matrix")
  SingleCellExperiment::SingleCellExperiment(assays, colData = cells$samples)
}

cell_seurat <- function(cells = cell_data(), normalised = TRUE) {
  testthat::skip_if_not_installed("SeuratObject", "5.0.0")
  sparse <- function(x) SeuratObject::as.sparse(x)
  object <- SeuratObject::CreateSeuratObject(sparse(cells$counts), meta.data = cells$samples)
  if (normalised) {
    SeuratObject::LayerData(object, "data") <- sparse(cells$logged)
  }
  object
}

# What must hold of any container of `cell_data()`.
expect_read_as_container <- function(object) {
  cells <- cell_data()
  expected <- pca_fit(t(cells$logged), 3)
  testthat::expect_silent(fit <- pca_fit(object, 3))
  testthat::expect_equal(fit[1:5], expected[1:5], tolerance = 1e-7)
  testthat::expect_equal(predict(fit, object[60:1, 5:9]), fit$x[5:9, ])
  testthat::expect_equal(predict(fit, cells$logged), fit$x)
  testthat::expect_equal(predict(expected, object), expected$x)
  testthat::expect_equal(pca_groups(fit, "group"), pca_groups(fit, cells$samples$group))
  testthat::expect_equal(
    pca_fit(object, 2, select = 1:60 > 10, top = 20, weights = "depth")$x,
    pca_fit(t(cells$logged[11:60, ]), 2, top = 20, weights = cells$samples$depth)$x
  )
  testthat::expect_equal(
    pca_classify(group ~ ., object, 2)$means,
    pca_classify(cells$samples$group ~ ., t(cells$logged), 2)$means
  )
  testthat::expect_equal(pca_cluster(object)$height, pca_cluster(t(cells$logged))$height)
  expect_ferropca_error(pca_fit(object, assay = "absent"), "`assay` must be one of")
  expect_ferropca_error(pca_fit(object, variables = "columns"), "in its rows")
}
