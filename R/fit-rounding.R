# Which of a fit's components have more variance than rounding gives.

#' @export
center_offsets.default <- function(fit) {
  abs(fit$center / if (is.logical(fit$scale)) 1 else fit$scale)
}

# The standard deviation that rounding alone could give to each kept component, then to the rest.
rounding_sdev <- function(fit) {
  relative <- fit$details$resolution
  offsets <- center_offsets(fit)
  largest <- max(offsets)
  if (!isTRUE(largest > 0)) {
    return(rep(relative * fit$sdev[1L], ncol(fit$rotation) + 1L))
  }
  squares <- (offsets / largest)^2
  along <- drop(crossprod(fit$rotation^2, squares))
  storage <- .Machine$double.eps * largest * sqrt(c(along, max(sum(squares) - sum(along), 0)))
  unname(relative * fit$sdev[1L] + storage)
}

# No less than any of those. It usually settles a question without a pass over the loadings.
rounding_bound <- function(fit) {
  fit$details$resolution * fit$sdev[1L] + .Machine$double.eps * sum(center_offsets(fit))
}

# How many of the first `count` components have more variance than rounding gives.
real_components <- function(fit, count = ncol(fit$rotation)) {
  sdev <- fit$sdev[seq_len(count)]
  rounding <- fit$details$resolution * sdev[1L]
  if (!isFALSE(any(sdev > rounding & sdev <= rounding_bound(fit)))) {
    rounding <- rounding_sdev(fit)[pmin(seq_len(count), ncol(fit$rotation) + 1L)]
  }
  sum(cumprod(sdev > rounding))
}

# Whether the fitted rows vary off the first `k` components.
leaves_variance <- function(fit, k) {
  kept <- ncol(fit$rotation)
  if (k >= length(fit$sdev)) {
    return(FALSE)
  }
  real <- real_components(fit)
  if (k < kept || real < kept) {
    return(k < real)
  }
  following <- fit$sdev[k + 1L]
  if (is.na(following)) {
    following <- residual_sd(fit)
  }
  !isTRUE(following <= rounding_bound(fit) && following <= rounding_sdev(fit)[kept + 1L])
}

# The root of the variance off the kept components; NA if it is too small to be told by subtraction
# and the fit has no residuals.
residual_sd <- function(fit) {
  share <- 1 - sum(variance_shares(fit)[seq_len(ncol(fit$rotation))])
  if (isTRUE(share > 1e-6)) {
    sqrt(share) * fit$details$total_sd
  } else {
    sqrt(mean(fit$details$residual_ss %||% NA_real_, na.rm = TRUE))
  }
}
