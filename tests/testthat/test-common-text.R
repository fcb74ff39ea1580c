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
