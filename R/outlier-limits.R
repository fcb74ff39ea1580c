# The limits of T2 and Q for clean, normal rows.
#
# `pca_outliers()` shows each limit at `level`, but decides `outlier` by testing both at
# `deciding_level()`. Those deciding limits are its result's attribute "limits": a list of `t2`
# and `q` (NA without a residual space), with `k` and `level`. They are for complete rows of the
# kind asked about, the fit's own or new ones, and are the ones for a plot to draw.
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
  distinct <- unique(coverage)
  (moments$mean * stats::qchisq(level, freedom * distinct) / freedom)[match(coverage, distinct)]
}

# From the standard deviations of the components left out (Jackson and Mudholkar, 1979).
q_limit_jackson_mudholkar <- function(level, sdev) {
  unit <- max(sdev)
  theta <- vapply(1:3, function(power) sum((sdev / unit)^(2 * power)), 0)
  h0 <- 1 - 2 * theta[1L] * theta[3L] / (3 * theta[2L]^2)
  if (h0 <= 0) {
    # Their power transform fails here, as it does for one large value among many small ones.
    return(unit^2 * q_limit_moments(level, list(mean = theta[1L], sd = sqrt(2 * theta[2L]))))
  }
  step <- stats::qnorm(level) * sqrt(2 * theta[2L]) / theta[1L] + theta[2L] * (h0 - 1) / theta[1L]^2
  unit^2 * theta[1L] * exp(log1p(max(h0 * step, -1)) / h0)
}

# A function of `level`, and of the rows' `coverage`, that gives the limits `t2` and `q` on `k`
# components. `own` is as `own_distances()` returns it, to save working it out again.
limit_rule <- function(fit, k, new, q_method = "moments", own = NULL, call) {
  if (!is.null(fit$details$robust)) {
    return(function(level, coverage = 1) {
      limits <- robust_limits(fit, k, level, new)
      list(t2 = limits$t2, q = if (leaves_variance(fit, k)) limits$q * coverage else NA_real_)
    })
  }
  q_limit <- q_rule(fit, k, new, q_method, own, call)
  function(level, coverage = 1) {
    list(t2 = fit_t2_limit(fit, level, k, new), q = q_limit(level, coverage))
  }
}

fit_t2_limit <- function(fit, level, k, new) {
  if (!is.null(fit$details$robust)) {
    return(robust_limits(fit, k, level, new)$t2)
  }
  t2_limit(level, k, fit_sample_size(fit), new, has_mean_center(fit)) / divisor_ratio(fit)
}

has_mean_center <- function(fit) {
  fit$details$centering == "mean"
}

# The fit's variances over those that divide by n - 1.
divisor_ratio <- function(fit) {
  n <- fit_sample_size(fit)
  if (isTRUE(fit$details$divide_by_n) && !is.na(n)) (n - 1) / n else 1
}

q_rule <- function(fit, k, new, q_method, own, call) {
  if (!leaves_variance(fit, k)) {
    # The fitted rows obey an exact constraint, if any room is left, so new ones must obey it too.
    slack <- max(30 * rounding_sdev(fit), 1e-8 * fit$sdev[1L])^2
    return(function(level, coverage) if (new && k < nrow(fit$rotation)) slack else NA_real_)
  }
  if (q_method == "moments" && !is.null(fit[["x"]])) {
    own <- own %||% own_distances(fit, k, call)
    if (!own$residuals_unknown) {
      moments <- fit_q_moments(fit, k, new, own)
      return(function(level, coverage) q_limit_moments(level, moments, coverage))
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
  function(level, coverage) q_limit_jackson_mudholkar(level, later) * coverage
}

fit_q_moments <- function(fit, k, new, own) {
  leverage <- if (new) {
    t2 <- own$t2 * divisor_ratio(fit)
    row_leverage(t2, fit_sample_size(fit), own$weights, has_mean_center(fit))
  }
  moments <- q_moments(own$q, leverage, own$weights, own$coverage)
  lapply(moments, `*`, if (new) scaling_inflation(fit, k) else 1)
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
