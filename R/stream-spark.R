# Spark tables: each partition is summarised on its executor, and the summaries are merged.

#' @export
read_moments.tbl_spark <- function(x, options, call) {
  source <- describe_spark(x, "x", call)
  check_installed("arrow", "to send a Spark table's rows to R", call)
  plan <- plan_stream(source$header, options, call)
  texts <- with_source_errors(
    summarise_partitions(source, plan),
    c(
      "Spark could not summarise all of {.arg x}.",
      i = "Each executor needs R with {.pkg arrow} and {.pkg ferropca}, and each partition must be
        under 2 GB. See {.code ?pca_streams}, and {.fn sparklyr::spark_log} for the cause."
    ),
    call
  )
  moments <- merge_reports(texts, plan, call)
  check_spark_files(source, moments, call)
  moments
}

# A Spark table, as `number_sql()` describes it, with the `names` and `header` of its columns. Its
# `frame` calls them by plain aliases, so that no name has to be quoted.
describe_spark <- function(x, arg, call) {
  if (inherits(x, "tbl_pyspark")) {
    abort_ferropca(
      c(
        "Can't read {.arg {arg}} through Spark Connect, which gives no access to Spark's JVM.",
        i = "Connect without it, or write the table to Parquet and use {.fn arrow::open_dataset}."
      ),
      class = "ferropca_source",
      call = call
    )
  }
  check_installed(c("sparklyr", "DBI"), "to read a Spark table", call)
  with_source_errors(
    {
      frame <- sparklyr::spark_dataframe(x)
      schema <- sparklyr::sdf_schema(frame)
      aliases <- paste0("c", seq_along(schema))
      frame <- sparklyr::invoke(frame, "toDF", as.list(aliases))
    },
    "Can't read {.arg {arg}}.",
    call
  )
  types <- vapply(schema, function(field) as.character(field$type)[1L], "", USE.NAMES = FALSE)
  list(
    frame = frame,
    names = names(schema),
    header = new_header(
      names(schema),
      numeric = grepl("^(Boolean|Byte|Short|Integer|Long|Float|Double|Decimal|Null)Type", types),
      text = grepl("^(String|Char|Varchar)Type", types)
    ),
    columns = aliases,
    casts = rep("CAST(%s AS DOUBLE)", length(types)),
    single = types == "FloatType"
  )
}

# How many summaries one process merges: about 250 MB of them.
merge_fan_in <- function(columns) {
  max(2, 2.5e8 %/% (8 * columns^2 + 1e3))
}

# The reports of the executors, few enough for the driver to hold.
summarise_partitions <- function(source, plan) {
  # The low 33 bits of that number count the rows of a partition.
  text <- "IF((monotonically_increasing_id() & 8589934591) < %2$d, %1$s, NULL) AS %1$s"
  read <- match(plan$read, source$names)
  frame <- select_expressions(
    source$frame,
    c(
      paste0(number_sql(source, read, plan$na_codes), " AS n", seq_along(read)),
      sprintf(text, source$columns[match(plan$text, source$names)], text_sample_rows)
    )
  )
  state <- new.env(parent = emptyenv())
  on.exit(try(release_spark(sparklyr::spark_connection(frame), state), silent = TRUE))
  reports <- run_on_executors(frame, "summarise_partition", plan, state)
  fan_in <- merge_fan_in(plan$columns)
  repeat {
    count <- sparklyr::invoke(reports, "count")
    if (count <= fan_in) {
      return(sparklyr::sdf_collect(reports, arrow = FALSE)$report)
    }
    groups <- sparklyr::invoke(reports, "repartition", as.integer(ceiling(count / fan_in)))
    reports <- run_on_executors(groups, "merge_partition", plan, state)
  }
}

