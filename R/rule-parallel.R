# Parallel analysis, the rule of `pca_retain()` that compares the data with permutations of it.

rule_parallel <- function(study) {
  affordable <- floor(retention_budget / decomposition_work(study))
  replicates <- as.integer(study$replicates %||% min(max(affordable, 5), 200))
  variances <- study$variances[seq_len(study$max_k)]
  chance <- if (has_unequal_variances(study$fit)) {
    deflated_chance(study, variances, replicates)
  } else {
    summarise_draws(permuted_variances(study, replicates, study$max_k), study$level)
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

# The first `k` variances, over the data's first, with a row for each replicate. Each column is
# permuted, and has its variance multiplied by its entry of `shares`.
permuted_variances <- function(study, replicates, k, shares = 1) {
  plan <- resampling_plan(study, replicates = replicates, k = k)
  plan$scale <- plan$scale / sqrt(shares)
  table <- study$table
  sdev <- call_engine(engine_permuted_sdev, table, plan, table = table, call = study$call)
  matrix((sdev / study$fit$sdev[1L])^2, replicates, byrow = TRUE)
}

summarise_draws <- function(draws, level) {
  cbind(mean = colMeans(draws), threshold = upper_bounds(draws, level))
}

has_unequal_variances <- function(fit) {
  sds <- fit$details$sds / fit_scale(fit)
  has_mean_center(fit) && min(sds) < (1 - 1e-8) * max(sds)
}

# A column that loads heavily keeps its variance when it is permuted, and becomes a large component
# that hides the real ones after the first. So components must beat the largest that chance gives,
# and once some do, the columns are cut down to the variance that those leave, until no more pass.
deflated_chance <- function(study, variances, replicates) {
  fit <- study$fit
  most <- length(variances)
  chance <- cbind(mean = numeric(most), threshold = 0)
  k <- 0L
  shares <- 1
  count_above <- function(draws, level) {
    sum(exceeds(variances, upper_bounds(draws[, 1L, drop = FALSE], level)))
  }
  repeat {
    # A few replicates are enough to pass the components that are far beyond doubt.
    draws <- if (replicates >= 50L) permuted_variances(study, 12L, most - k, shares)
    passed <- if (is.null(draws)) 0L else count_above(draws, 1 - (1 - study$level) / 1000)
    if (passed <= k) {
      draws <- permuted_variances(study, replicates, most - k, shares)
      passed <- count_above(draws, study$level)
    }
    chance[(k + 1L):most, ] <- summarise_draws(draws, study$level)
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
