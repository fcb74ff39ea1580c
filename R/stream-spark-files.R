# The files behind a Spark table. Spark reads a column that one of them lacks as nulls, so its rows
# would be omitted as if they had gaps.

# Fails if a file lacks a column that `frame` reads, and that another file has.
check_spark_files <- function(frame, call) {
  session <- sparklyr::spark_session(sparklyr::spark_connection(frame))
  # Spark's plans are not a stable interface, and the files of a cached table may be gone.
  scans <- tryCatch(lapply(file_scans(frame, session), survey_scan, session), error = function(e) {
    NULL
  })
  for (scan in scans) {
    for (column in seq_along(scan$needed)) {
      has <- vapply(scan$has, `[`, NA, column)
      if (any(has) && !all(has)) {
        problem <- cli::format_inline("lacks {quote_names(scan$needed[column])}")
        abort_unlike_files(scan$paths[!has][1L], scan$paths[has][1L], problem, call)
      }
    }
  }
}

# Calls each method, which takes no arguments, on the result of the last.
invoke_each <- function(object, ...) {
  Reduce(sparklyr::invoke, c(...), object)
}

java_class <- function(object) {
  invoke_each(object, "getClass", "getSimpleName")
}

# sparklyr makes a list of some kinds of Scala sequence, and not of others.
scala_items <- function(items) {
  if (!inherits(items, "spark_jobj")) {
    return(items)
  }
  lapply(
    seq_len(sparklyr::invoke(items, "size")) - 1L,
    sparklyr::invoke,
    jobj = items,
    method = "apply"
  )
}

# The steps that would read files, if nothing were cached.
file_scans <- function(frame, session) {
  state <- sparklyr::invoke(session, "sessionState")
  query <- invoke_each(frame, "queryExecution", "analyzed")
  query <- sparklyr::invoke(sparklyr::invoke(state, "optimizer"), "execute", query)
  plans <- sparklyr::invoke(sparklyr::invoke(state, "planner"), "plan", query)
  leaves <- scala_items(invoke_each(plans, "next", "collectLeaves"))
  Filter(function(leaf) java_class(leaf) == "FileSourceScanExec", leaves)
}

# The `paths` that a scan reads, the columns `needed` from them, and which of those each file `has`.
survey_scan <- function(scan, session) {
  relation <- sparklyr::invoke(scan, "relation")
  # In other formats, such as JSON, leaving a column out is a way to store nulls.
  formats <- c(ParquetFileFormat = "parquet", OrcFileFormat = "orc", CSVFileFormat = "csv")
  format <- unname(formats[java_class(sparklyr::invoke(relation, "fileFormat"))])
  if (is.na(format)) {
    return(NULL)
  }
  field_names <- function(...) unlist(invoke_each(..., "fieldNames"))
  needed <- field_names(scan, "requiredSchema")
  declared <- field_names(relation, "dataSchema")
  parts <- lapply(
    scala_items(invoke_each(scan, "inputRDD", "filePartitions")),
    sparklyr::invoke,
    "files"
  )
  paths <- unique(vapply(unlist(parts, recursive = FALSE), invoke_each, "", "toPath", "toString"))
  reader <- sparklyr::invoke(sparklyr::invoke(session, "read"), "format", format)
  options <- as.list(sparklyr::invoke(relation, "options"))
  options <- options[!tolower(names(options)) %in% c("path", "paths", "inferschema")]
  for (name in names(options)) {
    sparklyr::invoke(reader, "option", name, options[[name]])
  }
  has <- lapply(paths, function(path) {
    # Spark reads a path as a pattern.
    pattern <- gsub("([][{}*?\\\\])", "\\\\\\1", path)
    stored <- field_names(sparklyr::invoke(reader, "load", pattern), "schema")
    # The columns of text are matched by position, and a file with none has no rows.
    if (format == "csv") {
      stored <- if (length(stored) > 0L) utils::head(declared, length(stored)) else declared
    }
    tolower(needed) %in% tolower(stored)
  })
  list(paths = paths, needed = needed, has = has)
}
