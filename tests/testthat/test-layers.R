test_that("every file is in a layer, calls go down only, and none go in a circle", {
  skip_if_not_installed("codetools")
  skip_if(is.na(source_folder()), "The sources are not at hand.")
  files <- list.files(source_folder(), full.names = TRUE)
  files <- files[!grepl("^(ferropca-|zzz)", basename(files))]
  expect_identical(setdiff(sub("-.*", "", basename(files)), layers), character())
  calls <- file_calls(files)
  expect_true("fit-data.R" %in% calls[["pca-fit.R"]])
  expect_identical(upward_calls(calls), character())
  expect_identical(files_on_cycles(calls), character())
})

test_that("a cycle and an upward call are found", {
  skip_if_not_installed("codetools")
  code <- c(
    "fit-a.R" = "a <- function(x) b(x) + d",
    "fit-b.R" = "b <- function(x) lapply(x, c2)",
    "pca-c.R" = "c2 <- function(x = a(1)) x",
    "common-d.R" = "d <- function(a) a$b"
  )
  files <- file.path(withr::local_tempdir(), names(code))
  Map(writeLines, code, files)
  expect_identical(files_on_cycles(file_calls(files)), names(code)[1:3])
  expect_identical(upward_calls(file_calls(files)), "fit-b.R -> pca-c.R")
})
