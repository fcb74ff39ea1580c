# Which files of R/ call which, for the test that calls go down only.

layers <- c(
  "common",
  "extendr",
  "engine",
  "input",
  "stream",
  "fit",
  "rule",
  "model",
  "pca",
  "plot",
  "draw",
  "report"
)

# The package's R sources, in a checkout or under R CMD check.
source_folder <- function() {
  folders <- testthat::test_path("..", "..", c("R", "00_pkg_src/ferropca/R"))
  folders[file.exists(file.path(folders, "fit-object.R"))][1]
}

# For each file, the other files whose objects it uses.
file_calls <- function(files) {
  code <- lapply(stats::setNames(files, basename(files)), function(file) {
    Filter(function(line) rlang::is_call(line, "<-"), parse(file, keep.source = FALSE))
  })
  defined <- lapply(code, vapply, function(line) as.character(line[[2]]), "")
  homes <- stats::setNames(rep(names(defined), lengths(defined)), unlist(defined))
  uses <- function(line) codetools::findGlobals(rlang::new_function(NULL, line[[3]]))
  Map(
    function(lines, file) setdiff(homes[unlist(lapply(lines, uses))], c(file, NA)),
    code,
    names(code)
  )
}

# The files that lie on a cycle of calls, or between two.
files_on_cycles <- function(calls) {
  repeat {
    calls <- lapply(calls, intersect, names(calls))
    inner <- lengths(calls) > 0 & names(calls) %in% unlist(calls)
    if (all(inner)) {
      return(as.character(names(calls)))
    }
    calls <- calls[inner]
  }
}

# "a.R -> b.R" for each call into a higher layer.
upward_calls <- function(calls) {
  layer <- function(file) match(sub("-.*", "", file), layers)
  from <- rep(names(calls), lengths(calls))
  to <- unlist(calls, use.names = FALSE)
  paste(from, "->", to)[layer(to) > layer(from)]
}
