# The distributions of T2 and Q for clean, normal rows.
#
# A law is a list of two functions: `limit(level, rows)`, and `tail(x, rows)`, the chance of more
# than `x`. `rows` are as in fit-distances.R, or NULL for one complete row of median weight. A law
# of Q also says how many independent `tests` it makes together with that of T2.

# The chance that a clean row is as extreme as each of the `rows` by any of these `laws`, which are
# named after their distances and make that many independent `tests` (Sidak, 1967).
p_values <- function(laws, rows, tests, call) {
  joint <- function(least) -expm1(tests * log1p(-least))
  exact <- function(distances) {
    tails <- Map(function(law, x) law$tail(x, rows), unname(laws), distances)
    nan_to_na(joint(do.call(pmin.int, tails)))
  }
  distances <- rows[names(laws)]
  if (length(rows$t2) <= 2e4 || !is.null(rows$coverage) || !is.null(rows$weights)) {
    return(exact(distances))
  }
  # R's distributions take 20 times as long as the distances did, so many rows that share their laws
  # are read from tables of them, which are good to 1e-9.
  curve <- function(law, x) {
    ends <- log(c(law$limit(1e-3), law$limit(1 - 1e-4)))
    if (!isTRUE(is.finite(diff(ends)) && diff(ends) > 1e-3)) {
      return(list(values = joint(law$tail(x))))
    }
    table <- joint(law$tail(exp(seq(ends[1L], ends[2L], length.out = 8192L))))
    list(values = x, table = table, ends = ends)
  }
  chances <- call_engine(engine_least_of_curves, Map(curve, laws, distances), call = call)
  beyond <- which(is.na(chances))
  chances[beyond] <- exact(lapply(distances, `[`, beyond))
  chances
}

# For variances divided by n - 1: Beta for the fit's own rows and F for new ones (Tracy, Young and
# Mason, 1992), or chi-square if `n` is NA. `centred` says that the mean was estimated too.
t2_limit <- function(level, k, n, new, centred = TRUE) {
  if (is.na(n)) {
    return(stats::qchisq(level, k))
  }
  # The F quantile comes from that of Beta, as `qf()` only approximates it for many rows.
  share <- stats::qbeta(level, k / 2, (n - centred - k + new) / 2)
  (n - 1) * if (new) (1 + centred / n) * share / (1 - share) else (1 - centred / n) * share
}

# The law of `unit` times such a T2.
t2_law <- function(k, n, new, centred, unit = 1) {
  tail <- function(x) {
    if (is.na(n)) {
      return(stats::pchisq(x, k, lower.tail = FALSE))
    }
    share <- if (new) 1 / (1 + (n - 1) * (1 + centred / n) / x) else x / (n - 1) / (1 - centred / n)
    stats::pbeta(share, k / 2, (n - centred - k + new) / 2, lower.tail = FALSE)
  }
  list(
    limit = function(level, rows = NULL) unit * t2_limit(level, k, n, new, centred),
    tail = function(x, rows = NULL) tail(x / unit)
  )
}

# How much each fitted row pulls the centre and the components to itself, from its T2.
row_leverage <- function(t2, n, weights = NULL, centred = TRUE) {
  share <- if (is.null(weights)) 1 / n else weights / sum(weights)
  share * (centred + t2 * (n / (n - 1)))
}

# The `mean` and `sd` of a complete row's Q, from the fitted rows' `q` over their `shrinkage`.
q_moments <- function(q, shrinkage = NULL, weights = NULL, coverage = NULL) {
  residuals <- list(q = q, shrinkage = shrinkage, weights = weights, coverage = coverage)
  call_engine(engine_residual_moments, residuals, call = NULL)
}

# A law of Q from functions of the share of the residual space that a row was observed in. A row
# with no more cells than components could be fitted exactly, so its Q says nothing.
q_law <- function(limit, tail) {
  list(
    limit = function(level, rows = NULL) {
      distinct <- unique(rows$coverage %||% 1)
      limits <- replace(limit(level, pmax(distinct, 1e-8)), distinct == 0, Inf)
      limits[match(rows$coverage %||% 1, distinct)]
    },
    tail = function(x, rows = NULL) {
      coverage <- rows$coverage %||% 1
      replace(tail(x, pmax(coverage, 1e-8)), which(rows$coverage == 0), 1)
    },
    tests = 2
  )
}

# For a Q that clean rows never have above `bound`; NA if there is no Q.
bound_law <- function(bound) {
  list(
    limit = function(level, rows = NULL) bound,
    tail = function(x, rows = NULL) 1 * (x <= bound),
    tests = 1
  )
}

# The multiple of a chi-square that has these moments (Box, 1954). `sampling` is the part of the
# variance, over the squared mean, that grows as a row has fewer cells to average.
box_law <- function(moments, sampling = Inf) {
  relative <- (moments$sd / moments$mean)^2
  freedom <- function(coverage) {
    # One gross outlier can leave so little freedom that the quantiles fall to zero, and every row
    # is flagged. Near this floor the usual ones are at their highest.
    wanted <- 2 / (relative + (1 / coverage - 1) * min(sampling, relative))
    pmin(pmax(wanted, 0.2), 1e16, na.rm = TRUE)
  }
  q_law(
    function(level, coverage) {
      moments$mean * coverage * (stats::qchisq(level, freedom(coverage)) / freedom(coverage))
    },
    function(x, coverage) {
      ratio <- x / moments$mean / coverage
      stats::pchisq(ratio * freedom(coverage), freedom(coverage), lower.tail = FALSE)
    }
  )
}

# Each variable's variance off the first `k` components, from its whole `variances`. Both are over
# that of the first component.
residual_variances <- function(fit, k, variances) {
  explained <- drop(leading_columns(fit$rotation, k)^2 %*% (fit$sdev[seq_len(k)] / fit$sdev[1L])^2)
  pmax(variances - explained, .Machine$double.eps * variances)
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
  variances <- variances / fit$sdev[1L]^2
  residual <- residual_variances(fit, k, variances)
  sum(residual * free / (free - power * residual / variances)) / sum(residual)
}

# From `theta`, the sums of the first three powers of the variances left out, when these are divided
# by `unit` (Jackson and Mudholkar, 1979).
jackson_mudholkar_law <- function(theta, unit) {
  h0 <- 1 - 2 * theta[1L] * theta[3L] / (3 * theta[2L]^2)
  if (h0 <= 0) {
    # Their power transform fails here, as it does for one large value among many small ones.
    return(box_law(list(mean = unit * theta[1L], sd = unit * sqrt(2 * theta[2L]))))
  }
  spread <- function(coverage) sqrt(2 * theta[2L] / coverage) / theta[1L]
  shift <- function(coverage) spread(coverage)^2 * (h0 - 1) / 2
  q_law(
    function(level, coverage) {
      step <- stats::qnorm(level) * spread(coverage) + shift(coverage)
      unit * theta[1L] * coverage * exp(log1p(pmax(h0 * step, -1)) / h0)
    },
    function(x, coverage) {
      step <- expm1(h0 * log(x / unit / theta[1L] / coverage)) / h0
      stats::pnorm(step, shift(coverage), spread(coverage), lower.tail = FALSE)
    }
  )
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
