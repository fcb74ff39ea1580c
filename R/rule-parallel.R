# Parallel analysis, the rule of `pca_retain()` that compares the data with permutations of it.

# Drawn once, for all that rests on it.
parallel_result <- function(study) {
  study$parallel <- study$parallel %||% rule_parallel(study)
  study$parallel
}

rule_parallel <- function(study) {
  if (all(is.na(variable_spreads(study$fit)$sd))) {
    return(rule_result(0L, replicates = 0L))
  }
  affordable <- floor(retention_budget / decomposition_work(study))
  replicates <- as.integer(study$replicates %||% min(max(affordable, 5), 200))
  plan <- list(seed = study$seed, replicates = replicates, k = study$max_k)
  table <- study$table
  sdev <- call_engine(engine_permuted_sdev, table, plan, table = table, call = study$call)
  variances <- matrix(sdev^2, replicates + 1L, byrow = TRUE)
  draws <- variances[-1L, , drop = FALSE]
  table <- new_frame(
    component = seq_len(ncol(draws)),
    variance = variances[1L, ],
    mean = colMeans(draws),
    threshold = upper_bounds(draws, study$level)
  )
  passed <- cumprod(exceeds(table$variance, table$threshold)) > 0
  k <- sum(passed)
  if (is_iterative(study$missing) && k > 1L) {
    # Where values are missing in blocks, the means in their place split a component in two.
    fit <- suppressMessages(refit_study(study, k, scale = TRUE, constant = "drop"))
    passed[2:k] <- exceeds(fit$sdev[2:k]^2, table$threshold[2:k])
  }
  leading_run(passed, study, table, replicates = replicates)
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
