# What the rules of retention share: the study of a data set, and how a rule answers.

# An environment of the `fit` and its `table`, and:
#   n, size     the rows that count, and their effective number under the weights
#   count       the number of components that can have any variance
#   missing     the method that deals with the missing values of the table; "error" if it has none
# and what `use_fit()` adds. EM needs a number of components, so missing values start at the means.
new_study <- function(input, options, max_k, call) {
  short <- min(input$table$rows, input$table$columns)
  max_k <- max_k %||% if (short > if (is.null(input$table$starts)) 3000 else 1000) 50
  method <- options$missing
  options[c("k", "missing")] <- list(if (isTRUE(max_k < short - 1)) max_k, filling_method(method))
  if (is.null(options$k) && input$table$columns > short) {
    # The exact solver finds every variance, however few of the long loadings it is asked for.
    options[c("k", "solver")] <- list(1L, "exact")
  }
  fit <- fit_input(input, options, call)
  n <- fit$details$n
  if (n < 3L) {
    abort_ferropca("{.arg x} must have at least 3 rows, not {n}.", call = call)
  }
  if (real_components(fit, 1L) == 0L) {
    abort_ferropca("{.arg x} has no variance: every column is constant.", call = call)
  }
  table <- fitted_table(input$table, fit)
  study <- list2env(list(
    table = table,
    n = n,
    size = fit_sample_size(fit),
    count = min(n - has_mean_center(fit), table$columns),
    missing = if (table$fill_gaps) method else "error",
    max_k = max_k,
    call = call
  ))
  use_fit(study, fit)
  study
}

filling_method <- function(method) {
  if (is_iterative(method)) "mean" else method
}

# The rows and columns that shaped a fit, with `fill_gaps` if those have missing values.
fitted_table <- function(table, fit) {
  details <- fit$details
  table <- fitted_columns(table, fit)
  table$weights <- details$weights
  table$fill_gaps <- isTRUE(details$missing$cells > 0 && details$missing$method != "omit")
  table
}

# `variances` are those known, over the first, and `rank` is how many are more than rounding.
use_fit <- function(study, fit) {
  sdev <- fit$sdev[seq_len(min(study$count, sum(!is.na(fit$sdev))))]
  study$fit <- fit
  study$variances <- (sdev / sdev[1L])^2
  study$total <- (fit$details$total_sd / sdev[1L])^2
  study$rank <- real_components(fit, length(sdev))
  study$max_k <- min(study$max_k, length(sdev))
}

# Replaces the study's variances with those that EM estimates: at least `needed`, and up to `wanted`
# where the observed cells leave room.
estimate_variances <- function(study, needed, wanted) {
  fit <- study$fit
  room <- floor((1 - fit$details$missing$share) * min(study$table$columns, study$n / 2))
  k <- max(needed, min(wanted, room))
  k <- min(if (k >= study$count - 1L) study$count else k, study$max_k)
  center <- if (has_mean_center(fit)) TRUE else fit$center
  scale <- switch(fit$details$scaling, unit = TRUE, pareto = "pareto", fit$scale)
  use_fit(study, refit_study(study, k, center = center, scale = scale))
}

# The study's rows and columns, fitted with other options.
refit_study <- function(study, ...) {
  refit_table(study$table, study$fit, ..., missing = study$missing, call = study$call)
}

# `table` is the `fitted_table()` of `fit`. EM stands in for NIPALS, whose later components lose
# their accuracy where values are missing.
refit_table <- function(table, fit, ..., missing, call) {
  missing <- if (is_iterative(missing)) "em" else missing
  options <- fit_options(..., missing = missing, scores = FALSE, call = call)
  table$fill_gaps <- NULL
  fit_input(list(table = table, blueprint = fit$details$blueprint, named = TRUE), options, call)
}

rule_result <- function(k, table = NULL, note = NULL, ...) {
  list(k = as.integer(k), table = table, note = note, ...)
}

not_applicable <- function(...) {
  rlang::abort(paste0(...), class = "ferropca_not_applicable", call = NULL)
}

all_variances <- function(study) {
  if (length(study$variances) < study$count) {
    source <- if (is_iterative(study$missing)) "estimated by EM." else "found: see `max_k`."
    not_applicable("Needs every variance, and only ", study$max_k, " were ", source)
  }
  study$variances
}

check_no_gaps <- function(study) {
  if (study$table$fill_gaps) {
    not_applicable("Needs complete rows.")
  }
}

# The degrees of freedom of a variance.
row_freedom <- function(study) {
  study$size - has_mean_center(study$fit)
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
    not_applicable(
      "Skipped above ",
      most_variables,
      " variables: name it in `rules` of `pca_retain()`."
    )
  }
}

# All the components of the correlation matrix, fitted once for the rules that need them.
correlation_fit <- function(study) {
  details <- study$fit$details
  if (details$scaling == "unit" && details$centering == "mean" && has_all_components(study$fit)) {
    return(study$fit)
  }
  if (is.null(study$correlation_fit)) {
    k <- if (is_iterative(study$missing)) length(all_variances(study))
    study$correlation_fit <- refit_study(study, k, scale = TRUE)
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
