# Regression on components: its responses, errors and description.

# A finite double matrix with named columns.
as_responses <- function(values, outcome, table, call) {
  if (!is_variable(values) || length(dim(values)) > 2L || NCOL(values) == 0L) {
    abort_ferropca(
      c(
        "The response must be numeric, not {describe_value(values)}.",
        i = if (is.factor(values) || is.character(values)) "For classes, use {.fn pca_classify}."
      ),
      call = call
    )
  }
  width <- NCOL(values)
  label <- code_text(outcome$code)
  names <- if (width == 1L) label else colnames(values) %||% character(width)
  if (width > 1L) {
    names[!nzchar(names)] <- paste0("Y", which(!nzchar(names)))
    names <- make.unique(names)
  }
  responses <- matrix(
    as.double(plain_values(values, in_r = TRUE)),
    ncol = width,
    dimnames = list(NULL, names)
  )
  if (!all(is.finite(responses))) {
    abort_response_gap(table, which.max(rowSums(!is.finite(responses)) > 0), call)
  }
  responses
}

drop_response <- function(x) {
  if (dim(x)[2L] == 1L) {
    attributes(x) <- list(names = dimnames(x)[[1L]])
  }
  x
}

describe_regression <- function(model) {
  details <- model$details
  rows <- nrow(model$pca$x)
  c(
    paste("Principal component regression on", describe_components(model$pca)),
    describe_model_data(model, rows),
    if (!is.null(details$folds)) {
      paste0("k was chosen from 1 to ", details$max_k, " by ", describe_folds(details$folds, rows))
    }
  )
}

# The `predicted` responses side by side for 0 to `options$k` components, and their `rmse` with a
# row for each number of components.
validate_responses <- function(table, responses, folds, options, call) {
  found <- call_engine(
    engine_validate_regression,
    table,
    responses,
    c(options, list(folds = folds)),
    table = table,
    advice = model_advice,
    call = call
  )
  names <- list(0:options$k, colnames(responses))
  found$rmse <- matrix(found$rmse, ncol = ncol(responses), byrow = TRUE, dimnames = names)
  found
}
