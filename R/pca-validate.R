#' Cross-validate a model
#'
#' Predicts each row from a model that never saw it, to estimate the error on new rows.
#'
#' @details
#' Everything is refitted in each fold: the centre, the scale, the components, and the priors unless
#' they were given. Fitting any of them to all rows would leak the held-out rows into their own
#' predictions. That is why the result can differ from `MASS::lda(CV = TRUE)`, which keeps the
#' priors of all rows. Only the formula's terms, such as `log(a)` or `poly(a, 2)`, are computed
#' once.
#'
#' Where a fold's model follows exactly from that of all rows, it is found that way, and otherwise
#' from the fold's own rows. Leave-one-out LDA and QDA on the predictors cost about as much as one
#' fit. With components, each fold takes one decomposition, so prefer ten folds for many rows.
#'
#' Leaving a row out makes its class the rarer one among the rest. Where the predictors say little,
#' as with noise in many variables, leave-one-out accuracy therefore falls below chance. Drawn folds
#' keep the classes' shares, and avoid that.
#'
#' A predictor that is constant within a fold's training rows has no part in that fold's components.
#'
#' @param model A model from [pca_classify()] or [pca_regress()].
#' @param data The rows to validate on, with the model's predictors and response: usually those that
#'   it was fitted to. A model keeps no copy of them. If its response did not come from its `data`,
#'   they must be the same rows in the same order.
#' @param folds One of:
#'   * `"loo"`, to leave out one row at a time.
#'   * A whole number of folds, drawn from R's random stream, so that [set.seed()] repeats them.
#'     Each class is spread evenly over them.
#'   * A vector with each row's fold, matched as [pca_input] says.
#'     Use it to keep replicates or batches together.
#' @param x A result of `pca_validate()`.
#' @param digits A whole number of digits to show.
#' @param ... Ignored.
#' @return A list of class `ferropca_validation`:
#'   * `method`: `"lda"`, `"qda"`, `"simca"` or `"regression"`.
#'   * `observed`, `predicted`: the response, and its held-out prediction by the model with its `k`.
#'   * `error`: for classes, the share of rows not given their own. For regression, the root mean
#'     square error with 1, 2 and more components: a vector, or a matrix with a column for each of
#'     several responses. It goes up to the model's `k`, or as far as was tried in choosing that.
#'   * `folds`: each row's fold.
#'
#'   For classes also `confusion`, a table of observed against predicted classes, and the held-out
#'   `posterior` and `distance`, as from [predict.ferropca_classify()]. SIMCA adds `member`, `t2`
#'   and `q`; a column `(none)` to `confusion`; and `accepted`, the share of each observed class
#'   (rows) that each class's model accepts (columns).
#'
#'   For regression also `k`, the model's; `rmse`, a data frame of the `response`, `k` (from 0, the
#'   mean alone) and the `validated` error; and `predicted_by_k`, an array of rows by responses by
#'   components.
#' @seealso [plot.ferropca_validation()].
#' @examples
#' model <- pca_classify(class ~ ., tree_growth)
#' pca_validate(model, tree_growth)
#'
#' set.seed(1)
#' model <- pca_regress(mpg ~ ., mtcars, k = 5, scale = TRUE)
#' validation <- pca_validate(model, mtcars, folds = 8)
#' validation
#' plot(validation)
#' @export
pca_validate <- function(model, data, folds = "loo") {
  call <- environment()
  model <- as_model(model)
  check_present(data)
  validate <- if (inherits(model, "ferropca_regress")) validate_regression else validate_classifier
  result <- validate(model, read_model_rows(model, data, call), folds, call)
  structure(result, class = "ferropca_validation")
}

