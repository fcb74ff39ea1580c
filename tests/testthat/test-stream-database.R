test_that("stored tables and queries give the fit in memory, in any size of piece", {
  skip_without_arrow()
  connection <- local_duckdb()
  for (x in hard_frames()) {
    table <- as_duckdb_table(connection, x)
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
  skip_without_arrow()
  local_piece_rows(20)
  connection <- local_duckdb()
  table <- as_duckdb_table(connection, data.frame(a = 1:100, random_matrix(100, 2)))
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
  expect_ferropca_error(pca_fit(table, id = "label"), "`it's` is missing .* in row 9")
})

test_that("a query that fails or is empty is an error", {
  skip_without_arrow()
  local_piece_rows(10)
  connection <- local_duckdb()
  query <- "SELECT IF(range < 50000, range, error('boom')) AS a FROM range(60000)"
  expect_ferropca_error(pca_fit(dplyr::tbl(connection, dbplyr::sql(query))), "Can't read all")
  expect_ferropca_error(pca_fit(as_duckdb_table(connection, USArrests[0, ])), "no rows")
})

test_that("scores are a query that keeps the other columns, as sums or as lists", {
  connection <- local_duckdb()
  for (size in list(c(8, 3), c(1000, 2), c(1000, 20))) {
    x <- as.data.frame(random_matrix(30, size[1]) + 1e9)
    names(x)[1:8] <- odd_names
    fit <- pca_fit(x, size[2], scale = TRUE, na_codes = c(-99, Inf))
    rows <- cbind(row = 1:30, rev(x), z1 = "a", "\"; --" = 1)
    scored <- predict(fit, as_duckdb_table(connection, rows))
    expect_s3_class(scored, "tbl_lazy")
    expect_identical(colnames(scored), c("row", "z1", "\"; --", colnames(fit$rotation)))
    expect_same_scores(scored, fit, x)

    rows[["a b"]][2:4] <- c(NA, -99, Inf)
    scored <- predict(fit, dplyr::group_by(as_duckdb_table(connection, rows), z1))
    expect_identical(dplyr::group_vars(scored), "z1")
    expect_identical(which(is.na(dplyr::pull(scored, "PC2"))), 2:4)
  }
})
