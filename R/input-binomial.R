# `scale = "binomial"` takes values to be counts of an allele, so it needs them to lie from 0 to 2.

check_dosages <- function(table, scale, call) {
  # Packed genotypes can hold nothing else.
  if (!rlang::is_string(scale, "binomial") || is.raw(table$values)) {
    return(invisible())
  }
  # The engine copies what a table supplies, so that goes a part at a time.
  width <- min(max((table$part_cells %||% Inf) / table$rows, 1), table$columns)
  table$names <- names_or_numbers(table$names, table$columns)
  for (first in seq(1, table$columns, by = floor(width))) {
    part <- select_columns(table, first:min(first + width - 1, table$columns))
    call_engine(engine_check_dosages, part, table = part, advice = dosage_advice, call = call)
  }
}

# Once the rows are gone, all that shows is whether values in that range could have these moments.
check_dosage_moments <- function(means, variances, names, call) {
  refused <- which(variances > means * (2 - means) + 1e-9)
  if (length(refused) > 0L) {
    failure <- list(kind = "not_dosage", column = refused[1L])
    raise_failure(failure, list(names = names), dosage_advice, call)
  }
}

dosage_advice <- list(
  not_dosage = "If that stands for a missing call, list it in {.arg na_codes}. For other data, use
    {.code scale = TRUE}."
)

#' @export
explain_failure.ferropca_not_dosage <- function(failure, table) {
  column <- quote_names(table$names, failure$column)
  c(
    "`scale = \"binomial\"` needs counts of an allele, from 0 to 2.",
    x = if (is.null(failure$row)) {
      paste("Column", column, "has other values.")
    } else {
      row <- quote_row(table, failure$row)
      paste0("Row ", row, " of column ", column, " is ", failure$value, ".")
    }
  )
}
