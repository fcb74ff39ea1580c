test_that("FerropcaParam() gives the decomposition that BiocSingular's exact one gives", {
  skip_if_not_installed("BiocSingular")
  x <- t(cell_data()$logged)
  for (data in list(x, Matrix::Matrix(x, sparse = TRUE), DelayedArray::DelayedArray(x))) {
    for (case in list(
      list(),
      list(center = TRUE, scale = TRUE),
      list(center = colMeans(x), nu = 2)
    )) {
      run <- function(data, how) {
        do.call(BiocSingular::runSVD, c(list(data, 4, BSPARAM = how), case))
      }
      ours <- run(data, FerropcaParam())
      peer <- run(x, BiocSingular::ExactParam())
      expect_equal(ours$d, peer$d)
      expect_equal(ours$u, signed_like(peer$u, ours$u), tolerance = 1e-6)
      expect_equal(ours$v, signed_like(peer$v, ours$v), tolerance = 1e-6)
    }
  }
  expect_identical(dim(BiocSingular::runSVD(x, 2, nu = 0, BSPARAM = FerropcaParam())$u), c(40L, 0L))
  expect_output(methods::show(FerropcaParam()), "FerropcaParam")
})

test_that("scater runs with it", {
  skip_if_not_installed("scater")
  object <- cell_experiment()
  ours <- scater::calculatePCA(object, 3, BSPARAM = FerropcaParam())
  expect_equal(ours[, 1:3], signed_like(pca_fit(object, 3)$x, ours), tolerance = 1e-6)
})
