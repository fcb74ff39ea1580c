# The rules of `pca_retain()` that read the variances alone.

rule_cumulative <- function(study) {
  reached <- cumsum(study$variances) / study$total >= study$share - 1e-13
  if (!any(reached)) {
    all_variances(study)
  }
  rule_result(min(which(reached), study$rank))
}

rule_kaiser <- function(study) {
  leading_run(exceeds(study$variances, study$total / study$table$columns), study)
}

rule_elbow <- function(study) {
  variances <- all_variances(study)
  if (study$count < 3L) {
    not_applicable("Needs at least 3 components.")
  }
  below <- seq(1, variances[study$count], length.out = study$count) - variances
  if (max(below) < 1e-10) {
    not_applicable("The scree has no elbow: it never flattens out.")
  }
  rule_result(which.max(below) - 1L)
}

rule_broken_stick <- function(study) {
  known <- seq_along(study$variances)
  pieces <- rev(cumsum(1 / rev(seq_len(study$count))))[known] / study$count
  shares <- study$variances / study$total
  table <- new_frame(component = known, proportion = shares, threshold = pieces)
  leading_run(exceeds(shares, pieces), study, table)
}

rule_gavish_donoho <- function(study) {
  sdev <- sqrt(all_variances(study))
  if (study$count < 3L) {
    not_applicable("Needs at least 3 components, to tell the level of the noise.")
  }
  if (exceeds(study$n, study$size) && row_freedom(study) < study$count) {
    not_applicable("With unequal weights, needs a larger effective sample than variables.")
  }
  leading_run(above_noise(sdev, max(row_freedom(study), study$table$columns)), study)
}

# Which of all the `sdev` of a matrix with this `long` side stand out from its noise.
above_noise <- function(sdev, long) {
  sdev > gavish_donoho_factor(length(sdev) / long) * stats::median(sdev)
}

# The multiple of the median singular value above which one is kept (Gavish and Donoho, 2014).
gavish_donoho_factor <- function(aspect) {
  known_noise <- 2 * (aspect + 1) + 8 * aspect / (aspect + 1 + sqrt(aspect^2 + 14 * aspect + 1))
  sqrt(known_noise / marchenko_pastur_median(aspect))
}

marchenko_pastur_median <- function(aspect) {
  # As a function of this angle the density is smooth, however narrow its support.
  value <- function(angle) 1 + aspect + 2 * sqrt(aspect) * cos(angle)
  density <- function(angle) 2 / pi * sin(angle)^2 / value(angle)
  excess <- function(angle) stats::integrate(density, 0, angle)$value - 0.5
  value(stats::uniroot(excess, c(1.5, 2.5), tol = 1e-10)$root)
}
