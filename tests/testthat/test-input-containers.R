test_that("a SummarizedExperiment is read through its log values, with its sample data", {
  cells <- cell_data()
  object <- cell_experiment(cells)
  expect_read_as_container(object)
  raw <- pca_fit(object, 2, assay = "counts")
  expect_equal(raw$x, pca_fit(t(cells$counts), 2)$x)
  expect_equal(predict(raw, object), raw$x)
  expect_equal(pca_fit(object, 2, assay = 1)$x, raw$x)
  only <- function(assays) {
    SummarizedExperiment::SummarizedExperiment(assays, colData = cells$samples)
  }
  expect_read_as_container(only(list(cells$logged)))
  expect_read_as_container(only(list(
    counts = cells$counts,
    vst = DelayedArray::DelayedArray(cells$logged)
  )))
  expect_ferropca_error(pca_fit(only(list(counts = cells$counts))), "assay = \"counts\"")
  expect_ferropca_error(pca_fit(only(list(cells$counts))), "raw counts(.|\n)*assay = 1")
  expect_ferropca_error(pca_impute(object, 2), "variables = \"rows\"")
})

test_that("an ExpressionSet is read, unless it holds counts", {
  skip_if_not_installed("Biobase")
  cells <- cell_data()
  samples <- Biobase::AnnotatedDataFrame(cells$samples)
  expect_read_as_container(Biobase::ExpressionSet(cells$logged, samples))
  expect_ferropca_error(pca_fit(Biobase::ExpressionSet(cells$counts, samples)), "raw counts")
})

test_that("a Seurat object is read through its normalised layer", {
  object <- cell_seurat()
  expect_read_as_container(object)
  expect_equal(pca_fit(object, 2, assay = "RNA")$x, pca_fit(object, 2)$x)
  raw <- cell_seurat(normalised = FALSE)
  expect_ferropca_error(pca_fit(raw), "NormalizeData(.|\n)*assay = \"counts\"")
  expect_equal(pca_fit(raw, 2, assay = "counts")$x, pca_fit(t(cell_data()$counts), 2)$x)
  object[["RNA"]] <- split(object[["RNA"]], object$group)
  expect_ferropca_error(pca_fit(object), "JoinLayers")
})

test_that("`assay` is refused for other data", {
  expect_ferropca_error(pca_fit(USArrests, assay = "counts"), "Seurat")
})
