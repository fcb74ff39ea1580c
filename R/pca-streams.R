#' Fit and score Arrow data, database tables and Spark tables
#'
#' [pca_fit()] reads these a batch at a time, in memory that does not grow with the rows, and gives
#' the fit that the same rows would give in memory. `predict()` on them returns a lazy table, so the
#' scores stay where the data is.
#'
#' @details
#' Integer, floating-point, decimal and logical columns are the variables, partition columns
#' included. Others are set aside, with a message. A null is a missing value. If any part of the
#' data cannot be read, the result is an error and never a fit of the rest.
#'
#' # Arrow
#' A table, record batch, dataset, scanner, record batch reader, or dplyr query on one. A Parquet
#' dataset is read a row group at a time. Every file of a dataset must have the columns in use.
#' A query that joins, aggregates or takes a head is run by arrow, in whatever memory arrow needs.
#'
#' # Databases
#' Any dbplyr table. The variables are fetched in batches. DuckDB's driver holds a whole result in
#' memory, so a stored table is fetched by ranges of rows, and a large result of any other query is
#' first written to a Parquet file in [tempdir()], which needs the arrow package.
#'
#' # Spark
#' A sparklyr table. Each partition is sent to R on its executor as Arrow data and summarised there,
#' and only summaries reach the driver. A partition must be under 2 GB, at 8 bytes a value. Spark
#' reads a column that a file lacks as nulls. For Parquet, ORC and CSV files that is an error, also
#' with `missing = "omit"`. In other formats, such as JSON, those nulls count as gaps.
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
#' For Arrow, a fit with more than 500 loadings is applied by a function that calls back into R.
#' That works with `collect()`, `compute()` and `write_dataset()`, but arrow cannot stream it to
#' `to_duckdb()` or to another fit.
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
pca_fit.ArrowObject <- function(x, k = NULL, ...) {
  # nolint: object_name_linter.
  call <- environment()
  fit_data(x, fit_options(k, ..., call = call), call)
}

#' @rdname pca_streams
#' @export
pca_fit.arrow_dplyr_query <- pca_fit.ArrowObject # nolint: object_name_linter.

#' @rdname pca_streams
#' @export
pca_fit.tbl_lazy <- pca_fit.ArrowObject # nolint: object_name_linter.
