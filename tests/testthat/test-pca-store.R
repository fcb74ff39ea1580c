test_that("a fit is stored as scater stores its own", {
  skip_if_not_installed("scater")
  object <- cell_experiment()
  fit <- pca_fit(object, 3, top = 30)
  stored <- pca_store(object[, 40:1], fit)
  ours <- SingleCellExperiment::reducedDim(stored, "PCA")
  peer <- scater::calculatePCA(object[, 40:1], 3, ntop = 30, BSPARAM = BiocSingular::ExactParam())
  expect_equal(ours[, 1:3], signed_like(peer[, 1:3], ours))
  expect_equal(
    attributes(ours)[c("varExplained", "percentVar")],
    attributes(peer)[c("varExplained", "percentVar")]
  )
  expect_s3_class(scater::plotPCA(stored, colour_by = "group"), "ggplot")
})

test_that("a fit is stored as Seurat's reduction, and cells that it lacks are scored", {
  object <- cell_seurat()
  fit <- pca_fit(object[, 1:30], 3)
  stored <- pca_store(pca_store(object, fit), fit, name = "other")
  expect_equal(unname(SeuratObject::Embeddings(stored, "pca")), unname(predict(fit, object)))
  expect_equal(unname(SeuratObject::Loadings(stored, "other")), unname(fit$rotation))
  expect_equal(SeuratObject::Stdev(stored, "pca"), fit$sdev[1:3])
  expect_identical(SeuratObject::Key(stored[["pca"]]), "PC_")
  expect_ferropca_error(pca_store(USArrests, fit), "Seurat object")
})

test_that("a fit whose rows an id labels is stored on the right cells, in any order", {
  object <- cell_seurat()
  object$barcode <- paste0("b", 1:40)
  expected <- unname(pca_fit(object, 2)$x)
  sheet <- data.frame(cell = colnames(object), t(cell_data()$logged), row.names = NULL)
  fits <- list(
    pca_fit(sheet[40:1, ], 2, id = "cell"),
    pca_fit(object, 2, id = "barcode"),
    pca_fit(object, 2, id = "group")
  )
  reversed <- lapply(cell_data(), function(x) if (is.matrix(x)) x[, 40:1] else x[40:1, ])
  reversed <- cell_seurat(reversed)
  reversed$barcode <- paste0("b", 40:1)
  for (fit in fits) {
    stored <- function(object) unname(SeuratObject::Embeddings(pca_store(object, fit), "pca"))
    expect_equal(stored(object), expected)
    expect_equal(stored(reversed), expected[40:1, ])
  }
})
