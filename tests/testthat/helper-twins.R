# A twin's result must be stats' own, but for the signs of components and the name in the call.
expect_twin <- function(ours, theirs, tolerance = 1e-8) {
  fields <- if (inherits(theirs, "princomp")) c("loadings", "scores") else c("rotation", "x")
  # The directions of components without variance are arbitrary.
  real <- which(theirs$sdev[seq_len(ncol(theirs[[fields[1]]]))] > 1e-7 * theirs$sdev[1])
  for (field in fields[!vapply(theirs[fields], is.null, NA)]) {
    matched <- signed_like(ours[[field]], theirs[[field]])
    matched[, -c(real, ncol(matched) + 1)] <- theirs[[field]][, -c(real, ncol(matched) + 1)]
    ours[[field]] <- matched
  }
  if (!is.null(theirs$call)) {
    ours$call[[1]] <- theirs$call[[1]]
  }
  ours$sdev[ours$sdev < 1e-7 * ours$sdev[1]] <- 0
  theirs$sdev[theirs$sdev < 1e-7 * theirs$sdev[1]] <- 0
  testthat::expect_equal(ours, theirs, tolerance = tolerance)
  testthat::expect_identical(lapply(ours, typeof), lapply(theirs, typeof))
}
