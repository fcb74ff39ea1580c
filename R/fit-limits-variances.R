# The limit of Q for a fit that has only its variances.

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
