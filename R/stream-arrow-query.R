# Taking apart a dplyr query on Arrow data.

is_query <- function(x) {
  inherits(x, "arrow_dplyr_query")
}

# Whether a query only filters, selects and computes columns, from those of its source.
is_row_wise <- function(query) {
  steps <- unclass(query)[c("aggregations", "join", "union_all", "head", "tail")]
  !is_query(query$.data) &&
    all(vapply(steps, is.null, NA)) &&
    all(source_columns(query, names(query$selected_columns)) %in% names(query$.data$schema))
}

# The queries within `x` that read a source directly, on every side of its joins and unions.
innermost_queries <- function(x) {
  inner <- if (is.list(x)) unlist(lapply(unname(unclass(x)), innermost_queries), recursive = FALSE)
  c(if (is_query(x) && !is_query(x$.data)) list(x), inner)
}

# The columns of a query's source that it takes to make the `wanted` ones.
source_columns <- function(query, wanted) {
  if (is.null(query)) {
    return(wanted)
  }
  expressions <- c(query$selected_columns[wanted], if (is_filtered(query)) query$filtered_rows)
  unique(unlist(lapply(expressions, function(expression) expression$field_names_in_expression())))
}

is_filtered <- function(query) {
  !is.null(query) && !isTRUE(query$filtered_rows)
}

# The `wanted` columns of a row-wise query, from some rows of its source.
apply_query <- function(table, query, wanted) {
  if (is.null(query)) {
    return(table)
  }
  columns <- query$selected_columns[wanted]
  copied <- vapply(columns, function(expression) expression$field_name, "")
  if (!is_filtered(query) && all(nzchar(copied))) {
    return(table$SelectColumns(match(copied, names(table)) - 1L)$RenameColumns(wanted))
  }
  query[c(".data", "selected_columns", "group_by_vars")] <- list(table, columns, character())
  query[c("arrange_vars", "arrange_desc")] <- list(list(), logical())
  # Unlike a scanner or a reader, this can run a function that is written in R.
  dplyr::compute(query)
}

# Runs any query, once, and writes its `wanted` columns to a dataset in `folder`.
spool_query <- function(query, wanted, folder) {
  query <- dplyr::select(dplyr::ungroup(query), dplyr::all_of(wanted))
  dir.create(folder)
  arrow::write_dataset(query, folder, compression = "uncompressed")
  arrow::open_dataset(folder)
}
