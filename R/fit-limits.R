# How T2 and Q are distributed in the clean rows of a classical fit, as the laws of
# fit-limits-formulas.R.

# The limits `t2` and `q` that together pass a share `level` of new rows, with a limit of Q for each
# `coverage`.
joint_limits <- function(fit, k, level, coverage = 1, call) {
  q <- q_rule(fit, k, new = TRUE, "moments", NULL, call)
  each <- level^(1 / q$tests)
  list(t2 = t2_rule(fit, k, new = TRUE)$limit(each), q = q$limit(each, list(coverage = coverage)))
}

#' @export
t2_rule.default <- function(fit, k, new) {
  t2_law(k, fit_sample_size(fit), new, has_mean_center(fit), 1 / divisor_ratio(fit))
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
    return(bound_law(if (bound) max(30 * rounding_sdev(fit), 1e-8 * fit$sdev[1L])^2 else NA_real_))
  }
  if (q_method == "moments" && !is.null(fit[["x"]])) {
    own <- own %||% own_distances(fit, k, call)
    if (!own$residuals_unknown) {
      if (new) {
        return(new_q_law(fit, k, own, call))
      }
      return(q_law_of_moments(fit, k, q_moments(own$q, NULL, own$weights, own$coverage), own))
    }
  }
  q_law_of_variances(fit, k, new, q_method, call)
}

# Q varies because rows differ, and because it is a sum over cells. Only the second part grows when
# some are missing, and it follows from the variables' residual variances.
q_law_of_moments <- function(fit, k, moments, own) {
  variables <- nrow(fit$rotation)
  sampling <- 2 / (variables - k)
  if (!is.null(fit$details$sds)) {
    residual <- residual_variances(fit, k, (variable_spreads(fit)$about_center / fit$sdev[1L])^2)
    shares <- residual / sum(residual, na.rm = TRUE)
    sampling <- max(3 * sum(shares^2, na.rm = TRUE) - 1 / variables, sampling)
  }
  coverage <- fitted_coverage(own)
  if (!is.null(coverage)) {
    # `q_moments()` took all of the variance to be of the second kind.
    seen <- sum(coverage^2) / sum(coverage)
    between <- max((moments$sd / moments$mean)^2 - sampling, 0)
    moments$sd <- moments$mean * sqrt((moments$sd / moments$mean)^2 + between * (1 / seen - 1))
  }
  box_law(moments, sampling)
}

# NULL if the rows that shaped the fit are complete.
fitted_coverage <- function(own) {
  coverage <- own$coverage[(own$weights %||% 1) > 0]
  if (any(coverage < 1)) coverage
}

q_law_of_variances <- function(fit, k, new, q_method, call) {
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
  if (q_method == "moments") {
    inform_ferropca(
      c(
        "The fit has no rows to set the limit of Q from, so it comes from the variances.",
        i = "That assumes normal data. A fit with scores gives another limit, which does not.",
        i = "{.code q_method = \"jackson_mudholkar\"} gives this one for every fit."
      ),
      class = "ferropca_q_method"
    )
  }
  unit <- max(later)
  squares <- (later / unit)^2
  theta <- c(sum(squares), sum(squares^2), sum(squares^3))
  if (new && !is.na(fit_sample_size(fit))) {
    theta <- new_row_thetas(theta, fit, k)
  }
  jackson_mudholkar_law(theta, unit^2)
}

# New rows lie further out than fitted ones, having had no pull on the fit. So their law is that
# of the fitted rows' Q as it would be had each been left out. It also holds the `shrinkage` of
# each.
new_q_law <- function(fit, k, own, call) {
  # Once its leverage is allowed for, a heavy row says no more about Q than an average one.
  weights <- if (!is.null(own$weights)) pmin(own$weights, mean(own$weights[own$weights > 0]))
  moments_over <- function(shrinkage) q_moments(own$q, shrinkage, weights, own$coverage)
  # As in regression, a fitted row's Q is one minus its leverage times that of the noise, and a new
  # row's is that over one minus the leverage which it has as a new row.
  left <- unleveraged(fit, own$t2, own)
  part <- moments_over(left)
  noise <- component_noise(fit, own$sdev, part)
  reached <- own_distances(fit, k, call, stretch = 1 / sqrt(noise$reach))$t2
  shrinkage <- left *
    unleveraged(fit, reached, own) /
    (1 + noise$absorbed) /
    scaling_inflation(fit, k)
  moments <- moments_over(shrinkage)
  # These are estimates, which widens the law as Student's t is wider than the normal.
  moments$sd <- moments$sd * sqrt((noise$free + 1) / max(noise$free - 2, 1))
  law <- q_law_of_moments(fit, k, moments, own)
  law$tests <- independent_tests(noise$reach, noise$free, part$sd / part$mean)
  c(law, list(shrinkage = shrinkage))
}

# How many independent tests T2 and Q amount to for new rows. It is under two after a small fit of
# many variables, where Q is one plus T2 times a part of little relative `spread`, and where new
# rows do not `reach` as far as the limit of T2 assumes.
independent_tests <- function(reach, free, spread, level = 0.95) {
  ratio <- function(chance, freedom) 1 / (1 / stats::qbeta(chance, freedom / 2, (free + 1) / 2) - 1)
  freedom <- sum(reach)^2 / sum(reach^2)
  t2 <- ratio(stats::ppoints(100L), freedom) * sum(reach) / freedom
  growth <- (1 + t2) / mean(1 + t2)
  q_limit <- box_law(list(mean = 1, sd = sqrt((1 + spread^2) * mean(growth^2) - 1)))$limit(level)
  over <- box_law(list(mean = 1, sd = spread))$tail(q_limit / growth)
  reached <- ratio(level, length(reach)) * freedom / sum(reach)
  passed <- stats::pbeta(1 / (1 + 1 / reached), freedom / 2, (free + 1) / 2)
  within <- pmin(pmax(100 * passed - 0:99, 0), 1)
  min(max(log(mean(within * (1 - over))) / log(mean(1 - over)), 1), 2, na.rm = TRUE)
}

# One minus the leverage of each of the fit's `own` rows, given this T2.
unleveraged <- function(fit, t2, own) {
  n <- fit_sample_size(fit)
  leverage <- row_leverage(t2 * divisor_ratio(fit), n, own$weights, has_mean_center(fit))
  left <- pmax.int(1 - leverage, 0)
  # Each loading rests only on the rows in which its column was observed.
  lacking <- if (!is.null(fitted_coverage(own))) fit$details$missing$share
  if (is.null(lacking)) left else left * (1 - lacking) / (1 - left * lacking)
}

# With few rows, noise alone gives every direction some variance. Returns the share of each
# component's variance that new rows `reach`, and the share of Q that the components `absorbed` by
# following noise. Both come from the shift of an eigenvalue that stands beside a semicircle of
# others, whose width follows from the `moments` of the noise's Q.
component_noise <- function(fit, sdev, moments) {
  n <- fit_sample_size(fit)
  free <- max(n - has_mean_center(fit) - length(sdev), 1)
  excess <- pmax.int((sdev / sqrt(moments$mean))^2 * (n - 1) / divisor_ratio(fit) - 1, 1e-8)
  edge <- 2 * free * (moments$sd / moments$mean)^2
  shifts <- pmin.int(excess, edge / (excess + sqrt(pmax.int(excess^2 - edge, 0))))
  reach <- 1 / (1 + 1 / excess)^2
  absorbed <- sum(shifts, na.rm = TRUE) / free
  list(reach = replace(reach, is.na(reach), 1), absorbed = absorbed, free = free)
}
