test_that("a frame is the one that data.frame() makes, even without rows", {
  expect_identical(new_frame(a = 1:2, b = c("x", "y")), data.frame(a = 1:2, b = c("x", "y")))
  expect_identical(new_frame(a = integer()), data.frame(a = integer()))
})

test_that("scaled columns keep their names", {
  x <- as.matrix(USArrests)
  expect_identical(scale_columns(x, c(2, -1)), sweep(x[, 1:2], 2, c(2, -1), "*"))
})
