# Reading Arrow's readers and files a piece at a time.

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

# As `walk_reader()`, for the files that `survey_files()` found. `needed()` gives the columns.
walk_files <- function(dataset, files, needed, rows, consume, call) {
  schema <- dataset$schema
  declared <- arrow_fields(schema, call)
  walk_stored <- list(parquet = walk_parquet, ipc = walk_feather)[[dataset$format$type]]
  for (file in seq_along(files$paths)) {
    path <- files$paths[file]
    fields <- files$fields[[file]]
    # One column at least must be read, to count the rows.
    stored <- function() {
      names <- intersect(needed(), fields$names)
      if (length(names) > 0L) names else intersect(fields$names, declared$names)[1L]
    }
    complete <- function(table) {
      force(table)
      consume(function() add_partition(table(), files$partitions, file))
    }
    with_file_errors(
      if (!is.null(walk_stored) && has_declared_types(fields, declared, stored())) {
        walk_stored(dataset$filesystem$OpenInputFile(path), fields, stored, rows, complete)
      } else {
        walk_reader(scan_file(dataset, path, schema, stored()), rows, complete)
      },
      path,
      call
    )
  }
}

# Whether the columns can be read as they are stored. Parquet numbers its leaves, not its fields.
has_declared_types <- function(fields, declared, names) {
  format_in <- function(fields) fields$formats[match(names, fields$names)]
  !any(startsWith(fields$formats, "+")) && identical(format_in(fields), format_in(declared))
}

add_partition <- function(table, partitions, file) {
  for (name in names(partitions)) {
    table[[name]] <- partitions[[name]]$Take(rep.int(file - 1L, nrow(table)))
  }
  table
}

scan_file <- function(dataset, path, schema, columns) {
  # Buffering ahead would hold the whole file.
  options <- if (dataset$format$type == "parquet") {
    arrow::FragmentScanOptions$create("parquet", pre_buffer = FALSE)
  }
  file <- open_file(dataset, path)$Finish(schema)
  arrow::Scanner$create(file, columns, fragment_scan_options = options)$ToRecordBatchReader()
}

walk_feather <- function(file, fields, stored, rows, consume) {
  on.exit(file$close())
  batches <- arrow::RecordBatchFileReader$create(file)
  state <- new.env(parent = emptyenv())
  state$read <- 0L
  columns <- match(stored(), fields$names)
  read_next_batch <- function() {
    if (state$read < batches$num_record_batches) {
      state$read <- state$read + 1L
      batches$get_batch(state$read - 1L)$SelectColumns(columns - 1L)
    }
  }
  # A batch is read whole, so one with few of its columns in use counts for more.
  rows <- rows * length(columns) / length(fields$names)
  reader <- list(schema = batches$schema[columns], read_next_batch = read_next_batch)
  walk_reader(reader, rows, consume)
}

walk_parquet <- function(file, fields, stored, rows, consume) {
  on.exit(file$close())
  reader <- arrow::ParquetFileReader$create(file)
  groups <- seq_len(reader$num_row_groups) - 1L
  group_rows <- max(1, reader$num_rows / max(1, length(groups)))
  for (together in split(groups, groups %/% max(1, rows %/% group_rows))) {
    consume(function() {
      read_row_groups(reader, together, match(stored(), fields$names) - 1L, group_rows / rows)
    })
  }
}

# arrow holds the stored bytes beside the decoded ones, so a group that is `size` times as large as
# a piece should be is read a few columns at a time.
read_row_groups <- function(reader, groups, columns, size) {
  # The reader keeps the bytes of its last read until the next.
  on.exit(reader$ReadRowGroups(groups, integer()))
  if (size <= 2) {
    return(reader$ReadRowGroups(groups, columns))
  }
  width <- max(ceiling(length(columns) / size), arrow::cpu_count())
  blocks <- unname(split(columns, (seq_along(columns) - 1L) %/% width))
  do.call(cbind, lapply(blocks, function(block) reader$ReadRowGroups(groups, block)))
}
