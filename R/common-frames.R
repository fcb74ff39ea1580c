# Building the plain data frames that verbs return, without the copies and checks of R's own tools.

# The columns must be of equal length.
new_frame <- function(...) {
  as_frame(list(...))
}

as_frame <- function(columns, rows = length(columns[[1L]])) {
  force(rows)
  class(columns) <- "data.frame"
  attr(columns, "row.names") <- .set_row_names(rows) # nolint: object_name_linter. R's own name.
  columns
}

# The first columns of a matrix, each times its entry of `factors`.
scale_columns <- function(matrix, factors) {
  if (!is.double(matrix)) {
    storage.mode(matrix) <- "double"
  }
  scaled <- call_engine(engine_scale_columns, matrix, as.double(factors), call = NULL)
  dim(scaled) <- c(nrow(matrix), length(factors))
  names <- dimnames(matrix)
  dimnames(scaled) <- if (!is.null(names)) list(names[[1L]], names[[2L]][seq_along(factors)])
  scaled
}

nan_to_na <- function(x) {
  if (anyNA(x)) replace(x, is.na(x), NA_real_) else x
}
