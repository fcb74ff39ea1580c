test_that("shortened names stay distinct, and keep the part that differs", {
  withr::local_seed(1)
  words <- c("a", "ab", "treatment", "group 1", "group 12", strrep("x", 40), "...", "\u00e9")
  for (i in 1:100) {
    names <- unique(replicate(20, paste(sample(words, sample(6, 1), TRUE), collapse = " ")))
    expect_equal(anyDuplicated(display_text(names, sample(12:32, 1))), 0)
  }
  names <- paste("Concentration in the blood plasma on day", c(1, 12, 2), "of the trial")
  short <- display_text(names)
  expect_equal(sub(".*[.]([0-9]+) .*", "\\1", short), c("1", "12", "2"))
  expect_lte(max(nchar(short)), 32)
  expect_equal(display_text(names[2], among = names), short[2])
  fit <- pca_fit(stats::setNames(USArrests[1:3], names))
  expect_output(print(fit), "12 of the trial")
})

test_that("a rounded figure never contradicts the verdict beside it", {
  expect_identical(format_kmo(0.4996), "0.4996")
  expect_identical(format_kmo(0.5996), "0.5996")
  expect_identical(format_kmo(0.5 - 2^-54), "0.4999999999999999")
  expect_identical(format_kmo(0.604), "0.60")
  expect_identical(format_p(c(0.04996, 0.0504, 1e-5)), c("0.04996", "0.050", "< 0.001"))
  expect_identical(describe_p(1e-5, size = 1e-6), "p = 1.0e-05")

  found <- pca_suitability(USArrests)
  found$sphericity$p.value <- 0.049996
  found$msa[1] <- 0.49996
  expect_output(print(found), "p = 0.049996.*0.49996")

  table <- pca_table(pca_fit(USArrests, scale = TRUE), 1, cutoff = 0.324)
  table$PC1[1] <- 0.3245
  expect_output(print(table), "0.32[45]")

  withr::local_seed(1)
  intervals <- pca_bootstrap(pca_fit(USArrests, 1), USArrests, times = 40)
  intervals$stability$agreement <- 0.9499
  expect_output(print(intervals), "0.9499.*under 0.95")
})
