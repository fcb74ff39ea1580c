# The folds of a cross-validation.

# Each row's fold, numbered from 1 with none empty. Drawn folds share out each of the `classes`.
as_folds <- function(folds, input, classes = NULL, call) {
  rows <- input$table$rows
  if (rows < 3L) {
    abort_ferropca("Cross-validation needs at least 3 rows, not {rows}.", call = call)
  }
  if (identical(folds, "loo")) {
    return(seq_len(rows))
  }
  if (is_number(folds)) {
    check_count(folds, min = 2, max = rows, arg = "folds", call = call)
    shuffled <- sample.int(rows)
    dealt <- if (is.null(classes)) shuffled else shuffled[order(as.integer(classes)[shuffled])]
    return(replace(integer(rows), dealt, rep_len(seq_len(folds), rows)))
  }
  if (is.atomic(folds) && length(folds) > 1L) {
    folds <- by_row(folds, input$all_rows, "folds", call)[input$kept_rows]
  }
  if (!is.atomic(folds) || length(folds) != rows || anyNA(folds)) {
    expected <- paste("\"loo\", a number of folds, or a fold for each of the", rows, "rows")
    abort_argument(folds, expected, "folds", call)
  }
  distinct <- sort(unique(as.vector(folds)), method = "radix")
  if (length(distinct) < 2L) {
    abort_ferropca("{.arg folds} must name at least 2 folds.", call = call)
  }
  match(as.vector(folds), distinct)
}

describe_folds <- function(count, rows) {
  paste(if (count == rows) "leave-one-out" else paste0(count, "-fold"), "cross-validation")
}

# The most components that every fold can have.
fold_components <- function(table, folds, call) {
  left <- table$rows - max(tabulate(folds))
  if (left < 2L) {
    abort_ferropca("Every fold must leave at least 2 rows to fit, not {left}.", call = call)
  }
  min(left - 1L, table$columns)
}
