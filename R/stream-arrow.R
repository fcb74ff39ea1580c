# Arrow tables, readers, datasets and queries, as pieces for `summarise_pieces()`.

#' @export
read_moments.ArrowObject <- function(x, options, call) {
  # nolint: object_name_linter.
  x <- as_arrow_rows(x, "x", call)
  fields <- arrow_fields(arrow::infer_schema(x), call)
  plan <- plan_stream(fields$names, fields$numeric, fields$text, options, call)
  summarise_pieces(function(visit) walk_arrow(x, plan, visit, call), plan, call)
}

#' @export
read_moments.arrow_dplyr_query <- read_moments.ArrowObject # nolint: object_name_linter.

as_arrow_rows <- function(x, arg, call) {
  check_installed("arrow", "to read Arrow data", call)
  if (inherits(x, "Scanner")) {
    return(x$ToRecordBatchReader())
  }
  if (!inherits(x, c("ArrowTabular", "Dataset", "RecordBatchReader", "arrow_dplyr_query"))) {
    abort_argument(x, "an Arrow table, dataset, reader or query", arg, call)
  }
  x
}

# Left to itself arrow reads ahead of a slower consumer, by gigabytes. So the source is read on
# demand, and a query that works row by row is applied to each piece.
walk_arrow <- function(x, plan, visit, call) {
  if (inherits(x, "arrow_dplyr_query") && !is_row_wise(x)) {
    check_query_files(x, call)
    x <- arrow::as_record_batch_reader(x)
  }
  query <- if (inherits(x, "arrow_dplyr_query")) x
  source <- if (is.null(query)) x else query$.data
  state <- new.env(parent = emptyenv())
  # Text is only read until a piece has shown that it is not numbers.
  state$wanted <- c(plan$read, plan$text)
  state$needed <- source_columns(query, state$wanted)
  take <- function(table) {
    piece <- apply_query(table, query, state$wanted)
    visit(piece)
    if (nrow(piece) > 0L && length(state$wanted) > length(plan$read)) {
      state$wanted <- plan$read
      state$needed <- source_columns(query, plan$read)
    }
  }
  # The pieces are passed as promises, so that nothing refers to them when memory is reclaimed.
  reclaim <- arrow_reclaimer()
  consume <- function(table) {
    take(table())
    reclaim()
  }
  if (inherits(source, "FileSystemDataset")) {
    files <- survey_files(source, query, state$needed, call)
    walk_files(source, files, function() state$needed, plan$piece_rows, consume, call)
  } else if (inherits(source, "ArrowTabular")) {
    rows <- if (is.null(query)) max(nrow(source), 1) else plan$piece_rows
    table <- arrow::as_arrow_table(source)
    for (start in seq(0, by = rows, length.out = ceiling(nrow(table) / rows))) {
      consume(function() table$Slice(start, min(rows, nrow(table) - start)))
    }
  } else {
    walk_reader(arrow::as_record_batch_reader(source), plan$piece_rows, consume)
  }
}

# Whether a query only filters, selects and computes columns, from those of its source.
is_row_wise <- function(query) {
  steps <- unclass(query)[c("aggregations", "join", "union_all", "head", "tail")]
  !inherits(query$.data, "arrow_dplyr_query") &&
    all(vapply(steps, is.null, NA)) &&
    all(source_columns(query, names(query$selected_columns)) %in% names(query$.data$schema))
}

apply_query <- function(table, query, wanted) {
  if (is.null(query)) {
    return(table)
  }
  columns <- query$selected_columns[wanted]
  copied <- vapply(columns, function(expression) expression$field_name, "")
  if (!is_filtered(query) && all(nzchar(copied))) {
    return(table$SelectColumns(match(copied, names(table)) - 1L)$RenameColumns(wanted))
  }
  arrow::Scanner$create(table, projection = columns, filter = query$filtered_rows)$ToTable()
}

# R does not see the memory behind Arrow objects, and so does not hurry to free it. This returns a
# function that collects garbage once enough has built up, fully only if a quick pass fails.
arrow_reclaimer <- function(allowance = 1e8) {
  pool <- arrow::default_memory_pool()
  state <- new.env(parent = emptyenv())
  state$floor <- pool$bytes_allocated
  is_over <- function() pool$bytes_allocated - state$floor > allowance
  function() {
    if (is_over()) {
      gc(verbose = FALSE, full = FALSE)
    }
    if (is_over()) {
      gc(verbose = FALSE)
      state$floor <- pool$bytes_allocated
    }
    state$floor <- min(state$floor, pool$bytes_allocated)
  }
}
