change_lines <- function(stem, ending, change) {
  file <- paste0(stem, ending)
  writeLines(change(readLines(file)), file)
  stem
}

change_bytes <- function(stem, change) {
  file <- paste0(stem, ".bed")
  writeBin(change(readBin(file, "raw", 1e6)), file)
  stem
}

test_that("the bytes mean what PLINK's specification says", {
  stem <- local_plink(simulate_genotypes(6, 3))
  change_bytes(stem, function(old) as.raw(c(0x6c, 0x1b, 1, 0xdc, 0x0f, 0xe7, 0x0f, 0x6b, 0x01)))
  expect_equal(
    unname(as.matrix(pca_bed(stem))),
    cbind(c(2, 0, NA, 0, 0, 0), c(0, NA, 1, 0, 0, 0), c(0, 1, 1, NA, NA, 2))
  )
})

test_that("any number of samples is read, from any of the path's forms", {
  for (n in c(1:9, 33)) {
    x <- simulate_genotypes(n, 120, gaps = 0.1, seed = n)
    stem <- local_plink(x)
    expect_identical(as.matrix(pca_bed(stem)), x)
  }
  expect_identical(pca_bed(paste0(stem, ".bed")), pca_bed(stem))
  expect_equal(as.character(pca_bed(stem)$samples$sex[1:2]), c("male", "female"))
})

test_that("a file that is absent, of another format or cut short is named", {
  x <- simulate_genotypes(10, 120)
  for (ending in c(".bed", ".bim", ".fam")) {
    stem <- local_plink(x)
    unlink(paste0(stem, ending))
    expect_ferropca_error(pca_bed(stem), paste0("Can't read .*study", ending))
  }
  for (size in c(0, 2, 3, 100, 360, 362)) {
    stem <- change_bytes(local_plink(x), function(bytes) bytes[seq_len(size)])
    expect_ferropca_error(pca_bed(stem), "study.bed.* is cut short")
  }
  stem <- change_bytes(local_plink(x), function(bytes) replace(bytes, 3, as.raw(0)))
  expect_ferropca_error(pca_bed(stem), "study.bed.* is not a PLINK .bed file")
  expect_ferropca_error(pca_bed(1), "`path` must be a single string")
})

test_that("a .fam or .bim with any line too many or too few is refused", {
  for (n in 8:11) {
    x <- simulate_genotypes(n, 120)
    for (ending in c(".fam", ".bim")) {
      for (lines in c(-5, -3:-1, 1:3, 5)) {
        stem <- change_lines(local_plink(x), ending, function(old) {
          rep_len(old, length(old) + lines)
        })
        expect_ferropca_error(pca_bed(stem), paste0("study", ending))
      }
    }
  }
})

test_that("a malformed .fam or .bim is named", {
  x <- simulate_genotypes(8, 20)
  changes <- list(
    function(lines) character(),
    function(lines) replace(lines, 3, "1 a 0"),
    function(lines) paste(lines, "extra")
  )
  for (ending in c(".fam", ".bim")) {
    for (change in changes) {
      expect_ferropca_error(pca_bed(change_lines(local_plink(x), ending, change)), ending)
    }
  }
  header <- function(lines) c("chr id cm pos a1 a2", lines[-1])
  expect_ferropca_error(pca_bed(change_lines(local_plink(x), ".bim", header)), "no header")
})

test_that("rows and columns get names of their own", {
  x <- simulate_genotypes(4, 5)
  stem <- local_plink(x, c("A", "C", "T", "A", "A"), ids = c("a", "b", "b", ".", "NA"))
  change_lines(stem, ".fam", function(lines) paste(1:4, "it's#1 0 0 0 1.5"))
  expect_equal(
    dimnames(pca_bed(stem)),
    list(paste0(1:4, "_it's#1"), c("a", "b:G:C", "b:G:T", "1:4", "NA"))
  )
})

test_that("augment() takes a PLINK file, and leaves its genotypes packed", {
  skip_if_not_installed("generics")
  bed <- pca_bed(local_plink(simulate_genotypes(12, 20)))
  fit <- pca_fit(bed, k = 2, missing = "mean")
  own <- generics::augment(fit)
  expect_equal(generics::augment(fit, bed), own)
  expect_equal(generics::augment(fit, bed[12:1, ]), own[12:1, ], ignore_attr = "row.names")
  expect_named(generics::augment(fit, newdata = bed), names(own))
})
