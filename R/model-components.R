# What the models share: predictors and a response from a formula, and the components of predictors.

model_advice <- list(
  non_finite = "Remove the row, or fill the gaps with {.fn pca_impute}.",
  constant = "Remove them, or use {.code scale = FALSE}."
)

# As `split_variables()`, with the `response` and a `design` that finds both again in other data.
# The design holds no data, except a response that was not wholly made from `data`.
split_model <- function(formula, data, id, call) {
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
  if (is.null(dim(data))) {
    data <- as_formula_data(data, "data", call)
  }
  home <- environment(formula) %||% baseenv()
  response <- list(code = formula[[2L]])
  mentioned <- all.vars(response$code)
  in_data <- mentioned %in% data_names(data)
  response$columns <- mentioned[in_data]
  values <- evaluate_response(response, data, home, call)
  found <- split_predictors(formula, data, id, response$columns, call)
  check_response_rows(values, found$table, call)
  has_rows <- function(name) NROW(get0(name, home)) == found$table$rows
  if (any(in_data) && (all(in_data) || !any(vapply(mentioned[!in_data], has_rows, NA)))) {
    used <- all.names(response$code)
    response$home <- lean_environment(used[!used %in% response$columns], home)
  } else {
    response$values <- values
  }
  # `new_rows_table()` reads this as it would a fit.
  predictors <- list(
    rotation = matrix(0, found$table$columns, 0L, dimnames = list(found$table$names, NULL)),
    details = list(terms = found$terms, id = found$id, unused = unused_columns(found$table))
  )
  design <- list(formula = code_text(formula), predictors = predictors, response = response)
  c(found, list(response = values, design = design))
}

# `deparse1()`, less its slow way of telling names from calls.
code_text <- function(code) {
  if (is.name(code)) as.character(code) else deparse1(code, backtick = TRUE)
}

data_names <- function(data) {
  if (is.list(data) || is.environment(data)) names(data) else colnames(data)
}

evaluate_response <- function(response, data, home, call) {
  if (is.name(response$code) && length(response$columns) == 1L && is.data.frame(data)) {
    return(.subset2(data, response$columns))
  }
  names <- stats::setNames(nm = response$columns)
  read <- function(name) if (is.list(data) || is.environment(data)) data[[name]] else data[, name]
  with_formula_errors(eval(response$code, lapply(names, read), home), call)
}

check_response_rows <- function(values, table, call) {
  if (NROW(values) != table$rows) {
    abort_ferropca(
      "The response must have a value for each of the {table$rows} row{?s}, not {NROW(values)}.",
      call = call
    )
  }
}

split_predictors <- function(formula, data, id, reserved, call) {
  right <- formula[[3L]]
  if (identical(right, quote(.)) && !is.null(dim(data))) {
    return(split_variables(data, id, reserved, "data", call))
  }
  named <- if (is.data.frame(data)) named_columns(right, names(data), reserved)
  if (length(named) > 0L && !any(named %in% reserved)) {
    # These need no model frame, which is slow for many columns and would copy a matrix of spectra.
    id <- names(data)[locate_columns(id, names(data), length(data), "id", call)]
    columns <- frame_columns(data, match_names(unique(c(named, id)), names(data), "data", call))
    return(split_variables(columns, if (length(id) > 0L) id, NULL, "data", call))
  }
  # A dot is expanded here, where the response is still known and so is left out.
  offered <- as_formula_data(data, "data", call)
  terms <- with_formula_errors(stats::terms(formula, data = offered), call)
  labels <- attr(terms, "term.labels")
  fault <- if (!is.null(attr(terms, "offset"))) {
    "have an offset"
  } else if (attr(terms, "intercept") == 0L) {
    "remove the intercept"
  } else if (deparse1(formula[[2L]], backtick = TRUE) %in% labels) {
    "have its response among its predictors"
  } else if (length(labels) == 0L) {
    "be without predictors"
  }
  if (!is.null(fault)) {
    abort_ferropca("The formula can't {fault}.", call = call)
  }
  split_formula(stats::formula(terms)[-2L], data, id, call = call)
}

