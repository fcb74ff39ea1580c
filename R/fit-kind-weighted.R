# Fits whose rows have unequal weights. A heavy row has drawn the fit to itself, so each of the
# fit's rows has limits of its own.

# The number of equal rows that estimate an inverse covariance in `dimension` directions with the
# same bias as rows with these `shares` of the weight. It exceeds the `effective` sample size, as
# the light rows fill in the directions that a few heavy ones miss.
equivalent_rows <- function(shares, dimension, effective) {
  if (dimension * max(shares) < 0.01) {
    return(effective)
  }
  # The bias is the factor at which the rows' leverages add up to the dimension.
  bias <- 1
  for (iteration in seq_len(100L)) {
    damping <- 1 / (1 + shares * (dimension * bias))
    step <- (1 - bias * sum(shares * damping)) / sum(shares * damping^2)
    bias <- bias + step
    if (step < 1e-9 * bias) break
  }
  max(dimension * bias / (bias - 1), effective)
}

#' @export
t2_rule.weighted_kind <- function(fit, k, new) {
  n <- fit_sample_size(fit)
  centred <- has_mean_center(fit)
  relative <- fit$details$weights / max(fit$details$weights)
  size <- equivalent_rows(relative / sum(relative), k + centred, n)
  function(level, weights = NULL) {
    # Here variances are divided by the total weight, so that leaving a row out is simple.
    of_new_row <- function(size) t2_limit(level, k, size, TRUE, centred) * size / (size - 1)
    limit <- of_new_row(size)
    if (!new) {
      weights <- weights %||% stats::median(fit$details$weights[relative > 0])
      share <- weights / max(fit$details$weights) / sum(relative)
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

# Each of the fit's rows has the limit of a new one, less its own pull on the fit.
#' @export
q_rule.weighted_kind <- function(fit, k, new, q_method, own, call) {
  if (new || !leaves_variance(fit, k)) {
    return(NextMethod())
  }
  own <- own %||% own_distances(fit, k, call)
  of_new_rows <- q_rule(fit, k, new = TRUE, q_method, own, call)
  left <- pmax(1 - own_leverage(fit, own), 1e-8)^2
  typical <- stats::median(left[own$weights > 0])
  function(level, rows) of_new_rows(level, rows) * if (is.null(rows)) typical else left
}

#' @export
needs_joint_limits.weighted_kind <- function(fit) {
  FALSE
}

# The directions that rows span go by the roots of their weights.
#' @export
most_distance_components.weighted_kind <- function(fit) {
  distinct_directions(effective_sample_size(sqrt(fit$details$weights)), has_mean_center(fit))
}
