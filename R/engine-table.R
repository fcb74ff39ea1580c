# A table describes numeric data to the engine without copying it. It is a list of:
#   values            a matrix, a list of vectors and matrices, or a sparse matrix's values
#   starts, indices   the rest of a sparse matrix, by compressed columns
#   rows, columns     its size
#   names, row_names  or NULL
#   selection         which stored columns it has, or NULL for all
#   weights, na_codes, fill_gaps   optional: how its rows and cells count

# `x` is a matrix of bare numbers, such as a fit's scores.
matrix_table <- function(x) {
  names <- dimnames(x)
  list(values = x, rows = nrow(x), columns = ncol(x), names = names[[2L]], row_names = names[[1L]])
}

# Keeps the columns at these positions, in this order.
select_columns <- function(table, positions) {
  table$selection <- (table$selection %||% seq_len(table$columns))[positions]
  table["names"] <- list(table$names[positions])
  table$columns <- length(table$selection)
  table
}

# A copy of some rows, for work that can't leave the others out by their weight.
select_rows <- function(table, rows) {
  part <- if (is.null(table$starts) || 0 %in% table$na_codes) {
    matrix_table(table_cells(table, rows, seq_len(table$columns)))
  } else {
    sparse_rows(table, rows)
  }
  part[c("names", "row_names")] <- list(table$names, table$row_names[rows])
  part$weights <- table$weights[rows]
  part
}

sparse_rows <- function(table, rows) {
  size <- c(table$rows, length(table$starts) - 1L)
  whole <- methods::new(
    "dgCMatrix",
    i = table$indices,
    p = table$starts,
    x = table$values,
    Dim = size
  )
  part <- whole[rows, , drop = FALSE]
  table[c("values", "starts", "indices", "rows")] <- list(part@x, part@p, part@i, length(rows))
  table
}

# Some cells, as a double matrix.
table_cells <- function(table, rows, columns) {
  call_engine(engine_cells, select_columns(table, columns), as.integer(rows), call = NULL)
}

table_column <- function(table, column) {
  drop(table_cells(table, seq_len(table$rows), column))
}

table_row <- function(table, row) {
  drop(table_cells(table, row, seq_len(table$columns)))
}

counted_rows <- function(table) {
  if (is.null(table$weights)) table$rows else sum(table$weights > 0)
}

# The gaps `by_row`, and `by_column` among the rows that count.
count_gaps <- function(table, call) {
  call_engine(engine_count_gaps, table, call = call)
}

# The positions of the `rows` and `columns` that have no value at all.
empty_lines <- function(table, call) {
  call_engine(engine_empty_lines, table, call = call)
}

# The engine puts a table's names on its results, which are to share nothing with the data.
with_own_names <- function(table) {
  table[c("names", "row_names")] <- unshared(list(table$names, table$row_names))
  table
}

# The positions of the columns that are not bare vectors of `rows` numbers.
unusual_columns <- function(columns, rows) {
  call_engine(engine_unusual_columns, columns, rows, call = NULL)
}
