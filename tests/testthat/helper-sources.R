# The tests that every source of batches must pass. `store(x)` puts a data frame in the source and
# returns its lazy table, with the `stored_types` for columns of those names.

stored_types <- c(single = "REAL", decimal = "DECIMAL(12, 3)", big = "BIGINT")

source_rows <- function(n = 120) {
  x <- as.data.frame(random_matrix(n, 3))
  x$row <- 10L * seq_len(n)
  x$single <- round(64 * x$v1^2) / 64
  x$decimal <- round(x$v2^2, 3)
  x$big <- 3e9 + round(1e3 * x$v3^2)
  x$whole <- seq_len(n) %% 7L
  x$flag <- x$v1 > x$v2
  x
}

# The messages are those of the same rows in memory, except that a summary always says how many rows
# it omits. Both arguments are as from `evaluate_promise()`.
expect_same_messages <- function(streamed, in_memory) {
  omitted <- in_memory$result$details$missing$rows
  others <- function(messages) messages[!grepl("leaves out", messages)]
  said <- setdiff(streamed$messages, others(streamed$messages))
  testthat::expect_length(said, length(omitted))
  if (!is.null(omitted)) {
    testthat::expect_match(said, paste("leaves out", format(omitted, big.mark = ","), "of"))
  }
  testthat::expect_identical(others(streamed$messages), others(in_memory$messages))
  testthat::expect_identical(streamed$warnings, in_memory$warnings)
}

# Returns the fit, which is that of the same rows in memory.
expect_one_answer <- function(table, x, ...) {
  streamed <- testthat::evaluate_promise(pca_fit(table, ...))
  in_memory <- testthat::evaluate_promise(pca_fit(x, ...))
  expect_as_in_memory(streamed$result, in_memory$result)
  expect_same_messages(streamed, in_memory)
  invisible(streamed$result)
}

# `ordered` is whether the source can say in which row a fault is.
test_source <- function(name, store, names = odd_names, ordered = TRUE) {
  check <- function(what, code) {
    rlang::inject(
      testthat::test_that(!!paste0(name, ": ", what), !!substitute(code)),
      parent.frame()
    )
  }
  row <- function(number) if (ordered) paste("Row", number) else "A row"

  check("types and odd names mean what they do in memory, in a fit and its scores", {
    local_piece_rows(50)
    x <- source_rows()
    x[names] <- as.data.frame(random_matrix(120, length(names), 2) + 1e9)
    x$day <- as.Date("2020-01-01") + 1:120
    x$label <- c(rep(NA, 60), rep(c("a", "b"), 30))
    fit <- expect_one_answer(store(x), x, scale = TRUE, id = "row")
    scored <- dplyr::collect(predict(fit, store(x), k = 2))
    testthat::expect_identical(
      names(scored),
      c("row", "day", "label", "PC1", "PC2")
    )
    expect_same_scores(scored, fit, x, k = 2)
  })

  check("missing values, codes and weights mean what they do in memory", {
    local_piece_rows(10)
    x <- source_rows()
    x$v1[1:15] <- NA
    x$flag[30] <- NA
    x$single[c(40, 41)] <- -999.9
    x$decimal[50] <- -999.9
    x$v2[60:61] <- c(Inf, -999.9)
    x$whole[70] <- 99L
    x$w <- 0:119 %% 4
    codes <- c(-999.9, 99, Inf)
    fit <- expect_one_answer(
      store(x),
      x,
      id = "row",
      weights = "w",
      missing = "omit",
      na_codes = codes
    )
    scored <- dplyr::collect(predict(fit, store(x), k = 1))
    gaps <- c(1:15, 30, 40, 41, 50, 60, 61, 70)
    testthat::expect_equal(sort(scored$row[is.na(scored$PC1)]), 10 * gaps)
  })

  check("empty rows and columns and a counter of the rows are left out", {
    local_piece_rows(10)
    x <- as.data.frame(random_matrix(120, 3))
    x[c(1:12, 60, 101:120), ] <- NA
    x <- cbind(X = 120:1, x, nothing = NA_real_)
    testthat::expect_identical(
      rownames(expect_one_answer(store(x), x)$rotation),
      c("v1", "v2", "v3")
    )
  })

  check("no rows, a late bad row and numbers stored as text are errors", {
    local_piece_rows(50)
    x <- source_rows()
    refuses <- function(x, pattern, ...) expect_ferropca_error(pca_fit(store(x), ...), pattern)
    refuses(x[0, ], "no rows")
    x$v2[119] <- NA
    refuses(x, paste(row(119), "of column `v2` is missing"))
    x$v2[119] <- -Inf
    refuses(x, paste(row(119), "of column `v2` is -Inf"), missing = "omit")
    x$v2 <- paste0(x$whole, ",5")
    refuses(x, "decimal comma")
  })
}

as_stored_table <- function(x) {
  types <- list(single = arrow::float32(), decimal = arrow::decimal128(12, 3), big = arrow::int64())
  table <- arrow::arrow_table(x)
  for (name in intersect(names(types), names(x))) {
    table[[name]] <- table[[name]]$cast(types[[name]])
  }
  table
}

as_stored_parts <- function(x) {
  table <- as_stored_table(x)
  list(table$Slice(0, nrow(x) %/% 2), table$Slice(nrow(x) %/% 2))
}

as_database_table <- function(connection, x, name = "t") {
  types <- stored_types[intersect(names(stored_types), names(x))]
  rownames(x) <- NULL
  DBI::dbWriteTable(
    connection,
    name,
    x,
    overwrite = TRUE,
    field.types = if (length(types) > 0L) types
  )
  dplyr::tbl(connection, name)
}

local_database <- function(package, backend, ..., env) {
  for (needed in c("DBI", "dbplyr", "dplyr", package)) {
    testthat::skip_if_not_installed(needed)
  }
  connection <- DBI::dbConnect(backend, ...)
  withr::defer(DBI::dbDisconnect(connection, shutdown = TRUE), env)
  connection
}

local_duckdb <- function(env = parent.frame()) {
  local_database("duckdb", duckdb::duckdb(config = list(threads = "2")), env = env)
}

local_sqlite <- function(env = parent.frame()) {
  local_database("RSQLite", RSQLite::SQLite(), extended_types = TRUE, env = env)
}

# The server that `tools/setup-postgres.sh` starts, through its private socket.
local_postgres <- function(env = parent.frame()) {
  folder <- Sys.getenv("FERROPCA_POSTGRES")
  testthat::skip_if_not(nzchar(folder), "PostgreSQL is only run by tools/test")
  local_database(
    "odbc",
    odbc::odbc(),
    driver = file.path(folder, "programs", "lib", "psqlodbcw.so"),
    server = file.path(folder, "server"),
    database = "postgres",
    uid = "ferropca",
    env = env
  )
}
