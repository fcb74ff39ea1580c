# A quick slice of what tools/stress runs.

test_that("random calls give a right answer or a ferropca_error", {
  outcomes <- vapply(1:400, stress_outcome, "")
  expect_identical(setdiff(outcomes, c("answered", "refused")), character())
  expect_gt(mean(outcomes == "answered"), 0.3)
})
