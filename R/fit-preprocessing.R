# The `center` and `scale` arguments, which every function that takes data shares.

check_preprocessing <- function(center, scale, call) {
  if (!is_flag(center) && !is.numeric(center)) {
    abort_argument(center, "`TRUE`, `FALSE` or one number per variable", "center", call)
  }
  if (!is_flag(scale) && !is.numeric(scale) && !identical(scale, "pareto")) {
    abort_argument(scale, "`TRUE`, `FALSE`, \"pareto\" or one number per variable", "scale", call)
  }
}

# Puts a numeric `center` and `scale` in the order of the table's columns, as the engine takes them.
match_preprocessing <- function(options, table, call) {
  if (is.numeric(options$center)) {
    options$center <- as_column_values(options$center, table$columns, table$names, "center", call)
  }
  if (is.numeric(options$scale)) {
    options$scale <- as_column_values(options$scale, table$columns, table$names, "scale", call)
    if (any(options$scale <= 0)) {
      abort_ferropca(
        "{.arg scale} must be positive, but it is not for
         {quote_names(table$names, which(options$scale <= 0))}.",
        call = call
      )
    }
  }
  options
}

# What was asked for, in a word each, for the record.
centering_kind <- function(center) {
  if (is.numeric(center)) "given" else c("none", "mean")[center + 1L]
}

scaling_kind <- function(scale) {
  switch(typeof(scale), logical = c("none", "unit")[scale + 1L], character = scale, "given")
}
