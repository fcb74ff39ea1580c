# The files in saved/ were written by tools/save-fits.R at each release, and must never be replaced.

test_that("fits saved by every release still open whole, and predict the same", {
  files <- list.files(test_path("saved"), full.names = TRUE)
  expect_gt(length(files), 0)
  for (saved in unlist(lapply(files, readRDS), recursive = FALSE)) {
    expect_output(print(saved$fit))
    fit <- if (inherits(saved$fit, "ferropca_moments")) pca_fit(saved$fit) else saved$fit
    expect_equal(predict(fit, saved$rows), saved$predicted)
    if (inherits(fit, "ferropca")) {
      expect_true(all(is.finite(pca_variables(fit)$cos2)))
      expect_true(all(is.finite(pca_outliers(fit, 1, newdata = saved$rows)$t2)))
    }
  }
})
