# The limits of T2 and Q for clean, normal rows.
#
# `pca_outliers()` shows each limit at `level`, but decides `outlier` by testing both at
# `deciding_level()`. Those deciding limits are its result's attribute "limits": a list of `t2`
# and `q` (NA without a residual space), with `k` and `level`. They are for a complete row of
# median weight and of the kind asked about, the fit's own or new, and are the ones to draw.
#
# For new rows of a fit, `limit_rule(fit, k, new = TRUE, call = call)(level)` gives both limits.

# T2 and Q are independent, so two tests at this level pass a share `level` of clean rows.
deciding_level <- function(fit, k, level) {
  if (leaves_variance(fit, k)) sqrt(level) else level
}

# A function of `level` that gives the limits `t2` and `q` on `k` components; given the distances of
# some `rows` too, it gives theirs. `own` is from `own_distances()`, to save working it out again.
limit_rule <- function(fit, k, new, q_method = "moments", own = NULL, call) {
  t2 <- t2_rule(fit, k, new)
  q <- q_rule(fit, k, new, q_method, own, call)
  function(level, rows = NULL) {
    allow_for_gaps(list(t2 = t2(level, rows$weights), q = q(level, rows)), rows)
  }
}

allow_for_gaps <- function(limits, rows) {
  if (!is.null(rows$coverage)) {
    # A row with no more cells than components could be fitted exactly, so its Q says nothing.
    limits$q <- limits$q + ifelse(rows$coverage > 0, rows$looseness %||% 0, Inf)
  }
  limits
}

#' @export
t2_rule.default <- function(fit, k, new) {
  n <- fit_sample_size(fit)
  function(level, weights = NULL) {
    t2_limit(level, k, n, new, has_mean_center(fit)) / divisor_ratio(fit)
  }
}

#' @export
needs_joint_limits.default <- function(fit) {
  !is.null(fit[["x"]]) && isTRUE(fit$details$n < 100 * nrow(fit$rotation))
}

#' @export
most_distance_components.default <- function(fit) {
  distinct_directions(fit_sample_size(fit), has_mean_center(fit))
}

distinct_directions <- function(n, centred) {
  if (is.na(n)) Inf else ceiling(n - centred - 1 - 1e-9)
}

#' @export
q_rule.default <- function(fit, k, new, q_method, own, call) {
  if (!leaves_variance(fit, k)) {
    # The fitted rows obey an exact constraint, if any room is left, so new ones must obey it too.
    bound <- new && k < nrow(fit$rotation)
    slack <- if (bound) max(30 * rounding_sdev(fit), 1e-8 * fit$sdev[1L])^2 else NA_real_
    return(function(level, rows) slack)
  }
  if (q_method == "moments" && !is.null(fit[["x"]])) {
    own <- own %||% own_distances(fit, k, call)
    if (!own$residuals_unknown) {
      moments <- fit_q_moments(fit, k, new, own)
      return(function(level, rows) q_limit_moments(level, moments, rows$coverage %||% 1))
    }
  }
  later <- fit$sdev[-seq_len(k)]
  if (anyNA(later)) {
    abort_ferropca(
      c(
        "Can't set a limit for Q from the variances, because the fit has only the leading ones.",
        i = if (q_method != "moments") {
          "Use {.code q_method = \"moments\"}, or fit all components and give {.arg k} here."
        } else {
          "Fit it with scores, or give its rows as {.arg newdata} with {.code training = TRUE}."
        }
      ),
      call = call
    )
  }
  known <- new && !is.na(fit_sample_size(fit))
  adjust <- if (known) function(theta) new_row_thetas(theta, fit, k) else identity
  function(level, rows) q_limit_jackson_mudholkar(level, later, adjust) * (rows$coverage %||% 1)
}

own_leverage <- function(fit, own) {
  t2 <- own$t2 * divisor_ratio(fit)
  leverage <- row_leverage(t2, fit_sample_size(fit), own$weights, has_mean_center(fit))
  if (is.null(own$coverage)) {
    return(leverage)
  }
  # Each loading rests only on the rows in which its column was observed.
  leverage / (1 - (1 - leverage) * (fit$details$missing$share %||% 0))
}

fit_q_moments <- function(fit, k, new, own) {
  q <- if (is.null(own$looseness)) own$q else own$q - own$looseness
  # Once its leverage is allowed for, a heavy row says no more about Q than an average one.
  weights <- own$weights
  if (new && !is.null(weights)) {
    weights <- pmin(weights, mean(weights[weights > 0]))
  }
  moments <- q_moments(q, if (new) own_leverage(fit, own), weights, own$coverage)
  inflation <- if (new) scaling_inflation(fit, k) else 1
  list(mean = moments$mean * inflation, sd = moments$sd * inflation)
}
