# A table describes numeric data to the engine without copying it. It is a list of:
#   values            a matrix, a list of vectors and matrices, a sparse matrix's values, or the raw
#                     codes of genotypes
#   starts, indices   the rest of a sparse matrix, by compressed columns
#   row_length        if the values are stored row by row: how many columns are stored
#   supply            in place of values, a function of rows and stored columns that gives their
#                     table; with the `part_cells` to ask for at a time, the `chunk_rows` and
#                     `chunk_columns` that are read together, and any `summaries` found so far
#   codes, level_counts   factors, each level of which is a stored column after those of `values`
#   categories        the names of any factors that are still among the `values`, as their codes
#   sparse            TRUE if it is
#   by_columns        `by_columns()`, if its columns are too slow to read one by one
#   swapped           for genotypes: whether each stored column counts its second allele; or NULL
#   rows, columns     its size
#   names, row_names  or NULL
#   selection         which stored columns it has, or NULL for all; NA is a column of missing values
#   weights, na_codes, fill_gaps   optional: how its rows and cells count

# `x` is a matrix of bare numbers, such as a fit's scores.
matrix_table <- function(x) {
  names <- dimnames(x)
  list(values = x, rows = nrow(x), columns = ncol(x), names = names[[2L]], row_names = names[[1L]])
}

# `x` is any sparse matrix. One of doubles is read where it lies, by columns or by rows.
sparse_table <- function(x) {
  by_rows <- inherits(x, "dgRMatrix")
  if (!by_rows && !inherits(x, "dgCMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  }
  sides <- if (by_rows) 2:1 else 1:2
  table <- list(
    values = x@x,
    starts = x@p,
    indices = if (by_rows) x@j else x@i,
    sparse = TRUE,
    rows = x@Dim[sides[1L]],
    columns = x@Dim[sides[2L]],
    names = x@Dimnames[[sides[2L]]],
    row_names = x@Dimnames[[sides[1L]]]
  )
  if (by_rows) transpose_table(table) else table
}

# The same values, with the rows as columns. Only a choice of the columns of a matrix is copied.
transpose_table <- function(table, arg = "x", call = NULL) {
  if (is.raw(table$values)) {
    abort_ferropca("{.arg {arg}} can't be read with {.code variables = \"rows\"}.", call = call)
  }
  if (!is.null(table$selection)) {
    table <- select_rows(table, seq_len(table$rows))
  }
  sides <- c("rows", "columns", "names", "row_names", "chunk_rows", "chunk_columns")
  table[sides] <- table[sides[c(2L, 1L, 4L, 3L, 6L, 5L)]]
  supply <- table$supply
  if (!is.null(supply)) {
    table$supply <- function(rows, columns) transpose_table(supply(columns, rows))
    return(table)
  }
  table$row_length <- if (is.null(table$row_length)) table$columns
  table$by_columns <- if (!is.null(table$row_length) && isTRUE(table$sparse)) by_columns
  table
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
  part <- if (is.raw(table$values) && is.null(table$na_codes)) {
    genotype_rows(table, rows)
  } else if (!isTRUE(table$sparse) || 0 %in% table$na_codes) {
    matrix_table(table_cells(table, rows))
  } else {
    copy_part(table, rows)
  }
  part[c("names", "row_names")] <- list(table$names, table$row_names[rows])
  part$weights <- table$weights[rows]
  part
}

genotype_rows <- function(table, rows) {
  list(
    values = call_engine(engine_copy_genotypes, table, as.integer(rows), call = NULL),
    swapped = table$swapped[table$selection %||% TRUE],
    rows = length(rows),
    columns = table$columns
  )
}

# What the engine asks for when a method reads one column after another.
by_columns <- function(table) {
  part <- copy_part(table, seq_len(table$rows))
  kept <- intersect(c("names", "row_names", "weights"), names(table))
  part[kept] <- table[kept]
  if (is.null(part$by_columns)) part else by_columns(part)
}

# Some rows of a sparse or supplied table, without the columns that it does not use.
copy_part <- function(table, rows) {
  positions <- table$selection %||% seq_len(table$columns)
  held <- unique(positions[!is.na(positions)])
  part <- if (is.null(table$supply)) sparse_part(table, rows, held) else table$supply(rows, held)
  part[c("na_codes", "fill_gaps")] <- list(table$na_codes, table$fill_gaps)
  if (identical(held, positions)) part else select_columns(part, match(positions, held))
}

sparse_part <- function(table, rows, positions) {
  whole <- methods::new(
    "dgCMatrix",
    i = table$indices,
    p = table$starts,
    x = table$values,
    Dim = c(table$row_length %||% table$rows, length(table$starts) - 1L)
  )
  sparse_table(
    if (is.null(table$row_length)) {
      whole[rows, positions, drop = FALSE]
    } else {
      Matrix::t(whole[positions, rows, drop = FALSE])
    }
  )
}

# Some or all cells, as a double matrix.
table_cells <- function(table, rows = seq_len(table$rows), columns = seq_len(table$columns)) {
  table <- select_columns(table, columns)
  if (!is.null(table$supply)) {
    table <- copy_part(table, rows)
    rows <- seq_along(rows)
  }
  call_engine(engine_cells, table, as.integer(rows), call = NULL)
}

table_column <- function(table, column) {
  drop(table_cells(table, columns = column))
}

table_row <- function(table, row) {
  drop(table_cells(table, row))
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
  if (is.null(table$supply)) {
    return(call_engine(engine_empty_lines, table, call = call))
  }
  table$weights <- NULL
  summaries <- column_summaries(table, call)
  rows <- if (!any(summaries["whole", ] == 1)) count_gaps(table, call)$by_row
  list(rows = which(rows == table$columns), columns = which(summaries["weight", ] == 0))
}

# A matrix with a column for each of the table's: the `weight` of its observed cells, their `mean`,
# what rounding lost of that, the root of their sum of squares about it, and whether it is `whole`.
column_summaries <- function(table, call) {
  summarise <- function(table) matrix(call_engine(engine_column_summaries, table, call = call), 4L)
  summaries <- summarise(table)
  whole <- is.finite(colSums(summaries))
  if (!all(whole)) {
    summaries[, !whole] <- summarise(c(select_columns(table, which(!whole)), fill_gaps = TRUE))
  }
  rownames(summaries) <- c("weight", "mean", "remainder", "spread")
  rbind(summaries, whole = whole)
}

# Supplied data is summarised once, for the reader and the fit to share.
with_summaries <- function(table, call) {
  if (!is.null(table$supply)) {
    positions <- table$selection %||% seq_len(table$columns)
    summaries <- matrix(NA_real_, 4L, max(positions))
    summaries[, positions] <- call_engine(engine_column_summaries, table, call = call)
    table$summaries <- summaries
  }
  table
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
