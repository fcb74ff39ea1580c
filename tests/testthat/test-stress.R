# A quick slice of what tools/stress runs.

test_that("random calls give a right answer, or a ferropca_error for a known reason", {
  runs <- lapply(1:400, function(seed) list(stress_outcome(seed), stress_state$excused))
  expect_identical(setdiff(vapply(runs, `[[`, "", 1), c("answered", "refused")), character())
  expect_gt(mean(vapply(runs, `[[`, "", 1) == "answered"), 0.3)
  expect_gt(mean(!vapply(runs, `[[`, NA, 2)), 0.1)
})
