connection <- local_sqlite()

test_source("SQLite", function(x) as_database_table(connection, x))

test_that("a column has the type of its values, however late they start", {
  local_piece_rows(400)
  x <- as.data.frame(random_matrix(2500, 2))
  x$v3 <- ifelse(1:2500 > 1100, 1:2500 %% 5, NA)
  x$day <- "2020-01-31"
  DBI::dbWriteTable(connection, "late", x, field.types = c(day = "NUMERIC"))
  compute <- function(x) {
    dplyr::mutate(x, size = ifelse(v1 > 0, "a", "b"), late = ifelse(v3 > 2, "a", "b"), up = v3 * v1)
  }
  expect_one_answer(compute(dplyr::tbl(connection, "late")), compute(x), missing = "omit")
})

test_that("a blank is missing, and other text among numbers is an error with a fix", {
  local_piece_rows(20)
  x <- cbind(USArrests, row = 10 * 1:50)
  table <- as_database_table(connection, x)
  DBI::dbExecute(connection, "UPDATE t SET Assault = IIF(row = 10, ' ', '') WHERE row IN (10, 450)")
  x$Assault[c(1, 45)] <- NA
  fit <- expect_one_answer(table, x, id = "row", missing = "omit")
  expect_ferropca_error(pca_fit(table), "Row 1 of column `Assault` is missing")

  DBI::dbExecute(connection, "UPDATE t SET Assault = 'n/a' WHERE row = 450")
  expect_ferropca_error(pca_fit(table, missing = "omit"), "`Assault` has text .*n/a")
  mended <- dplyr::mutate(table, Assault = dplyr::na_if(Assault, "n/a"))
  expect_one_answer(mended, x, id = "row", missing = "omit")
  expect_identical(which(is.na(dplyr::pull(predict(fit, table), "PC1"))), c(1L, 45L))
})

test_that("an infinite code leaves zeros alone", {
  x <- cbind(mtcars, row = 10 * 1:32)
  fit <- pca_fit(x, id = "row", na_codes = c(Inf, -Inf))
  expect_same_scores(predict(fit, as_database_table(connection, x)), fit, x)
})

local({
  skip_if_not_installed("pool")
  # With one connection, any that is not given back stops the next test.
  pool <- pool::dbPool(RSQLite::SQLite(), extended_types = TRUE, maxSize = 1)
  withr::defer(pool::poolClose(pool))
  test_source("A pool", function(x) as_database_table(pool, x))
})
