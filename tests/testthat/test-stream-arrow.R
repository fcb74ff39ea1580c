skip_without_arrow()

test_source("An Arrow table", as_stored_table)
test_source("An Arrow reader", function(x) arrow::as_record_batch_reader(as_stored_table(x)))
test_source("Parquet files", function(x) {
  arrow::open_dataset(local_files(as_stored_parts(x), chunk_size = 10, env = teardown_env()))
})
test_source("A union of datasets", function(x) {
  folder <- local_files(as_stored_parts(x), env = teardown_env())
  arrow::open_dataset(lapply(list.files(folder, full.names = TRUE), arrow::open_dataset))
})

test_that("tables, readers and datasets give the fit in memory", {
  local_piece_rows(64)
  for (x in hard_frames()) {
    parts <- uneven_parts(x)
    sources <- list(
      arrow::record_batch(x),
      as_reader(parts)$read_table(),
      as_reader(parts),
      arrow::Scanner$create(arrow::arrow_table(x)),
      arrow::open_dataset(local_files(parts, chunk_size = 30)),
      arrow::open_dataset(local_files(parts, arrow::write_feather), format = "feather")
    )
    for (source in sources) {
      expect_as_in_memory(pca_fit(source, scale = TRUE), pca_fit(x, scale = TRUE))
    }
    expect_promised_sdev(pca_fit(as_reader(parts))$sdev, true_sdev(as.matrix(x)))
  }
})

test_that("long tables give the same bits each time, and the same fit on any number of threads", {
  x <- random_matrix(2e5, 5) + 1e9
  table <- arrow::arrow_table(as.data.frame(x))
  expect_identical(pca_fit(table), pca_fit(table))
  for (threads in 1:2) {
    withr::local_options(ferropca.threads = threads)
    expect_as_in_memory(pca_fit(table), pca_fit(x))
  }
})

test_that("every type of number is read, with its nulls, from a slice", {
  values <- round(abs(random_matrix(90, 13)) * 20)
  values[cbind(4 * 1:13, 1:13)] <- NA
  types <- c("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32")
  types <- c(
    lapply(types, function(type) getExportedValue("arrow", type)()),
    list(arrow::float64(), arrow::decimal128(20, 2), arrow::decimal256(50, 3), arrow::boolean())
  )
  values[, 11:12] <- values[, 11:12] / -4
  values[, 13] <- values[, 13] > 10
  columns <- Map(function(x, type) arrow::as_arrow_array(x)$cast(type), data.frame(values), types)
  table <- do.call(arrow::arrow_table, columns)
  for (start in c(3, 53)) {
    expect_as_in_memory(
      pca_fit(table$Slice(start), missing = "omit"),
      pca_fit(values[-seq_len(start), ], missing = "omit")
    )
  }
  expect_ferropca_error(pca_fit(table), "Row 4 of column `v1` is missing")
})

test_that("weights, codes and labels are found by name", {
  local_piece_rows(20)
  x <- data.frame(w = 0:99 %% 5, random_matrix(100, 3), key = 1:100, day = Sys.Date(), tag = "a")
  x$v1[c(7, 50)] <- c(-99, NA)
  fit <- function(x) pca_fit(x, weights = "w", id = "key", na_codes = -99, missing = "omit")
  expect_message(streamed <- fit(as_reader(uneven_parts(x))), "`day` and `tag`")
  expect_as_in_memory(streamed, suppressMessages(fit(x)))

  x <- x[1:4]
  expect_ferropca_error(pca_fit(as_reader(uneven_parts(x))), "Row 50 of column `v1` is missing")
  expect_ferropca_error(pca_fit(arrow::arrow_table(x), weights = x$w), "name of a column")
  expect_ferropca_error(pca_fit(arrow::arrow_table(x), weights = "u"), "0 are called `u`")
  expect_ferropca_error(pca_fit(arrow::arrow_table(x), weights = "v2"), "row 1 is -0.6")
  x$v3[70] <- Inf
  expect_ferropca_error(
    pca_fit(arrow::arrow_table(x), missing = "omit"),
    "Row 70 of column `v3` is Inf"
  )
})

