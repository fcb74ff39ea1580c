#' Principal component regression
#'
#' Predicts one or several responses from the first components of the predictors (PCR). That works
#' where ordinary regression fails: with strongly correlated predictors, or more predictors than
#' rows, as in spectra. Coefficients are in the original units, and there is always an intercept.
#'
#' @details
#' # Choosing `k`
#' Unless you give `k`, each number of components is tried by cross-validation: the rows are split
#' into folds, and each fold is predicted from the others (see [pca_validate()]). The folds are
#' random, so call [set.seed()] first to get the same choice again.
#'
#' The lowest error is partly luck. So the model takes the fewest components whose mean squared
#' error is within one standard error of the lowest (the one-standard-error rule). That standard
#' error is the one of the mean of the rows' squared errors. With several responses, each one's
#' squared error is divided by its variance, so that all count alike.
#'
#' # Missing values
#' With `missing = "omit"`, rows that lack a predictor are left out, and are predicted as `NA`. With
#' `"mean"`, `"nipals"` or `"em"`, the components are fitted as in [pca_fit()], and every row, new
#' ones too, is predicted from the values that it has. All four leave out rows that lack the
#' response. `fitted()`, `residuals()` and `predict()` keep the place of those rows, with `NA`.
#'
#' Each fold treats its missing values anew, without seeing the rows held out. For NIPALS and EM
#' that takes a fit for each fold and each `k`.
#'
#' @param formula A formula such as `y ~ a + log(b)`, `y ~ .` or `cbind(y1, y2) ~ .`. A predictor
#'   may be a matrix column, such as a set of spectra. A factor that the formula names is
#'   coded as in [lm()]; one that only `.` stands for is set aside, with a message.
#' @param data A data frame or matrix in which to find the formula's variables. It may be a
#'   sparse matrix.
#' @param k `NULL` to choose by cross-validation, or a whole number of components. More than the
#'   predictors have is capped, with a message. In the methods, `NULL` for the model's own number,
#'   or a smaller one.
#' @param ... The [input options][pca_input], such as `id`, `supplementary` and `na_codes`. In the
#'   methods it must be empty, but `print()` ignores it.
#' @param center,scale How to treat the predictors before their components are found, as in
#'   [pca_fit()].
#' @param missing `"error"`, `"omit"`, `"mean"`, `"nipals"` or `"em"`: how to treat missing values.
#' @param folds How to choose `k`: a whole number of folds, `"loo"`, or each row's fold, as in
#'   [pca_validate()]. The default is ten folds, or one for each row if there are fewer.
#' @param max_k `NULL`, or the most components to try in choosing `k`. The default is all that the
#'   folds allow, up to 100, or up to 10 where NIPALS or EM fills missing values.
#' @param rule How to choose `k`: `"one_se"` for the one-standard-error rule, or `"minimum"` for the
#'   least cross-validated error.
#' @param object,x A model from `pca_regress()`, or for `print()` its summary.
#' @param newdata Rows with the model's predictors, which are matched by name. If they all came
#'   from one matrix, such as a set of spectra, a matrix like it will do. Omit it for the fitted
#'   values.
#' @param digits A whole number of digits to show.
#' @return A plain list of class `ferropca_regress`. As in [lm()], coefficients and values are
#'   vectors for one response, and matrices with a column for each of several.
#'   * `coefficients`: the intercept and the slopes.
#'   * `fitted.values`, `residuals`: for the rows that were used. `na.action` lists any others.
#'   * `k`: the number of components.
#'   * `rmse`: a data frame of the root mean square error, with the columns `response`, `k` (from 0,
#'     the mean alone), `training` (`NA` beyond the model's `k`) and `validated` (`NA` if `k` was
#'     given).
#'   * `pca`: the fit of the predictors, as from [pca_fit()].
#'   * `details`: private.
#'
#'   `summary()` returns a list whose data frame `table` adds to `rmse` the cumulative shares of the
#'   variance of the `predictors` and of the response (`r_squared`).
#' @seealso [pca_validate()], and [plot.ferropca_regress()] for the error against `k`.
#' @examples
#' set.seed(1)
#' model <- pca_regress(mpg ~ ., mtcars, scale = TRUE)
#' model
#' summary(model)
#' plot(model)
#' predict(model, mtcars[1:3, ])
#'
#' coef(pca_regress(cbind(mpg, qsec) ~ disp + hp + wt, mtcars, k = 2, scale = TRUE))
#'
#' pca_regress(Ozone ~ Solar.R + Wind + Temp, airquality, k = 2, scale = TRUE, missing = "em")
#' @export
pca_regress <- function(
  formula,
  data = NULL,
  k = NULL,
  ...,
  center = TRUE,
  scale = FALSE,
  missing = "error",
  folds = NULL,
  max_k = NULL,
  rule = "one_se"
) {
  call <- environment()
  check_count(k, null = TRUE)
  check_count(max_k, null = TRUE)
  check_choice(rule, c("one_se", "minimum"))
  if (!is.null(k) && !(is.null(folds) && is.null(max_k) && base::missing(rule))) {
    abort_ferropca(c(
      "{.arg folds}, {.arg max_k} and {.arg rule} are for choosing {.arg k}, which was given.",
      i = "To validate this model, use {.fn pca_validate}."
    ))
  }
  reading <- input_options(data = data, ..., call = call)
  input <- read_model_input(formula, reading, scale, missing, call)
  preprocessing <- model_preprocessing(input, center, scale, missing, call)
  responses <- as_responses(input$response, input$outcome, input$table, call)
  validation <- NULL
  if (is.null(k)) {
    validation <- search_components(input, responses, folds, max_k, rule, preprocessing, call)
    k <- validation$k
  }
  fit <- model_components(input, k, preprocessing, call)
  model <- new_regression(fit, responses, model_record(input, preprocessing), validation, call)
  model$na.action <- input$na_action
  model
}

