# Lints every R file and vignette, or the files named.

# Older versions have other default rules, and do not recognise lazily registered methods.
if (utils::packageVersion("lintr") < "3.2.0") {
  message("Skipped: linting needs lintr 3.2.0 or later.")
  quit()
}

files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0L) {
  folders <- c("R", "tests", "vignettes", "inst", "bench", "tools", "data")
  files <- list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE)
}

# Tests and benchmarks call their own helpers, which the check for undefined names must see.
library(ferropca)
library(lintr)
library(testthat)
helpers <- c(
  list.files("tests/testthat", "^helper", full.names = TRUE),
  "bench/data.R",
  "bench/measure.R",
  "bench/retention/tables.R"
)
for (helper in helpers) {
  source(helper)
}
bench_case <- function(...) NULL

lints <- parallel::mclapply(setdiff(files, "R/extendr-wrappers.R"), lint, mc.cores = 2)
lints <- Filter(length, lints)
invisible(lapply(lints, print))

# Of two functions with one name, R silently keeps the later.
defined <- unlist(lapply(
  c(list.files("R", full.names = TRUE), helpers[startsWith(helpers, "tests")]),
  function(file) {
    assignments <- Filter(function(line) rlang::is_call(line, "<-"), parse(file))
    vapply(assignments, function(line) deparse(line[[2]]), "")
  }
))
writeLines(sprintf("`%s` is defined twice.", defined[duplicated(defined)]))
quit(status = as.integer(length(lints) > 0L || anyDuplicated(defined) > 0L))
