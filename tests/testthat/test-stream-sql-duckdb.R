local({
  connection <- local_duckdb()
  test_source("A DuckDB table", function(x) as_database_table(connection, x))
  test_source("A DuckDB query", function(x) utils::head(as_database_table(connection, x), 1000))
})

test_that("a source that can be read only once is fitted whole", {
  skip_without_arrow()
  local_piece_rows(100)
  x <- as.data.frame(random_matrix(1000, 3))
  file <- withr::local_tempfile()
  arrow::write_ipc_stream(as_reader(split(x, 1:1000 %/% 50))$read_table(), file)
  reader <- arrow::RecordBatchStreamReader$create(arrow::ReadableFile$create(file))
  expect_one_answer(arrow::to_duckdb(reader, local_duckdb()), x)
})

test_that("enumerations and lists are set aside", {
  query <- "SELECT range AS a, range % 3 AS b, CAST('1' AS ENUM('1', '2')) AS c, [range] AS d
    FROM range(10)"
  x <- data.frame(a = 0:9, b = 0:9 %% 3, c = factor(1), d = "a")
  expect_one_answer(dplyr::tbl(local_duckdb(), dbplyr::sql(query)), x)
})

test_that("stored tables and queries give the fit in memory, in any size of piece", {
  connection <- local_duckdb()
  for (x in hard_frames()) {
    table <- as_database_table(connection, x)
    middle <- stats::median(x$v2)
    for (rows in c(23, 1000)) {
      local_piece_rows(rows)
      expect_as_in_memory(pca_fit(table, scale = TRUE), pca_fit(x, scale = TRUE))
      upper <- dplyr::filter(table, v2 > middle)
      expect_as_in_memory(pca_fit(upper), pca_fit(as.data.frame(upper)))
    }
  }
  expect_length(list.files(tempdir(), "^ferropca.*parquet$"), 0)
})

test_that("deleted rows, views and open transactions are read as they stand", {
  local_piece_rows(20)
  connection <- local_duckdb()
  table <- as_database_table(connection, data.frame(a = 1:100, random_matrix(100, 2)))
  DBI::dbExecute(connection, "DELETE FROM t WHERE a BETWEEN 1 AND 59")
  DBI::dbExecute(connection, "CREATE VIEW v AS SELECT * FROM t")
  expect_as_in_memory(pca_fit(table), pca_fit(as.data.frame(table)))
  DBI::dbBegin(connection)
  DBI::dbExecute(connection, "INSERT INTO t VALUES (7, 8, 9)")
  for (name in c("v", "t")) {
    expect_as_in_memory(pca_fit(dplyr::tbl(connection, name)), pca_fit(as.data.frame(table)))
  }
  DBI::dbCommit(connection)
})

test_that("types, nulls, weights and odd names work on DuckDB's route and on the general one", {
  local_piece_rows(30)
  connection <- local_duckdb()
  x <- stats::setNames(as.data.frame(round(100 * random_matrix(100, 8))), odd_names)
  x[9, 3] <- NA
  x <- cbind(x, w = 1:100, label = "a")
  types <- c("SMALLINT", "BIGINT", "FLOAT", "DECIMAL(20, 3)", "HUGEINT", rep("DOUBLE", 4), "TEXT")
  DBI::dbWriteTable(connection, "odd one", x, field.types = stats::setNames(types, names(x)))
  table <- dplyr::tbl(connection, "odd one")
  fit <- function(x) pca_fit(x, weights = "w", missing = "omit", id = "label")
  expect_as_in_memory(fit(table), fit(x))
  local_mocked_bindings(is_duckdb = function(connection) FALSE)
  expect_as_in_memory(fit(table), fit(x))
  expect_ferropca_error(pca_fit(table, id = "label"), "Row 9 of column `it's` is missing")
})

test_that("a query that fails or is empty is an error", {
  local_piece_rows(10)
  connection <- local_duckdb()
  query <- "SELECT IF(range < 50000, range, error('boom')) AS a FROM range(60000)"
  expect_ferropca_error(pca_fit(dplyr::tbl(connection, dbplyr::sql(query))), "Can't read all")
  expect_ferropca_error(pca_fit(as_database_table(connection, USArrests[0, ])), "no rows")
})

test_that("scores are a query that keeps the other columns, as sums or as lists", {
  connection <- local_duckdb()
  for (size in list(c(8, 3), c(1000, 2), c(1000, 20))) {
    x <- as.data.frame(random_matrix(30, size[1]) + 1e9)
    names(x)[1:8] <- odd_names
    fit <- pca_fit(x, size[2], scale = TRUE, na_codes = c(-99, Inf))
    rows <- cbind(row = 1:30, rev(x), z1 = "a", "\"; --" = 1)
    scored <- predict(fit, as_database_table(connection, rows))
    expect_s3_class(scored, "tbl_lazy")
    expect_identical(colnames(scored), c("row", "z1", "\"; --", colnames(fit$rotation)))
    expect_same_scores(scored, fit, x)

    rows[["a b"]][2:4] <- c(NA, -99, Inf)
    scored <- predict(fit, dplyr::group_by(as_database_table(connection, rows), z1))
    expect_identical(dplyr::group_vars(scored), "z1")
    expect_identical(which(is.na(dplyr::pull(scored, "PC2"))), 2:4)
  }
})
