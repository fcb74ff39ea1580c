# What the models share: their input, and the components of their predictors.

model_advice <- list(
  non_finite = "Remove the row, or fill the gaps with {.fn pca_impute}.",
  constant = "Remove them, or use {.code scale = FALSE}."
)

abort_response_gap <- function(table, row, call) {
  abort_ferropca(
    c("The response is missing or infinite in row {quote_row(table, row)}.", i = "Remove the row."),
    call = call
  )
}

# Rows with gaps could be given scores, but the model would then trust them as if they had none.
check_complete <- function(table, call) {
  apply_coefficients(table, numeric(table$columns), matrix(1, table$columns), call)
  invisible()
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
  dimnames(result) <- list(table$row_names, dimnames(coefficients)[[2L]])
  result
}

# As `read_input()`, with only the rows that have a value. `all_rows` is the table of all of them.
read_model_input <- function(formula, data, ..., call) {
  check_model_formula(formula, call)
  options <- input_options(data = data, ..., call = call)
  without_empty_rows(read_input(formula, options, call, model = TRUE))
}

# The same for the rows of `data`, and a model that has been fitted.
read_model_rows <- function(model, data, call) {
  blueprint <- model$details$blueprint
  source <- open_new_rows(blueprint, data, "data", call)
  table <- source_table(blueprint, source, "data", call)
  response <- new_response(model$details$outcome, source, table, blueprint$na_codes, call)
  empty <- empty_lines(table, call)$rows
  announce_aside(empty_rows = length(empty))
  without_empty_rows(list(
    table = table,
    blueprint = blueprint,
    response = response,
    empty_rows = empty
  ))
}

without_empty_rows <- function(input) {
  input$all_rows <- input$table[c("rows", "row_names")]
  input$kept_rows <- setdiff(seq_len(input$table$rows), input$empty_rows)
  if (length(input$empty_rows) > 0L) {
    kept <- input$kept_rows
    input$table$weights <- NULL
    input$table <- select_rows(input$table, kept)
    input$aside <- if (!is.null(input$aside)) frame_rows(input$aside, kept)
    input$response <- if (!is.null(input$response)) frame_rows(list(input$response), kept)[[1L]]
    input$na_action <- structure(input$empty_rows, class = "exclude")
    names(input$na_action) <- input$all_rows$row_names[input$empty_rows]
    input$empty_rows <- NULL
  }
  input
}

# What a model keeps to read new rows and to be refitted.
model_record <- function(input, options) {
  list(
    format = fit_format,
    blueprint = input$blueprint,
    outcome = input$outcome,
    options = options[c("center", "scale")]
  )
}

# How components are fitted for a model, now and in each fold. Predictions depend on the directions
# of components that may be nearly tied, so iteration is kept for data too large for the exact
# solver.
component_options <- function(table, k, preprocessing, call) {
  options <- fit_options(center = preprocessing$center, scale = preprocessing$scale, call = call)
  exact <- is.null(k) || min(table$rows, table$columns) <= max(1000, 6 * k)
  options[c("k", "solver", "scores")] <- list(k, if (exact) "exact", TRUE)
  # The model goes on to use every column of the table.
  options$constant <- "error"
  options$advice <- model_advice
  options
}

# A model's `center` and `scale`, checked and in the order of the input's variables.
model_preprocessing <- function(input, center, scale, call) {
  check_preprocessing(center, scale, call)
  match_preprocessing(list(center = center, scale = scale), input$table, call, input$left_out)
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
  if (real < most) model_components(input, real, preprocessing, call) else fit
}

describe_components <- function(fit) {
  paste0(count_of(ncol(fit$rotation), "component"), " (", describe_preprocessing(fit), ")")
}

describe_model_data <- function(model, rows) {
  variables <- count_of(model$details$blueprint$count, "predictor")
  formula <- display_text(model$details$outcome$formula, 50L)
  paste0(formula, ": ", count_of(rows, "row"), " and ", variables)
}
