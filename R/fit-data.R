# The one path from a table and its options, through a solver, to a fit.

fit_advice <- list(
  non_finite = "Remove it, or say how to treat missing values with the {.arg missing} argument.",
  constant = "Remove them, or use {.code constant = \"drop\"}.",
  memory = "Give a smaller {.arg k}, or use {.code scores = FALSE}."
)

# `data` is as `split_variables()` returns it, and `options` as `fit_options()` does, but with
# any weights as numbers.
fit_data <- function(data, options, call) {
  if (is.numeric(options$center) || is.numeric(options$scale)) {
    options <- match_preprocessing(options, data$table, call)
  }
  if (!is.null(options$weights)) {
    data$table$weights <- as_row_weights(options$weights, data$table, call)
  }
  data$table$na_codes <- options$na_codes
  table <- data$table
  gaps <- if (options$missing != "error") count_gaps(table, call)
  details <- list(na_codes = options$na_codes)
  solve <- if (options$robust) solve_robust else solve_classical
  if (any(gaps$by_row > 0)) {
    details$missing <- gap_record(options$missing, gaps, table)
    if (options$missing == "omit") {
      table <- omit_incomplete(table, gaps, call)
    } else {
      check_enough_observed(table, gaps, call)
      solve <- if (options$missing == "mean") solve_filled else solve_incomplete
    }
  }
  found <- solve(table, options, call)
  if (is.object(found)) {
    return(fit_without_constants(data, options, found$columns, call))
  }
  if (!is.null(table$weights)) {
    unplaced <- unplaced_rows(found[["x"]], table, gaps)
    if (length(unplaced) > 0L) {
      # Writing to the scores copies them, and an NA in the data has usually reached them already.
      first <- found$x[unplaced, 1L]
      if (!all(is.na(first) & !is.nan(first))) {
        found$x[unplaced, ] <- NA_real_
      }
      if (!is.null(found$residual_ss)) found$residual_ss[unplaced] <- NA_real_
    }
    details$weights <- table$weights
    details$n_effective <- effective_sample_size(table$weights)
  }
  classical <- is.null(options$weights) && !options$robust && !is_iterative(options$missing)
  new_ferropca(found, options, counted_rows(table), data, c(details, found$details), classical)
}

# Each solver returns what `new_ferropca()` takes, with any `details` of its own; or the engine's
# failure, if that is constant columns that may be dropped.
solve_classical <- function(table, options, call) {
  run_solver(engine_fit, table, options, call)
}

solve_filled <- function(table, options, call) {
  table$fill_gaps <- TRUE
  found <- solve_classical(table, options, call)
  found$details <- list(gap_rule = list(means = found$means))
  found
}

run_solver <- function(routine, table, options, call, advice = list()) {
  call_engine(
    routine,
    table,
    options,
    table = table,
    advice = solver_advice(advice, options),
    recover = if (options$constant == "drop") "constant",
    call = call
  )
}

solver_advice <- function(advice, options) {
  # Of two entries with one name, the first is found.
  advice <- c(advice, fit_advice)
  if (options$missing != "error") {
    advice$non_finite <- "Remove it, or list it in {.arg na_codes} if it means missing."
  } else if (!is.null(options$na_codes)) {
    advice$non_finite <- paste(advice$non_finite, "The values in {.arg na_codes} count as missing.")
  }
  advice
}

# The rows of weight zero that can't be scored.
unplaced_rows <- function(scores, table, gaps) {
  if (is.null(scores)) {
    return(integer())
  }
  rows <- which(table$weights == 0)
  rows[!is.finite(scores[rows, 1L]) | (gaps$by_row[rows] %||% 0) == table$columns]
}

fit_without_constants <- function(data, options, constant, call) {
  announce_constants(data$table$names, constant, data$table$columns, call)
  data$table <- select_columns(data$table, -constant)
  if (is.numeric(options$center)) {
    options$center <- options$center[-constant]
  }
  fit <- fit_data(data, options, call)
  fit$details$dropped <- constant
  fit
}
