# The files of an Arrow dataset: checking that they agree, and reading them one at a time.

open_file <- function(dataset, path) {
  arrow::FileSystemDatasetFactory$create(dataset$filesystem, paths = path, format = dataset$format)
}

with_file_errors <- function(expression, path, call) {
  with_source_errors(expression, "Can't read {.file {path}}.", call, list2env(list(path = path)))
}

# The `paths` that hold rows of a query; the `partitions`, a table of the values that the dataset
# gives each for columns that are not stored; and the `fields` that each stores.
survey_files <- function(dataset, query, needed, call) {
  paths <- dataset$files
  fields <- check_files(dataset, query, needed, call)
  virtual <- if (length(paths) > 0L) setdiff(needed, fields[[1L]]$names)
  if (length(virtual) == 0L) {
    return(list(paths = paths, fields = fields))
  }
  check_installed("dplyr", "to read partition columns", call)
  # arrow does not show a file's partition to R, but a query can ask. This one also prunes them.
  lookup <- dplyr::select(dataset, dplyr::all_of(virtual))
  if (is_filtered(query)) {
    lookup$filtered_rows <- query$filtered_rows
  }
  label <- make.unique(c(virtual, "path"))[length(virtual) + 1L]
  lookup <- dplyr::mutate(lookup, !!!stats::setNames(list(quote(add_filename())), label))
  found <- dplyr::compute(dplyr::distinct(lookup))
  rows <- match(paths, as.vector(found[[label]]))
  list(
    paths = paths[!is.na(rows)],
    fields = fields[!is.na(rows)],
    partitions = found[virtual]$Take(rows[!is.na(rows)] - 1L)
  )
}

check_query_files <- function(query, call) {
  while (inherits(query$.data, "arrow_dplyr_query")) {
    query <- query$.data
  }
  if (inherits(query$.data, "FileSystemDataset")) {
    check_files(query$.data, query, source_columns(query, names(query$selected_columns)), call)
  }
}

# arrow takes a dataset's columns from its first file. It reads those that another lacks as nulls,
# and ignores those that it adds. Returns each file's fields.
check_files <- function(dataset, query, needed, call) {
  paths <- dataset$files
  fields <- lapply(paths, function(path) {
    arrow_fields(with_file_errors(open_file(dataset, path)$Inspect(), path, call), call)
  })
  declared <- arrow_fields(dataset$schema, call)
  selected <- is.null(query) ||
    all(declared$names %in% source_columns(query, names(query$selected_columns)))
  # The types in a text file are only guesses, and arrow checks each value as it converts it.
  typed <- dataset$format$type %in% c("parquet", "ipc")
  for (file in which(!duplicated(fields))[-1L]) {
    problem <- compare_fields(fields[[file]], fields[[1L]], declared, needed, selected, typed)
    if (length(problem) > 0L) {
      abort_unlike_files(paths[file], paths[1L], problem[1L], call)
    }
  }
  fields
}

abort_unlike_files <- function(path, other, problem, call) {
  abort_ferropca(
    c(
      "The files of {.arg x} do not have the same columns.",
      x = "Unlike {.file {other}}, {.file {path}} {problem}.",
      i = "Rewrite the file, or use {.fn dplyr::select} to keep the columns that agree."
    ),
    class = "ferropca_schema",
    call = call
  )
}

# How a file differs from the first in ways that would change a fit. With `whole`, every numeric
# column counts, and not just the `needed` ones.
compare_fields <- function(fields, first, declared, needed, whole, typed) {
  lacking <- setdiff(intersect(needed, first$names), fields$names)
  counts <- fields$names %in% needed | whole & fields$numeric
  extra <- setdiff(fields$names[counts], first$names)
  shared <- if (typed) intersect(intersect(needed, first$names), fields$names)
  format_in <- function(fields) fields$formats[match(shared, fields$names)]
  is_numeric_in <- function(fields) fields$numeric[match(shared, fields$names)]
  is_integer_in <- function(fields) grepl("^[csilCSIL]$", format_in(fields))
  # Any number may become a double, and a cast between integers fails unless it is exact.
  lossless <- is_numeric_in(fields) &
    (format_in(declared) == "g" | is_integer_in(fields) & is_integer_in(declared))
  differs <- format_in(fields) != format_in(first) & format_in(fields) != "n"
  retyped <- shared[differs & !lossless & (is_numeric_in(fields) | is_numeric_in(declared))]
  c(
    if (length(lacking) > 0L) cli::format_inline("lacks {quote_names(lacking)}"),
    if (length(extra) > 0L) cli::format_inline("has {quote_names(extra)}"),
    if (length(retyped) > 0L) cli::format_inline("has another type for {quote_names(retyped)}")
  )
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
