# Writes NAMESPACE and man/, using the engine that is already built in src/.

# Another version of roxygen2 lays the pages out differently, so they could not be compared.
description <- read.dcf("DESCRIPTION")[1, ]
recorded <- description[intersect(c("RoxygenNote", "Config/roxygen2/version"), names(description))]
if (
  "--if-same-version" %in% commandArgs(TRUE) && utils::packageVersion("roxygen2") != recorded[1]
) {
  message("Skipped: comparing the help pages needs roxygen2 ", recorded[1], ".")
  quit()
}

load_without_compiling <- function(path) {
  pkgload::load_all(
    path,
    compile = FALSE,
    helpers = FALSE,
    attach_testthat = FALSE,
    quiet = TRUE
  )$env
}
roxygen2::roxygenise(load_code = load_without_compiling)
