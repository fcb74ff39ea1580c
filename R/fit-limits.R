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

# For variances divided by n - 1: Beta for the fit's own rows and F for new ones (Tracy, Young and
# Mason, 1992), or chi-square if `n` is NA. `centred` says that the mean was estimated too.
t2_limit <- function(level, k, n, new, centred = TRUE) {
  if (is.na(n)) {
    return(stats::qchisq(level, k))
  }
  free <- n - centred - k
  if (new) {
    # This is a multiple of an F quantile, which `qf()` only approximates for many rows.
    share <- stats::qbeta(level, k / 2, (free + 1) / 2)
    (n - 1) * (1 + centred / n) * share / (1 - share)
  } else {
    (n - 1) * (1 - centred / n) * stats::qbeta(level, k / 2, free / 2)
  }
}

# How much each fitted row pulls the centre and the components to itself, from its T2.
row_leverage <- function(t2, n, weights = NULL, centred = TRUE) {
  share <- if (is.null(weights)) 1 / n else weights / sum(weights)
  share * (centred + t2 * (n / (n - 1)))
}

# The `mean` and `sd` of Q, from that of the fitted rows. With their `leverage` it is for new rows,
# which lie further out because they had no pull on the fit. `coverage` is for incomplete rows.
q_moments <- function(q, leverage = NULL, weights = NULL, coverage = NULL) {
  residuals <- list(q = q, leverage = leverage, weights = weights, coverage = coverage)
  call_engine(engine_residual_moments, residuals, call = NULL)
}

# The quantile of the multiple of a chi-square that has these moments (Box, 1954).
q_limit_moments <- function(level, moments, coverage = 1) {
  freedom <- 2 * (moments$mean / moments$sd)^2
  if (!is.finite(freedom)) {
    return(moments$mean * coverage)
  }
  if (freedom < 1) {
    # One gross outlier can leave so little freedom that the quantile falls to zero, and every row
    # is flagged. More spread is not allowed to lower the limit.
    ratio <- function(log_freedom) stats::qchisq(level, exp(log_freedom)) / exp(log_freedom)
    peak <- stats::optimize(ratio, c(log(1 - level) - 1, 0), maximum = TRUE)$maximum
    freedom <- max(freedom, exp(peak))
  }
  limit <- function(coverage) moments$mean * stats::qchisq(level, freedom * coverage) / freedom
  if (length(coverage) == 1L) {
    return(limit(coverage))
  }
  distinct <- unique(coverage)
  limit(distinct)[match(coverage, distinct)]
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

# Whether `joint_limits()` applies to a fit's new rows, and differs from testing T2 and Q apart.
needs_joint_limits <- function(fit) {
  details <- fit$details
  plain <- is.null(details$robust) && is.null(details$observed) && !has_unequal_weights(fit)
  plain && !is.null(fit[["x"]]) && isTRUE(details$n < 100 * nrow(fit$rotation))
}

fit_t2_limit <- function(fit, level, k, new) {
  t2_rule(fit, k, new)(level)
}

# A function of `level`, and of the `weights` of the fit's own rows, that gives the limit of T2.
t2_rule <- function(fit, k, new) {
  if (!is.null(fit$details$robust)) {
    return(function(level, weights = NULL) robust_limits(fit, k, level, new)$t2)
  }
  n <- fit_sample_size(fit)
  centred <- has_mean_center(fit)
  if (!has_unequal_weights(fit)) {
    return(function(level, weights = NULL) t2_limit(level, k, n, new, centred) / divisor_ratio(fit))
  }
  largest <- max(fit$details$weights)
  relative <- fit$details$weights / largest
  size <- equivalent_rows(relative / sum(relative), k + centred, n)
  function(level, weights = NULL) {
    # Here variances are divided by the total weight, so that leaving a row out is simple.
    of_new_row <- function(size) t2_limit(level, k, size, TRUE, centred) * size / (size - 1)
    limit <- of_new_row(size)
    if (!new) {
      share <- (weights %||% median_weight(fit)) / largest / sum(relative)
      limit <- limit + (of_new_row(size - 1) - limit) * pmin(share * size, 1)
      limit <- if (centred) {
        limit * (1 - share) / (1 + share * limit)
      } else {
        limit / (1 - share + share * limit)
      }
    }
    limit * (n - 1) / n
  }
}

# A function of `level` and `rows` that gives the limit of Q.
q_rule <- function(fit, k, new, q_method, own, call) {
  robust <- !is.null(fit$details$robust)
  if (!leaves_variance(fit, k)) {
    # The fitted rows obey an exact constraint, if any room is left, so new ones must obey it too.
    bound <- new && !robust && k < nrow(fit$rotation)
    slack <- if (bound) max(30 * rounding_sdev(fit), 1e-8 * fit$sdev[1L])^2 else NA_real_
    return(function(level, rows) slack)
  }
  if (robust) {
    return(function(level, rows) robust_limits(fit, k, level, new)$q * (rows$coverage %||% 1))
  }
  if (!new && has_unequal_weights(fit)) {
    return(weighted_q_rule(fit, k, q_method, own %||% own_distances(fit, k, call), call))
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

# Each of the fit's rows has the limit of a new one, less its own pull on the fit.
weighted_q_rule <- function(fit, k, q_method, own, call) {
  of_new_rows <- q_rule(fit, k, new = TRUE, q_method, own, call)
  left <- pmax(1 - own_leverage(fit, own), 1e-8)^2
  typical <- stats::median(left[own$weights > 0])
  function(level, rows) of_new_rows(level, rows) * if (is.null(rows)) typical else left
}

own_leverage <- function(fit, own) {
  t2 <- if (isTRUE(fit$details$divide_by_n)) own$t2 * divisor_ratio(fit) else own$t2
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
  if (new && has_unequal_weights(fit)) {
    weights <- pmin(weights, mean(weights[weights > 0]))
  }
  moments <- q_moments(q, if (new) own_leverage(fit, own), weights, own$coverage)
  inflation <- if (new) scaling_inflation(fit, k) else 1
  list(mean = moments$mean * inflation, sd = moments$sd * inflation)
}

# A fitted row also inflates the standard deviations that it is divided by, and a new one does not.
# By Stein's identity, a variable whose share `u` is residual gains `free / (free - 2 * u)`.
scaling_inflation <- function(fit, k) {
  power <- switch(fit$details$scaling, unit = 2, pareto = 1, 0)
  free <- fit_sample_size(fit) - has_mean_center(fit) - k
  if (power == 0 || free < 4) {
    return(1)
  }
  variances <- if (power == 2) rep(1, nrow(fit$rotation)) else fit_scale(fit)^2
  explained <- drop(leading_columns(fit$rotation, k)^2 %*% fit$sdev[seq_len(k)]^2)
  residual <- pmax(variances - explained, .Machine$double.eps * variances)
  sum(residual * free / (free - power * residual / variances)) / sum(residual)
}
