test_that("an executor's report carries a summary, an error, or why the package is absent", {
  names <- names(USArrests)
  plan <- plan_stream(
    new_header(names, rep(TRUE, 4), rep(FALSE, 4)),
    fit_options(call = NULL),
    NULL
  )
  job <- executor_job("summarise_partition", plan)
  run <- function(rows, ...) executor_task(rows, utils::modifyList(job, list(...)))$report
  reports <- data.frame(report = vapply(uneven_parts(USArrests)[-1], run, ""))
  moments <- decode_report(run(reports, step = "merge_partition"), NULL)
  expect_as_in_memory(pca_fit(moments), pca_fit(USArrests))

  reports$report[2] <- run(transform(USArrests, Rape = NA))
  expect_ferropca_error(
    decode_report(run(reports, step = "merge_partition"), NULL),
    "A row of column `Rape` is miss"
  )
  expect_ferropca_error(
    decode_report(run(USArrests, package = "absent"), NULL),
    "executor can't load"
  )
  expect_ferropca_error(decode_report(run(USArrests, version = "0.0.1"), NULL), "not 0.0.1")
})

test_that("Spark Connect is refused by name", {
  table <- structure(list(), class = c("tbl_pyspark", "tbl_spark", "tbl_sql", "tbl_lazy", "tbl"))
  expect_ferropca_error(pca_fit(table), "Spark Connect")
  expect_ferropca_error(predict(pca_fit(USArrests), table), "Spark Connect")
})

# Starting Spark is slow, so the rest share one.
connection <- local_spark()

# sparklyr itself cannot make a table whose names have a backtick or an unpaired quote.
odd_names <- gsub("[`\"']", "-", odd_names)

test_source(
  "Spark",
  function(x) as_spark_table(connection, list(as_stored_table(x)), teardown_env()),
  odd_names,
  ordered = FALSE
)

test_that("partitions are merged on the executors, and nothing is left behind", {
  expect_false("package:arrow" %in% search())
  views <- function() DBI::dbGetQuery(connection, "SHOW TABLES")$tableName
  x <- hard_frames()$both
  names(x) <- odd_names
  table <- as_spark_table(connection, uneven_parts(x))
  before <- views()
  # Four summaries are then too many for the driver, so the executors merge them first.
  with_mocked_bindings(fit <- pca_fit(table, scale = TRUE), merge_fan_in = function(columns) 3)
  expect_as_in_memory(fit, pca_fit(x, scale = TRUE))
  expect_identical(views(), before)
})

test_that("a task that fails is an error", {
  table <- as_spark_table(connection, list(data.frame(a = 1:300)))
  failing <- dplyr::mutate(table, b = dplyr::sql("IF(a < 290, a, raise_error('boom'))"))
  expect_ferropca_error(pca_fit(failing), "Spark could not summarise")
})

test_that("a file that lacks a column is an error, whether or not the table is cached", {
  x <- cbind(hard_frames()$offset, part = rep(1:3, each = 100))
  x$v2[5] <- NA
  x$v3[201:300] <- NA
  # The second of three files lacks `v6`, and has only its `rows`.
  read_files <- function(
    format,
    write,
    ...,
    rows = 101:200,
    folder = withr::local_tempdir(.local_envir = parent.frame())
  ) {
    parts <- list(x[1:100, 1:6], x[rows, 1:5], x[201:300, 1:6])
    for (part in 1:3) {
      place <- file.path(folder, paste0("part=", part))
      dir.create(place)
      write(parts[[part]], file.path(place, "rows [a] 100%"))
    }
    sparklyr::spark_read_source(connection, path = folder, source = format, ...)
  }
  fit_complete <- function(x) suppressMessages(pca_fit(x, id = "part", missing = "omit"))
  refuses <- function(table) {
    expect_error(fit_complete(table), "part=2.*lacks\\s+`v6`", class = "ferropca_schema")
  }
  refuses(read_files("parquet", arrow::write_parquet, memory = FALSE, rows = 101))
  folder <- withr::local_tempdir()
  table <- read_files("parquet", arrow::write_parquet, memory = TRUE, folder = folder)
  refuses(table)
  refuses(dplyr::transmute(table, part, v1, doubled = 2 * v6))
  # A column that is not read, a file that is not read, and a column of nulls are no faults.
  expect_as_in_memory(fit_complete(dplyr::select(table, -v6)), fit_complete(x[-6]))
  for (kept in list(dplyr::filter(table, part != 2), dplyr::filter(table, !is.na(v6)))) {
    expect_as_in_memory(fit_complete(kept), fit_complete(x[-(101:200), ]))
  }

  # The cache outlives the files, which then can't be checked.
  unlink(file.path(folder, "part=2"), recursive = TRUE)
  expect_ferropca_error(fit_complete(table), "Can't check that every file")
  complete <- dplyr::filter(table, !is.na(v2), !is.na(v3), !is.na(v6))
  expect_as_in_memory(fit_complete(complete), fit_complete(x[c(1:4, 6:100), ]))

  types <- stats::setNames(rep("double", 6), paste0("v", 1:6))
  write <- function(x, file) utils::write.table(x, file, sep = ";", na = "", row.names = FALSE)
  table <- read_files("csv", write, options = list(header = "true", sep = ";"), columns = types)
  refuses(table)
  expect_identical(fit_complete(dplyr::filter(table, part != 2))$details$n, 99L)
})

test_that("a wide table is scored in Spark", {
  x <- as.data.frame(random_matrix(30, 1000) + 1e9)
  names(x)[1:8] <- odd_names
  fit <- pca_fit(x, 20, scale = TRUE)
  scored <- predict(fit, as_spark_table(connection, list(cbind(row = 1:30, rev(x), "a b.c" = 1))))
  expect_s3_class(scored, "tbl_spark")
  expect_identical(colnames(scored), c("row", "a b.c", colnames(fit$rotation)))
  expect_same_scores(scored, fit, x)
})
