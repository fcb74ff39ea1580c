# Runs the cases in bench/cases/ whose "group/case" name matches the argument, and prints a
# Markdown table for each group. Exits with an error if any answer disagrees with its peer's.

library(ferropca)
source("bench/measure.R")
source("bench/data.R")

pattern <- c(commandArgs(trailingOnly = TRUE), "")[1]
options(ferropca.progress = FALSE)
describe_machine()

disagreements <- 0L
for (file in list.files("bench/cases", full.names = TRUE)) {
  group <- tools::file_path_sans_ext(basename(file))
  cases <- read_cases(file)
  cases <- cases[grepl(pattern, paste0(group, "/", vapply(cases, `[[`, "", "name")))]
  if (length(cases) > 0L) {
    has_work <- any(lengths(lapply(cases, `[[`, "work")) > 0L)
    print_heading(group, has_work)
    disagreements <- disagreements + sum(!vapply(cases, run_case, NA, has_work))
  }
}
if (disagreements > 0L) {
  stop(disagreements, " answers disagree with their peers'.", call. = FALSE)
}
