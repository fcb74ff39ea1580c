# Limits of T2 and Q that together pass a given share of the new rows of a classical fit.
#
# A new row is measured against estimated components, whose error counts for more the further out
# it lies. As in regression, its Q is one plus its leverage times a part that does not depend on its
# T2, and a fitted row's Q is one minus its leverage times that part. With many variables the part
# varies little, so T2 and Q rise together, and limits set one by one would pass too many rows.

# The limits `t2` and `q` for a share `level` of clean rows. `own` is as `own_distances()` gives it.
joint_limits <- function(fit, k, level, own = own_distances(fit, k, call), coverage = 1, call) {
  n <- fit_sample_size(fit)
  centred <- has_mean_center(fit)
  free <- n - centred - k
  # The residuals of very few rows are nearly copies of each other, and do not show their spread.
  if (free < 5 || !needs_joint_limits(fit) || !leaves_variance(fit, k)) {
    rule <- limit_rule(fit, k, new = TRUE, own = own, call = call)
    return(rule(deciding_level(fit, k, level), list(coverage = coverage)))
  }
  ratio <- divisor_ratio(fit)
  leverage <- row_leverage(own$t2 * ratio, n, own$weights, centred)
  # `q_moments()` divides by the square of what is left of one.
  part <- q_moments(own$q, 1 - sqrt(pmax.int(1 - leverage, 0)), own$weights, own$coverage)
  spread <- part$sd / part$mean
  noise <- component_noise(fit$sdev[seq_len(k)]^2 / part$mean * (n - 1) / ratio, spread, free)
  t2 <- t2_rule(fit, k, new = TRUE)(sqrt(level))
  passed <- passing_rows(t2 * ratio / (n - 1) / (1 + centred / n), noise$reach, free)
  q_level <- level / max(passed$share, sqrt(level))
  # The part's moments are estimates, which widens it as Student's t is wider than the normal.
  upper <- max(q_level, 0.6)
  widening <- stats::qt(upper, free) / stats::qnorm(upper) * sqrt(1 + 1 / free)
  growth <- (1 + noise$absorbed) * scaling_inflation(fit, k) * (1 + centred / n) * passed$mean
  variation <- (1 + (spread * widening)^2) * (1 + passed$spread^2) - 1
  moments <- list(mean = part$mean * growth, sd = part$mean * growth * sqrt(variation))
  list(t2 = t2, q = q_limit_moments(q_level, moments, coverage))
}

# With few rows, noise alone gives every direction a sum of squares; `strengths` are the components'
# in that unit. Returns the share of each one's variance that new rows `reach`, and the share by
# which the components lowered Q by following noise. Both follow the shift of an eigenvalue that
# stands beside a semicircle of others, whose variance comes from the relative `spread` of Q.
component_noise <- function(strengths, spread, free) {
  excess <- pmax.int(strengths - 1, 1e-8)
  edge <- 2 * free * spread^2
  shifts <- pmin.int(excess, edge / (excess + sqrt(pmax.int(excess^2 - edge, 0))))
  list(reach = 1 / (1 + 1 / excess)^2, absorbed = sum(shifts) / free)
}

# The `share` of new rows whose T2 passes, and the `mean` and relative `spread` of one plus their
# T2. In the units of `limit`, T2 is a ratio of chi-squares, with weights `reach` in the numerator.
passing_rows <- function(limit, reach, free) {
  freedom <- sum(reach)^2 / sum(reach^2)
  edges <- limit * ((0:32) / 32)^2
  below <- stats::pbeta(1 / (1 + sum(reach) / freedom / edges), freedom / 2, (free + 1) / 2)
  weights <- (below[-1L] - below[-33L]) / below[33L]
  growth <- 1 + (edges[-1L] + edges[-33L]) / 2
  mean <- sum(weights * growth)
  list(share = below[33L], mean = mean, spread = sqrt(sum(weights * (growth / mean - 1)^2)))
}
