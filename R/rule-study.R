# What the rules of retention share: the study of a data set, and how a rule answers.

# What the rules share. `variances` are those known, over the first; `count` is the number of
# components that can have any variance, and `rank` the number of those known that do.
new_study <- function(data, options, max_k, call) {
  short <- min(data$table$rows, data$table$columns)
  max_k <- max_k %||% if (short > if (is.null(data$table$starts)) 3000 else 1000) 50
  options$k <- if (isTRUE(max_k < short - 1)) max_k
  if (is.null(options$k) && data$table$columns > short) {
    # The exact solver finds every variance, however few of the long loadings it is asked for.
    options[c("k", "solver")] <- list(1L, "exact")
  }
  fit <- fit_input(data, options, call)
  n <- fit$details$n
  if (n < 3L) {
    abort_ferropca("{.arg x} must have at least 3 rows, not {n}.", call = call)
  }
  if (real_components(fit, 1L) == 0L) {
    abort_ferropca("{.arg x} has no variance: every column is constant.", call = call)
  }
  dropped <- fit$details$dropped
  table <- if (is.null(dropped)) data$table else select_columns(data$table, -dropped)
  table$weights <- fit$details$weights
  freedom <- n - has_mean_center(fit)
  count <- min(freedom, table$columns)
  sdev <- fit$sdev[seq_len(min(count, sum(!is.na(fit$sdev))))]
  list2env(list(
    fit = fit,
    table = table,
    n = n,
    freedom = freedom,
    count = count,
    variances = (sdev / sdev[1L])^2,
    total = (fit$details$total_sd / sdev[1L])^2,
    rank = real_components(fit, length(sdev)),
    max_k = min(max_k, length(sdev)),
    call = call
  ))
}

# The study's rows and columns, fitted with other options.
refit_study <- function(study, ...) {
  options <- fit_options(..., scores = FALSE, call = study$call)
  input <- list(table = study$table, blueprint = study$fit$details$blueprint, named = TRUE)
  fit_input(input, options, study$call)
}

rule_result <- function(k, table = NULL, note = NULL, ...) {
  list(k = as.integer(k), table = table, note = note, ...)
}

not_applicable <- function(...) {
  rlang::abort(paste0(...), class = "ferropca_not_applicable", call = NULL)
}

all_variances <- function(study) {
  if (length(study$variances) < study$count) {
    not_applicable("Needs every variance, and only ", study$max_k, " were found: see `max_k`.")
  }
  study$variances
}

# Above, by more than rounding.
exceeds <- function(values, thresholds) {
  values > thresholds * (1 + 1e-10)
}

cut_short_note <- "At least: raise `max_k` to look further."

# The result of keeping components for as long as they have `passed`.
leading_run <- function(passed, study, table = NULL, ...) {
  k <- min(sum(cumprod(passed)), study$rank)
  cut_short <- k == length(passed) && k < study$count
  rule_result(k, table, if (cut_short) cut_short_note, ...)
}

skip_unless_asked <- function(study, most_variables) {
  if (!study$asked && study$table$columns > most_variables) {
    not_applicable("Skipped above ", most_variables, " variables: name it in `rules`.")
  }
}

# All the components of the correlation matrix, fitted once for the rules that need them.
correlation_fit <- function(study) {
  details <- study$fit$details
  if (details$scaling == "unit" && details$centering == "mean" && has_all_components(study$fit)) {
    return(study$fit)
  }
  if (is.null(study$correlation_fit)) {
    study$correlation_fit <- refit_study(study, scale = TRUE)
  }
  study$correlation_fit
}

# Operations that a rule may spend by default, unless its least work takes more.
retention_budget <- 3e10

# Roughly the operations in finding the variances once.
decomposition_work <- function(study) {
  short <- as.double(study$count)
  as.double(study$n) * study$table$columns * (short + 60) + 12 * short^3
}

# The preprocessing and seed for the engine. Only the centre is estimated again in a replicate.
resampling_plan <- function(study, ...) {
  fit <- study$fit
  center <- if (has_mean_center(fit)) TRUE else fit_center(fit)
  list(center = center, scale = fit_scale(fit), seed = study$seed, ...)
}
