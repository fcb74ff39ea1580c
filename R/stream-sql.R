# SQL that reads a column as numbers, so that a fit and its scores read it alike.

# A table in SQL has, for each column, its name as SQL in `columns`, a template in `casts` that
# makes a double of it, and whether it is `single` precision.
number_sql <- function(source, positions, na_codes) {
  values <- source$columns[positions]
  single <- source$single[positions]
  # Such a column holds the number nearest to a code, and not the code.
  for (code in sql_doubles(inexact_in_single(na_codes))) {
    values[single] <- sprintf("NULLIF(%s, CAST(%s AS REAL))", values[single], code)
  }
  sprintf(source$casts[positions], values)
}

as_single <- function(x) {
  readBin(writeBin(as.double(x), raw(), size = 4L), "double", length(x), size = 4L)
}

# The codes that single precision can hold, but only rounded.
inexact_in_single <- function(codes) {
  codes <- as.double(codes)
  codes[abs(codes) >= 2^-126 & abs(codes) < 2^128 - 2^103 & as_single(codes) != codes]
}

# With an exponent SQL reads a number as a double, and with 17 digits as the same one.
sql_doubles <- function(x) {
  sprintf("(%.16e)", x)
}

# SQL for each variable's distance from its centre.
centred_sql <- function(source, model) {
  values <- number_sql(source, model$variables, model$na_codes)
  for (code in model$na_codes) {
    values <- if (is.finite(code)) {
      sprintf("NULLIF(%s, %s)", values, sql_doubles(code))
    } else {
      # Infinity has no spelling that all databases share, and some read the wrong one as zero.
      finite <- if (code > 0) "< 1.79e308" else "> -1.79e308"
      sprintf("CASE WHEN %1$s %2$s THEN %1$s END", values, finite)
    }
  }
  sprintf("(%s - %s)", values, sql_doubles(model$center))
}

quote_identifiers <- function(connection, names) {
  as.character(DBI::dbQuoteIdentifier(connection, names))
}

# A query for the columns that a plan reads, and then any `extra` terms.
select_sql <- function(source, plan, extra = NULL) {
  read <- match(plan$read, source$names)
  numbers <- paste(number_sql(source, read, plan$na_codes), "AS", source$columns[read])
  text <- source$columns[match(plan$text, source$names)]
  paste("SELECT", toString(c(numbers, text, extra)), "FROM", source$from)
}

# Sends one query, and visits its result `rows` at a time.
walk_result <- function(connection, query, rows, visit) {
  result <- DBI::dbSendQuery(connection, query)
  on.exit(DBI::dbClearResult(result))
  repeat {
    visit(DBI::dbFetch(result, rows))
    if (DBI::dbHasCompleted(result)) break
  }
}

# The header of a table as its driver gives it, without reading a row.
driver_header <- function(source) {
  empty <- DBI::dbGetQuery(source$connection, paste("SELECT * FROM", source$from, "WHERE 0 = 1"))
  is_number <- function(column) is_variable(column) && is.null(dim(column))
  flag <- function(test) vapply(empty, test, NA, USE.NAMES = FALSE)
  new_header(source$names, flag(is_number), flag(is_category))
}