validate_regression <- function(model, input, folds, call) {
  table <- input$table
  responses <- as_responses(input$response, model$details$outcome, table, call)
  folds <- as_folds(folds, input, call = call)
  tried <- min(model$details$max_k, fold_components(table, folds, call))
  k <- min(model$k, tried)
  if (k < model$k) {
    inform_ferropca("These folds leave rows for only {k} of the model's {model$k} components.")
  }
  options <- component_options(table, tried, model$details$options, call)
  found <- validate_responses(table, responses, folds, options, call)
  width <- ncol(responses)
  rownames(responses) <- table$row_names
  by_k <- found$predicted[, -seq_len(width)]
  dim(by_k) <- c(table$rows, width, tried)
  dimnames(by_k) <- list(table$row_names, colnames(responses), seq_len(tried))
  at_k <- found$predicted[, k * width + seq_len(width), drop = FALSE]
  dimnames(at_k) <- dimnames(responses)
  list(
    method = "regression",
    observed = drop_response(responses),
    predicted = drop_response(at_k),
    error = drop_response(found$rmse[-1L, , drop = FALSE]),
    folds = folds,
    k = k,
    rmse = new_frame(
      response = rep(colnames(responses), each = tried + 1L),
      k = rep(0:tried, width),
      validated = as.vector(found$rmse)
    ),
    predicted_by_k = by_k,
    details = list(title = describe_regression(model)[1L], tuned = !is.null(model$details$folds))
  )
}

validate_classifier <- function(model, input, folds, call) {
  table <- input$table
  classes <- as_classes(input$response, table, call)
  codes <- match(levels(classes), model$levels)
  if (anyNA(codes)) {
    abort_ferropca(
      "{.arg data} has classes that the model lacks:
       {quote_names(levels(classes), which(is.na(codes)))}.",
      call = call
    )
  }
  if (!identical(levels(classes), model$levels)) {
    classes <- new_classes(codes[classes], model$levels)
  }
  folds <- as_folds(folds, input, classes, call)
  validate <- if (model$method == "simca") validate_simca else validate_discriminant
  sizes <- class_sizes(classes, folds)
  verdicts <- validate(model, table, classes, sizes, folds, call)
  confusion <- confusion_table(classes, verdicts$class, model$method == "simca")
  right <- sum(confusion[cbind(seq_along(model$levels), seq_along(model$levels))])
  c(
    list(
      method = model$method,
      observed = classes,
      predicted = verdicts$class,
      error = (table$rows - right) / table$rows,
      folds = folds,
      confusion = confusion
    ),
    verdicts[-1L],
    if (model$method == "simca") {
      accepted <- rowsum(verdicts$member + 0, as.integer(classes)) / sizes$counts
      dimnames(accepted) <- list(observed = model$levels, "accepted by" = model$levels)
      list(accepted = accepted)
    },
    list(details = list(title = describe_classifier(model)))
  )
}

# The `counts` of rows in each class, and the fewest `left` when a fold is held out.
class_sizes <- function(classes, folds) {
  counts <- class_counts(classes)
  held_out <- if (max(folds) == length(folds)) {
    counts > 0L
  } else {
    vapply(split(folds, classes), function(own) max(tabulate(own)), 0L)
  }
  list(counts = counts, left = counts - held_out)
}

confusion_table <- function(observed, predicted, has_none) {
  levels <- levels(observed)
  names <- list(observed = levels, predicted = c(levels, if (has_none) "(none)"))
  column <- as.integer(predicted)
  if (has_none) {
    column[is.na(column)] <- length(levels) + 1L
  }
  cells <- as.integer(observed) + length(levels) * (column - 1L)
  counts <- tabulate(cells, prod(lengths(names)))
  structure(matrix(counts, length(levels), dimnames = names), class = "table")
}

#' @rdname pca_validate
#' @export
print.ferropca_validation <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  rows <- length(x$folds)
  how <- paste(count_of(rows, "row"), "predicted by", describe_folds(max(x$folds), rows))
  writeLines(c(x$details$title, how, ""))
  if (x$method == "regression") {
    print_errors_by_k(x, digits)
    return(invisible(x))
  }
  print(x$confusion)
  writeLines(c("", paste("Error:", describe_errors(x$observed, x$predicted))))
  if (x$method == "simca") {
    writeLines(c("", "Share of rows accepted:"))
    print(round(x$accepted, min(digits, 3L)))
  }
  invisible(x)
}

print_errors_by_k <- function(x, digits) {
  responses <- unique(x$rmse$response)
  errors <- matrix(x$rmse$validated, ncol = length(responses))
  counts <- seq_len(nrow(errors)) - 1L
  dimnames(errors) <- list(paste0(ifelse(counts == x$k, "* ", "  "), "k = ", counts), responses)
  writeLines("Root mean square error:")
  print_head(errors, max(21L, x$k + 4L), digits)
  if (x$details$tuned) {
    writeLines(c("", "The model's k (*) was chosen for its low error, which flatters it a little."))
  }
}
