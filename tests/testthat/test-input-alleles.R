x <- simulate_genotypes(300, 60)
fit <- fit_genotypes(as_bed(x))

# What the fit gives when these variants are missing.
scores_without <- function(fit, columns) {
  x[, columns] <- NA
  suppressMessages(predict(fit, x))
}

expect_unmatched <- function(fit, new, columns, regexp) {
  expect_ferropca_error(predict(fit, new), regexp)
  scores <- suppressMessages(predict(fit, new, absent = "missing"))
  testthat::expect_equal(scores, scores_without(fit, columns))
}

test_that("variants in another order, or with their alleles swapped, score the same", {
  swapped <- 1:60 %% 3 == 0
  other <- x
  other[, swapped] <- 2 - x[, swapped]
  other <- cbind(other, rs99 = 1)[, 61:1]
  swapped <- rev(c(swapped, FALSE))
  new <- as_bed(other, ifelse(swapped, "G", "A"), ifelse(swapped, "A", "G"))
  expect_equal(predict(fit, new), fit$x)
  expect_equal(predict(fit, new[1:5, ]), fit$x[1:5, ])
  expect_equal(pca_outliers(fit, newdata = new), pca_outliers(fit, newdata = x))
  computed <- pca_fit(~ rs3 + sqrt(rs6), as_bed(x))
  expect_equal(predict(computed, new), computed$x)
  expect_unmatched(fit, new[, -2], 60, "Not there \\(1\\): `rs60`")
})

test_that("an allele that no sample has may be unnamed", {
  one <- x[1, , drop = FALSE]
  # As PLINK 1 writes it: the allele that is there comes second.
  new <- as_bed(one %% 2, ifelse(one == 1, "A", "0"), ifelse(one == 2, "A", "G"))
  expect_equal(predict(fit, new), fit$x[1, , drop = FALSE])
})

test_that("variants that can't be matched are refused, or taken as missing", {
  with_first <- function(allele) c(allele, rep("A", 59))
  expect_unmatched(fit, as_bed(x, with_first("C")), 1, "Other alleles \\(1\\): `rs1`")
  expect_unmatched(fit, as_bed(x[, c(1:60, 4)]), 4, "more than once \\(1\\): `rs4`")
  expect_message(
    suppressMessages(
      predict(fit, as_bed(x, with_first("C")), absent = "missing"),
      "ferropca_incomplete"
    ),
    "Other alleles"
  )
  strangers <- as_bed(x, ids = paste0("other", 1:60))
  expect_ferropca_error(predict(fit, strangers, absent = "missing"), "matched by their IDs")
  expect_ferropca_error(pca_outliers(fit, newdata = as_bed(x[, -1])), "Fit only the variants")
})

test_that("A/T variants are trusted only while no variant is on the other strand", {
  second <- replace(rep("G", 60), 5, "T")
  fit <- fit_genotypes(as_bed(x, "A", second))
  expect_equal(predict(fit, as_bed(x[, 60:1], "A", rev(second))), fit$x)
  turned <- as_bed(x, c("T", rep("A", 59)), replace(second, 1, "C"))
  expect_unmatched(fit, turned, c(1, 5), "other strand \\(1\\): `rs1`")
})

test_that("variants are told apart by their alleles, or by their place if they have no ID", {
  first <- c("A", "C", rep("A", 58))
  ids <- c("both", "both", rep(".", 58))
  fit <- fit_genotypes(as_bed(x, first, ids = ids))
  new <- as_bed(x[, 60:1], rev(first), ids = rev(ids))
  expect_equal(predict(fit, new), fit$x)
  expect_ferropca_error(predict(fit, new[, -60]), "Other alleles \\(1\\): `both:G:A`")
})

test_that("dropped variants need not be matched", {
  x[, 2] <- 0
  fit <- fit_genotypes(as_bed(x))
  expect_equal(predict(fit, as_bed(x[, -2])), fit$x)
})