test_that("queries and partition columns are applied", {
  local_piece_rows(16)
  x <- data.frame(random_matrix(200, 3), year = rep(2001:2004, 50), site = rep(c("a", "b"), 100))
  folder <- withr::local_tempdir()
  arrow::write_dataset(x, folder, partitioning = c("year", "site"), hive_style = FALSE)
  dataset <- arrow::open_dataset(folder, partitioning = c("year", "site"))
  queries <- list(
    function(x) dplyr::select(x, -site),
    function(x) dplyr::select(x, second = v2, year),
    function(x) dplyr::select(x, year),
    function(x) dplyr::transmute(dplyr::filter(x, site == "a", v1 > -1), v2, mix = v3 * year),
    function(x) dplyr::summarise(dplyr::group_by(x, year), top = max(v1), low = min(v2))
  )
  for (query in queries) {
    expect_as_in_memory(pca_fit(query(dataset)), pca_fit(query(x)))
    expect_as_in_memory(pca_fit(query(arrow::arrow_table(x))), pca_fit(query(x)))
  }
  none <- dplyr::filter(dplyr::select(dataset, -site), year > 3000)
  expect_ferropca_error(pca_fit(none), "no rows")
})

test_that("CSV files, nested columns and widened types are read", {
  x <- round(as.data.frame(random_matrix(100, 3)), 4)
  folder <- local_files(uneven_parts(x)[-1], arrow::write_csv_arrow)
  expect_as_in_memory(pca_fit(arrow::open_dataset(folder, format = "csv")), pca_fit(x))

  nested <- arrow::arrow_table(pair = arrow::as_arrow_array(x[1:2]), v1 = x$v1, v3 = x$v3)
  fit <- suppressMessages(pca_fit(arrow::open_dataset(local_files(list(nested)))))
  expect_as_in_memory(fit, pca_fit(x[-2]))

  parts <- list(x, transform(x, v2 = 1:100))
  expect_as_in_memory(
    pca_fit(arrow::open_dataset(local_files(parts))),
    pca_fit(do.call(rbind, parts))
  )
})

test_that("a damaged or different file is an error, even when rows may be omitted", {
  x <- as.data.frame(random_matrix(100, 3))
  fit <- function(parts) pca_fit(arrow::open_dataset(local_files(parts)), missing = "omit")
  expect_ferropca_error(fit(list(x, x[-2])), "part2.* lacks `v2`")
  expect_ferropca_error(fit(list(x[-2], x)), "part2.* has `v2`")
  expect_ferropca_error(fit(list(x, transform(x, v3 = "a"))), "another type for `v3`")
  dataset <- arrow::open_dataset(local_files(list(x, x[-2])))
  expect_as_in_memory(pca_fit(dplyr::select(dataset, v1, v3)), pca_fit(rbind(x, x)[-2]))
  expect_ferropca_error(pca_fit(dplyr::distinct(dataset), missing = "omit"), "lacks `v2`")

  writers <- list(parquet = arrow::write_parquet, csv = arrow::write_csv_arrow)
  for (format in names(writers)) {
    folder <- local_files(list(x, x), writers[[format]])
    dataset <- arrow::open_dataset(folder, format = format)
    path <- file.path(folder, "part2")
    writeBin(readBin(path, raw(), file.size(path) - 30), path)
    expect_ferropca_error(pca_fit(dataset, missing = "omit"), "Can't read .*part2")
  }
})

test_that("a file that lacks a column is an error behind any union, join or scanner", {
  x <- cbind(as.data.frame(random_matrix(100, 3)), key = paste0("k", letters[1:4]))
  fit <- function(x) suppressMessages(pca_fit(x, missing = "omit"))
  open <- function(...) arrow::open_dataset(local_files(list(...), env = teardown_env()))
  for (union in list(list(open(x), open(x[-2])), list(open(x[-2]), open(x, x)))) {
    expect_ferropca_error(fit(arrow::open_dataset(union)), "lacks `v2`")
  }
  dataset <- open(x, x[-2])
  keys <- arrow::arrow_table(key = unique(x$key))
  expect_ferropca_error(fit(dplyr::left_join(keys, dataset, by = "key")), "lacks `v2`")
  expect_ferropca_error(fit(dplyr::union_all(open(x), dataset)), "lacks `v2`")
  for (files in list(dataset, open(x, x[1, -2]))) {
    expect_ferropca_error(fit(arrow::Scanner$create(files)), "no values of `v2`")
  }
  outage <- transform(x, v2 = replace(v2, 31:70, NA), v3 = NA_real_)
  expect_one_answer(arrow::Scanner$create(open(outage)), outage, missing = "omit")
  # Files that show that they have the column may hold only nulls in it.
  expect_equal(fit(open(x, transform(x, v2 = NA_real_)))$sdev, fit(x)$sdev)
})

