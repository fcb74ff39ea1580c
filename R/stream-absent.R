# Every file of a source must have the columns in use. Arrow and Spark read a column that a file
# lacks as nulls, so its rows would be omitted as if they had missing values.

abort_unlike_files <- function(path, other, problem, call) {
  abort_ferropca(
    c(
      "The files of {.arg x} do not have the same columns.",
      x = "Unlike {.file {other}}, {.file {path}} {problem}.",
      i = "Rewrite the file, or use {.fn dplyr::select} to keep the columns that agree."
    ),
    class = "ferropca_schema",
    call = call
  )
}

# A scanner hides its files, but none of its batches spans two. This reader fails once one of the
# `columns` has had values in one batch and none in another.
refuse_lacking_batches <- function(reader, columns, call) {
  state <- new.env(parent = emptyenv())
  state$lacked <- state$held <- FALSE
  read_next_batch <- function() {
    batch <- reader$read_next_batch()
    if (!is.null(batch) && batch$num_rows > 0L) {
      empty <- vapply(columns, function(name) batch[[name]]$null_count, 0) == batch$num_rows
      state$lacked <- state$lacked | empty
      state$held <- state$held | !empty
    }
    if (any(state$lacked & state$held)) {
      abort_ferropca(
        c(
          "A batch of {.arg x} has no values of {quote_names(columns[state$lacked & state$held])},
           as when a file lacks a column.",
          i = "A scanner does not show its files. Fit its dataset or table, or a query on that."
        ),
        class = "ferropca_schema",
        call = call
      )
    }
    batch
  }
  list(schema = reader$schema, read_next_batch = read_next_batch)
}
