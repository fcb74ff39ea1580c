# Parallel analysis, the rule of `pca_retain()` that compares the data with permutations of it.

rule_parallel <- function(study) {
  affordable <- floor(retention_budget / decomposition_work(study))
  replicates <- as.integer(study$replicates %||% min(max(affordable, 5), 200))
  variances <- study$variances[seq_len(study$max_k)]
  chance <- permuted_variances(study, replicates, study$max_k)
  if (has_unequal_variances(study$fit)) {
    chance <- deflate_chance(chance, variances, study, replicates)
  }
  unit <- study$fit$sdev[1L]^2
  table <- new_frame(
    component = seq_along(variances),
    variance = study$fit$sdev[seq_along(variances)]^2,
    mean = chance[, "mean"] * unit,
    threshold = chance[, "threshold"] * unit
  )
  leading_run(exceeds(variances, chance[, "threshold"]), study, table, replicates = replicates)
}

# The `mean` and `threshold` of the first `k` variances, over the data's first, once each column is
# permuted and has its variance multiplied by its entry of `shares`.
permuted_variances <- function(study, replicates, k, shares = 1) {
  plan <- resampling_plan(study, replicates = replicates, k = k)
  plan$scale <- plan$scale / sqrt(shares)
  table <- study$table
  sdev <- call_engine(engine_permuted_sdev, table, plan, table = table, call = study$call)
  permuted <- matrix((sdev / study$fit$sdev[1L])^2, replicates, byrow = TRUE)
  cbind(mean = colMeans(permuted), threshold = upper_bounds(permuted, study$level))
}

has_unequal_variances <- function(fit) {
  sds <- fit$details$sds / fit_scale(fit)
  has_mean_center(fit) && min(sds) < (1 - 1e-8) * max(sds)
}

# A column that loads heavily keeps its variance when it is permuted, and becomes a large component
# that hides the real ones after the first. So components must beat the largest that chance gives,
# and once some do, the columns are cut down to the variance that those leave, until no more pass.
deflate_chance <- function(chance, variances, study, replicates) {
  fit <- study$fit
  most <- length(variances)
  k <- 0L
  repeat {
    passed <- sum(exceeds(variances, chance[k + 1L, "threshold"]))
    if (passed <= k) {
      return(chance)
    }
    chance[(k + 1L):passed, ] <- rep(chance[k + 1L, ], each = passed - k)
    k <- passed
    if (k >= min(most, study$rank)) {
      return(chance)
    }
    if (ncol(fit$rotation) < k) {
      fit <- refit_study(study, min(2L * k + 8L, most), scale = fit_scale(fit))
    }
    shares <- noise_shares(fit, k, study$freedom)
    chance[(k + 1L):most, ] <- permuted_variances(study, replicates, most - k, shares)
  }
}

# The share of each column's variance that is noise, if `k` components are all the structure.
noise_shares <- function(fit, k, freedom) {
  sds <- fit$details$sds / fit_scale(fit)
  left <- 1 - rowSums((component_coordinates(fit, k) / sds)^2)
  # The components take in some of the noise, by the column's leverage and by the rows' freedom.
  free <- pmax(1 - rowSums(leading_columns(fit$rotation, k)^2), 1e-12)
  shares <- left / free * freedom / (freedom - k)
  # They take in more of a noisy column's, which would otherwise pass for a component next. The
  # margin for that comes from simulations with noise of unequal variance.
  shares <- shares * pmin(1 / sqrt(free), 1.2)
  unname(pmax(pmin(shares, 1, na.rm = TRUE), 1e-14))
}

# For each column, the value that one more draw stays under with probability `level`.
upper_bounds <- function(draws, level) {
  count <- nrow(draws)
  position <- level * (count + 1)
  if (count < 20L || position < 1 || position >= count) {
    means <- colMeans(draws)
    sds <- sqrt(colSums((draws - rep(means, each = count))^2) / (count - 1))
    return(means + stats::qt(level, count - 1) * sqrt(1 + 1 / count) * sds)
  }
  sorted <- matrix(draws[order(col(draws), draws)], count)
  below <- floor(position)
  sorted[below, ] + (position - below) * (sorted[below + 1, ] - sorted[below, ])
}