test_that("a source that hides its files says how many rows it omits, however few or many", {
  x <- as.data.frame(random_matrix(100, 3))
  open <- function(...) arrow::open_dataset(local_files(list(...), env = teardown_env()))
  hidden <- list(
    arrow::as_record_batch_reader,
    function(x) arrow::to_duckdb(x, local_duckdb(teardown_env()))
  )
  outage <- transform(x, v2 = replace(v2, 31:70, NA))
  for (hide in hidden) {
    for (rows in c(1, 100)) {
      dataset <- open(x, x[seq_len(rows), -2])
      expect_ferropca_error(pca_fit(hide(dataset)), "`v2` is missing")
      said <- sprintf(
        "leaves out %1$d of %2$d rows.*`v2` lacks the most:\\s+%1$d",
        rows,
        100 + rows
      )
      expect_message(fit <- pca_fit(hide(dataset), missing = "omit"), said)
      expect_as_in_memory(fit, pca_fit(dplyr::collect(dataset), missing = "omit"))
    }
    expect_one_answer(hide(dplyr::filter(dataset, !is.na(v2))), x, missing = "omit")
    expect_one_answer(hide(open(outage)), outage, missing = "omit")
  }
})

test_that("a query may call a function that is written in R", {
  local_piece_rows(20)
  twice <- function(context, x) 2 * x
  double <- arrow::float64()
  arrow::register_scalar_function("twice", twice, double, double, auto_convert = TRUE)
  twice <- function(x) 2 * x
  x <- as.data.frame(random_matrix(100, 3))
  dataset <- arrow::open_dataset(local_files(uneven_parts(x)))
  queries <- list(
    function(x) dplyr::filter(dplyr::mutate(x, v2 = twice(v2)), twice(v1) > -2),
    function(x) dplyr::distinct(dplyr::mutate(x, v2 = twice(v2)))
  )
  for (query in queries) {
    expect_one_answer(query(dataset), query(x))
  }
  expect_length(list.files(tempdir(), "^ferropca"), 0)
})

test_that("a column with a class is what that says, in a fit and in its scores", {
  for (package in c("haven", "units", "zoo")) {
    skip_if_not_installed(package)
  }
  x <- cbind(USArrests, row = 10 * 1:50, month = zoo::as.yearmon(2000 + 1:50 / 12))
  x$Murder <- haven::labelled_spss(replace(x$Murder, 1:2, 999), c(refused = 999), na_values = 999)
  x$Rape <- units::set_units(x$Rape, "m")
  dataset <- arrow::open_dataset(local_files(list(x[1:20, ], x[21:50, ])))
  for (source in list(arrow::arrow_table(x), dataset, dplyr::filter(dataset, row > 0))) {
    fit <- expect_one_answer(source, x, id = "row", missing = "omit")
    expect_identical(
      which(is.na(dplyr::collect(dplyr::arrange(predict(fit, source), row))$PC1)),
      1:2
    )
  }
  converted <- x[-(1:2), ]
  units(converted$Rape) <- "km"
  expect_same_scores(predict(fit, arrow::arrow_table(converted)), fit, x[-(1:2), ])
  mixed <- arrow::open_dataset(local_files(list(x, converted)))
  expect_ferropca_error(pca_fit(mixed, missing = "omit"), "another type for `Rape`")
})

test_that("a reader that fails part of the way is an error", {
  batch <- arrow::record_batch(USArrests)
  left <- 3
  read <- function() if ((left <<- left - 1) > 0) batch else stop("the line went down")
  reader <- arrow::as_record_batch_reader(read, schema = batch$schema)
  expect_ferropca_error(pca_fit(reader), "Can't read all")
})

