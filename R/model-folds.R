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

# The engine's folds follow from the moments of complete rows. With gaps, each fold is an ordinary
# fit instead. `judge` is given the scores of the rows that were fitted and of those held out, and
# the positions of the latter. Returns its result for each fold.
refit_each_fold <- function(table, folds, k, preprocessing, judge, call) {
  progress <- local_progress()
  one <- function(held_out) {
    scores <- withCallingHandlers(
      fold_scores(table, held_out, k, preprocessing, call),
      ferropca_message = function(message) rlang::cnd_muffle(message),
      ferropca_inflated = function(warning) rlang::cnd_muffle(warning),
      ferropca_error = function(error) abort_fold(table, held_out, error, call)
    )
    progress("Validating", folds[held_out[1L]], max(folds))
    judge(scores$fitted, scores$held_out, held_out)
  }
  lapply(unname(split(seq_along(folds), folds)), one)
}

abort_fold <- function(table, held_out, error, call) {
  abort_ferropca(
    "Can't refit the model without the fold that has row {quote_row(table, held_out[1L])}.",
    parent = error,
    call = call
  )
}

# Columns that the other rows hardly observe, or that can't be scaled there, have no part in a fold.
fold_scores <- function(table, held_out, k, preprocessing, call) {
  others <- select_rows(table, seq_len(table$rows)[-held_out])
  columns <- which(others$rows - count_gaps(others, call)$by_column >= 2L)
  others <- select_columns(others, columns)
  options <- component_options(others, min(k, length(columns)), preprocessing, call)
  for (given in c("center", "scale")[vapply(options[c("center", "scale")], is.numeric, NA)]) {
    options[[given]] <- options[[given]][columns]
  }
  options$constant <- "drop"
  blueprint <- new_blueprint(others$names, others$columns)
  fit <- fit_input(list(table = others, blueprint = blueprint, named = TRUE), options, call)
  columns <- columns[!seq_along(columns) %in% fit$details$dropped]
  all <- project_rows(fit, select_columns(table, columns), call = call)$scores
  scores <- list(fitted = all[-held_out, , drop = FALSE], held_out = all[held_out, , drop = FALSE])
  if (anyNA(all)) {
    abort_ferropca(
      c("A row has values only in columns that this fold can't use.", i = "Remove such columns."),
      call = call
    )
  }
  lapply(scores, leading_columns, max(real_components(fit), 1L))
}

# Matrices for the rows of each fold in turn, as one in the order of the rows.
in_row_order <- function(parts, folds) {
  do.call(rbind, parts)[order(order(folds)), , drop = FALSE]
}
