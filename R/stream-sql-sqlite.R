# SQLite. A value has a type and a column has none, and the driver reads text among numbers as zero.

# Numbers sort before all text, which is quicker to test than `typeof()`. A plus stops conversion.
sqlite_is_number <- "+%1$s < ''"

describe_sqlite <- function(source) {
  header <- driver_header(source)
  open <- which(header$numeric)
  # A column is text if most of its first values are. Blanks, as `.import` stores them, are neither.
  vote <- sprintf(
    "sum(CASE WHEN %s THEN 1.0 WHEN trim(%%1$s) <> '' THEN -1.0 END)",
    sqlite_is_number
  )
  for (rows in c(text_sample_rows, -1L)) {
    if (length(open) > 0L) {
      terms <- toString(sprintf(vote, source$columns[open]))
      query <- sprintf("SELECT %s FROM (SELECT * FROM %s LIMIT %d)", terms, source$from, rows)
      votes <- as.double(unlist(DBI::dbGetQuery(source$connection, query)))
      header$text[open[which(votes < 0)]] <- TRUE
      open <- open[is.na(votes)]
    }
  }
  header$numeric <- header$numeric & !header$text
  casts <- sprintf("CASE WHEN %s THEN CAST(%%1$s AS REAL) END", sqlite_is_number)
  list(header = header, casts = casts, walk = walk_sqlite)
}

walk_sqlite <- function(source, plan, visit, call) {
  # A last column gives the position and value of any text among a row's numbers, which sorts after
  # them all.
  read <- source$columns[match(plan$read, source$names)]
  stray <- "WHEN +%1$s > '' AND trim(%1$s) <> '' THEN '%2$d ' || %1$s"
  stray <- paste("CASE", paste(sprintf(stray, read, seq_along(read)), collapse = " "), "END")
  text <- sprintf("CAST(%1$s AS TEXT) AS %1$s", source$columns[match(plan$text, source$names)])
  query <- select_sql(
    source,
    plan[c("read", "na_codes")],
    c(text, paste(stray, "AS ferropca_text"))
  )
  walk_result(source$connection, query, plan$piece_rows, function(piece) {
    strays <- piece[[length(piece)]]
    if (!all(is.na(strays))) {
      abort_stray_text(as_text(strays[!is.na(strays)][1L]), plan, call)
    }
    visit(piece)
  })
}

abort_stray_text <- function(stray, plan, call) {
  abort_ferropca(
    c(
      "Column {quote_names(plan$read, position)} has text among its numbers: {.val {value}}.",
      i = "Correct it, or make it missing with {.fn dplyr::mutate} and {.fn dplyr::na_if}."
    ),
    class = "ferropca_text_column",
    call = call,
    env = list2env(list(
      plan = plan,
      position = as.integer(sub(" .*", "", stray)),
      value = sub("^[0-9]+ ", "", stray)
    ))
  )
}
