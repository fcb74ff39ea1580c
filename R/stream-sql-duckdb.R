# DuckDB. Its driver makes a whole result before it gives any of it, so each result must be small.

describe_duckdb <- function(source) {
  types <- DBI::dbGetQuery(source$connection, paste("DESCRIBE SELECT * FROM", source$from))[[2L]]
  numbers <- "^(BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\\([0-9, ]*\\))$"
  list(
    header = new_header(
      source$names,
      numeric = grepl(numbers, types) | types == "\"NULL\"",
      text = grepl("^(VARCHAR|ENUM.*\\))$", types)
    ),
    casts = "CAST(%s AS DOUBLE)",
    single = types == "FLOAT",
    types = types,
    walk = walk_duckdb
  )
}

walk_duckdb <- function(source, plan, visit, call) {
  walk_ranges <- function(query, number, rows) {
    for (start in seq(0, by = plan$piece_rows, length.out = ceiling(rows / plan$piece_rows))) {
      range <- "WHERE %1$s >= %2$.0f AND %1$s < %3$.0f"
      range <- sprintf(range, number, start, start + plan$piece_rows)
      visit(DBI::dbGetQuery(source$connection, paste(query, range)))
    }
  }
  last <- last_row_id(source)
  if (!is.null(last)) {
    source$from <- source$table
    return(walk_ranges(select_sql(source, plan), "rowid", last + 1))
  }
  # Anything else may be slow to run again, give other rows then, or have used up its source.
  spool <- tempfile("ferropca", fileext = ".parquet")
  on.exit(unlink(spool))
  file <- DBI::dbQuoteString(source$connection, spool)
  positions <- match(c(plan$read, plan$text), source$names)
  aliases <- paste0("c", positions)
  copy <- "COPY (SELECT * FROM (%s) spool(%s)) TO %s (FORMAT PARQUET, COMPRESSION UNCOMPRESSED)"
  copy <- sprintf(copy, select_sql(source, plan), toString(aliases), file)
  rows <- DBI::dbExecute(source$connection, copy)
  # Parquet has no enumerations.
  types <- replace(source$types[positions], seq_along(plan$read), "DOUBLE")
  columns <- toString(sprintf("CAST(%s AS %s) AS %s", aliases, types, source$columns[positions]))
  query <- sprintf("SELECT %s FROM read_parquet(%s, file_row_number = true)", columns, file)
  walk_ranges(query, "file_row_number", rows)
}

# NULL unless the source is a stored table whose rows can be fetched by number. A view has no row
# numbers, and those of rows that are not yet committed start at 2^55.
last_row_id <- function(source) {
  if (is.null(source$table) || "rowid" %in% tolower(source$names)) {
    return(NULL)
  }
  query <- paste("SELECT CAST(max(rowid) AS DOUBLE) FROM", source$table)
  last <- try_or(DBI::dbGetQuery(source$connection, query)[[1L]], function(error) NULL)
  if (isTRUE(last < 2^50)) last
}
