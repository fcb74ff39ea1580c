# Scores as a query on a dbplyr table.

#' @export
score_stream.tbl_lazy <- function(newdata, map, call) {
  sql <- scores_sql(newdata, map, call)
  connection <- dbplyr::remote_con(newdata)
  if (is_postgres(connection)) {
    local_savepoint(connection, environment())
  }
  scored <- with_source_errors(
    dplyr::tbl(connection, dbplyr::sql(sql$query)),
    "The database can't compute the scores.",
    call
  )
  keep_groups(scored, newdata, sql$kept)
}

# The `query`, and the names of the columns that it has `kept`.
scores_sql <- function(newdata, map, call) {
  source <- open_database(newdata, "newdata", call)
  connection <- source$connection
  model <- lazy_model(map, source$header, call)
  centred <- centred_sql(source, model)
  prefix <- "z"
  while (any(startsWith(tolower(as_text(source$names)), prefix))) {
    prefix <- paste0(prefix, "_")
  }
  # DuckDB plans a long sum slowly, but has lists.
  sql <- if (is_duckdb(connection) && length(model$weights) > 2000L) {
    scores_by_lists(centred, model$weights, paste0(prefix, 1L))
  } else {
    scores_by_sums(centred, model$weights, paste0(prefix, seq_along(centred)), call)
  }
  kept <- source$columns[model$kept]
  query <- sprintf(
    "SELECT %s FROM (SELECT %s FROM %s) ferropca_centred",
    toString(c(kept, paste(sql$scores, "AS", quote_identifiers(connection, model$scores)))),
    toString(c(kept, sql$inner)),
    source$from
  )
  list(query = query, kept = source$names[model$kept])
}

# The `inner` query's columns, and the `scores` in terms of them.
scores_by_sums <- function(centred, weights, aliases, call) {
  if (length(weights) > 1e5) {
    abort_ferropca(
      c(
        "Can't write {format_count(length(weights))} loadings into one query.",
        i = "Give a {.arg k} of at most {1e5 %/% nrow(weights)}."
      ),
      call = call
    )
  }
  score <- function(weights) {
    terms <- paste(aliases, "*", sql_doubles(weights))
    sum_in_pairs(terms, function(left, right) paste0("(", left, " + ", right, ")"))
  }
  list(inner = paste(centred, "AS", aliases), scores = apply(weights, 2L, score))
}

# A list must not hold nulls, so they pass through the product as NaN.
scores_by_lists <- function(centred, weights, alias) {
  score <- function(weights) {
    numbers <- paste(sprintf("%.17g", weights), collapse = ",")
    sprintf("NULLIF(list_inner_product(%s, '[%s]'::DOUBLE[]), 'NaN'::DOUBLE)", alias, numbers)
  }
  values <- toString(sprintf("COALESCE(%s, 'NaN'::DOUBLE)", centred))
  list(inner = sprintf("list_value(%s) AS %s", values, alias), scores = apply(weights, 2L, score))
}
