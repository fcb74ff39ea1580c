# The `center` and `scale` arguments.

check_preprocessing <- function(center, scale, call) {
  if (!is_flag(center) && !is.numeric(center)) {
    abort_argument(center, "`TRUE`, `FALSE` or one number per variable", "center", call)
  }
  if (!is_flag(scale) && !is.numeric(scale) && !rlang::is_string(scale, c("pareto", "binomial"))) {
    expected <- "`TRUE`, `FALSE`, \"pareto\", \"binomial\" or one number per variable"
    abort_argument(scale, expected, "scale", call)
  }
}

# What was asked for, in a word each, for the record.
centering_kind <- function(center) {
  if (is.numeric(center)) "given" else c("none", "mean")[center + 1L]
}

scaling_kind <- function(scale) {
  switch(typeof(scale), logical = c("none", "unit")[scale + 1L], character = scale, "given")
}

# Puts a numeric `center` and `scale` in the order of the table's columns, as the engine takes them.
# They may also name other columns, or cover those that the reader `left_out`. A scale of zero
# passes only if constant columns are to be dropped.
match_preprocessing <- function(options, table, call, left_out = NULL) {
  for (arg in c("center", "scale")) {
    if (is.numeric(options[[arg]])) {
      values <- options[[arg]]
      if (!is.null(table$names) && all(table$names %in% names(values))) {
        values <- values[names(values) %in% table$names]
      } else if (length(left_out) > 0L && length(values) == table$columns + length(left_out)) {
        values <- values[-left_out]
      }
      options[[arg]] <- as_column_values(values, table$columns, table$names, arg, call)
    }
  }
  if (is.numeric(options$scale)) {
    dropping <- identical(options$constant, "drop")
    check_positive_scale(options$scale < 0 | options$scale == 0 & !dropping, table$names, call)
  }
  options
}

check_positive_scale <- function(refused, names, call) {
  if (any(refused)) {
    abort_ferropca(
      "{.arg scale} must be positive, but it is not for {quote_names(names, which(refused))}.",
      call = call
    )
  }
}

# One finite number for each variable, as bare doubles. A named `x` is matched to `names`.
as_column_values <- function(x, columns, names = NULL, arg, call) {
  if (length(x) != columns) {
    abort_ferropca(
      "{.arg {arg}} must have one value for each of the {columns} variable{?s}, not {length(x)}.",
      call = call
    )
  }
  if (!is.null(names) && !is.null(names(x))) {
    x <- x[match_names(names, names(x), arg, call)]
  }
  if (!all(is.finite(x))) {
    abort_ferropca(
      "{.arg {arg}} must be finite, but it is not for column
       {quote_names(names, which(!is.finite(x))[1])}.",
      call = call
    )
  }
  unshared(as.double(x))
}

announce_constants <- function(names, constant, columns, call) {
  if (length(constant) == columns) {
    abort_ferropca(
      "Every column is constant, so none would be left.",
      class = "ferropca_constant",
      call = call
    )
  }
  inform_ferropca(
    "Dropped {length(constant)} constant column{?s}: {quote_names(names, constant)}.",
    class = "ferropca_dropped"
  )
}

without_constants <- function(options, constant) {
  for (arg in c("center", "scale")) {
    if (is.numeric(options[[arg]])) options[[arg]] <- options[[arg]][-constant]
  }
  options
}

# A fit drops its own constant columns. This does it for what goes on to use the input's table.
without_fixed_variants <- function(input, scale, call) {
  if (!rlang::is_string(scale, "binomial")) {
    return(input)
  }
  table <- input$table
  table$fill_gaps <- TRUE
  found <- call_engine(
    engine_check_varying,
    table,
    table = table,
    recover = "constant",
    call = call
  )
  constant <- found$columns
  if (length(constant) > 0L) {
    announce_constants(table$names, constant, table$columns, call)
    offered <- setdiff(seq_len(table$columns + length(input$left_out)), input$left_out)
    input$left_out <- c(input$left_out, offered[constant])
    input$table <- select_columns(input$table, -constant)
    input$blueprint <- narrow_blueprint(input$blueprint, constant)
  }
  input
}
