# Files as people save them give the clean result, or an error that names the cause.

clean <- USArrests[1:12, ]
cells <- cbind(state = rownames(clean), vapply(clean, as.character, character(12)))

csv_lines <- function(cells, sep = ",") {
  apply(rbind(colnames(cells), cells), 1, paste, collapse = sep)
}

with_cell <- function(text) {
  replace(cells, cbind(7, 3), text)
}

readers <- list(read.csv = function(file) utils::read.csv(file))
if (requireNamespace("readr", quietly = TRUE)) {
  readers$read_csv <- function(file) suppressWarnings(readr::read_csv(file, show_col_types = FALSE))
}

fit_file <- function(lines, read) {
  file <- withr::local_tempfile(fileext = ".csv")
  # In text mode, Windows would add line ends of its own.
  connection <- file(file, "wb")
  writeLines(lines, connection, useBytes = TRUE)
  close(connection)
  suppressMessages(pca_fit(read(file), scale = TRUE))
}

test_that("harmless untidiness gives the clean fit", {
  latin1 <- iconv(replace(cells, cbind(2, 1), "Z\u00fcrich"), "UTF-8", "latin1")
  accents <- cells
  colnames(accents)[2] <- "M\u00f6rder"
  lines <- csv_lines(cells)
  files <- list(
    lines,
    paste0(lines, "\r"),
    c(lines, ",,,,"),
    paste0(lines, ","),
    paste0(c("", seq_len(12)), ",", lines),
    c(lines[1:4], "", lines[-(1:4)], ""),
    csv_lines(cells, " , "),
    csv_lines(latin1),
    csv_lines(accents)
  )
  for (read in readers) {
    for (lines in files) {
      expect_equal(fit_file(lines, read)$sdev, pca_fit(clean, scale = TRUE)$sdev)
    }
  }
})

test_that("harmful untidiness is named", {
  lines <- csv_lines(cells)
  for (read in readers) {
    expect_ferropca_error(fit_file(csv_lines(with_cell("n/a")), read), "`Assault`.*\n.*n/a")
    expect_ferropca_error(
      fit_file(csv_lines(with_cell("see note")), read),
      "`Assault`.*\n.*see note"
    )
    expect_ferropca_error(fit_file(c("Arrests by state,,,,", lines), read), "title")
    total <- paste(c("Total", colSums(clean)), collapse = ",")
    expect_ferropca_error(fit_file(c(lines, total), read), "Row 13, \"Total\"")
    expect_ferropca_error(fit_file(c(lines, total, ",,,,"), read), "Row 13, \"Total\"")
    expect_ferropca_error(fit_file(csv_lines(cells, ";"), read), "separator")
  }
})

test_that("decimal commas are named, however the file was split", {
  lines <- chartr(".", ",", csv_lines(cells, ";"))
  expect_ferropca_error(
    fit_file(lines, function(file) utils::read.csv(file, sep = ";")),
    "decimal comma"
  )
  expect_equal(fit_file(lines, utils::read.csv2)$sdev, pca_fit(clean, scale = TRUE)$sdev)
  # Split at its decimal commas, this file still yields a column of numbers: the last digits.
  headless <- function(file) utils::read.csv(file, header = FALSE)
  expect_ferropca_error(fit_file(c("x;1,5;2,25", "y;3,5;4,75", "z;2,5;9,5"), headless), "separator")
})

test_that("a spreadsheet read with readxl is fitted, or its notes are named", {
  skip_if_not_installed("readxl")
  sheet <- readxl::read_excel(readxl::readxl_example("datasets.xlsx"), "mtcars")
  expect_equal(pca_fit(sheet)$sdev, pca_fit(mtcars)$sdev)
  untidy <- suppressMessages(readxl::read_excel(readxl::readxl_example("deaths.xlsx")))
  expect_ferropca_error(pca_fit(untidy), "title")
})
