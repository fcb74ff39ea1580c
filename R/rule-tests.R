# The rules of `pca_retain()` that test one number of components after another.

rule_equality <- function(study, test) {
  check_full_rank(study)
  variances <- study$variances
  p <- length(variances)
  k <- seq_len(p - 1L) - 1L
  q <- p - k
  from_end <- function(x) rev(cumsum(rev(x)))[k + 1L]
  means <- from_end(variances) / q
  inequality <- pmax(q * log(means) - from_end(log(variances)), 0)
  freedom <- (q + 2) * (q - 1) / 2
  corrected <- row_freedom(study) - k - (2 * q^2 + q + 2) / (6 * q)
  if (test == "bartlett" && study$fit$details$scaling == "unit") {
    corrected <- row_freedom(study) - (2 * p + 5) / 6 - 2 * k / 3
    freedom[1L] <- p * (p - 1) / 2
  }
  separation <- function(k, mean) sum((mean / (variances[seq_len(k)] - mean))^2)
  multiplier <- switch(
    test,
    anderson = row_freedom(study),
    bartlett = corrected,
    lawley = corrected + mapply(separation, k, means)
  )
  statistic <- ifelse(inequality > 0, multiplier * inequality, 0)
  first_accepted(test_table(k, statistic, freedom), study)
}

check_full_rank <- function(study) {
  check_no_gaps(study)
  if (study$table$columns < 2L) {
    not_applicable("Needs at least 2 variables.")
  }
  if (exceeds(study$table$columns, row_freedom(study))) {
    not_applicable(
      "Needs more rows than variables",
      if (study$size < study$n) ", once weighted",
      "."
    )
  }
  if (study$rank < length(all_variances(study))) {
    not_applicable("Some variables are constant, or exact combinations of others.")
  }
}

test_table <- function(k, statistic, df) {
  p_value <- stats::pchisq(statistic, df, lower.tail = FALSE)
  new_frame(k = k, statistic = statistic, df = df, p_value = p_value)
}

first_accepted <- function(table, study) {
  accepted <- which(table$p_value > 1 - study$level)
  if (length(accepted) > 0L) {
    return(rule_result(table$k[accepted[1L]], table))
  }
  rule_result(nrow(table), table, "This test would keep as many components as it can.")
}

rule_likelihood_ratio <- function(study) {
  p <- study$table$columns
  check_full_rank(study)
  if (p < 4L) {
    not_applicable("Needs at least 4 variables to test one factor.")
  }
  skip_unless_asked(study, most_variables = 50)
  fit <- correlation_fit(study)
  if (real_components(fit) < p) {
    not_applicable("Some variables are exact combinations of others.")
  }
  correlation <- tcrossprod(component_coordinates(fit))
  freedom <- function(k) ((p - k)^2 - p - k) / 2
  statistics <- sphericity_statistic(fit)
  repeat {
    k <- length(statistics)
    table <- test_table(seq_len(k) - 1L, statistics, freedom(seq_len(k) - 1L))
    if (isTRUE(table$p_value[k] > 1 - study$level) || freedom(k) <= 0) {
      return(accepted_factors(table, study))
    }
    statistics[k + 1L] <- factor_statistic(correlation, k, study$size)
  }
}

# NA if the fit fails, as it often does with too few factors.
factor_statistic <- function(correlation, k, n) {
  try_or(
    stats::factanal(factors = k, covmat = correlation, n.obs = n, rotation = "none")$STATISTIC,
    function(error) NA_real_
  )
}

# A number of factors that could not be fitted leaves the answer open only if it is the last before.
accepted_factors <- function(table, study) {
  result <- first_accepted(table, study)
  if (result$k > 0L && is.na(table$statistic[result$k])) {
    not_applicable("factanal() could not fit ", count_of(result$k - 1L, "factor"), ".")
  }
  result
}

# Bartlett (1950). The determinant itself underflows with a few hundred variables.
sphericity_statistic <- function(fit, n = fit_sample_size(fit)) {
  p <- nrow(fit$rotation)
  max(-(n - 1 - (2 * p + 5) / 6) * 2 * sum(log(fit$sdev)), 0)
}
