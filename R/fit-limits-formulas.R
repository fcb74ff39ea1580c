# The distributions of T2 and Q for clean, normal rows.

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

# From the standard deviations of the components left out (Jackson and Mudholkar, 1979). `adjust`
# may change the sums of their second, fourth and sixth powers.
q_limit_jackson_mudholkar <- function(level, sdev, adjust = identity) {
  unit <- max(sdev)
  squares <- (sdev / unit)^2
  theta <- adjust(c(sum(squares), sum(squares^2), sum(squares^3)))
  h0 <- 1 - 2 * theta[1L] * theta[3L] / (3 * theta[2L]^2)
  if (h0 <= 0) {
    # Their power transform fails here, as it does for one large value among many small ones.
    return(unit^2 * q_limit_moments(level, list(mean = theta[1L], sd = sqrt(2 * theta[2L]))))
  }
  step <- stats::qnorm(level) * sqrt(2 * theta[2L]) / theta[1L] + theta[2L] * (h0 - 1) / theta[1L]^2
  unit^2 * theta[1L] * exp(log1p(max(h0 * step, -1)) / h0)
}

# Those sums for a new row. Its Q is that of the noise, which they estimate on `free` degrees of
# freedom, times one plus its leverage, which is the inverse of a Beta variable. The skew is kept.
new_row_thetas <- function(theta, fit, k) {
  n <- fit_sample_size(fit)
  free <- max(n - has_mean_center(fit) - k, 4)
  unit <- (n - 1) / free / divisor_ratio(fit) * scaling_inflation(fit, k)
  unbiased <- (theta[2L] - theta[1L]^2 / free) * free^2 / ((free - 1) * (free + 2))
  squares <- max(unbiased, theta[1L]^2 / (nrow(fit$rotation) - k))
  gain <- (1 + has_mean_center(fit) / n) * (1 + k / (free - 1))
  spread <- (1 + k / (free - 3)) / (1 + k / (free - 1))
  first <- unit * gain * theta[1L]
  second <- (unit * gain)^2 * (squares * (spread + 1 / free) + (spread - 1) * theta[1L]^2 / 2)
  c(first, second, theta[3L] * (theta[1L] / first) * (second / theta[2L])^2)
}
