# Wording the failures that the engine reports.

# "3", or "3 (`Arizona`)".
quote_row <- function(table, row) {
  label <- table$row_names[row]
  number <- sprintf("%.0f", row)
  if (is.null(label) || identical(label, number)) {
    number
  } else {
    paste0(number, " (`", as_text(label), "`)")
  }
}

raise_failure <- function(failure, table, advice, call) {
  class(failure) <- paste0("ferropca_", failure$kind)
  problem <- explain_failure(failure, table)
  fix <- advice[[failure$kind]] %||% if (failure$kind == "memory") memory_advice
  if (isTRUE(is.infinite(failure$value))) {
    # No way of treating missing values helps with this one.
    fix <- advice$infinite %||% "Remove the row, or replace the value. {.code log(0)} is infinite."
  }
  # These lines already hold names from the data, so they are not read as templates again.
  rlang::abort(
    c(problem, i = if (!is.null(fix)) cli::format_inline(fix)),
    class = c(class(failure), "ferropca_error"),
    failure = unclass(failure),
    problem = problem,
    call = call
  )
}

# Finished lines of text for a failure of class `ferropca_<kind>`.
explain_failure <- function(failure, table) {
  UseMethod("explain_failure")
}

#' @export
explain_failure.default <- function(failure, table) {
  c(
    "The engine stopped unexpectedly. This is a fault in ferropca, not in your data.",
    x = as_text(failure$text)
  )
}

#' @export
explain_failure.ferropca_non_finite <- function(failure, table) {
  value <- if (is.na(failure$value)) "missing (NA or NaN)" else failure$value
  column <- quote_names(table$names, failure$column)
  paste0("Row ", quote_row(table, failure$row), " of column ", column, " is ", value, ".")
}

#' @export
explain_failure.ferropca_out_of_range <- function(failure, table) {
  c(
    paste(
      "Column",
      quote_names(table$names, failure$column),
      "is too large or too small to compute with."
    ),
    i = "Change its units, so that its values lie between 1e-150 and 1e150 in size."
  )
}

#' @export
explain_failure.ferropca_constant <- function(failure, table) {
  cli::format_inline(
    "Can't scale {length(failure$columns)} constant column{?s}: ",
    "{quote_names(table$names, failure$columns)}."
  )
}

#' @export
explain_failure.ferropca_empty_column <- function(failure, table) {
  c(
    paste("Column", quote_names(table$names, failure$column), "has no observed value."),
    i = "Remove it."
  )
}

#' @export
explain_failure.ferropca_not_converged <- function(failure, table) {
  sprintf(
    "The solver did not converge: after %.0f passes the relative residual was still %.2g.",
    failure$passes,
    failure$residual
  )
}

#' @export
explain_failure.ferropca_instructions <- function(failure, table) {
  c(
    paste0("The environment variable `FERROPCA_SIMD` can't be \"", as_text(failure$text), "\"."),
    i = 'Set it to "baseline", "avx2" or "avx512", or call `Sys.unsetenv("FERROPCA_SIMD")`.'
  )
}

#' @export
explain_failure.ferropca_memory <- function(failure, table) {
  limit <- if (is.na(failure$available)) {
    "which is more than this process can allocate"
  } else {
    paste("and only", format_bytes(max(failure$available, 0)), "is available")
  }
  paste0("This needs at least ", format_bytes(failure$needed), " of memory, ", limit, ".")
}
