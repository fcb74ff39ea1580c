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

# The variables for whose missing values some rows were omitted.
gappy_columns <- function(moments) {
  which(moments$ledger["longest", ] > 0 & !empty_in(moments))
}

# Where a source hides its files, such a file shows only as an unbroken run of missing values. This
# refuses one of 20 rows or more that scattered values would make less than once in a million.
check_runs <- function(moments, call, columns = gappy_columns(moments)) {
  runs <- moments$ledger["longest", columns]
  shares <- moments$ledger["gaps", columns] / moments$counted
  suspect <- which(runs >= 20 & moments$counted * shares^runs < 1e-6)[1L]
  if (!is.na(suspect)) {
    abort_ferropca(
      c(
        "Column {quote_names(moments$names, columns[suspect])} is missing in
         {format_count(runs[suspect])} rows in a row, as if a file lacked it.",
        x = "{.arg x} does not show its files, so they can't be checked.",
        i = "Fit the files themselves: an Arrow dataset, or a Spark table that is not cached.",
        i = "Or leave out that column, or use {.fn dplyr::filter} to leave out those rows."
      ),
      class = "ferropca_schema",
      call = call
    )
  }
}
