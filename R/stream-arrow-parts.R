# What reading Arrow data in memory and in files share.

# A schema's `names` and type `formats`, and which fields are `numeric` or `text`. Asking arrow for
# each field in turn would take seconds on a wide table.
arrow_fields <- function(schema, call) {
  fields <- call_engine(engine_arrow_fields, schema$export_to_c, call = call)
  c(fields, list(names = names(schema), text = grepl("^(dictionary )?v?[uU]$", fields$formats)))
}

# The columns of a query's source that it takes to make the `wanted` ones.
source_columns <- function(query, wanted) {
  if (is.null(query)) {
    return(wanted)
  }
  expressions <- c(query$selected_columns[wanted], if (is_filtered(query)) query$filtered_rows)
  unique(unlist(lapply(expressions, function(expression) expression$field_names_in_expression())))
}

is_filtered <- function(query) {
  !is.null(query) && !isTRUE(query$filtered_rows)
}

# Calls `consume()` with functions that each give a table of about `rows` of the reader's rows.
walk_reader <- function(reader, rows, consume) {
  state <- new.env(parent = emptyenv())
  gather <- function() {
    batches <- list()
    held <- 0
    while (held < rows && length(batches) < 1000L) {
      batch <- reader$read_next_batch()
      if (is.null(batch)) {
        state$finished <- TRUE
        break
      }
      batches[[length(batches) + 1L]] <- batch
      held <- held + batch$num_rows
    }
    arrow::RecordBatchReader$create(batches = batches, schema = reader$schema)$read_table()
  }
  while (is.null(state$finished)) {
    consume(gather)
  }
}
