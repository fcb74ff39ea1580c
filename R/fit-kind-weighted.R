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
  # Here variances are divided by the total weight, so that leaving a row out is simple.
  others <- size - !new
  unit <- (n - 1) / n
  left_out <- t2_law(k, others, TRUE, centred, others / (others - 1) * if (new) unit else 1)
  if (new) {
    return(left_out)
  }
  # A row with this T2 against the others has `a * t2 / (b + share * t2)` as one of them.
  terms <- function(rows) {
    weights <- rows$weights %||% stats::median(fit$details$weights[relative > 0])
    share <- weights / max(fit$details$weights) / sum(relative)
    list(share = share, a = unit * (1 - centred * share), b = if (centred) 1 else 1 - share)
  }
  list(
    limit = function(level, rows = NULL) {
      row <- terms(rows)
      row$a / (row$b / left_out$limit(level) + row$share)
    },
    tail = function(x, rows = NULL) {
      row <- terms(rows)
      left_out$tail(row$b * x / pmax(row$a - row$share * x, 0))
    }
  )
}

# Each of the fit's rows has the limit of a new one, less its own pull on the fit.
#' @export
q_rule.weighted_kind <- function(fit, k, new, q_method, own, call) {
  if (new || !leaves_variance(fit, k)) {
    return(NextMethod())
  }
  own <- own %||% own_distances(fit, k, call)
  of_new_rows <- q_rule(fit, k, new = TRUE, q_method, own, call)
  left <- pmax(of_new_rows$shrinkage %||% unleveraged(fit, own$t2, own)^2, 1e-16)
  typical <- stats::median(left[own$weights > 0])
  ratio <- function(rows) if (is.null(rows)) typical else left
  list(
    limit = function(level, rows = NULL) of_new_rows$limit(level, rows) * ratio(rows),
    tail = function(x, rows = NULL) of_new_rows$tail(x / ratio(rows), rows),
    tests = 2
  )
}

# The directions that rows span go by the roots of their weights.
#' @export
most_distance_components.weighted_kind <- function(fit) {
  distinct_directions(effective_sample_size(sqrt(fit$details$weights)), has_mean_center(fit))
}
