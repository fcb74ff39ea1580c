local_block_size <- function(bytes, env = parent.frame()) {
  skip_if_not_installed("DelayedArray")
  before <- DelayedArray::getAutoBlockSize()
  suppressMessages(DelayedArray::setAutoBlockSize(bytes))
  withr::defer(suppressMessages(DelayedArray::setAutoBlockSize(before)), env)
}

test_that("delayed operations are done block by block, on dense and sparse seeds", {
  local_block_size(8 * 4000)
  counts <- round(expm1(skewed_counts(300, 80)))
  expected <- pca_fit(log1p(counts), 3)
  for (seed in list(counts, as_sparse(counts))) {
    delayed <- DelayedArray::DelayedArray(seed)
    expect_same_fit(pca_fit(log1p(delayed), 3), expected)
    expect_same_fit(pca_fit(delayed, 3), pca_fit(counts, 3))
    expect_same_fit(pca_fit(delayed > 0, 3), pca_fit(counts > 0, 3))
    expect_identical(as_table(log1p(delayed))$supply(1:2, 1:3)$sparse, if (isS4(seed)) TRUE)
  }
  expect_error(pca_fit(DelayedArray::DelayedArray(matrix("a", 2, 2))), "must hold numbers")
})

test_that("matrices in HDF5 files are fitted and scored", {
  skip_if_not_installed("HDF5Array")
  local_block_size(8 * 4000)
  x <- skewed_counts(300, 80)
  expected <- pca_fit(x, 3, top = 70)
  file <- withr::local_tempfile()
  HDF5Array::writeHDF5Array(t(x), file, "x", chunkdim = c(80, 50), with.dimnames = TRUE)
  for (sparse in c(FALSE, TRUE)) {
    genes <- HDF5Array::HDF5Array(file, "x", as.sparse = sparse)
    fit <- pca_fit(genes, 3, variables = "rows", top = 70)
    expect_same_fit(fit, expected)
    expect_equal(predict(fit, genes), expected$x, tolerance = 1e-6)
  }
})

test_that("the gaps of a delayed matrix are filled", {
  local_block_size(8 * 300)
  x <- replace(skewed_counts(60, 10) + seq(0, 1, length.out = 600)^2, c(4, 99, 345), NA)
  expect_equal(as.matrix(pca_impute(DelayedArray::DelayedArray(x) * 1, 2)), pca_impute(x, 2))
})

test_that("blocks are remembered only if a whole pass fits", {
  reads_of_two_passes <- function(room) {
    reads <- 0
    supply <- remembering(function(rows, columns) rep(reads <<- reads + 1, 1e4), room)
    for (rows in rep(list(1:2, 3:4, 5:6), 2)) {
      supply(rows, 1:9)
    }
    reads
  }
  expect_identical(reads_of_two_passes(3e5), 3)
  expect_identical(reads_of_two_passes(2e5), 6)
})
