# How a classical fit answers the questions of fit-kind.R. Its loadings are orthonormal, and its
# moments are those of its rows. Its limits are in fit-limits.R.

#' @export
project_rows.default <- function(fit, table, k = NULL, residuals = FALSE, call = caller_env()) {
  model <- engine_model(fit, k, call)
  model$residuals <- residuals
  rows <- call_engine(
    engine_project,
    table,
    model,
    table = table,
    recover = "non_finite",
    call = call
  )
  if (is.object(rows)) project_incomplete(table, model, gap_rule(fit), call) else rows
}

# As `project_rows()`, whether or not there are gaps. A row without any value has no scores.
project_incomplete <- function(table, model, rule, call) {
  rows <- call_engine(engine_project_incomplete, table, model, rule, table = table, call = call)
  for (row in which(!is.finite(rows$scores[, 1L]) & rows$observed > 0)) {
    refuse_infinite(table, row, call)
  }
  without_empty_scores(rows)
}

# The fitted rows as new ones, on the first `k` components alone. `residual_ss` has a column for
# each number of those. `found` is a fit, or the engine's result.
project_own <- function(found, rule, table, k, call) {
  model <- list(
    center = fit_center(found),
    scale = fit_scale(found),
    rotation = leading_columns(found$rotation, k),
    every_k = TRUE
  )
  without_empty_scores(call_engine(engine_project_incomplete, table, model, rule, call = call))
}

without_empty_scores <- function(rows) {
  empty <- !is.finite(rows$scores[, 1L])
  if (any(empty)) {
    rows$scores[empty, ] <- NA_real_
    rows$residual_ss[empty] <- NA_real_
  }
  rows
}

refuse_infinite <- function(table, row, call) {
  cells <- table_row(table, row)
  column <- which.max(abs(cells))
  failure <- if (is.infinite(cells[column])) {
    list(kind = "non_finite", row = row, column = column, value = cells[column])
  } else {
    list(kind = "out_of_range", column = column)
  }
  raise_failure(failure, table, NULL, call)
}

#' @export
gap_rule.default <- function(fit) {
  sdev <- fit$sdev[seq_len(ncol(fit$rotation))]
  conditional_rule(sdev, fit$details$total_sd, nrow(fit$rotation), fit$details$n)
}

# Each gap gets its conditional mean, taking what the components leave out as noise of equal size in
# all other directions (Tipping and Bishop, 1999).
conditional_rule <- function(sdev, total_sd, variables, n = NA) {
  others <- variables - length(sdev)
  if (others == 0L) {
    return(list(sdev = sdev))
  }
  if (sdev[1L] == 0) {
    return(list(noise_shares = rep(1, length(sdev))))
  }
  variances <- (sdev / sdev[1L])^2
  noise <- ((total_sd / sdev[1L])^2 - sum(variances)) / others
  if (isTRUE(n - 1 <= length(sdev))) {
    # The components hold all of so few rows, but only the smallest shows the noise of new ones.
    noise <- max(noise, variances[max(n - 1, 1)] * (n - 1) / variables, na.rm = TRUE)
  }
  # A little noise keeps the equations of a row with few cells regular.
  noise <- max(noise, 1e-9 * min(variances[variances > 1e-20]), na.rm = TRUE)
  list(noise_shares = pmin(noise / variances, 1))
}

#' @export
score_weights.default <- function(fit, k, call) {
  leading_columns(fit$rotation, k)
}

#' @export
holds_rows.default <- function(fit) {
  has_all_components(fit) && !is.null(fit[["x"]]) && is.null(fit$details$residual_ss)
}

#' @export
flipped_kind.default <- function(fit, signs) {
  fit$details$kind
}

#' @export
variance_shares.default <- function(fit) {
  total_sd <- fit$details$total_sd
  (fit$sdev / if (identical(total_sd, 0)) 1 else total_sd)^2
}

#' @export
described_sdev.default <- function(fit) {
  fit$sdev
}

#' @export
component_correlations.default <- function(fit) {
  NULL
}

#' @export
variable_table.default <- function(fit, k, call) {
  loadings <- fit$rotation
  if (!is.double(loadings)) {
    storage.mode(loadings) <- "double"
  }
  sdev <- as.double(fit$sdev[seq_len(k)])
  spread <- variable_spreads(fit)
  # prcomp() takes a negative scale, which turns its variable round.
  signs <- sign(fit_scale(fit))
  sizes <- spread$about_center * signs
  found <- call_engine(engine_describe_variables, loadings, sdev, sizes, call = call)
  if (!is.null(spread$offset)) {
    # Second moments about the centre become covariances once the offset of the means is taken out.
    moved <- drop(crossprod(leading_columns(loadings, k), spread$offset)) / sdev
    left <- ifelse(1 - moved^2 > 1e-10, 1 - moved^2, NA)
    covariance <- found$coordinate - outer(spread$offset, moved)
    found$correlation <- nan_to_na(within_one(c(covariance / outer(spread$sd * signs, sqrt(left)))))
  }
  found
}

#' @export
variable_spreads.default <- function(fit) {
  details <- fit$details
  scale <- abs(fit_scale(fit))
  centred <- any(details$centering == c("mean", "unknown"))
  sd <- details$sds / scale
  offset <- if (!centred) {
    sample <- shaping_sample(fit)
    unbiasing <- sqrt(sample$n / max(sample$n - 1, 1))
    (details$means - fit_center(fit)) / scale * unbiasing * sample$inflation
  }
  about_center <- if (centred) sd else Mod(complex(real = sd, imaginary = offset))
  rounding <- 2 * .Machine$double.eps * abs((details$means %||% 0) / scale)
  sd[sd <= rounding] <- NA
  about_center[about_center <= rounding] <- NA
  list(sd = sd, about_center = about_center, offset = offset)
}

#' @export
level_owners.default <- function(fit) {
  NULL
}

#' @export
swamped_variables.default <- function(fit) {
  which(variable_spreads(fit)$about_center / fit$sdev[1L] <= fit$details$resolution)
}

#' @export
shaping_sample.default <- function(fit) {
  list(
    weights = fit$details$weights,
    n = fit_sample_size(fit),
    inflation = sqrt(divisor_ratio(fit))
  )
}

#' @export
is_rotated.default <- function(fit) {
  FALSE
}

#' @export
unrotated_fit.default <- function(fit) {
  fit
}

#' @export
rotated_alike.default <- function(fit, refit, call) {
  refit
}

#' @export
describe_loadings.default <- function(fit) {
  "weights of unit length, not correlations"
}

#' @export
describe_kind.default <- function(fit) {
  NULL
}

#' @export
distance_sdev.default <- function(fit) {
  fit$sdev
}
