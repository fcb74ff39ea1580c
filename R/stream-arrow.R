# Arrow tables, readers, datasets and queries, as pieces for `summarise_pieces()`.

#' @export
read_moments.ArrowObject <- function(x, options, call) {
  is_scanner <- inherits(x, "Scanner")
  x <- as_arrow_rows(x, "x", call)
  fields <- arrow_fields(arrow::infer_schema(x), call)
  plan <- plan_stream(arrow_header(fields), options, call)
  plan$check_batches <- is_scanner && !plan$strict
  classed <- intersect(names(fields$prototypes), plan$read)
  walk <- function(visit) {
    walk_arrow(x, plan, function(piece) visit(unclass_columns(piece, classed)), call)
  }
  summarise_pieces(walk, plan, call)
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
  state <- new.env(parent = emptyenv())
  # Text is only read until a piece has shown that it is not numbers.
  state$wanted <- c(plan$read, plan$text)
  if (is_query(x) && !is_row_wise(x)) {
    for (query in innermost_queries(x)) {
      needed <- source_columns(query, names(query$selected_columns))
      survey_source(query$.data, query, needed, plan$whole, call)
    }
    spool <- tempfile("ferropca")
    on.exit(unlink(spool, recursive = TRUE))
    x <- spool_query(x, state$wanted, spool)
  }
  query <- if (is_query(x)) x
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
  source <- if (is.null(query)) x else query$.data
  for (part in survey_source(source, query, state$needed, plan$whole, call)) {
    if (!is.null(part$paths)) {
      walk_files(part$source, part, function() state$needed, plan$piece_rows, consume, call)
    } else if (inherits(part$source, "ArrowTabular")) {
      table <- arrow::as_arrow_table(part$source)
      rows <- if (is.null(query)) max(nrow(table), 1) else plan$piece_rows
      for (start in seq(0, by = rows, length.out = ceiling(nrow(table) / rows))) {
        consume(function() table$Slice(start, min(rows, nrow(table) - start)))
      }
    } else {
      reader <- arrow::as_record_batch_reader(part$source)
      if (plan$check_batches) {
        reader <- refuse_lacking_batches(reader, plan$read, call)
      }
      walk_reader(reader, plan$piece_rows, consume)
    }
  }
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
