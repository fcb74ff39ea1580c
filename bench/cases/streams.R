# Data that is read in batches. The Parquet cases are timed against only scanning the files, so a
# speed-up of 1 means that the fit came free. Each writes 8 GB to the temporary folder.

chunk_rows <- 1e6

# Reads each row group and drops it. A dataset's own reader would hold nearly the whole set.
scan_parquet <- function(path) {
  file <- arrow::ReadableFile$create(path)
  on.exit(file$close())
  reader <- arrow::ParquetFileReader$create(file)
  for (group in seq_len(reader$num_row_groups) - 1L) {
    reader$ReadRowGroups(group)
    # The reader keeps the bytes of its last read, and only a collection frees the table.
    reader$ReadRowGroups(group, integer())
    gc(full = FALSE)
  }
}

# One set of rows is written again and again, so the true fit is known without holding them all.
parquet_case <- function(name, write, chunks = 20) {
  folder <- file.path(tempdir(), "parquet")
  data <- function() {
    unlink(folder, recursive = TRUE)
    dir.create(folder)
    x <- low_rank(chunk_rows, 50)
    table <- arrow::arrow_table(as.data.frame(x))
    write(do.call(arrow::concat_tables, rep(list(table), chunks)), folder)
    # Otherwise whoever runs first competes with the files still being written, and reads them cold.
    system("sync")
    system2("cat", shQuote(list.files(folder, full.names = TRUE)), stdout = nullfile())
    rows <- chunks * chunk_rows
    correction <- sqrt((chunk_rows - 1) * chunks / (rows - 1))
    list(dataset = arrow::open_dataset(folder), sdev = correction * stats::prcomp(x)$sdev)
  }
  scan <- function(input) {
    lapply(input$dataset$files, scan_parquet)
    input$sdev
  }
  sums <- function(input) {
    dplyr::collect(dplyr::summarise(input$dataset, dplyr::across(dplyr::everything(), sum)))
    input$sdev
  }
  bench_case(
    paste0("Parquet 2e7 x 50, ", name),
    data,
    function(input) pca_fit(input$dataset),
    list("arrow's scan" = scan, "arrow's column sums" = sums),
    function(ours, sdev) relative_difference(ours$sdev, sdev),
    needs = c("arrow", "dplyr")
  )
}

many_files <- function(table, folder) {
  for (start in seq(0, nrow(table) - 1, by = chunk_rows)) {
    arrow::write_parquet(table$Slice(start, chunk_rows), file.path(folder, start / chunk_rows))
  }
}
one_file <- function(table, folder) {
  arrow::write_parquet(table, file.path(folder, "all"), chunk_size = 2^17, use_dictionary = FALSE)
}
parquet_case("20 files", many_files)
parquet_case("one file of small row groups", one_file)

bench_case(
  "DuckDB 2e6 x 50",
  function() {
    connection <- DBI::dbConnect(duckdb::duckdb())
    DBI::dbWriteTable(connection, "rows", as.data.frame(low_rank(2e6, 50)))
    dplyr::tbl(connection, "rows")
  },
  pca_fit,
  list("collect + prcomp" = function(table) stats::prcomp(dplyr::collect(table), retx = FALSE)),
  fit_difference,
  needs = c("dbplyr", "duckdb")
)

# Spark's PCA cannot scale, so its own scaler goes first. This is the estimator behind `ml_pca()`,
# which cannot take the scaler's vector column.
spark_shares <- function(table) {
  assembled <- sparklyr::ft_vector_assembler(table, colnames(table), "assembled")
  scaled <- sparklyr::ft_standard_scaler(assembled, "assembled", "scaled", with_mean = TRUE)
  connection <- sparklyr::spark_connection(table)
  sparklyr::ml_fit(
    sparklyr::ft_pca(connection, "scaled", "scores", k = 10),
    scaled
  )$explained_variance
}

# `tools/setup-spark.sh` sets this. Spark stops when this process does.
if (nzchar(Sys.getenv("FERROPCA_SPARK"))) {
  bench_case(
    "Spark 2e6 x 100, scaled, k = 10",
    function() {
      file <- file.path(tempdir(), "spark.parquet")
      arrow::write_parquet(as.data.frame(low_rank(2e6, 100)), file, chunk_size = 125000)
      Sys.setenv(SPARK_HOME = Sys.getenv("FERROPCA_SPARK"), SPARK_LOCAL_IP = "127.0.0.1")
      config <- sparklyr::spark_config()
      config[["sparklyr.shell.driver-memory"]] <- "3G"
      config$sparklyr.connect.enablehivesupport <- FALSE
      connection <- withr::with_dir(tempdir(), sparklyr::spark_connect("local", config = config))
      sparklyr::spark_read_parquet(connection, "rows", file, memory = FALSE)
    },
    function(table) pca_fit(table, 10, scale = TRUE),
    list("scaler + Spark's PCA" = spark_shares),
    function(ours, shares) relative_difference(pca_variance(ours)$proportion, shares),
    needs = c("arrow", "sparklyr")
  )
}
