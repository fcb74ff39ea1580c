# A source shows data of any kind as columns. It is a list of:
#   names, count        of its columns; a matrix inside a data frame is one column
#   numeric             whether each is a variable
#   rows, row_names
#   table(positions)    the table of those variables, which are read where they lie
#   columns(positions)  those columns as a named list, as the user has them
#   prototypes(positions)   as from `column_prototypes()`
#   variables           optional: "rows" if that is where this kind of data has them
#   alleles             for genotypes; see input-alleles.R
# A new kind of data in memory is a method of `open_source()`.

open_source <- function(x, arg, call) {
  UseMethod("open_source")
}

#' @export
open_source.data.frame <- function(x, arg, call) {
  rows <- .row_names_info(x)
  list_source(x, abs(rows), if (rows > 0L) as.character(attr(x, "row.names")))
}

#' @export
open_source.sparseMatrix <- function(x, arg, call) {
  check_installed("Matrix", "to read a sparse matrix", call)
  table_source(sparse_table(x))
}

#' @export
open_source.default <- function(x, arg, call) {
  check_holds_rows(x, arg, call)
  given <- x
  if (!is.matrix(x) && (is_variable(x) || inherits(x, "Matrix"))) {
    x <- as.matrix(if (is.atomic(x)) plain_values(x, in_r = TRUE) else x)
  }
  if (!is.matrix(x) || !is_variable(x)) {
    if (is.matrix(x) && is.character(x)) {
      abort_text_matrix(x, arg, call)
    }
    if (rlang::is_string(x)) {
      abort_ferropca(
        c(
          "{.arg {arg}} must be a numeric matrix or a data frame, not {describe_value(x)}.",
          i = "If that is a file, read it first, as with {.fn read.csv} or {.fn pca_bed}."
        ),
        call = call
      )
    }
    abort_argument(given, "a numeric matrix or a data frame", arg, call)
  }
  if (inherits(x, "units")) {
    columns <- lapply(seq_len(ncol(x)), function(column) x[, column])
    names(columns) <- names_or_numbers(colnames(x), ncol(x))
    return(list_source(columns, nrow(x), rownames(x)))
  }
  table <- matrix_table(plain_values(x))
  if (is.object(x) && table$columns > 0L && has_method(x, "as.matrix")) {
    # A time series keeps its dates apart from its values.
    table["row_names"] <- list(rownames(as.matrix(x[, 1L, drop = FALSE])))
  }
  table_source(table)
}

# Refuses what only stands for rows that are elsewhere.
check_holds_rows <- function(x, arg, call) {
  fix <- if (is_stream(x)) {
    "Use {.fn dplyr::collect} on them, or on a sample of them."
  } else if (inherits(x, "ferropca_moments")) {
    "A summary does not keep them. Give the rows, or a sample of them."
  }
  if (!is.null(fix)) {
    abort_ferropca(c("This needs the rows of {.arg {arg}} in memory.", i = fix), call = call)
  }
}

table_source <- function(table) {
  count <- table$columns
  list(
    names = table$names,
    count = count,
    numeric = rep(TRUE, count),
    rows = table$rows,
    row_names = table$row_names,
    sparse = isTRUE(table$sparse),
    table = function(positions) {
      whole <- length(positions) == count && !is.unsorted(positions)
      if (whole) table else select_columns(table, positions)
    },
    columns = function(positions) {
      columns <- lapply(positions, table_column, table = table)
      stats::setNames(columns, table$names[positions] %||% sprintf("V%d", positions))
    },
    prototypes = function(positions) NULL
  )
}

# The variables in a matrix column are named after it and their own names, with a `separator`.
list_source <- function(columns, rows, row_names = NULL, separator = ".") {
  unusual <- unusual_columns(columns, rows)
  table <- function(positions) {
    values <- .subset(columns, positions)
    names <- names(values)
    odd <- if (length(unusual) > 0L) which(positions %in% unusual)
    if (length(odd) > 0L) {
      names <- as.list(names)
      names[odd] <- Map(variable_names, values[odd], names[odd], separator)
      names <- as.character(unlist(names))
      values[odd] <- lapply(values[odd], plain_values)
    }
    names <- names_or_numbers(names, length(values))
    list(
      values = values,
      rows = rows,
      columns = length(names),
      names = names,
      row_names = row_names
    )
  }
  list(
    names = names(columns),
    count = length(columns),
    numeric = are_variables(columns, rows, unusual),
    rows = rows,
    row_names = row_names,
    table = table,
    columns = function(positions) .subset(columns, positions),
    prototypes = function(positions) {
      if (length(unusual) > 0L) column_prototypes(.subset(columns, intersect(unusual, positions)))
    }
  )
}

# A list, an environment or nothing, in which a formula may look for its variables.
is_loose <- function(x) {
  is.null(x) || is.environment(x) && !is.object(x) || is.list(x) && is.null(dim(x)) && !is_stream(x)
}

# Its parts need not be of one length, so it has no `rows`.
loose_source <- function(x) {
  parts <- as.list(x)
  source <- list_source(parts, 0L)
  source$numeric <- vapply(parts, is_variable, NA, USE.NAMES = FALSE)
  source["rows"] <- list(NULL)
  source
}

# Data that is read in batches, by the stream layer.
is_stream <- function(x) {
  inherits(x, c("ArrowObject", "arrow_dplyr_query", "tbl_lazy"))
}

variable_names <- function(column, name, separator) {
  width <- prod(dim(column)[-1L])
  if (width == 1L) {
    return(name)
  }
  own <- (if (is.matrix(column)) colnames(column)) %||% seq_len(width)
  paste(name, own, sep = separator, recycle0 = TRUE)
}

# The table of data in which every column must be a variable.
as_table <- function(x, arg = "x", call = caller_env()) {
  source <- open_source(x, arg, call)
  numeric_table(source, seq_len(source$count), arg, call)
}

numeric_table <- function(source, positions, arg, call) {
  other <- positions[!source$numeric[positions]]
  if (length(other) > 0L) {
    refuse_non_numeric(source$columns(other), arg, call)
  }
  source$table(positions)
}

check_not_empty <- function(table, arg, call, rows = TRUE) {
  lacking <- if (rows && table$rows == 0L) {
    "rows"
  } else if (table$columns == 0L) {
    "columns"
  }
  if (!is.null(lacking)) {
    abort_ferropca("{.arg {arg}} has no {lacking}.", call = call)
  }
}

# Data that is fitted from a summary, because its rows are seen once or are gone.
is_summarised <- function(x) {
  is_stream(x) || inherits(x, "ferropca_moments")
}

# The positions of a source's columns, less any sample data that came with them.
own_columns <- function(source) {
  seq_len(source$count - (source$sample_columns %||% 0L))
}