# The columns that `a + b` or `. - a` stands for; NULL if `code` is anything more than that.
named_columns <- function(code, available, reserved) {
  steps <- list()
  while (rlang::is_call(code, c("+", "-"), n = 2L)) {
    steps[[length(steps) + 1L]] <- list(adds = rlang::is_call(code, "+"), term = code[[3L]])
    code <- code[[2L]]
  }
  chosen <- character()
  for (step in c(list(list(adds = TRUE, term = code)), rev(steps))) {
    name <- if (is.name(step$term)) as.character(step$term)
    if (!isTRUE(name %in% c(".", available))) {
      return(NULL)
    }
    names <- if (name == ".") available[!available %in% reserved] else name
    chosen <- if (step$adds) c(chosen, names) else chosen[!chosen %in% names]
  }
  unique(chosen)
}

model_table <- function(design, data, arg, call) {
  new_rows_table(design$predictors, data, arg, call)
}

model_response <- function(design, data, table, call) {
  response <- design$response
  available <- data_names(data) %||% character()
  match_names(response$columns, available[available %in% response$columns], "data", call)
  values <- response$values %||% evaluate_response(response, data, response$home, call)
  check_response_rows(values, table, call)
  values
}

abort_response_gap <- function(table, row, call) {
  abort_ferropca(
    c("The response is missing or infinite in row {quote_row(table, row)}.", i = "Remove the row."),
    call = call
  )
}

# How components are fitted for a model, now and in each fold. Predictions depend on the directions
# of components that may be nearly tied, so iteration is kept for data too large for the exact
# solver.
component_options <- function(table, k, center, scale, call) {
  options <- list(k = k, center = center, scale = scale, scores = TRUE, residuals = TRUE)
  short <- min(table$rows, table$columns)
  options$solver <- if (short <= max(1000, 6 * k)) "exact"
  match_preprocessing(options, table, call)
}

find_components <- function(table, options, call) {
  call_engine(engine_fit, table, options, table = table, advice = model_advice, call = call)
}

# A fit of `options$k` components, or of fewer, with a message, if the others have no variance.
model_components <- function(data, options, call) {
  table <- data$table
  found <- find_components(table, options, call)
  fit <- new_ferropca(found, options[c("center", "scale")], table$rows, data)
  real <- real_components(fit)
  if (real == 0L) {
    abort_ferropca("Can't fit a model, because the predictors do not vary.", call = call)
  }
  if (real < options$k) {
    inform_ferropca(
      "The predictors vary along only {real} component{?s}, so {.arg k} is {real}, not {options$k}."
    )
    options$k <- real
    return(model_components(data, options, call))
  }
  fit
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

# `structure()` takes as long as a small model's arithmetic.
with_class <- function(x, class) {
  class(x) <- class
  x
}

# Adds one value to each column.
shift_columns <- function(x, values) {
  x + if (length(values) == 1L) values[[1L]] else rep(unname(values), each = nrow(x))
}

describe_components <- function(fit) {
  preprocessing <- sub("^Preprocessing: ", "", describe_fit(fit)[2L])
  paste0(count_of(ncol(fit$rotation), "component"), " (", preprocessing, ")")
}

describe_model_data <- function(design, rows) {
  variables <- count_of(nrow(design$predictors$rotation), "predictor")
  paste0(display_text(design$formula, 50L), ": ", count_of(rows, "row"), " and ", variables)
}

# Prints the first rows of a matrix, and counts the rest.
print_head <- function(x, most, digits) {
  print(x[seq_len(min(nrow(x), most)), , drop = FALSE], digits = digits)
  if (nrow(x) > most) {
    writeLines(paste("... and", format_count(nrow(x) - most), "more"))
  }
}
