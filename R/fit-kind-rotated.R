# Rotated components, as a fit. Its loadings are the pattern, so they are not orthonormal, and its
# scores have unit variance. Its kind holds the `parent` fit, the matrix that takes the parent's
# scores `to_scores` of its own, the `method` and `criterion`, and the components' `variance` table
# and `correlation`.

# `rotation` is a result of `pca_rotate()`, and `parent` the fit that it holds.
rotated_fit <- function(rotation, parent) {
  to_scores <- rotation$details$to_scores
  k <- ncol(to_scores)
  parent$details$default_k <- k
  kind <- new_kind(
    "rotated",
    parent = parent,
    to_scores = to_scores,
    method = rotation$method,
    criterion = rotation$details$criterion,
    variance = rotation$variance,
    correlation = rotation$correlation
  )
  scores <- rotation$scores %||%
    if (!is.null(parent[["x"]])) leading_columns(parent$x, k) %*% to_scores
  details <- parent$details
  found <- c(
    list(sdev = rep(1, k), rotation = rotation$loadings, x = scores, kind = kind),
    parent[c("center", "scale")]
  )
  own <- c("kind", "default_k", "residual_ss", "projected")
  new_ferropca(found, parent, details$n, details$blueprint, details[!names(details) %in% own])
}

#' @export
unrotated_fit.rotated_kind <- function(fit) {
  fit$details$kind$parent
}

#' @export
rotated_alike.rotated_kind <- function(fit, refit, call) {
  criterion <- fit$details$kind$criterion
  rotated_fit(rotate_fit(refit, ncol(fit$rotation), criterion, call, near = fit$rotation), refit)
}

#' @export
is_rotated.rotated_kind <- function(fit) {
  TRUE
}

#' @export
refit_options.rotated_kind <- function(fit, call) {
  if (is.null(fit$details$kind$criterion)) {
    abort_ferropca(
      c(
        "Can't repeat a rotation that was saved by ferropca 0.1.",
        i = "Make it again with {.fn pca_rotate}."
      ),
      call = call
    )
  }
  refit_options(unrotated_fit(fit), call)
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
holds_rows.rotated_kind <- function(fit) {
  FALSE
}

# The parent's rounding was looked at before it was rotated.
#' @export
center_offsets.rotated_kind <- function(fit) {
  0
}

#' @export
variance_shares.rotated_kind <- function(fit) {
  fit$details$kind$variance$proportion
}

#' @export
described_sdev.rotated_kind <- function(fit) {
  kind <- fit$details$kind
  # The variances themselves may have overflowed.
  unit <- kind$parent$sdev[1L]
  unit * sqrt(pmax(unname(rowSums(kind$correlation * crossprod(fit$rotation / unit))), 0))
}

#' @export
component_correlations.rotated_kind <- function(fit) {
  kind <- fit$details$kind
  if (is_oblique(kind$method) && ncol(kind$correlation) > 1L) kind$correlation
}

#' @export
variable_table.rotated_kind <- function(fit, k, call) {
  parent <- unrotated_fit(fit)
  rotated <- seq_len(ncol(fit$rotation))
  sdev <- parent$sdev[rotated]
  mixing <- leading_columns(fit$details$kind$to_scores * sdev, k)
  unrotated <- lapply(variable_table(parent, length(rotated), call), matrix, nrow(fit$rotation))
  mixed <- function(values) c(values %*% mixing)
  # The scores of a fit that is not centred at the means have these means, for each unit of `sdev`.
  offset <- suppressMessages(variable_spreads(parent))$offset
  moved <- if (!is.null(offset)) drop(crossprod(parent$rotation[, rotated], offset)) / sdev
  spread <- function(moved) rep(sqrt(pmax(1 - (moved %||% 0)^2, 0)), each = nrow(fit$rotation))
  covariance <- mixed(unrotated$correlation * spread(moved))
  cosines <- sqrt(unrotated$cos2) * sign(unrotated$coordinate)
  pattern <- leading_columns(fit$rotation, k)
  squares <- (pattern / sdev[1L])^2
  list(
    loading = c(pattern),
    coordinate = mixed(unrotated$coordinate),
    correlation = nan_to_na(within_one(covariance / spread(if (!is.null(moved)) mixed(t(moved))))),
    cos2 = pmin(mixed(cosines)^2, 1),
    contribution = c(100 * squares / rep(colSums(squares), each = nrow(squares)))
  )
}

#' @export
variable_spreads.rotated_kind <- function(fit) {
  variable_spreads(unrotated_fit(fit))
}

#' @export
shaping_sample.rotated_kind <- function(fit) {
  shaping_sample(unrotated_fit(fit))
}

#' @export
describe_kind.rotated_kind <- function(fit) {
  kind <- fit$details$kind
  # Version 0.1 always normalised.
  normalised <- kind$criterion$normalise %||% TRUE
  paste0(
    capitalise(kind$method),
    " rotation of ",
    count_of(ncol(fit$rotation), "component"),
    if (kind$method == "promax" && !is.null(kind$criterion)) {
      paste(", of power", kind$criterion$power)
    },
    if (normalised) ", with" else ", without",
    " Kaiser normalisation"
  )
}

#' @export
describe_loadings.rotated_kind <- function(fit) {
  if (!is.null(component_correlations(fit))) {
    "the pattern: weights of the components in each variable"
  } else if (!has_mean_center(fit) && fit$details$centering != "unknown") {
    "weights of the components in each variable"
  } else if (isTRUE(all(abs(suppressMessages(variable_spreads(fit))$about_center - 1) < 1e-8))) {
    "correlations with the components"
  } else {
    "covariances with the components"
  }
}
