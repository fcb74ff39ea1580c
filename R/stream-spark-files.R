# The files behind a Spark table, as far as Spark's public interface shows them.

# Fails if the omitted rows may be those of a file that lacks a variable.
check_spark_files <- function(source, moments, call) {
  columns <- gappy_columns(moments)
  if (length(columns) == 0L) {
    return(invisible())
  }
  files <- with_source_errors(spark_files(source$frame), "Can't check the files of {.arg x}.", call)
  # Spark ignores the case of a name.
  has <- vapply(
    files,
    function(stored) tolower(moments$names) %in% tolower(stored),
    logical(length(moments$names))
  )
  has <- matrix(has, length(moments$names))
  for (column in columns) {
    # A file that shares no variable with those that have this one is of another table in a join.
    related <- rowSums(has[, has[column, ], drop = FALSE]) > 0
    lacking <- which(!has[column, ] & colSums(has[related, , drop = FALSE]) > 0)
    if (length(lacking) > 0L) {
      problem <- cli::format_inline("lacks {quote_names(moments$names, column)}")
      abort_unlike_files(names(files)[lacking[1L]], names(files)[has[column, ]][1L], problem, call)
    }
  }
  # The rest were computed or renamed, or are in files that could not be compared.
  check_runs(moments, call, columns[rowSums(has)[columns] == 0 | !all(colSums(has) > 0)])
}

# The columns of each file, by its path. A cached table shows no files, and only Parquet and ORC
# files state their columns.
spark_files <- function(frame) {
  connection <- sparklyr::spark_connection(frame)
  session <- sparklyr::spark_session(connection)
  settings <- sparklyr::invoke(sparklyr::spark_context(connection), "hadoopConfiguration")
  columns_of <- function(uri) {
    path <- sparklyr::invoke_new(connection, "java.net.URI", uri)
    path <- sparklyr::invoke_new(connection, "org.apache.hadoop.fs.Path", path)
    file <- sparklyr::invoke(sparklyr::invoke(path, "getFileSystem", settings), "open", path)
    on.exit(sparklyr::invoke(file, "close"))
    magic <- intToUtf8(pmax(vapply(1:3, function(byte) sparklyr::invoke(file, "read"), 0), 1))
    format <- unname(c(PAR = "parquet", ORC = "orc")[magic])
    if (!is.na(format)) {
      reader <- sparklyr::invoke(sparklyr::invoke(session, "read"), "format", format)
      # Spark reads a path as a pattern.
      pattern <- gsub("([][{}*?\\\\])", "\\\\\\1", sparklyr::invoke(path, "toString"))
      unlist(sparklyr::invoke(sparklyr::invoke(reader, "load", pattern), "columns"))
    }
  }
  uris <- as.character(unlist(sparklyr::invoke(frame, "inputFiles")))
  stats::setNames(lapply(uris, columns_of), vapply(uris, utils::URLdecode, ""))
}
