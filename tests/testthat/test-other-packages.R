# Packages that know only prcomp and princomp must draw for our fits what they draw for those.

fits_beside_stats <- function() {
  x <- iris[1:4]
  pairs <- list(
    list(ours = fast_prcomp(x, scale. = TRUE), theirs = prcomp(x, scale. = TRUE)),
    list(ours = pca_fit(x, scale = TRUE), theirs = prcomp(x, scale. = TRUE)),
    list(ours = fast_princomp(x, cor = TRUE), theirs = princomp(x, cor = TRUE))
  )
  lapply(pairs, function(pair) list(ours = pair$ours, theirs = pca_align(pair$theirs, pair$ours)))
}

expect_same_plot <- function(draw, pair) {
  # Their use of ggplot2 may be deprecated, which is no concern of ours.
  withr::local_options(lifecycle_verbosity = "quiet")
  ours <- draw(pair$ours)
  theirs <- draw(pair$theirs)
  testthat::expect_equal(ggplot2::ggplot_build(ours)$data, ggplot2::ggplot_build(theirs)$data)
  testthat::expect_identical(ours$labels$x, theirs$labels$x)
}

test_that("factoextra works on the twins and on a full fit", {
  skip_if_not_installed("factoextra")
  for (pair in fits_beside_stats()) {
    for (table in c(factoextra::get_eig, factoextra::get_pca_var, factoextra::get_pca_ind)) {
      expect_equal(table(pair$ours), table(pair$theirs))
    }
    expect_same_plot(function(fit) factoextra::fviz_pca_biplot(fit, habillage = iris$Species), pair)
  }
})

test_that("factoextra refuses a trimmed fit, which it would misread", {
  skip_if_not_installed("factoextra")
  expect_error(factoextra::get_pca_ind(pca_fit(USArrests, k = 2)), "ferropca")
})

test_that("ggfortify works on the twins and on a full fit", {
  skip_if_not_installed("ggfortify")
  for (pair in fits_beside_stats()) {
    expect_equal(ggplot2::fortify(pair$ours), ggplot2::fortify(pair$theirs))
    expect_same_plot(
      function(fit) ggplot2::autoplot(fit, data = iris, colour = "Species", loadings = TRUE),
      pair
    )
  }
})
