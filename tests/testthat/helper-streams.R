# Sources of batches, and the expectation that they give the fit of the same rows in memory.

skip_without_arrow <- function() {
  testthat::skip_if_not_installed("arrow")
  testthat::skip_if_not_installed("dplyr")
  testthat::skip_if_not(arrow::arrow_with_dataset() && arrow::arrow_with_parquet())
}

# Data on which a sum of cross-products, or a mean held in one double, goes wrong.
hard_frames <- function(n = 300) {
  lapply(
    list(
      offset = random_matrix(n, 6) + 1e9,
      graded = with_values(10^-(0:11), n),
      both = with_values(10^(3 - 0:7), n) + 1e9,
      sorted = cbind(1.7e9 + 60 * seq_len(n), random_matrix(n, 3))
    ),
    function(x) stats::setNames(as.data.frame(x), paste0("v", seq_len(ncol(x))))
  )
}

# An empty part, two of one row, and two longer ones.
uneven_parts <- function(x) {
  rows <- list(integer(), 1L, 2:41, 42L, seq(43L, nrow(x)))
  lapply(rows, function(rows) x[rows, , drop = FALSE])
}

odd_names <- c("a b", "x\"; DROP TABLE t; --", "it's", "`tick`", "a.b", "{cli}", "%s", "${env:A}")

expect_as_in_memory <- function(fit, reference) {
  testthat::expect_identical(class(fit), "ferropca")
  testthat::expect_null(fit[["x"]])
  testthat::expect_identical(fit$details$solver, "moments")
  testthat::expect_identical(dimnames(fit$rotation), dimnames(reference$rotation))
  testthat::expect_length(fit$sdev, length(reference$sdev))
  kept <- seq_len(ncol(fit$rotation))
  expect_promised_sdev(fit$sdev[kept], reference$sdev[kept])
  expect_orthonormal(fit$rotation)
  # Rounding decides the direction of a component that is close to nothing.
  firm <- which(reference$sdev[kept] > 1e-7 * reference$sdev[1])
  testthat::expect_lte(max(abs(fit$rotation - reference$rotation)[, firm]), 1e-7)
  fields <- c("center", "scale")
  testthat::expect_equal(fit[fields], reference[fields], tolerance = 1e-12)
  details <- c("n", "sds", "total_sd", "centering", "scaling", "na_codes", "missing")
  pick <- function(fit) lapply(details, function(name) fit$details[[name]])
  testthat::expect_equal(pick(fit), pick(reference), tolerance = 1e-12)
}

# `scored` holds `row`, the position in `rows` of each of its own.
expect_same_scores <- function(scored, fit, rows, k = NULL) {
  expected <- predict(fit, rows, k = k)
  found <- as.data.frame(dplyr::collect(scored))
  found <- as.matrix(found[order(found$row), colnames(expected), drop = FALSE])
  testthat::expect_equal(unname(found), unname(expected), tolerance = 1e-11)
}

as_reader <- function(parts) {
  arrow::RecordBatchReader$create(batches = unname(lapply(parts, arrow::record_batch)))
}

# A folder with one file for each part.
local_files <- function(parts, write = arrow::write_parquet, ..., env = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = env)
  for (part in seq_along(parts)) {
    write(parts[[part]], file.path(folder, paste0("part", part)), ...)
  }
  folder
}

# Makes streams come in pieces of this many rows.
local_piece_rows <- function(rows, env = parent.frame()) {
  testthat::skip_if_not_installed("testthat", "3.1.7")
  testthat::local_mocked_bindings(piece_rows = function(columns) rows, .env = env)
}

free_port <- function() {
  for (port in 20000L + (Sys.getpid() + 0:99) %% 10000L) {
    socket <- tryCatch(suppressWarnings(serverSocket(port)), error = function(error) NULL)
    if (!is.null(socket)) {
      close(socket)
      return(port)
    }
  }
  stop("No port is free for Spark.")
}

# sparklyr's gateway opens its port once to try it, and closes it again. A client that connects in
# that moment ends with SIGPIPE, so this holds the client back until the gateway is ready.
await_gateway <- function(log) {
  deadline <- Sys.time() + 180
  while (!any(grepl("is waiting for sparklyr client", readLines(log, warn = FALSE)))) {
    if (Sys.time() > deadline) {
      stop("Spark did not start:\n", paste(readLines(log, warn = FALSE), collapse = "\n"))
    }
    Sys.sleep(0.1)
  }
}

# A Spark that listens on loopback only. `tools/setup-spark.sh` installs it.
local_spark <- function(master = "local[2]", settings = list(), env = parent.frame()) {
  testthat::skip_if(nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_")), "Spark is not run in checks")
  testthat::skip_if_not_installed("sparklyr")
  home <- Sys.getenv("FERROPCA_SPARK")
  testthat::skip_if_not(nzchar(home), "Spark is only run by tools/test")
  withr::local_envvar(SPARK_HOME = home, SPARK_LOCAL_IP = "127.0.0.1", .local_envir = env)
  withr::local_dir(withr::local_tempdir(.local_envir = env), .local_envir = env)
  log <- withr::local_tempfile(lines = "", .local_envir = env)
  withr::local_envvar(SPARKLYR_LOG_FILE = log, .local_envir = env)
  loopback <- list(
    # By default sparklyr joins whatever listens on port 8880, such as a Spark that is stopping.
    sparklyr.gateway.port = free_port(),
    sparklyr.gateway.routing = FALSE,
    sparklyr.connect.aftersubmit = function() await_gateway(log),
    spark.driver.host = "127.0.0.1",
    spark.driver.bindAddress = "127.0.0.1",
    sparklyr.connect.enablehivesupport = FALSE,
    sparklyr.connect.timeout = 180
  )
  config <- utils::modifyList(sparklyr::spark_config(), c(loopback, settings))
  connection <- sparklyr::spark_connect(master, spark_home = home, config = config)
  withr::defer(sparklyr::spark_disconnect(connection), env)
  connection
}

# A table with one partition for each part.
as_spark_table <- function(connection, parts, env = parent.frame()) {
  read <- sparklyr::invoke(sparklyr::spark_session(connection), "read")
  files <- list.files(local_files(parts, env = env), full.names = TRUE)
  frames <- lapply(files, function(file) sparklyr::invoke(read, "parquet", list(file)))
  sparklyr::sdf_register(Reduce(function(a, b) sparklyr::invoke(a, "union", b), frames))
}
