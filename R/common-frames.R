# Plain data frames, built without the copies and checks of R's own tools.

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

# `x[positions]` for any kind of data frame, without the copies and checks of its methods.
frame_columns <- function(x, positions) {
  columns <- .subset(x, positions)
  attr(columns, "row.names") <- .row_names_info(x, 0L) # nolint: object_name_linter. R's own name.
  class(columns) <- "data.frame"
  columns
}

# `frame[rows, ]` without row names, which are slow for many rows.
frame_rows <- function(frame, rows) {
  take <- function(column) if (is.null(dim(column))) column[rows] else column[rows, , drop = FALSE]
  columns <- lapply(frame, take)
  as_frame(columns, NROW(columns[[1L]]))
}

# A copy that shares no memory with `x`. data.table sorts and renames its columns in place, which
# would otherwise change a result that was made from them.
unshared <- function(x) {
  rlang::duplicate(x)
}

# The two indexes of a long table of `inner` times `outer` rows. `rep()` is slower at these.
inner_index <- function(inner, outer) {
  sequence(rep.int(inner, outer))
}

outer_index <- function(inner, outer) {
  sequence(rep.int(inner, outer), from = seq_len(outer), by = 0L)
}

# The columns of a matrix, as a list of bare vectors.
matrix_columns <- function(x, names = colnames(x)) {
  stats::setNames(lapply(seq_len(ncol(x)), function(j) as.vector(x[, j])), names)
}
