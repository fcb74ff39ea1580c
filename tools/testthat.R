# Runs the R tests on the installed package, lists those skipped, and appends the counts to a file.
# A second argument is a pattern for the names of the test files.

arguments <- commandArgs(TRUE)

results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 1L) arguments[2],
  package = "ferropca",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
skipped <- results$skipped & !failed
writeLines(sprintf("Skipped: %s: %s", results$file[skipped], results$test[skipped]))
writeLines(sprintf("Failed or warned: %s: %s", results$file[failed], results$test[failed]))
cat(
  sum(!failed & !skipped),
  sum(failed),
  sum(skipped),
  "\n",
  file = arguments[1],
  append = TRUE
)
quit(status = as.integer(any(failed)))
