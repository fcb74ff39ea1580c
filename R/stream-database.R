# dbplyr tables, as pieces for `summarise_pieces()`.

#' @export
read_moments.tbl_lazy <- function(x, options, call) {
  # nolint: object_name_linter.
  source <- describe_database(x, "x", call)
  plan <- plan_stream(source$names, source$numeric, source$text, options, call)
  walk <- if (is_duckdb(source$connection)) walk_duckdb else walk_database
  summarise_pieces(function(visit) walk(source, plan, visit, call), plan, call)
}

is_duckdb <- function(connection) {
  inherits(connection, "duckdb_connection")
}

# A lazy table's `connection`; its query, ready to follow `from`; its `table`, if it is just that;
# the `names` of its columns, and which are `numeric` or `text`.
describe_database <- function(x, arg, call) {
  check_installed(c("DBI", "dbplyr", "dplyr"), "to read a database table", call)
  with_source_errors(
    {
      connection <- dbplyr::remote_con(x)
      query <- dbplyr::sql_render(x)
      from <- paste0("(", query, ") ferropca_rows")
      empty <- DBI::dbGetQuery(connection, paste("SELECT * FROM", from, "WHERE 0 = 1"))
    },
    "Can't read {.arg {arg}}.",
    call
  )
  list(
    connection = connection,
    from = from,
    table = if (!is.null(dbplyr::remote_name(x))) dbplyr::remote_table(x),
    names = names(empty),
    numeric = vapply(empty, function(column) is_variable(column) && is.null(dim(column)), NA),
    text = vapply(empty, function(column) is.character(column) || is.factor(column), NA)
  )
}

quote_identifiers <- function(connection, names) {
  as.character(DBI::dbQuoteIdentifier(connection, names))
}

select_sql <- function(source, columns, from = source$from) {
  paste("SELECT", toString(quote_identifiers(source$connection, columns)), "FROM", from)
}

walk_database <- function(source, plan, visit, call) {
  result <- DBI::dbSendQuery(source$connection, select_sql(source, c(plan$read, plan$text)))
  on.exit(DBI::dbClearResult(result))
  repeat {
    visit(DBI::dbFetch(result, plan$piece_rows))
    if (DBI::dbHasCompleted(result)) break
  }
}

# DuckDB's driver makes a whole result before it gives any of it, so each result must be small.
walk_duckdb <- function(source, plan, visit, call) {
  fetch <- function(...) DBI::dbGetQuery(source$connection, paste(...))
  columns <- c(plan$read, plan$text)
  last <- last_row_id(source)
  if (!is.null(last)) {
    for (start in seq(0, last, by = plan$piece_rows)) {
      range <- sprintf("WHERE rowid >= %.0f AND rowid < %.0f", start, start + plan$piece_rows)
      visit(fetch(select_sql(source, columns, source$table), range))
    }
    return(invisible())
  }
  head <- fetch(select_sql(source, columns), sprintf("LIMIT %.0f", plan$piece_rows))
  if (nrow(head) < plan$piece_rows) {
    return(visit(head))
  }
  head <- NULL
  check_installed("arrow", "to read a large DuckDB query in batches", call)
  spool <- tempfile("ferropca", fileext = ".parquet")
  on.exit(unlink(spool))
  copy <- paste0(
    "COPY (",
    select_sql(source, columns),
    ") TO ",
    DBI::dbQuoteString(source$connection, spool),
    " (FORMAT PARQUET, COMPRESSION UNCOMPRESSED)"
  )
  DBI::dbExecute(source$connection, copy)
  walk_arrow(arrow::open_dataset(spool), plan, visit, call)
}

# NULL unless the source is a stored table whose rows can be fetched by number. A view has no row
# numbers, and those of rows that are not yet committed start at 2^55.
last_row_id <- function(source) {
  if (is.null(source$table) || "rowid" %in% tolower(source$names)) {
    return(NULL)
  }
  query <- paste("SELECT CAST(max(rowid) AS DOUBLE) FROM", source$table)
  last <- tryCatch(DBI::dbGetQuery(source$connection, query)[[1L]], error = function(error) NULL)
  if (isTRUE(last < 2^50)) last
}
