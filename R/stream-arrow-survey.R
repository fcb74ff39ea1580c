# The files behind Arrow data, and whether they agree.

open_file <- function(dataset, path) {
  arrow::FileSystemDatasetFactory$create(dataset$filesystem, paths = path, format = dataset$format)
}

with_file_errors <- function(expression, path, call) {
  with_source_errors(expression, "Can't read {.file {path}}.", call, list2env(list(path = path)))
}

# The sources that `x` is made of, none of them a union or a query.
arrow_leaves <- function(x) {
  parts <- if (is_query(x)) {
    lapply(innermost_queries(x), function(query) query$.data)
  } else if (inherits(x, "UnionDataset")) {
    x$children
  } else {
    return(list(x))
  }
  unlist(lapply(parts, arrow_leaves), recursive = FALSE)
}

# A list with each leaf as `source`, and what `survey_files()` finds of it if it has files. The
# columns `needed` are the source's, and `whole` is as in a plan.
survey_source <- function(source, query, needed, whole, call) {
  survey <- function(leaf) {
    files <- if (inherits(leaf, "FileSystemDataset")) survey_files(leaf, query, needed, whole, call)
    c(list(source = leaf), files)
  }
  parts <- Filter(
    function(part) !identical(part$paths, character()),
    lapply(arrow_leaves(source), survey)
  )
  # A union gives each of its datasets the columns of all.
  for (part in parts) {
    for (other in parts) {
      lacking <- setdiff(part$absent, other$absent)
      if (length(lacking) > 0L) {
        problem <- cli::format_inline("lacks {quote_names(lacking)}")
        abort_unlike_files(part$paths[1L], other$paths[1L] %||% "another dataset", problem, call)
      }
    }
  }
  parts
}

# The `paths` that hold rows of a query; the `partitions`, a table of the values that the dataset
# gives each for columns that are not stored; those of them that are `absent`, having no value; and
# the `fields` that each file stores.
survey_files <- function(dataset, query, needed, whole, call) {
  paths <- dataset$files
  fields <- check_files(dataset, query, needed, whole, call)
  virtual <- if (length(paths) > 0L) setdiff(intersect(needed, names(dataset)), fields[[1L]]$names)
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
    absent = Filter(function(name) found[[name]]$null_count == nrow(found), virtual),
    partitions = found[virtual]$Take(rows[!is.na(rows)] - 1L)
  )
}

# arrow takes a dataset's columns from its first file. It reads those that another lacks as nulls,
# and ignores those that it adds. Returns each file's fields.
check_files <- function(dataset, query, needed, whole, call) {
  paths <- dataset$files
  fields <- lapply(paths, function(path) {
    arrow_fields(with_file_errors(open_file(dataset, path)$Inspect(), path, call), call)
  })
  declared <- arrow_fields(dataset$schema, call)
  if (!is.null(query)) {
    whole <- whole && all(declared$names %in% source_columns(query, names(query$selected_columns)))
  }
  # The types in a text file are only guesses, and arrow checks each value as it converts it.
  typed <- dataset$format$type %in% c("parquet", "ipc")
  for (file in which(!duplicated(fields))[-1L]) {
    problem <- compare_fields(fields[[file]], fields[[1L]], declared, needed, whole, typed)
    if (length(problem) > 0L) {
      abort_unlike_files(paths[file], paths[1L], problem[1L], call)
    }
  }
  fields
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
    !fields$extensions[match(shared, fields$names)] &
    (format_in(declared) == "g" | is_integer_in(fields) & is_integer_in(declared))
  differs <- format_in(fields) != format_in(first) & format_in(fields) != "n"
  retyped <- shared[differs & !lossless & (is_numeric_in(fields) | is_numeric_in(declared))]
  c(
    if (length(lacking) > 0L) cli::format_inline("lacks {quote_names(lacking)}"),
    if (length(extra) > 0L) cli::format_inline("has {quote_names(extra)}"),
    if (length(retyped) > 0L) cli::format_inline("has another type for {quote_names(retyped)}")
  )
}
