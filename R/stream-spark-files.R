# The files behind a Spark table. `Dataset.inputFiles` shows none once a table is cached, and does
# not say which are read, so they are taken from the plan that Spark would run without its cache.

# Fails if the missing values of a variable may be those of a file that lacks a column.
check_spark_files <- function(source, moments, call) {
  gappy <- moments$names[moments$ledger["gaps", ] > 0 & !empty_in(moments)]
  if (length(gappy) == 0L) {
    return(invisible())
  }
  scans <- with_source_errors(
    {
      frame <- select_expressions(source$frame, source$columns[match(gappy, source$names)])
      lapply(file_scans(frame), survey_scan)
    },
    c(
      "Can't check that every file of {.arg x} has {quote_names(names)}.",
      i = "To go on without the check, leave out the incomplete rows with {.fn dplyr::filter}."
    ),
    call,
    list2env(list(names = gappy))
  )
  for (lacks in scans) {
    for (path in names(Filter(length, lacks))) {
      column <- lacks[[path]][1L]
      others <- names(Filter(function(absent) !column %in% absent, lacks))
      problem <- cli::format_inline("lacks {quote_names(column)}")
      abort_unlike_files(path, c(others, "the table")[1L], problem, call)
    }
  }
}

select_expressions <- function(frame, expressions) {
  sparklyr::invoke(frame, "selectExpr", as.list(expressions))
}

# Calls each method on the result of the last, within the JVM. One with arguments is a list.
invoke_each <- function(object, ...) {
  rlang::exec(sparklyr::invoke, object, "%>%", !!!lapply(list(...), as.list))
}

# The items of the Scala sequence that those methods give. What sparklyr makes of a whole one
# depends on the version of Scala.
scala_items <- function(object, ...) {
  lapply(seq_len(invoke_each(object, ..., "size")) - 1L, function(item) {
    invoke_each(object, ..., list("apply", item))
  })
}

java_class <- function(object, ...) {
  invoke_each(object, ..., "getClass", "getSimpleName")
}

# The steps that would read files, if nothing were cached.
file_scans <- function(frame) {
  state <- invoke_each(frame, "sparkSession", "sessionState")
  query <- invoke_each(frame, "queryExecution", "analyzed")
  query <- invoke_each(state, "optimizer", list("execute", query))
  plan <- invoke_each(state, "planner", list("plan", query), "next")
  Filter(
    function(leaf) java_class(leaf) == "FileSourceScanExec",
    scala_items(plan, "collectLeaves")
  )
}

# For each file of a scan, by its path, the columns that are read from it and that it lacks.
survey_scan <- function(scan) {
  # In other formats, such as JSON, leaving a column out is a way to store nulls.
  formats <- c(ParquetFileFormat = "parquet", OrcFileFormat = "orc", CSVFileFormat = "csv")
  format <- unname(formats[java_class(scan, "relation", "fileFormat")])
  field_names <- function(...) as.character(unlist(invoke_each(..., "fieldNames")))
  declared <- field_names(scan, "relation", "dataSchema")
  needed <- setdiff(intersect(field_names(scan, "requiredSchema"), declared), never_null(scan))
  if (is.na(format) || length(needed) == 0L) {
    return(list())
  }
  reader <- scan_reader(scan, format)
  lapply(rlang::set_names(scan_paths(scan)), function(path) {
    # Spark reads a path as a pattern.
    pattern <- gsub("([][{}*?\\\\])", "\\\\\\1", path)
    stored <- field_names(reader, list("load", pattern), "schema")
    # The columns of text are matched by position, and a file with none has no rows.
    if (format == "csv") {
      stored <- if (length(stored) > 0L) utils::head(declared, length(stored)) else declared
    }
    # Spark ignores the case of a name.
    needed[!tolower(needed) %in% tolower(stored)]
  })
}

# The columns whose nulls the query itself filters out.
never_null <- function(scan) {
  filters <- Filter(
    function(test) java_class(test) == "IsNotNull",
    scala_items(scan, "dataFilters")
  )
  filters <- Filter(function(test) java_class(test, "child") == "AttributeReference", filters)
  vapply(filters, invoke_each, "", "child", "name")
}

scan_paths <- function(scan) {
  parts <- scala_items(scan, "inputRDD", "filePartitions")
  files <- unlist(lapply(parts, sparklyr::invoke, "files"), recursive = FALSE)
  uris <- unique(vapply(files, invoke_each, "", "filePath", "toString"))
  new <- function(...) sparklyr::invoke_new(sparklyr::spark_connection(scan), ...)
  decode <- function(uri) {
    sparklyr::invoke(new("org.apache.hadoop.fs.Path", new("java.net.URI", uri)), "toString")
  }
  vapply(uris, decode, "", USE.NAMES = FALSE)
}

# A reader of single files, with the scan's options, such as its separator.
scan_reader <- function(scan, format) {
  reader <- invoke_each(scan, "relation", "sparkSession", "read", list("format", format))
  for (name in unlist(scala_items(scan, "relation", "options", "keysIterator", "toList"))) {
    if (!tolower(name) %in% c("path", "paths", "basepath", "inferschema")) {
      value <- invoke_each(scan, "relation", "options", list("apply", name))
      sparklyr::invoke(reader, "option", name, value)
    }
  }
  reader
}
