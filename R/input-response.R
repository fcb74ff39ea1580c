# The response of a model's formula.

check_model_formula <- function(formula, call) {
  check_present(formula, "formula", call)
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    abort_ferropca(
      c(
        "{.arg formula} must be a formula with a response.",
        i = "Write it as {.code y ~ a + b}, or as {.code y ~ .} for all other columns."
      ),
      call = call
    )
  }
}

# Adds the `response` and the `outcome`, which holds no data, except a response that was not wholly
# made from the source.
with_response <- function(input, formula, source, call) {
  home <- environment(formula) %||% baseenv()
  table <- input$table
  outcome <- list(formula = code_text(formula), code = formula[[2L]])
  if (code_text(outcome$code) %in% table$names) {
    abort_ferropca("The formula can't have its response among its predictors.", call = call)
  }
  mentioned <- all.vars(outcome$code)
  in_data <- mentioned %in% source$names
  outcome$columns <- mentioned[in_data]
  from_sheet <- intersect(mentioned[!in_data], names(input$aside))
  home <- list2env(as.list(input$aside[from_sheet]), parent = home)
  values <- evaluate_response(outcome$code, source, home, input$blueprint$na_codes, call)
  if (length(from_sheet) > 0L && is.null(dim(values)) && length(values) == table$rows) {
    names(values) <- table$row_names
  }
  has_rows <- function(name) NROW(get0(name, home)) == table$rows
  if (any(in_data) && !any(vapply(mentioned[!in_data], has_rows, NA))) {
    outcome$home <- lean_environment(setdiff(all.names(outcome$code), outcome$columns), home)
    outcome$classes <- source$prototypes(match(outcome$columns, source$names))
  } else {
    outcome$values <- unshared(values)
  }
  rows <- c(table, list(aside = input$aside))
  c(input, list(response = response_by_row(values, outcome, rows, call), outcome = outcome))
}

evaluate_response <- function(code, source, home, na_codes, call) {
  values <- formula_values(all.vars(code), source, home, na_codes)
  unshared(with_formula_errors(eval(code, values, home), call))
}

# One that came from outside the data may be in another order.
response_by_row <- function(values, outcome, table, call) {
  rows <- if (is.null(outcome$values)) table["rows"] else table
  by_row(values, rows, "response", call)
}

# The response of the rows in `table`, which are those of `source`.
new_response <- function(outcome, source, table, na_codes, call) {
  match_names(outcome$columns, source$names[source$names %in% outcome$columns], "data", call)
  source <- with_fitted_units(source, outcome$classes, "data", call)
  values <- outcome$values %||%
    evaluate_response(outcome$code, source, outcome$home, na_codes, call)
  response_by_row(values, outcome, table, call)
}