# Cross-validates every number of components, and adds the one that the `rule` picks as `k`.
search_components <- function(input, responses, folds, max_k, rule, preprocessing, call) {
  table <- input$table
  folds <- as_folds(folds %||% min(10L, max(table$rows, 2L)), input, call = call)
  possible <- fold_components(table, folds, call)
  # The leading components of a fit that fills gaps depend on how many there are.
  nested <- !is_iterative(preprocessing$missing) || !has_gaps_to_fill(table, preprocessing, call)
  tried <- min(max_k %||% if (nested) 100L else 10L, possible)
  up_to <- function(k) {
    cross_validate_responses(table, responses, folds, k, NULL, preprocessing, call)
  }
  trial <- up_to(tried)
  for (k in if (!nested) seq_len(tried - 1L)) {
    own <- up_to(k)
    trial$rmse[k + 1L, ] <- own$rmse[k + 1L, ]
    trial$loss[k + 1L] <- own$loss[k + 1L]
    trial$loss_spread[k + 1L] <- own$loss_spread[k + 1L]
  }
  loss <- trial$loss[-1L]
  best <- which.min(loss)
  if (is.null(max_k) && tried < possible && best > 0.9 * tried) {
    inform_ferropca(c(
      "The error was still falling near {tried} components, the most that were tried.",
      i = "Raise {.arg max_k} to try more."
    ))
  }
  standard_error <- trial$loss_spread[best + 1L] / sqrt(table$rows) / sqrt(table$rows - 1)
  k <- if (rule == "one_se") which.max(loss <= loss[best] + standard_error) else best
  list(k = k, rmse = trial$rmse, folds = max(folds), rule = rule)
}

new_regression <- function(fit, responses, record, validation, call) {
  nested <- call_engine(engine_regress, fit$x, responses, call = call)
  k <- ncol(fit$rotation)
  # A component that is constant, as an uncentred one can be, is left out and has no effect.
  kept <- seq_len(nrow(nested$effects))
  whitener <- matrix(0, k, k)
  whitener[kept, kept] <- nested$whitener
  effects <- matrix(0, k, ncol(responses), dimnames = list(NULL, colnames(responses)))
  effects[kept, ] <- nested$effects
  details <- list(
    whitener = whitener,
    effects = effects,
    score_means = nested$means[seq_len(k)],
    response_means = nested$means[-seq_len(k)],
    folds = validation$folds,
    rule = validation$rule,
    max_k = if (is.null(validation)) k else nrow(validation$rmse) - 1L
  )
  model <- list(pca = fit, details = c(record, details))
  fitted <- predict_responses(model, fit$x, k, call)
  residuals <- responses - fitted
  dimnames(residuals) <- dimnames(fitted)
  results <- list(
    coefficients = drop_response(regression_coefficients(model, k)),
    fitted.values = drop_response(fitted),
    residuals = drop_response(residuals),
    k = k,
    rmse = rmse_table(residuals, effects, validation$rmse, details$max_k)
  )
  structure(c(results, model), class = "ferropca_regress")
}

