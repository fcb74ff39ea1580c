# The rules of `pca_retain()` that search for the least of a criterion: holding out, partialling.

rule_cross_validation <- function(study) {
  check_no_gaps(study)
  fit <- study$fit
  n <- study$n
  folds <- min(n, 10)
  training <- n - has_mean_center(fit) - ceiling(n / folds)
  most <- min(study$table$columns - 1L, training, study$rank)
  if (study$table$columns < 2L || n < 5L) {
    not_applicable("Needs at least 2 variables and 5 rows.")
  }
  affordable <- floor(retention_budget / 6 / decomposition_work(study))
  held_out <- min(max(affordable, ceiling(100 * folds / n)), folds)
  table <- study$table
  plan <- list(
    center = if (has_mean_center(fit)) TRUE else fit_center(fit),
    scale = fit_scale(fit),
    seed = study$seed,
    unit = fit$sdev[1L],
    folds = folds,
    held_out = held_out
  )
  search_minimum(study, most, first = 30L, function(k) {
    errors <- call_engine(
      engine_prediction_errors,
      table,
      c(plan, k = k),
      table = table,
      call = study$call
    )
    new_frame(k = 0:k, error = errors / errors[1L])
  })
}

rule_map <- function(study) {
  if (study$table$columns < 2L) {
    not_applicable("Needs at least 2 variables.")
  }
  skip_unless_asked(study, most_variables = 3000)
  if (!study$asked) {
    all_variances(study)
  }
  fit <- correlation_fit(study)
  rank <- real_components(fit)
  if (rank < min(study$n - 1L, study$table$columns) && rank <= study$table$columns / 2) {
    not_applicable("No noise is left after ", count_of(rank, "component"), " to be correlated.")
  }
  coordinates <- component_coordinates(fit, rank)
  # The mean can rise for as long as any strong component is left, so the search starts past them.
  p <- study$table$columns
  strong <- sum(above_noise(fit$sdev[seq_len(rank)], max(study$n - 1L, p)))
  first <- ceiling(max(30, 1.5 * strong, 1e8 / p^2))
  search_minimum(study, rank - 1L, first, function(k) {
    means <- call_engine(engine_partial_correlations, coordinates, as.integer(k), call = study$call)
    new_frame(k = 0:k, square = means[c(TRUE, FALSE)], fourth_power = means[c(FALSE, TRUE)])
  })
}

# `evaluate(k)` gives a table of 0 to k components and their criterion. The search widens from
# `first` until the minimum is well inside it. Of values equal but for rounding, the earliest wins.
search_minimum <- function(study, most, first, evaluate) {
  limit <- min(most, study$max_k)
  k <- min(limit, max(first, if (study$max_k < study$count) limit))
  repeat {
    table <- evaluate(k)
    criterion <- table[[2L]]
    best <- which(criterion <= min(criterion) + 1e-13 * criterion[1L])[1L] - 1L
    if (k == limit || best < 0.8 * k) {
      cut_short <- best == limit && (limit < most || length(study$variances) < study$count)
      return(rule_result(best, table, if (cut_short) cut_short_note))
    }
    k <- min(3L * k, limit)
  }
}