test_that("bad tables and options are refused before the rows are read", {
  table <- arrow::arrow_table(USArrests)
  reader <- arrow::as_record_batch_reader(table)
  expect_ferropca_error(pca_fit(reader, center = 1:5), "one value for each")
  expect_ferropca_error(pca_fit(reader, missing = "mean"), "missing = \"mean\"")
  expect_identical(reader$read_table()$num_rows, 50L)
  expect_ferropca_error(pca_fit(table$schema), "must be an Arrow table")
  expect_ferropca_error(pca_fit(table$Slice(0, 0)), "no rows")
  expect_ferropca_error(pca_fit(table$RenameColumns(c("a", "a", "b", "c"))), "repeated")
  commas <- arrow::arrow_table(a = 1:3, b = c("1,5", "2,5", "3,25"))
  expect_ferropca_error(suppressMessages(pca_fit(commas)), "decimal comma")
  skip_on_os("windows")
  wide <- table$SelectColumns(rep(0L, 3e5))$RenameColumns(paste0("v", 1:3e5))
  expect_ferropca_error(pca_fit(wide), "square of the number of columns")
})

test_that("scores are a query that keeps the other columns, for small fits and large", {
  for (p in c(8, 1000)) {
    x <- as.data.frame(random_matrix(30, p) + 1e9)
    names(x)[1:8] <- odd_names
    x[[2]] <- 1:30
    fit <- pca_fit(x, 3, scale = TRUE, na_codes = -99)
    rows <- cbind(row = 1:30, rev(x), scores = "a")
    scored <- predict(fit, arrow::open_dataset(local_files(list(rows))))
    expect_s3_class(scored, "arrow_dplyr_query")
    expect_named(scored, c("row", "scores", "PC1", "PC2", "PC3"))
    expect_same_scores(scored, fit, x)

    rows[["a b"]][2:3] <- c(NA, -99)
    scored <- predict(fit, dplyr::filter(arrow::arrow_table(rows), row < 5), k = 2)
    expect_identical(is.na(dplyr::collect(scored)$PC2), c(FALSE, TRUE, TRUE, FALSE))
  }
})

test_that("a NIPALS fit scores complete rows as it does in memory", {
  x <- as.data.frame(random_matrix(40, 5) %*% diag(5:1))
  gappy <- x
  gappy[cbind(1:20, 1:5)] <- NA
  fit <- pca_fit(gappy, 3, missing = "nipals")
  expect_same_scores(predict(fit, arrow::arrow_table(cbind(x, row = 1:40))), fit, x)
})

test_that("tables that cannot be scored are refused", {
  fit <- pca_fit(USArrests, 2)
  score <- function(x, model = fit) predict(model, arrow::arrow_table(x))
  expect_ferropca_error(score(USArrests[-1]), "lacks 1 column: `Murder`")
  expect_ferropca_error(score(transform(USArrests, Rape = "a")), "not numeric: `Rape`")
  expect_ferropca_error(score(transform(USArrests, PC2 = 1)), "already has `PC2`")
  expect_ferropca_error(score(USArrests, pca_fit(unname(as.matrix(USArrests)))), "no names")
  expect_ferropca_error(score(USArrests, pca_fit(~ log(Rape) + Murder, USArrests)), "log")
  expect_named(
    score(USArrests, pca_fit(~ Rape + Murder, USArrests, 1)),
    c("Assault", "UrbanPop", "PC1")
  )
})

test_that("a formula chooses columns, and cannot compute them", {
  x <- stats::setNames(data.frame(random_matrix(40, 3), 1:40), c("a b", "c", "d", "w"))
  table <- arrow::arrow_table(x)
  for (formula in c(~ d + `a b`, ~ . - c)) {
    expect_as_in_memory(pca_fit(formula, table, weights = "w"), pca_fit(formula, x, weights = "w"))
  }
  expect_ferropca_error(pca_fit(~ log(w), table), "can only name columns")
  expect_ferropca_error(pca_fit(~ c + e, table), "lacks 1 column: `e`")
})

test_that("a formula may make a variable of the weights, as it may in memory", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  fit <- function(data) pca_fit(~ mpg + wt + hp, data, weights = "wt")
  expect_equal(fit(arrow::arrow_table(mtcars))$rotation, fit(mtcars)$rotation)
})
