#' Fit and score Arrow data, database tables and Spark tables
#'
#' [pca_fit()] reads these a batch at a time, in memory that does not grow with the rows, and gives
#' the fit that the same rows would give in memory. `predict()` on them returns a lazy table: a
#' query that has not yet run, so that the scores stay where the data is.
#'
#' @details
#' Integer, floating-point, decimal and logical columns are the variables, partition columns
#' included, and the rules of [pca_input] apply. A null is a missing value. In a single-precision
#' column, a code in `na_codes` matches the nearest number that the column can hold. If any part of
#' the data cannot be read, the result is an error and never a fit of the rest.
#'
#' # Files that lack a column
#' Arrow and Spark read a column that one file lacks as nulls, so `missing = "omit"` would drop the
#' whole file. The files of an Arrow dataset are therefore compared, and so are the Parquet, ORC and
#' CSV files of a Spark table, cached or not. A file that lacks a column in use is an error.
#'
#' An Arrow scanner does not show its files, so there a whole batch without a value in a column is
#' an error. Nothing can be checked in an Arrow reader, a DuckDB view of Arrow data, or a checkpoint
#' in Spark. So a fit of data read in batches always says how many rows `missing = "omit"` left out,
#' and which column lacks the most. If that is more than you expect, fit the dataset itself.
#'
#' # Arrow
#' A table, record batch, dataset, scanner, record batch reader, or dplyr query on one. A Parquet
#' dataset is read a row group at a time. A query that joins, aggregates or takes a head is run by
#' arrow, in whatever memory arrow needs, and its result is written to [tempdir()] for the fit.
#'
#' # Databases
#' Any dbplyr table, also from a pool of the pool package. The variables are fetched in batches.
#'
#' * **DuckDB.** A stored table is fetched by ranges of rows. Any other query is run once, and its
#'   result is written to [tempdir()] for the fit.
#' * **SQLite.** A column is numeric if most of the values in its first 1000 rows are numbers. A
#'   blank among numbers is a missing value. Other text there stops a fit, and gives missing scores.
#' * **PostgreSQL.** The rows come through a cursor. An error leaves your transaction usable.
#'
#' # Spark
#' A sparklyr table. Each partition is sent to R on its executor as Arrow data and summarised there,
#' and only summaries reach the driver. A partition must be under 2 GB, at 8 bytes a value. Spark
#' Connect is not supported.
#'
#' The executors need R, with arrow and the driver's version of ferropca. On a local connection they
#' have the driver's libraries. On a cluster, sparklyr copies those libraries to them once for each
#' connection, which works if the machines have the same system and version of R. Otherwise install
#' the packages on each, and connect with `config$sparklyr.apply.packages <- FALSE`.
#'
#' # Scores
#' `predict(fit, table)` returns a lazy table of the same kind, with every column that is not a
#' variable of the fit, and then `PC1` to `PCk`. A row with a missing value has missing scores:
#' collect such rows to have `predict()` score them from the values that they have.
#' Scoring in a database or in Spark (3.1 or later) needs no R there.
#'
#' Arrow data is scored by a function that calls back into R if the fit has more than 500 loadings,
#' or if a variable has a class, such as units. That works with `collect()`, `compute()`,
#' `write_dataset()` and another fit, but arrow cannot stream it to `to_duckdb()`.
#'
#' # What was tested
#' One set of tests runs on Arrow 25, DuckDB 1.5, SQLite 3.53, PostgreSQL 16 through odbc, and a
#' local Spark 3.5. It has also passed with the RPostgres driver, and on Spark 3.3 and 4.0. Other
#' databases are read as their driver describes them. They, and Spark clusters, were not tested.
#'
#' @param x Arrow data, a dbplyr table or a Spark table.
#' @param ... The options of [pca_fit()]. `weights` must be the name of a column, and `missing` must
#'   be `"error"` or `"omit"`. `robust = TRUE` and `scores = TRUE` are refused.
#' @inheritParams pca_fit
#' @return A `ferropca` object without scores.
#' @seealso [pca_moments()], and `vignette("large-data")`.
#' @examplesIf rlang::is_installed(c("arrow", "dplyr")) && arrow::arrow_with_dataset()
#' folder <- tempfile()
#' arrow::write_dataset(iris, folder, partitioning = "Species")
#' flowers <- arrow::open_dataset(folder)
#'
#' fit <- pca_fit(flowers, k = 2, scale = TRUE)
#' head(dplyr::collect(predict(fit, flowers)))
#' unlink(folder, recursive = TRUE)
#' @name pca_streams
NULL

#' @rdname pca_streams
#' @export
pca_fit.ArrowObject <- pca_fit.ferropca_moments # nolint: object_name_linter.

#' @rdname pca_streams
#' @export
pca_fit.arrow_dplyr_query <- pca_fit.ArrowObject # nolint: object_name_linter.

#' @rdname pca_streams
#' @export
pca_fit.tbl_lazy <- pca_fit.ArrowObject # nolint: object_name_linter.
