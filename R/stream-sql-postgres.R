# PostgreSQL. Its drivers disagree about types, and some hold a whole result, so the server is asked
# for the types and the rows come through a cursor.

# Redshift and others use these drivers too, but lack savepoints or cursors.
is_postgres <- function(connection) {
  inherits(connection, c("PqConnection", "PostgreSQLConnection", "PostgreSQL")) &&
    grepl("^PostgreSQL (9|[1-9][0-9])", DBI::dbGetQuery(connection, "SELECT version()")[[1L]])
}

# A statement that fails or is cancelled aborts the user's transaction, unless it follows a
# savepoint. This sets one, or begins a transaction, and rolls it back when `env` exits.
local_savepoint <- function(connection, env) {
  # A local setting outlasts its statement only inside a transaction.
  DBI::dbGetQuery(connection, "SELECT set_config('ferropca.open', 'yes', true)")
  open <- DBI::dbGetQuery(connection, "SELECT current_setting('ferropca.open')")[[1L]] == "yes"
  DBI::dbExecute(connection, if (open) "SAVEPOINT ferropca" else "BEGIN")
  undo <- if (open) {
    c("ROLLBACK TO SAVEPOINT ferropca", "RELEASE SAVEPOINT ferropca")
  } else {
    "ROLLBACK"
  }
  # If the connection is lost there is nothing to undo, and the first error says more.
  defer(function() try(lapply(undo, DBI::dbExecute, conn = connection), silent = TRUE), env)
}

describe_postgres <- function(source) {
  # The join gives one row without reading any. `COALESCE` turns a domain into its base type.
  query <- "SELECT unnest(ARRAY[%s]) FROM (SELECT) one
    LEFT JOIN (SELECT * FROM %s LIMIT 0) t ON true"
  terms <- toString(sprintf("CAST(pg_typeof(COALESCE(t.%s, NULL)) AS TEXT)", source$columns))
  types <- DBI::dbGetQuery(source$connection, sprintf(query, terms, source$from))[[1L]]
  # By way of text a `real` has the value that its driver gives it.
  by_way_of <- c(boolean = "INTEGER", money = "NUMERIC", real = "TEXT")[types]
  numbers <- c("smallint", "integer", "bigint", "numeric", "double precision")
  values <- ifelse(is.na(by_way_of), "%s", sprintf("CAST(%%s AS %s)", by_way_of))
  list(
    header = new_header(
      source$names,
      numeric = types %in% numbers | !is.na(by_way_of),
      text = types %in% c("text", "character varying", "character")
    ),
    casts = sprintf("CAST(%s AS DOUBLE PRECISION)", values),
    single = types == "real",
    walk = walk_postgres
  )
}

walk_postgres <- function(source, plan, visit, call) {
  cursor <- paste("DECLARE ferropca_cursor NO SCROLL CURSOR FOR", select_sql(source, plan))
  DBI::dbExecute(source$connection, cursor)
  fetch <- sprintf("FETCH %.0f FROM ferropca_cursor", plan$piece_rows)
  repeat {
    piece <- DBI::dbGetQuery(source$connection, fetch)
    visit(piece)
    if (nrow(piece) < plan$piece_rows) break
  }
}