# Leaving a component out adds its effect to the residuals, to which it is orthogonal.
rmse_table <- function(residuals, effects, validated, max_k) {
  rows <- nrow(residuals)
  training <- function(response) {
    parts <- c(effects[, response] * sqrt(rows - 1), root_sum_of_squares(residuals[, response]))
    from <- function(first) root_sum_of_squares(parts[first:length(parts)]) / sqrt(rows)
    vapply(seq_along(parts), from, 0)[seq_len(max_k + 1L)]
  }
  new_frame(
    response = rep(colnames(effects), each = max_k + 1L),
    k = rep(0:max_k, ncol(effects)),
    training = unlist(lapply(seq_len(ncol(effects)), training)),
    validated = as.vector(validated) %||% rep(NA_real_, ncol(effects) * (max_k + 1L))
  )
}

# The slopes on all of the model's scores, of which only the first `k` are used.
score_slopes <- function(model, k) {
  details <- model$details
  leading_columns(details$whitener, k) %*% details$effects[seq_len(k), , drop = FALSE]
}

regression_coefficients <- function(model, k) {
  on_scores <- score_slopes(model, k)
  slopes <- model$pca$rotation %*% on_scores / fit_scale(model$pca)
  at_center <- model$details$response_means - drop(model$details$score_means %*% on_scores)
  coefficients <- rbind(at_center - drop(fit_center(model$pca) %*% slopes), slopes)
  rownames(coefficients) <- c("(Intercept)", labels_of_variables(model$pca))
  coefficients
}

predict_responses <- function(model, scores, k, call) {
  details <- model$details
  slopes <- score_slopes(model, k)
  from_means <- apply_coefficients(matrix_table(scores), details$score_means, slopes, call)
  shift_columns(from_means, details$response_means)
}

#' @rdname pca_regress
#' @export
predict.ferropca_regress <- function(object, newdata = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  object <- as_model(object)
  k <- resolve_k(object$pca, k)
  input <- if (!is.null(newdata)) read_predictors(object, newdata, call)
  scores <- if (is.null(input)) object$pca$x else model_scores(object, input$table, call)
  stats::napredict(
    if (is.null(input)) object$na.action else input$na_action,
    drop_response(predict_responses(object, scores, k, call))
  )
}

#' @rdname pca_regress
#' @export
coef.ferropca_regress <- function(object, ..., k = NULL) {
  check_dots_empty(...)
  drop_response(regression_coefficients(object, resolve_k(object$pca, k)))
}

#' @rdname pca_regress
#' @export
summary.ferropca_regress <- function(object, ...) {
  check_dots_empty(...)
  object <- as_model(object)
  rmse <- object$rmse
  table <- list2DF(list(
    response = rmse$response,
    k = rmse$k,
    predictors = c(0, variance_table(object$pca, object$k)$cumulative)[rmse$k + 1L],
    r_squared = 1 - (rmse$training / rep(rmse$training[rmse$k == 0L], each = max(rmse$k) + 1L))^2,
    training = rmse$training,
    validated = rmse$validated
  ))
  structure(
    list(table = table, k = object$k, heading = describe_regression(object)),
    class = "summary.ferropca_regress"
  )
}

#' @rdname pca_regress
#' @export
print.ferropca_regress <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  table <- summary(x)$table
  fit <- as.matrix(table[table$k == x$k, c("r_squared", "training", "validated")])
  dimnames(fit) <- list(unique(table$response), c("R-squared", "training RMSE", "validated RMSE"))
  writeLines(c(describe_regression(as_model(x)), ""))
  print_head(fit[, seq_len(if (is.null(x$details$folds)) 2L else 3L), drop = FALSE], 12L, digits)
  writeLines(c("", "Coefficients:"))
  print_head(regression_coefficients(x, x$k), 12L, digits)
  invisible(x)
}

#' @rdname pca_regress
#' @export
print.summary.ferropca_regress <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  writeLines(x$heading)
  shown <- x$table[x$table$k <= x$k + 3L, ]
  blank_na <- function(values, text) ifelse(is.na(values), "", text)
  for (response in unique(shown$response)) {
    part <- shown[shown$response == response, ]
    cells <- cbind(
      k = paste0(ifelse(part$k == x$k, "* ", ""), part$k),
      "predictors' variance" = blank_na(part$predictors, format_percent(part$predictors)),
      "R-squared" = blank_na(part$r_squared, format_percent(part$r_squared)),
      "training RMSE" = blank_na(part$training, format(part$training, digits = digits)),
      "validated RMSE" = if (!anyNA(part$validated)) format(part$validated, digits = digits)
    )
    rownames(cells) <- character(nrow(cells))
    writeLines(c("", paste("Response:", display_text(response, 60L))))
    print(cells, quote = FALSE, right = TRUE)
  }
  invisible(x)
}
