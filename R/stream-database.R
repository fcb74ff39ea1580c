# dbplyr tables, as pieces for `summarise_pieces()`.

#' @export
read_moments.tbl_lazy <- function(x, options, call) {
  source <- open_database(x, "x", call)
  plan <- plan_stream(source$header, options, call)
  summarise_pieces(function(visit) source$walk(source, plan, visit, call), plan, call)
}

# A lazy table, as `number_sql()` describes it, for use until `env` exits. It also has a
# `connection`; its query, ready to follow `from`; its `table`, if it is just that; the `names` and
# `header` of its columns; and the `walk` that suits its database.
open_database <- function(x, arg, call, env = caller_env()) {
  force(env)
  check_installed(c("DBI", "dbplyr", "dplyr"), "to read a database table", call)
  with_source_errors(describe_database(x, env), "Can't read {.arg {arg}}.", call)
}

describe_database <- function(x, env) {
  connection <- dbplyr::remote_con(x)
  source <- list(
    from = paste0("(", dbplyr::db_sql_render(connection, x), ") ferropca_rows"),
    table = if (!is.null(dbplyr::remote_name(x))) dbplyr::remote_table(x),
    names = colnames(x)
  )
  if (inherits(connection, "Pool")) {
    connection <- pool::poolCheckout(connection)
    defer(function() pool::poolReturn(connection), env)
  }
  source$connection <- connection
  source$columns <- quote_identifiers(connection, source$names)
  found <- if (is_duckdb(connection)) {
    describe_duckdb(source)
  } else if (inherits(connection, "SQLiteConnection")) {
    describe_sqlite(source)
  } else if (is_postgres(connection)) {
    local_savepoint(connection, env)
    describe_postgres(source)
  } else {
    describe_by_driver(source)
  }
  found$casts <- rep_len(found$casts, length(source$names))
  found$single <- found$single %||% logical(length(source$names))
  c(source, found)
}

is_duckdb <- function(connection) {
  inherits(connection, "duckdb_connection")
}

# Any other database is taken at its driver's word, and each piece is checked as it arrives.
describe_by_driver <- function(source) {
  list(
    header = driver_header(source),
    casts = paste0("CAST(%s AS ", DBI::dbDataType(source$connection, 0.5), ")"),
    walk = function(source, plan, visit, call) {
      source$casts[] <- "%s"
      walk_result(source$connection, select_sql(source, plan), plan$piece_rows, visit)
    }
  )
}
