# The recommendation of `pca_retain()`: parallel analysis, adjusted to the shape of the scree.

# How many components past those of parallel analysis a cliff may lie.
cliff_reach <- 10L

# At a cliff, a component has over this many times the variance of the next.
cliff_height <- 4

rule_combined <- function(study) {
  shared <- parallel_result(study)$k
  start <- min(shared + has_offset_component(study, shared), study$rank)
  known <- length(study$variances)
  if (start == 0L) {
    return(rule_result(0L))
  }
  if (start >= study$max_k && study$max_k < study$count) {
    return(rule_result(study$max_k, note = cut_short_note))
  }
  rank <- if (study$rank < known) study$rank else study$count
  k <- later_cliff(study, start, rank) %||% last_step(study, start)
  most <- max(min(rank - 1L, most_distance_components(study$fit)), 1L)
  note <- if (k > most) {
    "Limited, so that the components leave some variance for finding outliers."
  } else if (k > start) {
    paste0("The scree has a cliff after component ", k, ".")
  } else if (k < start) {
    paste0("The scree is a smooth slope after component ", k, ".")
  }
  rule_result(min(k, most), note = note)
}

# Parallel analysis centres the data. A fit that does not may spend a component on the means.
has_offset_component <- function(study, shared) {
  offset <- variable_spreads(study$fit)$offset / study$fit$sdev[1L]
  following <- study$variances[min(shared + 2L, length(study$variances))]
  exceeds(sum(offset^2), following)
}

# A strong component hides weaker ones from parallel analysis, but not from the ratios of successive
# variances (Ahn and Horenstein, 2013). In the later half, even noise has large ratios.
later_cliff <- function(study, start, rank) {
  last <- min(start + cliff_reach, ceiling(rank / 2), study$rank - 1L)
  places <- if (last > start) (start + 1L):last
  ratios <- study$variances[places] / study$variances[places + 1L]
  if (any(exceeds(ratios, cliff_height))) places[which.min(exceeds(max(ratios), ratios))]
}

# Noise that is correlated, or differs between rows, passes parallel analysis as a smooth slope.
# North et al. (1982) tell two variances apart if they differ by more than their sampling error.
last_step <- function(study, start) {
  variances <- c(study$variances, 0)
  places <- seq_len(start)
  apart <- exceeds(variances[places] * (1 - sqrt(2 / study$size)), variances[places + 1L])
  last <- max(0L, which(apart))
  # One component alone makes no slope.
  if (last > 0L && last < start - 1L) last else start
}
