# Running one of the engine's solvers.
#
# A solver takes a table and options. It returns what `new_ferropca()` takes, with any `kind` and
# `details` of its own; or the engine's failure, if that is constant columns that may be dropped.

solve_classical <- function(table, options, call) {
  run_solver(engine_fit, table, options, call)
}

# `options$advice` is that of the function that the user called, and comes before any other.
run_solver <- function(routine, table, options, call, advice = list()) {
  call_engine(
    routine,
    table,
    options,
    table = table,
    advice = solver_advice(advice, options),
    recover = if (identical(options$constant, "drop")) "constant",
    call = call
  )
}

fit_advice <- list(
  non_finite = "Remove it, or say how to treat missing values with the {.arg missing} argument.",
  constant = "Remove them, or use {.code constant = \"drop\"}.",
  memory = "Give a smaller {.arg k}, or use {.code scores = FALSE}."
)

solver_advice <- function(advice, options) {
  # Of two entries with one name, the first is found.
  advice <- c(options$advice, advice, fit_advice)
  if (!is.null(options$missing) && options$missing != "error") {
    advice$non_finite <- "Remove it, or list it in {.arg na_codes} if it means missing."
    advice$infinite <- advice$non_finite
  } else if (!is.null(options$na_codes)) {
    advice$non_finite <- paste(advice$non_finite, "The values in {.arg na_codes} count as missing.")
  }
  advice
}
