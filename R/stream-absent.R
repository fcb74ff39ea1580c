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
