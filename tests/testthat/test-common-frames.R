test_that("values repeat as rep() repeats them, short or long", {
  text <- c("a", NA, "\u00e9", as.character(1:700))
  for (x in list(text, 1:3, c(NA, 0.5), as.character(1:300), integer())) {
    for (counts in list(c(1L, 1L), c(1L, 400L), c(400L, 1L), c(3L, 5L), c(0L, 2L))) {
      expected <- rep(x, each = counts[1], times = counts[2])
      expect_identical(repeat_values(x, counts[1], counts[2]), expected)
    }
  }
})

test_that("a frame is the one that data.frame() makes, even without rows", {
  expect_identical(new_frame(a = 1:2, b = c("x", "y")), data.frame(a = 1:2, b = c("x", "y")))
  expect_identical(new_frame(a = integer()), data.frame(a = integer()))
})

test_that("scaled columns keep their names", {
  x <- as.matrix(USArrests)
  expect_identical(scale_columns(x, c(2, -1)), sweep(x[, 1:2], 2, c(2, -1), "*"))
})
