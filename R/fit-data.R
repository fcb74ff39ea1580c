# The one path from data and its options, through a solver, to a fit.

# `x` is data of any kind, or a formula, and `options` are as from `fit_options()`.
fit_data <- function(x, options, call) {
  given <- data_and_formula(x, options, call)
  if (is_summarised(given$data)) {
    return(fit_stream(given, options, call))
  }
  fit_input(read_input(x, options, call, categories = TRUE), options, call)
}

# `input` is as `read_input()` returns it.
fit_input <- function(input, options, call) {
  table <- input$table
  if (!isTRUE(input$named)) {
    check_not_correlations(table, input$aside, call)
  }
  options <- match_preprocessing(options, table, call, input$left_out)
  options$scores <- options$scores %||% TRUE
  check_some_weight(table, call)
  constant <- if (is.numeric(options$scale)) unscaled_constants(table, options, call)
  if (length(constant) > 0L) {
    return(fit_without_constants(input, options, constant, call))
  }
  gaps <- if (options$missing != "error") count_gaps(table, call)
  details <- list(aside = input$aside, empty_rows = length(input$empty_rows))
  solve <- if (options$robust) solve_robust else solve_classical
  if (sum(gaps$by_row > 0) > length(input$empty_rows)) {
    details$missing <- gap_record(options$missing, gaps, table)
    if (options$missing == "omit") {
      table <- omit_incomplete(table, gaps, options$k, call)
    } else {
      check_enough_observed(table, gaps, call)
      solve <- if (options$missing == "mean") solve_filled else solve_incomplete
    }
  }
  mixed <- any(table$categories %in% table$names)
  found <- if (mixed) solve_mixed(table, options, solve, call) else solve(table, options, call)
  if (is.object(found)) {
    return(fit_without_constants(input, options, found$columns, call))
  }
  if (!is.null(table$weights)) {
    found <- without_unplaced(found, table, input$empty_rows)
    details$weights <- table$weights
    details$n_effective <- effective_sample_size(table$weights)
  }
  like_prcomp <- is.null(options$weights) && !options$robust && !is_iterative(options$missing)
  details <- c(details, found$details)
  blueprint <- input$blueprint
  blueprint$categories <- unshared(found$levels)
  new_ferropca(found, options, counted_rows(table), blueprint, details, like_prcomp && !mixed)
}

# The columns whose scale was given as zero. They must be constant.
unscaled_constants <- function(table, options, call) {
  zero <- which(options$scale == 0)
  varies <- function(column) {
    values <- table_column(table, column)[(table$weights %||% 1) > 0]
    length(unique(values[!is.na(values)])) > 1L
  }
  check_positive_scale(seq_len(table$columns) %in% Filter(varies, zero), table$names, call)
  zero
}

# Rows of weight zero that can't be scored get NA.
without_unplaced <- function(found, table, empty_rows) {
  rows <- if (!is.null(found[["x"]])) which(table$weights == 0)
  first <- found[["x"]][rows, 1L]
  unplaced <- !is.finite(first) | rows %in% empty_rows
  # Writing to the scores copies them, and an NA in the data has usually reached them already.
  if (any(unplaced & (!is.na(first) | is.nan(first)))) {
    found$x[rows[unplaced], ] <- NA_real_
  }
  if (!is.null(found$residual_ss)) {
    found$residual_ss[rows[unplaced]] <- NA_real_
  }
  found
}

fit_without_constants <- function(input, options, constant, call) {
  announce_constants(input$table$names, constant, input$table$columns, call)
  input$table <- select_columns(input$table, -constant)
  input$blueprint <- narrow_blueprint(input$blueprint, constant)
  input[c("left_out", "named")] <- list(NULL, TRUE)
  fit <- fit_input(with_empty_rows(input, call), without_constants(options, constant), call)
  fit$details$dropped <- constant
  fit
}

# The table without the constant columns that its fit dropped.
fitted_columns <- function(table, fit) {
  dropped <- fit$details$dropped
  if (is.null(dropped)) table else select_columns(table, -dropped)
}
