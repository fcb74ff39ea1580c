# Fitting a summary, and the tables that are fitted by way of one.

#' @rdname pca_moments
#' @export
pca_fit.ferropca_moments <- function(x, k = NULL, ...) {
  # nolint: object_name_linter.
  call <- environment()
  check_moments(x, "x", call)
  options <- stream_options(k, ..., call = call)
  earlier <- c(
    names(Filter(Negate(is.null), options[c("id", "weights", "na_codes")])),
    if (options$missing != "error") "missing"
  )
  if (length(earlier) > 0L) {
    abort_ferropca(
      c(
        "Can't apply {.arg {earlier}} to a summary, because its rows are gone.",
        i = "Give {cli::qty(earlier)}{?it/them} to {.fn pca_moments}."
      ),
      call = call
    )
  }
  fit_moments(x, options, call)
}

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
  options <- stream_options(k, ..., call = call)
  fit_moments(read_moments(x, options, call), options, call)
}

#' @rdname pca_streams
#' @export
pca_fit.arrow_dplyr_query <- pca_fit.ArrowObject # nolint: object_name_linter.

#' @rdname pca_streams
#' @export
pca_fit.tbl_lazy <- pca_fit.ArrowObject # nolint: object_name_linter.

is_stream <- function(x) {
  inherits(x, c("ArrowObject", "arrow_dplyr_query", "tbl_lazy"))
}

# `pca_fit(formula, data)` for data that `is_stream()`. The formula can only choose columns.
fit_stream_formula <- function(formula, data, k, ..., call) {
  options <- stream_options(k, ..., call = call)
  check_one_sided(formula, call)
  if (formula_computes(formula)) {
    abort_ferropca(
      c(
        "For data that is read in batches, a formula can only name columns.",
        i = "Compute new ones with {.fn dplyr::mutate} first."
      ),
      call = call
    )
  }
  check_installed("dplyr", "to select the columns of a formula", call)
  names <- if (inherits(data, "tbl_lazy")) colnames(data) else names(data)
  id <- names[locate_columns(options$id, names, length(names), "id", call)]
  reserved <- c(id, intersect(weights_name(options), names))
  header <- new_aside(stats::setNames(rep(list(numeric()), length(names)), names), 0L)
  terms <- stats::terms(formula, data = frame_columns(header, !names %in% reserved))
  chosen <- vapply(lapply(attr(terms, "term.labels"), str2lang), as.character, "")
  match_names(chosen, names, "data", call)
  options$id <- id
  data <- dplyr::select(dplyr::ungroup(data), dplyr::all_of(union(chosen, reserved)))
  if (isTRUE(weights_name(options) %in% chosen)) {
    # The formula makes a variable of the weights, so they are read from a copy.
    copy <- make.unique(c(names, "weights"), sep = "_")[length(names) + 1L]
    data <- dplyr::mutate(data, !!!stats::setNames(rlang::syms(options$weights), copy))
    options$weights <- copy
  }
  fit_moments(read_moments(data, options, call), options, call)
}

# As `fit_options()`, less what needs the rows more than once.
stream_options <- function(
  k,
  ...,
  missing = "error",
  robust = FALSE,
  scores = FALSE,
  call
) {
  check_choice(missing, missing_methods, "missing", call)
  check_flag(robust, "robust", call)
  check_flag(scores, "scores", call)
  refused <- c(
    if (!missing %in% c("error", "omit")) sprintf("missing = \"%s\"", missing),
    if (robust) "robust = TRUE"
  )
  if (length(refused) > 0L) {
    abort_ferropca(
      c(
        "Can't use {.code {refused}} here, because each row is seen only once.",
        i = if (!robust) "Use {.code missing = \"omit\"}, or fit the data in memory.",
        i = if (robust) "Fit the data, or a sample of it, in memory."
      ),
      call = call
    )
  }
  if (scores) {
    abort_ferropca(
      c(
        "Can't use {.code scores = TRUE} here, because the fit does not keep the rows.",
        i = "Use {.code predict(fit, data)}, which leaves the scores where the data is."
      ),
      call = call
    )
  }
  fit_options(k, ..., missing = missing, scores = FALSE, call = call)
}

fit_moments <- function(moments, options, call) {
  columns <- length(moments$means)
  if (moments$n == 0) {
    abort_no_rows(moments, call)
  }
  check_total_weight(moments$weight, call)
  options <- match_preprocessing(options, list(columns = columns, names = moments$names), call)
  found <- call_engine(
    engine_fit_moments,
    moments,
    options,
    table = moments,
    advice = fit_advice["constant"],
    recover = if (options$constant == "drop") "constant",
    call = call
  )
  if (inherits(found, "ferropca_failure")) {
    return(fit_varying_moments(moments, options, found$columns, call))
  }
  found$solver <- "moments"
  n <- if (moments$n > .Machine$integer.max) moments$n else as.integer(moments$n)
  new_ferropca(found, options, n, details = moments_details(moments), classical = FALSE)
}

abort_no_rows <- function(moments, call) {
  if (moments$omitted[1L] > 0) {
    abort_ferropca(
      "Every row has a missing value, so {.code missing = \"omit\"} leaves none.",
      class = "ferropca_too_few_observed",
      call = call
    )
  }
  abort_ferropca(
    "{.arg x} has no rows{if (moments$weighted) ' of positive weight' else ''}.",
    call = call
  )
}

fit_varying_moments <- function(moments, options, constant, call) {
  columns <- length(moments$means)
  announce_constants(moments$names, constant, columns, call)
  if (is.null(moments$names)) {
    stored <- setdiff_positions(seq_len(columns + length(moments$unused)), moments$unused)
    moments$unused <- sort(c(moments$unused, stored[constant]))
  }
  if (is.numeric(options$center)) {
    options$center <- options$center[-constant]
  }
  fit <- fit_moments(select_moments(moments, -constant), options, call)
  fit$details$dropped <- constant
  fit
}

announce_constants <- function(names, constant, columns, call) {
  if (length(constant) == columns) {
    abort_ferropca(
      "Every column is constant, so none would be left.",
      class = "ferropca_constant",
      call = call
    )
  }
  cli::cli_inform(
    "Dropped {length(constant)} constant column{?s}: {quote_names(names, constant)}.",
    class = c("ferropca_dropped", "ferropca_message")
  )
}

moments_details <- function(moments) {
  rows <- moments$omitted[1L]
  cells <- moments$omitted[2L]
  share <- cells / (moments$n + rows) / length(moments$means)
  list(
    id = moments$id,
    unused = moments$unused,
    na_codes = moments$na_codes,
    n_effective = if (moments$weighted) 1 / moments$concentration,
    missing = if (rows > 0) list(method = "omit", cells = cells, share = share, rows = rows)
  )
}
