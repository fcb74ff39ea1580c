connection <- local_postgres()

test_source("PostgreSQL", function(x) as_database_table(connection, x))

test_that("domains and money are numbers, and intervals and arrays are not", {
  DBI::dbExecute(connection, "CREATE DOMAIN pg_temp.share AS REAL")
  query <- "SELECT CAST(n / 10.0 AS pg_temp.share) AS a, CAST(n * n AS MONEY) AS b,
    n * INTERVAL '1 day' AS c, ARRAY[n] AS d FROM generate_series(1, 30) n"
  x <- data.frame(a = 1:30 / 10, b = (1:30)^2, c = "a", d = "a")
  expect_one_answer(dplyr::tbl(connection, dbplyr::sql(query)), x)
})

test_that("a refusal or a failed query leaves the user's transaction as it was", {
  local_piece_rows(10)
  lazy <- function(term) {
    query <- paste("SELECT n AS a,", term, "AS b FROM generate_series(1, 1000000) n")
    dplyr::tbl(connection, dbplyr::sql(query))
  }
  refuse <- function() {
    expect_ferropca_error(pca_fit(lazy("NULLIF(n, 15)")), "Row 15 of column `b` is missing")
    expect_ferropca_error(pca_fit(lazy("100 / (n - 25)")), "Can't read all")
  }
  count <- function() nrow(DBI::dbReadTable(connection, "t"))
  table <- as_database_table(connection, USArrests)
  refuse()
  DBI::dbBegin(connection)
  DBI::dbExecute(connection, "INSERT INTO t SELECT * FROM t")
  refuse()
  expect_one_answer(table, rbind(USArrests, USArrests))
  expect_identical(count(), 100L)
  DBI::dbRollback(connection)
  expect_identical(count(), 50L)
})
