#' Principal component regression
#'
#' Regresses one or several responses on the leading components of the predictors, which suits
#' predictors that are many or strongly correlated. Coefficients are in the original units.
#'
#' @details
#' Unless `k` is given, it is the number of components with the least cross-validated error. With
#' several responses, each one's squared error counts relative to its error with no component. Folds
#' are drawn from R's random stream, so [set.seed()] repeats the choice, and everything is refitted
#' in each, as [pca_validate()] describes. The model always has an intercept.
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
#' @param folds How to choose `k`: a whole number of folds, `"loo"`, or each row's fold, as in
#'   [pca_validate()]. The default is ten folds, or one for each row if there are fewer.
#' @param max_k `NULL`, or the most components to try in choosing `k`. The default is all that the
#'   folds allow, up to 100.
#' @param object,x A model from `pca_regress()`, or for `print()` its summary.
#' @param newdata Rows with the model's predictors, which are matched by name. Omit it for the
#'   fitted values.
#' @param digits A whole number of digits to show.
#' @return A plain list of class `ferropca_regress`. As in [lm()], coefficients and values are
#'   vectors for one response, and matrices with a column for each of several.
#'   * `coefficients`: the intercept and the slopes.
#'   * `fitted.values`, `residuals`: for the rows of `data`.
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
#' @export
pca_regress <- function(
  formula,
  data = NULL,
  k = NULL,
  ...,
  center = TRUE,
  scale = FALSE,
  folds = NULL,
  max_k = NULL
) {
  call <- environment()
  check_count(k, null = TRUE)
  check_count(max_k, null = TRUE)
  if (!is.null(k) && !(is.null(folds) && is.null(max_k))) {
    abort_ferropca(c(
      "{.arg folds} and {.arg max_k} are for choosing {.arg k}, which was given.",
      i = "To validate this model, use {.fn pca_validate}."
    ))
  }
  input <- read_model_input(formula, data, ..., call = call)
  input <- without_fixed_variants(input, scale, call)
  preprocessing <- model_preprocessing(input, center, scale, call)
  responses <- as_responses(input$response, input$outcome, input$table, call)
  validation <- NULL
  if (is.null(k)) {
    validation <- search_components(input, responses, folds, max_k, preprocessing, call)
    k <- validation$k
  }
  fit <- model_components(input, k, preprocessing, call)
  model <- new_regression(fit, responses, model_record(input, preprocessing), validation, call)
  model$na.action <- input$na_action
  model
}

default_max_components <- 100L

# Cross-validates every number of components, and adds the best as `k`.
search_components <- function(input, responses, folds, max_k, preprocessing, call) {
  table <- input$table
  folds <- as_folds(folds %||% min(10L, max(table$rows, 2L)), input, call = call)
  possible <- fold_components(table, folds, call)
  tried <- min(max_k %||% default_max_components, possible)
  options <- component_options(table, tried, preprocessing, call)
  rmse <- validate_responses(table, responses, folds, options, call)$rmse
  # A constant response has no error to be relative to, and no say.
  relative <- rmse[-1L, , drop = FALSE] / rep(rmse[1L, ], each = tried)
  k <- which.min(rowSums(relative^2, na.rm = TRUE))
  if (is.null(max_k) && tried < possible && k > 0.9 * tried) {
    inform_ferropca(c(
      "The error was still falling near {tried} components, the most that were tried.",
      i = "Raise {.arg max_k} to try more."
    ))
  }
  list(k = unname(k), rmse = rmse, folds = max(folds))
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
    max_k = if (is.null(validation)) k else nrow(validation$rmse) - 1L
  )
  model <- list(pca = fit, details = c(record, details))
  fitted <- fitted_responses(model, k, call)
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

# The `slopes` on the predictors, and the value of each response `at_center`.
regression_plane <- function(model, k) {
  slopes <- score_slopes(model, k)
  list(
    slopes = model$pca$rotation %*% slopes / fit_scale(model$pca),
    at_center = model$details$response_means - drop(model$details$score_means %*% slopes)
  )
}

regression_coefficients <- function(model, k) {
  plane <- regression_plane(model, k)
  intercept <- plane$at_center - drop(fit_center(model$pca) %*% plane$slopes)
  coefficients <- rbind(intercept, plane$slopes)
  rownames(coefficients) <- c("(Intercept)", labels_of_variables(model$pca))
  coefficients
}

fitted_responses <- function(model, k, call) {
  details <- model$details
  table <- matrix_table(model$pca$x)
  from_means <- apply_coefficients(table, details$score_means, score_slopes(model, k), call)
  shift_columns(from_means, details$response_means)
}

#' @rdname pca_regress
#' @export
predict.ferropca_regress <- function(object, newdata = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  object <- as_model(object)
  k <- resolve_k(object$pca, k)
  if (is.null(newdata)) {
    return(stats::napredict(object$na.action, drop_response(fitted_responses(object, k, call))))
  }
  table <- read_new_rows(object$details$blueprint, newdata, call = call)
  plane <- regression_plane(object, k)
  # Measured from the centre, because the intercept would cancel at a large offset.
  from_center <- apply_coefficients(table, fit_center(object$pca), plane$slopes, call)
  drop_response(shift_columns(from_center, plane$at_center))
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
