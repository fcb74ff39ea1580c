# The one reader: from any data in memory and its options to a table and a blueprint.
#
# An input is a list of:
#   table       the variables, with any weights
#   blueprint   how to find them again in new rows; see input-blueprint.R
#   aside       a data frame of the columns that describe the rows, or NULL
#   empty_rows  the positions of the rows that have no value; their weight is zero
#   left_out    the positions, among the variables offered, of those that were empty or counters
#   positions   of the columns of the data that the variables came from, unless they were computed
#   named       whether the user named the variables
#   response, outcome   for a model: the values of its response, and how to find them again

# `x` is data or a formula, and `options` are as from `input_options()`, with any `weights`, and
# with `part` for a block that may have no rows. Only the formula of a `model` has a response.
read_input <- function(x, options, call, model = FALSE) {
  given <- data_and_formula(x, options, call)
  formula <- given$formula
  if (!model && !is.null(formula)) {
    check_one_sided(formula, call)
  }
  source <- open_data(given$data, !is.null(formula), given$arg, call)
  response <- if (model) all.vars(formula[[2L]])
  right <- if (model) formula[-2L] else formula
  roles <- assign_roles(source, right, options, response, given$arg, call)
  found <- find_variables(source, right, roles, options, model, call)
  input <- tidy_variables(found, roles, source, options, given$arg, call)
  if (model) with_response(input, formula, source, call) else input
}

open_data <- function(x, for_formula, arg, call) {
  if (for_formula && is_loose(x)) {
    return(loose_source(x))
  }
  refusal <- if (inherits(x, c("ferropca", "prcomp", "princomp"))) {
    c("{.arg {arg}} must be the data, not a fit.", i = "A fit keeps no copy of its data.")
  } else if (inherits(x, "dist")) {
    c(
      "{.arg {arg}} must be the rows, not their distances.",
      i = "For distances, use {.fn cmdscale} or {.fn hclust}."
    )
  } else if (is_stream(x)) {
    c(
      "This needs the rows of {.arg {arg}} in memory.",
      i = "Use {.fn dplyr::collect} on them, or on a sample of them."
    )
  } else if (length(dim(x)) > 2L) {
    c(
      "{.arg {arg}} must have rows and columns, not {length(dim(x))} dimensions.",
      i = "If the first holds the rows, unfold the others with {.code matrix(x, nrow(x))}."
    )
  }
  if (!is.null(refusal)) {
    abort_ferropca(refusal, call = call)
  }
  open_source(x, arg, call)
}

# The `source` that holds the variables, which is that of the terms if the formula computes; the
# positions `chosen` and `named` in it; and any `recipe` of the terms.
find_variables <- function(source, formula, roles, options, model, call) {
  chosen <- roles$chosen
  codes_categories <- model &&
    any(source$names[chosen[!source$numeric[chosen]]] %in% all.vars(formula))
  if (!is.null(chosen) && !codes_categories && !is.null(source$rows)) {
    return(list(source = source, chosen = chosen, named = roles$named))
  }
  found <- with_formula_errors(
    evaluate_terms(formula, source, roles$offered, options, model, call),
    call
  )
  names <- found$source$names
  found$chosen <- which(!names %in% source$names[c(roles$id, roles$supplementary)])
  found$named <- which(!names %in% source$names | names %in% source$names[roles$named])
  found
}

# Sets aside what is no variable, and adds what describes the rows.
tidy_variables <- function(found, roles, data, options, arg, call) {
  source <- found$source
  numeric <- found$chosen[source$numeric[found$chosen]]
  other <- source$columns(found$chosen[!source$numeric[found$chosen]])
  check_text_columns(other, call)
  if (length(numeric) == 0L && source$rows > 0L && source$count > 0L) {
    abort_no_variables(other, arg, call)
  }
  table <- source$table(numeric)
  check_not_empty(table, arg, call, rows = !isTRUE(options$part))
  table$na_codes <- if (is.null(found$recipe)) options$na_codes
  counters <- find_counters(table, source$names[found$named])
  # What is empty in one block may not be so in the next.
  empty <- if (!isTRUE(options$part)) tidy_empty_lines(table, counters, arg, call)
  left_out <- sort(c(counters, empty$columns))
  extra <- describing_columns(data, roles, source$rows, call)
  aside <- c(table_source(table)$columns(counters), other[!names(other) %in% names(extra)], extra)
  announce_aside(
    names(other),
    table$names[counters],
    names_or_numbers(table$names, table$columns)[empty$columns],
    length(empty$rows),
    if (length(other) > length(numeric)) answers_advice(other)
  )
  if (length(left_out) > 0L) {
    table <- select_columns(table, -left_out)
  }
  id <- data$columns(roles$id)
  table["row_names"] <- list(if (length(id) > 0L) row_labels(id) else table$row_names)
  table <- with_own_names(table)
  if (is.data.frame(options$supplementary)) {
    sheet <- sheet_columns(options$supplementary, table, names(id), "supplementary", call)
    aside <- c(aside[!names(aside) %in% names(sheet)], sheet)
  }
  weights <- if (length(roles$weights) == 0L) {
    options$weights
  } else {
    unname(decode_gaps(data$columns(roles$weights)[[1L]], options$na_codes))
  }
  table$weights <- as_row_weights(weights, table, empty$rows, call)
  check_no_total_row(table, aside, empty$rows, call)
  list(
    table = table,
    blueprint = draw_blueprint(table, found, numeric, data, names(id), options),
    aside = if (length(aside) > 0L) as_frame(unshared(aside), table$rows),
    empty_rows = empty$rows,
    left_out = left_out,
    positions = if (is.null(found$recipe)) numeric,
    named = length(found$named) > 0L
  )
}

find_counters <- function(table, named) {
  suspects <- if (table$columns > 1L) index_columns(table$names)
  counts <- function(column) is_counter(table_column(table, column), table$row_names)
  Filter(counts, suspects[!table$names[suspects] %in% named])
}

# The empty `rows` and `columns`. A row that has only its number is empty.
tidy_empty_lines <- function(table, counters, arg, call) {
  rest <- setdiff(seq_len(table$columns), counters)
  empty <- empty_lines(if (length(counters) > 0L) select_columns(table, rest) else table, call)
  if (length(empty$columns) == length(rest) && length(rest) > 0L) {
    abort_ferropca(
      "{.arg {arg}} has no values: all of its numbers are missing.",
      class = "ferropca_too_few_observed",
      call = call
    )
  }
  list(rows = empty$rows, columns = rest[empty$columns])
}

# The labels and supplementary columns of the data. Those that a formula does not mention can still
# colour a plot.
describing_columns <- function(data, roles, rows, call) {
  positions <- c(roles$id, roles$supplementary)
  if (!isTRUE(data$rows == rows)) {
    columns <- data$columns(positions)
    return(lapply(columns, by_row, list(rows = rows), "id", call))
  }
  data$columns(sort(union(positions, which(!data$numeric))))
}

draw_blueprint <- function(table, found, numeric, data, id, options) {
  terms <- found$recipe$terms
  columns <- if (is.null(terms)) numeric else match(attr(terms, "required"), data$names, 0L)
  blueprint <- new_blueprint(
    table$names,
    table$columns,
    positions = table$selection,
    width = data$count,
    id = unshared(id),
    na_codes = options$na_codes,
    classes = data$prototypes(columns)
  )
  c(blueprint, found$recipe)
}
