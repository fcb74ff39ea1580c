# Writes R/extendr-wrappers.R from the built library. Run by make, in src/, in development builds.

library_info <- dyn.load(normalizePath(commandArgs(trailingOnly = TRUE)))
generator <- getNativeSymbolInfo("wrap__make_ferropca_wrappers", library_info)
wrappers <- strsplit(.Call(generator, TRUE, "ferropca"), "\n")[[1]]
writeLines(
  c(
    "# Generated from the Rust entry points by tools/wrappers.R: do not edit by hand.",
    "",
    grep("<- function", wrappers, value = TRUE)
  ),
  "../R/extendr-wrappers.R"
)
