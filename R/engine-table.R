# A table describes numeric data to the engine without copying it. It is a list of:
#   values            a matrix, a list of vectors and matrices, or a sparse matrix's values
#   starts, indices   the rest of a sparse matrix, by compressed columns
#   rows, columns     its size
#   names, row_names  or NULL
#   selection         which stored columns it has, or NULL for all
#   weights, na_codes, fill_gaps   optional: how its rows and cells count

# Every column of `x` must be numeric or logical.
as_table <- function(x, arg = "x", call = caller_env()) {
  if (is.data.frame(x)) {
    frame_table(x, arg, call)
  } else if (isS4(x) && inherits(x, "sparseMatrix")) {
    sparse_table(x, arg, call)
  } else {
    matrix_table(x, arg, call)
  }
}

matrix_table <- function(x, arg, call) {
  given <- x
  if (!is.matrix(x) && (is_variable(x) || isS4(x) && inherits(x, "Matrix"))) {
    x <- as.matrix(x)
    oldClass(x) <- if (inherits(given, "integer64")) "integer64"
  }
  if (!is.matrix(x) || !is_variable(x)) {
    if (is.matrix(x) && is.character(x)) {
      check_text_columns(as.data.frame(x), call)
    }
    abort_argument(given, "a numeric matrix or a data frame", arg, call)
  }
  size <- dim(x)
  names <- dimnames(x)
  list(
    values = x,
    rows = size[1L],
    columns = size[2L],
    names = names[[2L]],
    row_names = names[[1L]]
  )
}

frame_table <- function(x, arg, call) {
  rows <- .row_names_info(x)
  table <- list(
    values = x,
    rows = abs(rows),
    columns = length(x),
    names = names(x),
    row_names = if (rows > 0L) as.character(attr(x, "row.names"))
  )
  unusual <- engine_unusual_columns(x, table$rows)
  if (length(unusual) == 0L) {
    return(table)
  }
  columns <- .subset(x, unusual)
  usable <- vapply(columns, function(column) is_variable(column) && NROW(column) == table$rows, NA)
  if (!all(usable)) {
    check_text_columns(columns[!usable], call, advice = NULL)
    abort_ferropca(
      c(
        "{.arg {arg}} has {sum(!usable)} column{?s} that {?is/are} not numeric:
         {quote_names(names(x), unusual[!usable])}.",
        i = "Remove {cli::qty(sum(!usable))}{?it/them}, or convert {?it/them} to numbers."
      ),
      call = call
    )
  }
  names <- as.list(table$names)
  names[unusual] <- Map(variable_names, columns, names[unusual])
  table$names <- as.character(unlist(names))
  table$columns <- length(table$names)
  table
}

sparse_table <- function(x, arg, call) {
  check_installed("Matrix", "to read a sparse matrix", call)
  if (!inherits(x, "dgCMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  }
  list(
    values = x@x,
    starts = x@p,
    indices = x@i,
    rows = x@Dim[1L],
    columns = x@Dim[2L],
    names = x@Dimnames[[2L]],
    row_names = x@Dimnames[[1L]]
  )
}

# Dates, times and factors are stored as numbers, but `is.numeric()` knows better.
is_variable <- function(column) {
  is.atomic(column) && (is.numeric(column) || is.logical(column))
}

# The names that `as.matrix()` gives to the variables in a data frame's column.
variable_names <- function(column, name) {
  width <- if (length(dim(column)) > 1L) prod(dim(column)[-1L]) else 1L
  if (width == 1L) {
    return(name)
  }
  paste(
    name,
    (if (is.matrix(column)) colnames(column)) %||% seq_len(width),
    sep = ".",
    recycle0 = TRUE
  )
}

check_not_empty <- function(table, arg = "x", call = caller_env()) {
  if (table$rows == 0L || table$columns == 0L) {
    abort_ferropca(
      "{.arg {arg}} has no {if (table$rows == 0L) 'rows' else 'columns'}.",
      call = call
    )
  }
}

# Keeps the columns at these positions, in this order.
select_columns <- function(table, positions) {
  table$selection <- (table$selection %||% seq_len(table$columns))[positions]
  table["names"] <- list(table$names[positions])
  table$columns <- length(table$selection)
  table
}

# A few cells, as a double matrix. For messages and labels, not for computing.
table_cells <- function(table, rows, columns) {
  call_engine(engine_cells, select_columns(table, columns), as.integer(rows), call = NULL)
}

table_column <- function(table, column) {
  drop(table_cells(table, seq_len(table$rows), column))
}

table_row <- function(table, row) {
  drop(table_cells(table, row, seq_len(table$columns)))
}
