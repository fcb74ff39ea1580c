# The one reader: from any data in memory and its options to a table and a blueprint.
#
# An input is a list of:
#   table       the variables, with any weights
#   blueprint   how to find them again in new rows; see input-blueprint.R
#   aside       a data frame of the columns that describe the rows, or NULL
#   empty_rows  the positions of the rows that have no value; their weight is zero
#   left_out    the positions, among the variables offered, of those that were empty or counters
#   unused      their names
#   suspects    for a block, the positions of the variables that may yet prove to be counters
#   positions   of the columns that the variables came from
#   turned      if the variables were in rows, as from `orient_source()`
#   named       whether the user named the variables
#   response, outcome   for a model: the values of its response, and how to find them again

# `x` is data or a formula, and `options` are as from `input_options()`, with any `weights` and
# `scale`, and with `part` for a block that may have no rows. Only a `model` has a response.
# A caller that takes `categories` may get a table of codes, which only `fit_input()` can use.
read_input <- function(x, options, call, model = FALSE, categories = FALSE) {
  if (!is.null(options$categorical) && !categories) {
    abort_categories(call)
  }
  given <- data_and_formula(x, options, call)
  formula <- given$formula
  if (!model && !is.null(formula)) {
    check_one_sided(formula, call)
  }
  source <- open_data(given$data, !is.null(formula), options$assay, given$arg, call)
  variables <- options$variables %||% source$variables
  source <- orient_source(source, variables, options$id, given$arg, call)
  # `id` has named the variables, unless there is sample data for it to label the rows from.
  if (!is.null(source$turned) && is.null(source$assay)) {
    options["id"] <- list(NULL)
  }
  response <- if (model) all.vars(formula[[2L]])
  right <- if (model) formula[-2L] else formula
  roles <- assign_roles(source, right, options, response, given$arg, call)
  found <- find_variables(source, right, roles, options, model, call)
  if (!is.null(options$categorical)) {
    computed <- is.null(roles$chosen) || is.null(source$rows)
    found <- include_categories(found, computed, options, given$arg, call)
  }
  input <- tidy_variables(found, options, given$arg, call)
  input <- describe_input_rows(input, source, roles, options, call)
  input <- keep_top(input, options$top, call)
  check_dosages(input$table, options$scale, call)
  input$turned <- source$turned
  input$blueprint <- draw_blueprint(
    input,
    without_terms(found$recipe, input$unused),
    source,
    options
  )
  input$named <- length(found$named) > 0L
  if (model) with_response(input, formula, source, call) else input
}

open_data <- function(x, for_formula, assay, arg, call) {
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
  } else if (length(dim(x)) > 2L) {
    c(
      "{.arg {arg}} must have rows and columns, not {length(dim(x))} dimensions.",
      i = "If the first holds the rows, unfold the others with {.code matrix(x, nrow(x))}."
    )
  }
  if (!is.null(refusal)) {
    abort_ferropca(refusal, call = call)
  }
  open_with_assay(x, assay, arg, call)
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

# The `table` of the variables, less those `left_out`; the columns set `aside`; the `empty_rows`;
# and the `positions` in the source that the table was made from.
tidy_variables <- function(found, options, arg, call) {
  source <- found$source
  is_numeric <- source$numeric[found$chosen]
  other <- if (!all(is_numeric)) source$columns(found$chosen[!is_numeric])
  check_text_columns(other, call)
  if (length(found$chosen) == 0L && source$count > 0L) {
    abort_ferropca("No column of {.arg {arg}} is left to be a variable.", call = call)
  }
  if (!any(is_numeric) && source$rows > 0L && source$count > 0L) {
    abort_no_variables(other, arg, call)
  }
  positions <- found$chosen[is_numeric]
  table <- source$table(positions)
  part <- !is.null(options$part)
  check_not_empty(table, arg, call, rows = !part)
  table$na_codes <- if (is.null(found$recipe) && is.null(found$categories)) options$na_codes
  table$categories <- found$categories
  table <- if (part) table else with_summaries(table, call)
  suspects <- counter_suspects(table$names, source$names[found$named])
  # What is empty in one block, or counts its rows, may not be so in the next.
  counters <- if (!part) find_counters(table, suspects)
  empty <- if (!part) find_empty_lines(table, counters, arg, call)
  left_out <- c(counters, empty$columns)
  input <- list(table = table, aside = other, empty_rows = empty$rows, positions = positions)
  if (part) {
    input$suspects <- suspects
    input$empty_rows <- if (!is.null(options$weights)) blank_rows(table, suspects, call)
  }
  if (length(other) + length(left_out) + length(empty$rows) == 0L) {
    return(input)
  }
  announce_aside(
    names(other),
    table$names[counters],
    names_or_numbers(table$names, table$columns)[empty$columns],
    length(empty$rows),
    if (length(other) > length(positions)) c(answers_advice(other), categories_advice(other))
  )
  if (length(left_out) > 0L) {
    input$aside <- c(table_source(table)$columns(counters), other)
    input$table <- select_columns(table, -left_out)
    input$left_out <- left_out
    input$unused <- table$names[left_out]
  }
  input
}

