# What the models share: their input, and the components of their predictors.

model_advice <- list(
  non_finite = "Remove the row. If the value is missing, fit the model with
    {.code missing = \"omit\"} or {.code missing = \"em\"}.",
  constant = "Remove them, or use {.code scale = FALSE}."
)

abort_response_gap <- function(table, row, call) {
  abort_ferropca(
    c(
      "The response is missing or infinite in row {quote_row(table, row)}.",
      i = "Remove the row. If the value is missing, fit the model with {.code missing = \"omit\"}."
    ),
    class = "ferropca_non_finite",
    call = call
  )
}

# Rows with gaps could be given scores, but a model trusts those only if it was told to.
check_complete <- function(table, options, call) {
  if (!fills_gaps(options)) {
    apply_coefficients(table, numeric(table$columns), matrix(1, table$columns), call)
  }
  invisible()
}

fills_gaps <- function(options) {
  any(options$missing %in% c("mean", "nipals", "em"))
}

has_gaps_to_fill <- function(table, options, call) {
  fills_gaps(options) && any(count_gaps(table, call)$by_column > 0)
}

model_scores <- function(model, table, call) {
  check_complete(table, model$details$options, call)
  project_rows(model$pca, table, call = call)$scores
}

# The table's rows, less `center`, times a matrix whose columns name the result's.
apply_coefficients <- function(table, center, coefficients, call) {
  model <- list(center = center, scale = rep(1, length(center)), rotation = coefficients)
  result <- call_engine(
    engine_project,
    table,
    model,
    table = table,
    advice = model_advice,
    call = call
  )$scores
  dimnames(result) <- list(table$row_names, colnames(coefficients))
  result
}

# As `read_input()`, with only the rows and variants that the model can use.
read_model_input <- function(formula, options, scale, missing, call) {
  check_model_formula(formula, call)
  check_choice(missing, missing_methods, "missing", call)
  input <- read_input(formula, c(options, list(scale = scale)), call, model = TRUE)
  without_fixed_variants(with_usable_rows(input, missing, call), scale, call)
}

# The same for the rows of `data`, and a model that has been fitted. `recalled` says that the
# response is the one that the model kept.
read_model_rows <- function(model, data, call) {
  blueprint <- model$details$blueprint
  outcome <- model$details$outcome
  source <- open_new_rows(blueprint, data, "data", call)
  table <- source_table(blueprint, source, "data", call)
  mentioned <- all.vars(outcome$code)
  if (!is.null(outcome$values) && length(mentioned) > 0L && all(mentioned %in% source$names)) {
    outcome[c("values", "home")] <- list(NULL, globalenv())
  }
  if (!is.null(outcome$values) && NROW(outcome$values) != table$rows) {
    abort_recalled_response(outcome, call)
  }
  input <- list(
    table = table,
    blueprint = blueprint,
    response = new_response(outcome, source, table, blueprint$na_codes, call),
    recalled = !is.null(outcome$values),
    empty_rows = empty_lines(table, call)$rows
  )
  announce_aside(empty_rows = length(input$empty_rows))
  with_usable_rows(input, model$details$options$missing, call)
}

abort_recalled_response <- function(outcome, call) {
  abort_ferropca(
    c(
      "Can't find the response {.code {code_text(outcome$code)}} of these rows in {.arg data}.",
      i = "They are not the fitted rows. Fit the model with its response as a column of
           {.arg data}, or compare their responses with those from {.fn predict}."
    ),
    call = call
  )
}

# Leaves out the rows that are empty and, as `missing` says, those that lack a response or a
# predictor. Adds the size and names of `all_rows`, the positions of the `kept_rows`, and the others
# as `na_action`, for `napredict()`.
with_usable_rows <- function(input, missing, call) {
  table <- input$table
  unusable <- replace(logical(table$rows), input$empty_rows, TRUE)
  if (missing != "error" && is.atomic(input$response) && !is.null(input$response)) {
    unusable <- unusable | !stats::complete.cases(input$response)
  }
  if (missing == "omit") {
    unusable <- unusable | count_gaps(table, call)$by_row > 0
  }
  input$all_rows <- c(table[c("rows", "row_names")], list(aside = input$aside))
  input$kept_rows <- kept <- which(!unusable)
  input$empty_rows <- NULL
  if (length(kept) == table$rows) {
    return(input)
  }
  table$weights <- NULL
  input$table <- select_rows(table, kept)
  input$aside <- if (!is.null(input$aside)) frame_rows(input$aside, kept)
  if (!is.null(input$response)) {
    check_usable_rows(length(kept), table$rows, missing, call)
    input$response <- frame_rows(list(input$response), kept)[[1L]]
  }
  omitted <- which(unusable)
  input$na_action <- structure(omitted, names = table$row_names[omitted], class = "exclude")
  input
}

check_usable_rows <- function(left, rows, missing, call) {
  fix <- if (missing == "omit") "{.code missing = \"em\"} keeps the rows that only lack predictors."
  if (left == 0L) {
    abort_ferropca(
      c("Every row lacks its response{if (missing == 'omit') ' or a predictor' else ''}.", i = fix),
      class = "ferropca_too_few_observed",
      call = call
    )
  }
  if (left < rows / 2 && missing != "error") {
    inform_ferropca(c(
      "Left out {format_count(rows - left)} of {count_of(rows, 'row')} for their missing values.",
      i = fix
    ))
  }
}

# The usable rows of `newdata`, to be predicted.
read_predictors <- function(model, newdata, call) {
  table <- read_new_rows(model$details$blueprint, newdata, call = call)
  input <- list(table = table, empty_rows = empty_lines(table, call)$rows)
  with_usable_rows(input, model$details$options$missing, call)
}

# Gives each of these results a place, with NA, for the rows that were left out.
with_all_rows <- function(results, na_action) {
  lapply(results, function(result) if (!is.null(result)) stats::napredict(na_action, result))
}

# What a model keeps to read new rows and to be refitted.
model_record <- function(input, options) {
  list(
    format = fit_format,
    blueprint = input$blueprint,
    outcome = input$outcome,
    options = options[c("center", "scale", "missing")]
  )
}

# How components are fitted for a model, now and in each fold. Predictions depend on the directions
# of components that may be nearly tied, so iteration is kept for data too large for the exact
# solver.
component_options <- function(table, k, preprocessing, call) {
  exact <- is.null(k) || min(table$rows, table$columns) <= max(1000, 6 * k)
  replace(model_options(k, preprocessing, call), "solver", list(if (exact) "exact"))
}

model_options <- function(k, preprocessing, call) {
  options <- fit_options(center = preprocessing$center, scale = preprocessing$scale, call = call)
  options[c("k", "scores")] <- list(k, TRUE)
  # The model goes on to use every column of the table.
  options$constant <- "error"
  options$missing <- if (fills_gaps(preprocessing)) preprocessing$missing else "error"
  options$advice <- model_advice
  options
}

# A model's `center`, `scale` and `missing`, checked and in the order of the input's variables.
model_preprocessing <- function(input, center, scale, missing, call) {
  check_preprocessing(center, scale, call)
  given <- list(center = center, scale = scale, missing = missing)
  match_preprocessing(given, input$table, call, input$left_out)
}

# A fit of `k` components, or of fewer, with a message, if the others have no variance.
model_components <- function(input, k, preprocessing, call) {
  table <- input$table
  most <- min(k, table$rows, table$columns)
  input[c("named", "left_out")] <- list(TRUE, NULL)
  fit <- fit_input(input, component_options(table, most, preprocessing, call), call)
  real <- real_components(fit)
  if (real == 0L) {
    abort_ferropca("Can't fit a model, because the predictors do not vary.", call = call)
  }
  if (real < k) {
    inform_ferropca(
      "The predictors vary along only {real} component{?s}, so {.arg k} is {real}, not {k}."
    )
  }
  if (real < most) {
    return(model_components(input, real, preprocessing, call))
  }
  if (has_gaps_to_fill(table, preprocessing, call)) {
    # A model must learn from scores like those of new rows, which may not be the solver's.
    fit$x <- project_rows(fit, table, call = call)$scores
  }
  fit
}

describe_components <- function(fit) {
  paste0(count_of(ncol(fit$rotation), "component"), " (", describe_preprocessing(fit), ")")
}

describe_model_data <- function(model, rows) {
  variables <- count_of(model$details$blueprint$count, "predictor")
  formula <- display_text(model$details$outcome$formula, 50L)
  omitted <- length(model$na.action)
  c(
    paste0(formula, ": ", count_of(rows, "row"), " and ", variables),
    if (omitted > 0L) paste("Left out for missing values:", count_of(omitted, "row")),
    if (fills_gaps(model$details$options)) {
      paste0("Missing predictors: by \"", model$details$options$missing, "\"")
    }
  )
}
