# What every source of batches shares: choosing its columns, and adding up its pieces.

# What a source says of its columns. `text` flags those that may be misread numbers, and `classes`
# are as in a blueprint.
new_header <- function(names, numeric, text, classes = NULL) {
  list(names = names, count = length(names), numeric = numeric, text = text, classes = classes)
}

# Decides what to read, before anything is. The plan has what `new_moments()` needs; the columns
# that are `used`, which are the variables and then any weights; those to be `read`, each once; the
# `other` columns that are set aside, and the `text` among them; and whether the source is taken
# `whole`.
plan_stream <- function(header, options, call) {
  names <- header$names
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
  roles <- assign_roles(header, options$formula, options, NULL, "x", call)
  if (is.null(roles$chosen)) {
    match_names(setdiff(all.vars(options$formula), "."), names, "data", call)
    abort_computed_formula(call)
  }
  variables <- names[roles$chosen[header$numeric[roles$chosen]]]
  other <- roles$chosen[!header$numeric[roles$chosen]]
  text <- names[other[header$text[other]]]
  if (length(variables) == 0L) {
    abort_ferropca(
      c(
        "{.arg x} has no numeric columns.",
        i = if (length(text) > 0L) "If it was read from text, check the separator and column types."
      ),
      call = call
    )
  }
  classes <- header$classes[names(header$classes) %in% variables]
  plan <- list(
    names = variables,
    columns = length(variables),
    indices = variables[counter_suspects(variables, names[roles$named])],
    id = if (length(roles$id) > 0L) names[roles$id],
    na_codes = options$na_codes,
    classes = if (length(classes) > 0L) classes,
    strict = options$missing == "error",
    weighted = length(roles$weights) > 0L,
    used = c(variables, names[roles$weights]),
    read = union(variables, names[roles$weights]),
    other = names[other],
    text = text,
    whole = is.null(options$select) && is.null(options$formula),
    piece_rows = piece_rows(length(variables))
  )
  # Fewer values may yet be right, since some columns may prove to be empty.
  if (any(lengths(options[c("center", "scale")]) > plan$columns)) {
    match_preprocessing(options, plan, call)
  }
  size <- as.double(plan$columns)
  call_engine(engine_reserve_moments, size, plan$piece_rows, advice = moments_advice(), call = call)
  plan
}

# About 64 MB, and enough rows that merging their summary costs little beside making it.
piece_rows <- function(columns) {
  max(2^23 %/% columns, 8 * columns)
}

# The summary of a source. `walk(visit)` must call `visit(piece)` on each piece in turn: a data
# frame or Arrow table with the plan's `read` columns and, until one has had rows, its `text`.
summarise_pieces <- function(walk, plan, call) {
  state <- new.env(parent = emptyenv())
  state$moments <- empty_moments(plan)
  progress <- local_progress()
  visit <- function(piece) {
    part <- summarise_piece(piece, plan, state$moments$rows, call)
    state$moments <- merge_moments(list(state$moments, part), call)
    check_no_gap(state$moments, NULL, call)
    progress(paste("Read", count_of(state$moments$rows, "row")))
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

# `before` is the number of rows that came before the piece, or NA if they have no order. The first
# piece's summary carries what is to be said of the columns that are set `aside`.
summarise_piece <- function(piece, plan, before, call) {
  aside <- if (!isTRUE(before > 0)) check_other_columns(piece, plan, call)
  run <- function(routine, rows, ...) {
    rules <- list(indices = match(plan$indices, plan$names), ...)
    advice <- moments_advice()
    call_engine(
      routine,
      rows,
      rules,
      table = plan,
      advice = advice,
      recover = "non_finite",
      call = call
    )
  }
  positions <- match(plan$used, names(piece))
  found <- if (is.data.frame(piece)) {
    table <- as_table(frame_columns(piece, positions[seq_len(plan$columns)]), "x", call)
    table$na_codes <- plan$na_codes
    weights <- if (plan$weighted) {
      as.double(decode_gaps(piece[[positions[plan$columns + 1L]]], plan$na_codes))
    }
    run(engine_moments, table, weights = weights)
  } else {
    reader <- arrow::as_record_batch_reader(piece$SelectColumns(positions - 1L))
    run(
      engine_arrow_moments,
      reader$export_to_c,
      variables = plan$columns,
      na_codes = plan$na_codes
    )
  }
  if (inherits(found, "ferropca_failure")) {
    abort_piece_value(found, plan, before, call)
  }
  replace(new_moments(found, plan), "aside", list(aside))
}

# The rows of a source's head that are searched for numbers stored as text.
text_sample_rows <- 1000L

# Returns the `other` and `advice` of `announce_aside()`.
check_other_columns <- function(piece, plan, call) {
  text <- if (length(plan$text) > 0L) {
    as.list(as.data.frame(utils::head(piece[match(plan$text, names(piece))], text_sample_rows)))
  }
  check_text_columns(text, call)
  advice <- if (length(plan$other) > plan$columns) answers_advice(text[plan$other])
  list(other = plan$other, advice = advice)
}

abort_piece_value <- function(failure, plan, before, call) {
  row <- if (!is.na(before)) quote_row(NULL, before + failure$row)
  if (failure$column <= plan$columns) {
    abort_value(row, quote_names(plan$names, failure$column), failure$value, call)
  }
  abort_ferropca(
    c(
      "{.arg weights} must be finite and not negative, but that of
       {if (is.null(row)) 'a row' else paste('row', row)} is
       {if (is.na(failure$value)) 'missing' else failure$value}.",
      i = "To leave a row out of the fit, give it the weight 0."
    ),
    class = "ferropca_non_finite",
    call = call
  )
}