# The rows of a block that need no weight, since they have no value but in the `suspects`.
blank_rows <- function(table, suspects, call) {
  rest <- setdiff(seq_len(table$columns), suspects)
  if (length(rest) > 0L) {
    empty <- empty_lines(select_columns(table, rest), call)
    if (length(empty$columns) == length(rest)) seq_len(table$rows) else empty$rows
  }
}

# The empty `rows` and `columns`. A row that has only its number is empty.
find_empty_lines <- function(table, counters, arg, call) {
  rest <- seq_len(table$columns)
  if (length(counters) > 0L) {
    rest <- rest[-counters]
    table <- select_columns(table, rest)
  }
  empty <- empty_lines(table, call)
  if (length(empty$columns) == length(rest)) {
    abort_no_values(arg, call)
  }
  list(rows = empty$rows, columns = rest[empty$columns])
}

# Gives the rows their labels and weights, and adds to `aside` what else describes them. Labels that
# a formula does not mention can still colour a plot.
describe_input_rows <- function(input, data, roles, options, call) {
  table <- input$table
  aside <- input$aside
  describing <- !data$numeric & identical(data$rows, table$rows)
  describing[c(roles$id, roles$supplementary)] <- TRUE
  if (any(describing)) {
    columns <- lapply(data$columns(which(describing)), by_row, table["rows"], "id", call)
    aside <- c(aside[!names(aside) %in% names(columns)], columns)
  }
  if (length(roles$id) > 0L) {
    id <- data$columns(roles$id)
    input$id <- unshared(names(id))
    table$row_names <- row_labels(id)
  }
  table <- with_own_names(table)
  rows <- c(table, list(aside = aside, unplaced = input$empty_rows))
  if (inherits(options$supplementary, "data.frame")) {
    sheet <- sheet_columns(options$supplementary, rows, input$id, "supplementary", call)
    aside <- c(aside[!names(aside) %in% names(sheet)], sheet)
  }
  weights <- if (length(roles$weights) == 0L) {
    options$weights
  } else {
    unname(decode_gaps(data$columns(roles$weights)[[1L]], options$na_codes))
  }
  if (!is.null(weights) || length(input$empty_rows) > 0L) {
    table$weights <- as_row_weights(weights, rows, input$empty_rows, call)
  }
  check_no_total_row(table, aside, input$empty_rows, call)
  input$table <- table
  input$aside <- if (length(aside) > 0L) as_frame(unshared(aside), table$rows)
  input
}

draw_blueprint <- function(input, recipe, data, options) {
  table <- input$table
  used <- if (is.null(recipe)) {
    input$positions
  } else {
    which(data$names %in% attr(recipe$terms, "required"))
  }
  blueprint <- new_blueprint(
    table$names,
    table$columns,
    positions = table$selection,
    width = data$count,
    id = input$id,
    na_codes = options$na_codes,
    classes = data$prototypes(used)
  )
  blueprint$assay <- data$assay
  blueprint$alleles <- if (!is.null(data$alleles)) frame_rows(data$alleles, used)
  if (is.null(recipe) && length(used) == 1L && table$columns > 1L) {
    blueprint$matrix <- describe_sole_matrix(data$columns(used), table$rows)
  }
  c(blueprint, recipe, if (!is.null(data$turned)) list(variables = "rows", naming = data$turned$id))
}
