# What every source of batches shares: choosing its columns, and adding up its pieces.

# Decides what to read, before anything is. `numeric` and `text` flag the columns of those kinds.
# The plan has the `names` of the variables; `read`, which adds the weights; and the `text` columns
# that may be misread numbers.
plan_stream <- function(names, numeric, text, options, call) {
  if (anyDuplicated(names)) {
    abort_ferropca(
      "{.arg x} has repeated column names: {quote_names(unique(names[duplicated(names)]))}.",
      call = call
    )
  }
  if (!is.null(options$weights) && !is.character(options$weights)) {
    expected <- "the name of a column, for data read in batches"
    abort_argument(options$weights, expected, "weights", call)
  }
  if (is.data.frame(options$supplementary)) {
    abort_ferropca(
      "A fit of data read in batches keeps no rows for a sheet to describe.",
      call = call
    )
  }
  header <- list(names = names, count = length(names), numeric = numeric)
  roles <- assign_roles(header, options$formula, options, NULL, "x", call)
  if (is.null(roles$chosen)) {
    match_names(setdiff(all.vars(options$formula), "."), names, "data", call)
    abort_computed_formula(call)
  }
  id <- roles$id
  weights <- roles$weights
  free <- seq_along(names) %in% roles$chosen
  variables <- names[roles$chosen[numeric[roles$chosen]]]
  if (length(variables) == 0L) {
    abort_ferropca(
      c(
        "{.arg x} has no numeric columns.",
        i = if (any(text & free)) "If it was read from text, check the separator and column types."
      ),
      call = call
    )
  }
  plan <- list(
    names = variables,
    columns = length(variables),
    read = c(variables, names[weights]),
    text = names[free & text],
    id = if (length(id) > 0L) names[id],
    weighted = length(weights) > 0L,
    na_codes = options$na_codes,
    omit = options$missing == "omit",
    advice = moments_advice(options),
    piece_rows = piece_rows(length(variables))
  )
  match_preprocessing(options, plan, call)
  size <- as.double(plan$columns)
  call_engine(engine_reserve_moments, size, plan$piece_rows, advice = plan$advice, call = call)
  announce_aside(names[free & !numeric])
  plan
}

# About 64 MB, and enough rows that merging their summary costs little beside making it.
piece_rows <- function(columns) {
  max(2^23 %/% columns, 8 * columns)
}

# The summary of a source. `walk(visit)` must call `visit(piece)` on each piece in turn: a data
# frame or Arrow table with the plan's `read` columns. `total` is the number of rows, or zero.
summarise_pieces <- function(walk, plan, call, total = 0) {
  state <- new.env(parent = emptyenv())
  state$moments <- empty_moments(plan)
  state$rows <- 0
  started <- proc.time()[["elapsed"]]
  is_slow <- function() proc.time()[["elapsed"]] - started > 2
  on.exit(if (is_slow()) show_progress())
  visit <- function(piece) {
    part <- summarise_piece(piece, plan, state$rows, call)
    state$moments <- merge_moments(list(state$moments, part), call)
    state$rows <- state$rows + nrow(piece)
    if (is_slow()) {
      stage <- paste("Read", count_of(state$rows, "row"))
      show_progress(stage, if (total > 0) state$rows else 0, total)
    }
    invisible()
  }
  with_source_errors(walk(visit), "Can't read all of {.arg x}.", call)
  state$moments
}

# Gives an error from arrow, a database or Spark our class and the user's call.
with_source_errors <- function(expression, message, call, env = caller_env()) {
  withCallingHandlers(expression, error = function(error) {
    if (!inherits(error, "ferropca_error")) {
      abort_ferropca(message, parent = error, class = "ferropca_source", call = call, env = env)
    }
  })
}

# `before` is the number of rows that came before the piece, or NA if they have no order.
summarise_piece <- function(piece, plan, before, call) {
  check_piece_text(piece, plan, before, call)
  run <- function(routine, ...) {
    call_engine(
      routine,
      ...,
      table = plan,
      advice = plan$advice,
      recover = "non_finite",
      call = call
    )
  }
  positions <- match(plan$read, names(piece))
  found <- if (is.data.frame(piece)) {
    table <- as_table(frame_columns(piece, positions[seq_len(plan$columns)]), "x", call)
    table$na_codes <- plan$na_codes
    weights <- if (plan$weighted) {
      decode_gaps(as.double(piece[[positions[plan$columns + 1L]]]), plan$na_codes)
    }
    run(engine_moments, table, list(weights = weights, omit = plan$omit))
  } else {
    reader <- arrow::as_record_batch_reader(piece$SelectColumns(positions - 1L))
    rules <- list(variables = plan$columns, omit = plan$omit, na_codes = plan$na_codes)
    run(engine_arrow_moments, reader$export_to_c, rules)
  }
  if (inherits(found, "ferropca_failure")) {
    abort_stream_value(found, plan, before, call)
  }
  new_moments(found, plan)
}

# The rows of a source's head that are searched for numbers stored as text.
text_sample_rows <- 1000L

check_piece_text <- function(piece, plan, before, call) {
  if (length(plan$text) > 0L && !isTRUE(before > 0)) {
    head <- utils::head(piece[match(plan$text, names(piece))], text_sample_rows)
    check_text_columns(as.list(as.data.frame(head)), call)
  }
}

abort_stream_value <- function(failure, plan, before, call) {
  facts <- list(
    row = if (is.na(before)) "a row" else sprintf("row %.0f", before + failure$row),
    value = if (is.na(failure$value)) "missing (null, NA or NaN)" else format(failure$value),
    column = quote_names(plan$read, failure$column)
  )
  message <- if (failure$column > plan$columns) {
    c(
      "{.arg weights} must be finite and not negative, but that of {row} is {value}.",
      i = "To leave a row out of the fit, give it the weight 0."
    )
  } else {
    c("Column {column} is {value} in {row}.", i = plan$advice$non_finite)
  }
  abort_ferropca(message, class = "ferropca_non_finite", call = call, env = list2env(facts))
}
