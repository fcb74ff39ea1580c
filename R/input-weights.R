# The `weights` of the rows.

# What can be checked without the data.
check_weights <- function(weights, call) {
  if (!is.null(weights) && !rlang::is_string(weights) && !is_weight_vector(weights)) {
    abort_argument(weights, "one number per row, or the name of a column", "weights", call)
  }
}

is_weight_vector <- function(x) {
  is_variable(x) && length(x) == NROW(x)
}

# The position of the column that `weights` names.
locate_weights <- function(weights, source, arg, call) {
  position <- which(source$names == weights)
  if (length(position) != 1L) {
    abort_ferropca(
      "{.arg weights} must name one column of {.arg {arg}},
       but {length(position)} are called {quote_names(weights)}.",
      call = call
    )
  }
  if (!source$numeric[position] && position %in% own_columns(source)) {
    abort_ferropca(
      "{.arg weights} must name a numeric column, which {quote_names(weights)} is not.",
      call = call
    )
  }
  position
}

# The weights as bare doubles in the order of the table's rows, with zero for the `empty` ones.
as_row_weights <- function(weights, table, empty, call) {
  if (is.null(weights) && length(empty) == 0L) {
    return(NULL)
  }
  weights <- weights %||% rep(1, table$rows)
  check_weights(weights, call)
  weights <- as.double(plain_values(by_row(weights, table, "weights", call), in_r = TRUE))
  weights <- replace(unshared(weights), empty, 0)
  if (anyNA(weights) || any(range(weights, 0) %in% Inf) || min(weights, 0) < 0) {
    row <- which(!is.finite(weights) | weights < 0)[1L]
    abort_ferropca(
      c(
        "{.arg weights} must be finite and not negative,
         but that of row {quote_row(table, row)} is {weights[row]}.",
        i = "To leave a row out of the fit, give it the weight 0."
      ),
      row = row,
      call = call
    )
  }
  weights
}

check_some_weight <- function(table, call) {
  if (counted_rows(table) == 0L) {
    abort_ferropca("{.arg weights} are all zero, so no row would be left.", call = call)
  }
}

# Once an input's variables have changed: finds its empty rows again, and gives them no weight.
with_empty_rows <- function(input, call) {
  input$empty_rows <- empty_lines(input$table, call)$rows
  input$table$weights <- as_row_weights(input$table$weights, input$table, input$empty_rows, call)
  input
}