# A cached frame with one report for each partition that has rows. `state` notes what to release.
run_on_executors <- function(frame, step, plan, state) {
  views <- paste0(basename(tempfile("ferropca_")), c("_rows", "_reports"))
  state$views <- c(state$views, views)
  task <- utils::removeSource(executor_task)
  environment(task) <- baseenv()
  reports <- sparklyr::spark_apply(
    sparklyr::sdf_register(frame, views[1L]),
    task,
    columns = c(report = "character"),
    memory = FALSE,
    name = views[2L],
    context = executor_job(step, plan),
    arrow = TRUE,
    # sparklyr sends a partition whole in any case. As one batch, it gives one summary.
    arrow_max_records_per_batch = .Machine$integer.max
  )
  reports <- sparklyr::invoke(sparklyr::spark_dataframe(reports), "persist")
  state$cached <- c(state$cached, list(reports))
  reports
}

release_spark <- function(connection, state) {
  for (frame in state$cached) {
    sparklyr::invoke(frame, "unpersist")
  }
  catalog <- sparklyr::invoke(sparklyr::spark_session(connection), "catalog")
  for (view in state$views) {
    sparklyr::invoke(catalog, "dropTempView", view)
  }
}

executor_job <- function(step, plan) {
  list(package = "ferropca", version = getNamespaceVersion("ferropca"), step = step, plan = plan)
}

# This is sent to the executors, where it has only base R. A report that starts with "!" says why
# the package could not be used there.
executor_task <- function(rows, job) {
  package <- tryCatch(loadNamespace(job$package), error = conditionMessage)
  report <- if (is.character(package)) {
    paste0("!", package)
  } else if (getNamespaceVersion(package) != job$version) {
    paste0("!It has version ", getNamespaceVersion(package), ", not ", job$version, ".")
  } else {
    package$encode_report(package[[job$step]](rows, job$plan))
  }
  data.frame(report = report)
}

summarise_partition <- function(rows, plan) {
  # Spark runs a task on each core.
  rlang::local_options(ferropca.threads = 1, ferropca.progress = FALSE)
  names(rows) <- c(plan$read, plan$text)
  moments <- summarise_piece(rows, plan, NA, NULL)
  check_no_gap(moments, FALSE, NULL)
  moments
}

merge_partition <- function(rows, plan) {
  rlang::local_options(ferropca.threads = 1, ferropca.progress = FALSE)
  # A shuffle delivers the reports in any order, and the order decides the last bits.
  merge_reports(sort(rows[[1L]], method = "radix"), plan, NULL)
}

# A summary, or the error that stopped `moments` from being made, as text with two letters a byte.
encode_report <- function(moments) {
  report <- tryCatch(
    {
      upper <- upper.tri(moments$factor, diag = TRUE)
      list(
        moments = moments[names(moments) != "factor"],
        upper = moments$factor[upper],
        shape = dim(upper)
      )
    },
    ferropca_error = function(error) {
      list(message = c(error$message, error$body), class = class(error))
    }
  )
  bytes <- as.integer(serialize(report, NULL))
  rawToChar(as.raw(rbind(bytes %/% 16L, bytes %% 16L) + 65L))
}

decode_report <- function(text, call) {
  if (startsWith(text, "!")) {
    abort_ferropca(
      c(
        "A Spark executor can't load {.pkg ferropca}.",
        x = "{substring(text, 2L)}",
        i = "Install this version on every executor, or let sparklyr copy it there by connecting
          with {.code config$sparklyr.apply.packages <- TRUE}."
      ),
      class = "ferropca_not_installed",
      call = call
    )
  }
  halves <- matrix(as.integer(charToRaw(text)) - 65L, 2L)
  report <- unserialize(as.raw(16L * halves[1L, ] + halves[2L, ]))
  if (is.null(report$moments)) {
    own <- grep("^ferropca_", report$class, value = TRUE)
    rlang::abort(report$message, class = own, call = call, use_cli_format = TRUE)
  }
  factor <- array(0, report$shape)
  factor[upper.tri(factor, diag = TRUE)] <- report$upper
  structure(c(report$moments, list(factor = factor)), class = "ferropca_moments")
}

merge_reports <- function(texts, plan, call) {
  moments <- merge_moments(c(list(empty_moments(plan)), lapply(texts, decode_report, call)), call)
  check_no_gap(moments, FALSE, call)
  moments
}
