test_that("an executor's report carries a summary, an error, or why the package is absent", {
  names <- names(USArrests)
  plan <- plan_stream(names, rep(TRUE, 4), rep(FALSE, 4), fit_options(call = NULL), NULL)
  job <- executor_job("summarise_partition", plan)
  run <- function(rows, ...) executor_task(rows, utils::modifyList(job, list(...)))$report
  reports <- data.frame(report = vapply(uneven_parts(USArrests)[-1], run, ""))
  moments <- decode_report(run(reports, step = "merge_partition"), NULL)
  expect_as_in_memory(pca_fit(moments), pca_fit(USArrests))

  reports$report[2] <- run(transform(USArrests, Rape = NA))
  expect_ferropca_error(
    decode_report(run(reports, step = "merge_partition"), NULL),
    "`Rape` is miss"
  )
  expect_ferropca_error(
    decode_report(run(USArrests, package = "absent"), NULL),
    "executor can't load"
  )
  expect_ferropca_error(decode_report(run(USArrests, version = "0.0.1"), NULL), "not 0.0.1")
})

# Starting Spark is slow, so these share one.
test_that("Spark fits and scores as in memory", {
  connection <- local_spark()
  expect_false("package:arrow" %in% search())
  views <- function() DBI::dbGetQuery(connection, "SHOW TABLES")$tableName

  # sparklyr itself cannot make a table whose names have a backtick or an unpaired quote.
  odd_names <- gsub("[`\"']", "-", odd_names)
  x <- hard_frames()$both
  names(x) <- odd_names
  table <- as_spark_table(connection, uneven_parts(x))
  before <- views()
  # Four summaries are then too many for the driver, so the executors merge them first.
  with_mocked_bindings(fit <- pca_fit(table, scale = TRUE), merge_fan_in = function(columns) 3)
  expect_as_in_memory(fit, pca_fit(x, scale = TRUE))
  expect_identical(views(), before)

  x <- cbind(hard_frames()$graded, w = 0:299 %% 4L, row = 1:300, label = "a")
  x$v3[6] <- NA
  table <- as_spark_table(connection, list(x))
  fit_rows <- function(x) pca_fit(x, weights = "w", id = "row", missing = "omit")
  expect_message(fit <- fit_rows(table), "`label`")
  expect_as_in_memory(fit, suppressMessages(fit_rows(x)))
  expect_ferropca_error(pca_fit(table, id = "label"), "Column `v3` is missing")
  scored <- predict(fit, table, k = 1)
  expect_s3_class(scored, "tbl_spark")
  expect_identical(colnames(scored), c("w", "row", "label", "PC1"))
  expect_identical(which(is.na(dplyr::collect(scored)$PC1)), 6L)

  failing <- dplyr::transmute(table, v1, v2 = dplyr::sql("IF(row < 290, v2, raise_error('boom'))"))
  expect_ferropca_error(pca_fit(failing), "Spark could not summarise")

  x <- cbind(hard_frames()$offset, part = rep(1:3, each = 100))
  x$v2[5] <- NA
  x$v3[201:300] <- NA
  read_files <- function(lacking, format, write, ...) {
    folder <- withr::local_tempdir(.local_envir = parent.frame())
    for (part in 1:3) {
      place <- file.path(folder, paste0("part=", part))
      dir.create(place)
      columns <- setdiff(names(x), c("part", if (part == 2L) lacking))
      write(x[x$part == part, columns], file.path(place, "rows [a]"))
    }
    sparklyr::spark_read_source(connection, path = folder, source = format, ...)
  }
  fit_complete <- function(x) pca_fit(x, id = "part", missing = "omit")
  table <- read_files("v6", "parquet", arrow::write_parquet, memory = TRUE)
  expect_error(fit_complete(table), "part=2.*lacks\\s+`v6`", class = "ferropca_schema")
  # A column that is not read, a file that is not read, and a column of nulls are no faults.
  expect_as_in_memory(fit_complete(dplyr::select(table, -v6)), fit_complete(x[-6]))
  expect_as_in_memory(fit_complete(dplyr::filter(table, part != 2)), fit_complete(x[-(101:200), ]))
  types <- stats::setNames(rep("double", 6), paste0("v", 1:6))
  options <- list(header = "true")
  table <- read_files("v6", "csv", arrow::write_csv_arrow, options = options, columns = types)
  expect_error(fit_complete(table), "lacks\\s+`v6`", class = "ferropca_schema")

  x <- as.data.frame(random_matrix(30, 1000) + 1e9)
  names(x)[1:8] <- odd_names
  fit <- pca_fit(x, 20, scale = TRUE)
  scored <- predict(fit, as_spark_table(connection, list(cbind(row = 1:30, rev(x), "a b.c" = 1))))
  expect_identical(colnames(scored), c("row", "a b.c", colnames(fit$rotation)))
  expect_same_scores(scored, fit, x)
})
