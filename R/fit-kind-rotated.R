# Rotated components, as a fit. Its loadings are the pattern, so they are not orthonormal, and its
# scores have unit variance. Its kind holds the `parent` fit, the matrix that takes the parent's
# scores `to_scores` of its own, and the components' `shares`.

# `rotation` is a result of `pca_rotate()`, and `parent` the fit that it holds.
rotated_fit <- function(rotation, parent) {
  kind <- new_kind(
    "rotated",
    parent = parent,
    to_scores = rotation$details$to_scores,
    shares = rotation$variance$proportion
  )
  found <- c(
    list(sdev = rep(1, ncol(rotation$loadings)), rotation = rotation$loadings, x = rotation$scores),
    parent[c("center", "scale")],
    parent$details[c("means", "sds", "total_sd", "solver")],
    list(kind = kind)
  )
  details <- parent$details
  new_ferropca(found, parent, details$n, details$blueprint, details[c("centering", "scaling")])
}

#' @export
project_rows.rotated_kind <- function(
  fit,
  table,
  k = NULL,
  residuals = FALSE,
  call = caller_env()
) {
  kind <- fit$details$kind
  rows <- project_rows(kind$parent, table, nrow(kind$to_scores), residuals, call)
  rows$scores <- rows$scores %*% leading_columns(kind$to_scores, k %||% ncol(fit$rotation))
  rows
}

#' @export
score_weights.rotated_kind <- function(fit, k, call) {
  kind <- fit$details$kind
  score_weights(kind$parent, nrow(kind$to_scores), call) %*% leading_columns(kind$to_scores, k)
}

#' @export
variance_shares.rotated_kind <- function(fit) {
  fit$details$kind$shares
}
