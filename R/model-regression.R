# Regression on components: its responses, errors and description.

# A finite double matrix with named columns.
as_responses <- function(values, outcome, table, call) {
  if (!is_variable(values) || length(dim(values)) > 2L || NCOL(values) == 0L) {
    abort_ferropca(
      c(
        "The response must be numeric, not {describe_value(values)}.",
        i = if (is_category(values)) "For classes, use {.fn pca_classify}."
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
  if (ncol(x) == 1L) {
    attributes(x) <- list(names = rownames(x))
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
      paste0(
        "k was chosen from 1 to ",
        details$max_k,
        " by ",
        describe_folds(details$folds, rows),
        if (identical(details$rule, "one_se")) " and the one-standard-error rule"
      )
    }
  )
}

# The root mean square of each response about its mean.
response_spreads <- function(responses) {
  spread <- function(j) root_sum_of_squares(responses[, j] - mean(responses[, j]))
  vapply(seq_len(ncol(responses)), spread, 0) / sqrt(nrow(responses))
}

# A trial predicts some responses with 0 to `k` components. It is a list of:
#   rmse               with a row for each number of components and a column for each response
#   loss, loss_spread  the mean of the rows' losses, and the root of their sum of squares about it.
#                      A loss adds up a row's squared errors, each over its response's variance
#   predicted          the responses side by side, for each of the consecutive numbers in `kept`
trial_options <- function(responses, k, kept) {
  list(
    responses = responses,
    spreads = response_spreads(responses),
    k = k,
    first_kept = kept[1L] %||% 0L,
    kept = length(kept)
  )
}

# The trial of each fold by a model of the others.
cross_validate_responses <- function(table, responses, folds, k, kept, preprocessing, call) {
  trial <- trial_options(responses, k, kept)
  if (!has_gaps_to_fill(table, preprocessing, call)) {
    options <- c(trial, list(folds = folds), component_options(table, k, preprocessing, call))
    return(call_engine(
      engine_validate_regression,
      table,
      options[!duplicated(names(options))],
      table = table,
      advice = model_advice,
      call = call
    ))
  }
  judge <- function(fitted, scores, held_out) {
    model <- call_engine(engine_regress, fitted, responses[-held_out, , drop = FALSE], call = call)
    trial$responses <- responses[held_out, , drop = FALSE]
    call_engine(engine_test_regression, scores, model, trial, call = call)
  }
  merge_trials(refit_each_fold(table, folds, k, preprocessing, judge, call), folds)
}

merge_trials <- function(trials, folds) {
  total <- function(term) Reduce(`+`, Map(term, trials, tabulate(folds)))
  loss <- total(function(trial, rows) trial$loss * rows) / length(folds)
  list(
    predicted = in_row_order(lapply(trials, `[[`, "predicted"), folds),
    rmse = sqrt(total(function(trial, rows) trial$rmse^2 * (rows / length(folds)))),
    loss = loss,
    loss_spread = sqrt(total(\(trial, rows) trial$loss_spread^2 + rows * (trial$loss - loss)^2))
  )
}

# The trial of a model as it is.
test_responses <- function(model, scores, responses, kept, call) {
  details <- model$details
  nested <- details[c("whitener", "effects")]
  nested$means <- c(details$score_means, details$response_means)
  trial <- trial_options(responses, model$k, kept)
  call_engine(engine_test_regression, scores, nested, trial, call = call)
}
