# Raising errors, and wording those that the engine reports.

# `message` is a cli template. Text from users must enter through `{}`, never be pasted in.
abort_ferropca <- function(message, ..., class = NULL, call = caller_env(), env = caller_env()) {
  cli::cli_abort(message, ..., class = c(class, "ferropca_error"), call = call, .envir = env)
}

inform_ferropca <- function(message, env = caller_env()) {
  cli::cli_inform(message, class = "ferropca_message", .envir = env)
}

warn_ferropca <- function(message, class = NULL, env = caller_env()) {
  cli::cli_warn(message, class = c(class, "ferropca_warning"), .envir = env)
}

# Text that is safe to print or search, whatever bytes it holds.
as_text <- function(x) {
  iconv(enc2utf8(as.character(x)), "UTF-8", "UTF-8", sub = "byte")
}

# Names in backticks, or positions where there are none. A long list is cut short when shown.
quote_names <- function(names, positions = seq_along(names)) {
  chosen <- as_text(names[positions] %||% rep("", length(positions)))
  quoted <- ifelse(
    is.na(chosen) | !nzchar(chosen),
    sprintf("%.0f", positions),
    paste0("`", chosen, "`")
  )
  cli::cli_vec(quoted, list("vec-trunc" = 8))
}

# Those names as finished text. cli takes longer to lay out a line than a small fit takes.
list_names <- function(names, positions = seq_along(names)) {
  count <- length(positions)
  shown <- if (count > 8L) c(1:6, count - 1L, count) else seq_len(count)
  quoted <- as.character(quote_names(names, positions[shown]))
  if (count > 8L) {
    quoted <- append(quoted, "...", 6L)
  }
  last <- length(quoted)
  if (last > 1L) {
    quoted[last] <- paste("and", quoted[last])
  }
  gsub("[\t\n\v\f\r]+", " ", paste(quoted, collapse = if (last > 2L) ", " else " "))
}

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

# The first line of an error, without its advice on arguments, to show in place of a result.
refusal_text <- function(error) {
  gsub("\\s+", " ", cli::ansi_strip(error$message[[1L]]))
}

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

raise_failure <- function(failure, table, advice, call) {
  if (failure$kind == "interrupted") {
    rlang::interrupt()
  }
  class(failure) <- paste0("ferropca_", failure$kind)
  problem <- explain_failure(failure, table)
  fix <- advice[[failure$kind]]
  # These lines already hold names from the data, so they are not read as templates again.
  rlang::abort(
    c(problem, i = if (!is.null(fix)) cli::format_inline(fix)),
    class = c(class(failure), "ferropca_error"),
    failure = unclass(failure),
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
explain_failure.ferropca_interrupted <- function(failure, table) {
  "Interrupted."
}

#' @export
explain_failure.ferropca_non_finite <- function(failure, table) {
  column <- quote_names(table$names, failure$column)
  row <- quote_row(table, failure$row)
  if (!is.na(failure$value)) {
    return(paste0("Row ", row, " of column ", column, " is ", failure$value, "."))
  }
  c(
    paste0("Row ", row, " of column ", column, " is missing (NA or NaN)."),
    x = if (table$rows > 1L && all(is.na(table_column(table, failure$column)))) {
      "The whole column is empty, as a blank column or a trailing separator in a file leaves it."
    } else if (table$columns > 1L && all(is.na(table_row(table, failure$row)))) {
      "The whole row is empty, as a blank line in a file leaves it."
    }
  )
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
explain_failure.ferropca_indefinite <- function(failure, table) {
  c(
    "The covariance matrix is not non-negative definite.",
    x = paste0("It has the eigenvalue ", format(failure$eigenvalue, digits = 3), "."),
    i = "Rounded entries, or covariances taken from different rows, can cause this."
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
explain_failure.ferropca_memory <- function(failure, table) {
  limit <- if (is.na(failure$available)) {
    "which is more than this process can allocate"
  } else {
    paste("and only", format_bytes(max(failure$available, 0)), "is available")
  }
  paste0("This needs ", format_bytes(failure$needed), " of memory, ", limit, ".")
}
