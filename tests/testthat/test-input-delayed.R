skip_if_not_installed("DelayedArray")
skip_if_not_installed("Matrix")

local_block_size <- function(bytes, env = parent.frame()) {
  before <- DelayedArray::getAutoBlockSize()
  suppressMessages(DelayedArray::setAutoBlockSize(bytes))
  withr::defer(suppressMessages(DelayedArray::setAutoBlockSize(before)), env)
}

# An operation that is yet to be done keeps the matrix from being read in place.
delayed <- function(x) DelayedArray::DelayedArray(x) * 1

# `visit` sees each block that is read.
watched <- function(x, visit) {
  x <- DelayedArray::DelayedArray(x)
  x@seed <- methods::new(
    "DelayedUnaryIsoOpStack",
    seed = x@seed,
    OPS = list(function(block) {
      if (length(block) > 1L) {
        visit(block)
      }
      block
    })
  )
  x
}

test_that("blocks give the fit of the whole, dense or sparse, either way round", {
  local_block_size(8 * 25000)
  expect_layouts_agree(list(
    function(x) list(delayed(x)),
    function(x) list(delayed(as_sparse(t(x))), variables = "rows")
  ))
})

test_that("matrices in HDF5 files are fitted and scored", {
  skip_if_not_installed("HDF5Array")
  local_block_size(8 * 9000)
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

test_that("a fit reads the data three times, a block at a time; or once, if it is small", {
  local_block_size(8 * 9000)
  x <- skewed_counts(700, 90)
  sizes <- NULL
  pca_fit(watched(x, function(block) sizes <<- c(sizes, length(block))), 3)
  expect_lte(max(sizes), 9000)
  expect_identical(sum(sizes), 3L * length(x))
  sizes <- NULL
  pca_fit(watched(x[1:300, ], function(block) sizes <<- c(sizes, length(block))), 3)
  expect_identical(sum(sizes), 300L * ncol(x))
})

test_that("gaps, empty lines and other methods are as in memory", {
  local_block_size(8 * 300)
  x <- replace(skewed_counts(60, 10) + seq(0, 1, length.out = 600)^2, c(4, 99, 345), NA)
  x[7, ] <- x[, 3] <- NA
  for (missing in c("omit", "em")) {
    fit <- function(x, ...) suppressMessages(pca_fit(x, 2, missing = missing, ...))
    expect_same_fit(fit(delayed(x)), fit(x))
    expect_same_fit(fit(delayed(as_sparse(t(x))), variables = "rows"), fit(x))
  }
  impute <- function(x) as.matrix(suppressMessages(pca_impute(x, 2)))
  expect_equal(impute(delayed(x)), impute(x))
  expect_error(suppressMessages(pca_fit(delayed(x))), "cell4.*gene1")
  expect_error(pca_fit(DelayedArray::DelayedArray(matrix("a", 2, 2))), "must hold numbers")
})

test_that("errors and interrupts while reading keep their meaning", {
  local_block_size(8 * 9000)
  x <- skewed_counts(700, 90)
  failing <- function(fail) {
    count <- 0
    watched(x, function(block) if ((count <<- count + 1) == 10) fail())
  }
  broken <- function() rlang::abort("The disk is gone.", class = "disk_error")
  expect_error(pca_fit(failing(broken), 3), class = "disk_error")
  stopped <- tryCatch(pca_fit(failing(rlang::interrupt), 3), interrupt = function(cause) "stopped")
  expect_identical(stopped, "stopped")
  expect_warning(fit <- pca_fit(failing(function() warning("slow disk")), 3), "slow disk")
  expect_same_fit(fit, pca_fit(x, 3))
})
