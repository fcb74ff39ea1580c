# Data that a function supplies in blocks of `cells`, each of which `visit` sees.
in_blocks <- function(x, cells, visit = identity) {
  supply <- function(rows, columns) {
    visit(x[rows, columns, drop = FALSE])
    as_table(x[rows, columns, drop = FALSE])
  }
  table <- list(supply = supply, by_columns = by_columns, sparse = isS4(x), part_cells = cells)
  sides <- list(rows = nrow(x), columns = ncol(x), names = colnames(x), row_names = rownames(x))
  structure(rlang::env(table = c(table, sides)), class = "test_blocks")
}
registerS3method(
  "open_source",
  "test_blocks",
  function(x, arg, call) table_source(x$table),
  asNamespace("ferropca")
)

test_that("blocks give the fit of the whole, dense or sparse, either way round", {
  skip_if_not_installed("Matrix")
  expect_layouts_agree(list(
    function(x) list(in_blocks(x, 23000)),
    function(x) list(in_blocks(as_sparse(t(x)), 23000), variables = "rows")
  ))
})

test_that("a fit reads its blocks three times", {
  x <- skewed_counts(700, 90)
  sizes <- NULL
  pca_fit(in_blocks(x, 9000, function(block) sizes <<- c(sizes, length(block))), 3)
  expect_identical(sizes, rep(9000L, 21))
})

test_that("blocks keep the promised accuracy at any offset and conditioning", {
  withr::local_seed(1)
  for (x in list(matrix(rnorm(6000), 300), matrix(rnorm(6000), 20))) {
    x <- x %*% (10^-seq(0, 12, length.out = ncol(x)) * qr.Q(qr(diag(ncol(x)) + rnorm(ncol(x)^2))))
    for (offset in c(0, 1e9)) {
      truth <- pca_fit(x + offset)$sdev
      found <- pca_fit(in_blocks(x + offset, 700))$sdev
      expect_true(all(abs(found - truth) <= 1e-10 * truth + 1e-13 * truth[1]))
    }
  }
})

test_that("gaps, empty lines and other methods are as in memory", {
  skip_if_not_installed("Matrix")
  x <- replace(skewed_counts(60, 10) + seq(0, 1, length.out = 600)^2, c(4, 99, 345), NA)
  x[7, ] <- x[, 3] <- NA
  for (missing in c("omit", "em")) {
    fit <- function(x, ...) suppressMessages(pca_fit(x, 2, missing = missing, ...))
    expect_same_fit(fit(in_blocks(x, 130)), fit(x))
    expect_same_fit(fit(in_blocks(as_sparse(t(x)), 130), variables = "rows"), fit(x))
  }
  score <- function(new) suppressMessages(predict(fit(x), new))
  expect_equal(score(in_blocks(x, 130)), score(x))
  expect_error(suppressMessages(pca_fit(in_blocks(x, 130))), "cell4.*gene1")
})

test_that("conditions that are raised while a block is read keep their meaning", {
  for (x in list(skewed_counts(700, 90), skewed_counts(40, 9))) {
    failing <- function(fail) {
      count <- 0
      in_blocks(x, length(x) / 7, function(block) if ((count <<- count + 1) == 10) fail())
    }
    broken <- function() rlang::abort("The disk is gone.", class = "disk_error")
    expect_error(pca_fit(failing(broken), 3), class = "disk_error")
    stopped <- tryCatch(pca_fit(failing(rlang::interrupt), 3), interrupt = function(cause) {
      "stopped"
    })
    expect_identical(stopped, "stopped")
    expect_warning(fit <- pca_fit(failing(function() warning("slow disk")), 3), "slow disk")
    expect_same_fit(fit, pca_fit(x, 3))
    expect_same_fit(pca_fit(failing(function() pca_fit(x)), 3), fit)
  }
})

test_that("a block that the engine refuses ends a small job with that cause", {
  x <- as.matrix(mtcars)
  blocks <- in_blocks(x, 1e4)
  blocks$table$supply <- function(rows, columns) as_table(x[c(rows, 1L), columns, drop = FALSE])
  expect_ferropca_error(pca_fit(blocks, 2), "wrong size")
})

test_that("no block is asked for after one has failed", {
  x <- replace(skewed_counts(40, 9), 4, NA)
  fit <- function(fail_at) {
    asked <- 0
    read <- function(block) if ((asked <<- asked + 1) >= fail_at) rlang::abort("The disk is gone.")
    try(pca_fit(in_blocks(x, 130, read), 2, missing = "nipals"), silent = TRUE)
    asked
  }
  for (fail_at in unique(round(seq(1, fit(Inf), length.out = 12)))) {
    expect_identical(fit(fail_at), fail_at)
  }
})
