#' Validate a model, by cross-validation or on a test set
#'
#' A model always looks better on the rows that it was fitted to. This estimates its error on new
#' rows, in one of two ways:
#' * Give the fitted rows for **cross-validation**. They are split into folds, and each fold is
#'   predicted by a model fitted to the others. By default each row is its own fold (leave-one-out).
#' * Give other rows as a **test set**, which the model predicts as it is.
#'
#' @details
#' # Cross-validation
#' Everything is refitted in each fold: the missing values, the centre, the scale, the components,
#' and the priors unless they were given. Otherwise the rows left out would help to predict
#' themselves. That is why the result can differ from `MASS::lda(CV = TRUE)`, which keeps the priors
#' of all rows.
#'
#' A formula's terms, and the choice of `top` variables, are computed only once. That does no harm
#' for terms that treat each row alone, such as `log(a)` or a filter of each spectrum.
#'
#' Leave-one-out LDA and QDA on the predictors cost about as much as one fit. With components each
#' fold takes a decomposition, and with missing values a whole fit, so prefer ten folds for many
#' rows.
#'
#' To save time in SIMCA's leave-one-out of complete data, a class of over 200 rows has only 200
#' sets of limits, each made without every 200th row. A row is judged by the set that it had no part
#' in. Its T2 and Q still come from a fit of all the other rows.
#'
#' Leaving a row out makes its class the rarer one among the rest. Where the predictors say little,
#' as with noise in many variables, leave-one-out accuracy therefore falls below chance. Drawn folds
#' keep the classes' shares, and avoid that.
#'
#' A predictor that is constant within a fold's training rows has no part in that fold's components.
#'
#' @param model A model from [pca_classify()] or [pca_regress()].
#' @param data Rows with the model's predictors and response: those that it was fitted to, of which
#'   it keeps no copy, or a test set. If the response is not in `data`, they must be the fitted
#'   rows.
#' @param folds `NULL` for leave-one-out if `data` has the fitted rows, in any order, and for a test
#'   set if not. To cross-validate whatever rows it has, one of:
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
#'   * `observed`, `predicted`: the response, and its prediction by the model with its `k`. Both are
#'     `NA` for a row that `missing` leaves out.
#'   * `error`: for classes, the share of rows not given their own. For regression, the root mean
#'     square error with 1, 2 and more components: a vector, or a matrix with a column for each of
#'     several responses. It goes up to the model's `k`, or in the cross-validation of complete data
#'     as far as was tried in choosing that.
#'   * `folds`: each row's fold; `NULL` for a test set.
#'
#'   For classes also:
#'   * `confusion`: a table of observed against predicted classes.
#'   * `sensitivity`, `specificity`: for each class, the share of its rows that it accepts, and the
#'     share of the other rows that it rejects. They are `NA` if there are no such rows.
#'   * `posterior`, `distance`: as from [predict.ferropca_classify()].
#'
#'   SIMCA adds `member`, `t2` and `q`; a column `(none)` to `confusion`; and `accepted`, the share
#'   of each observed class (rows) that each class's model accepts (columns). Its `data` may have
#'   classes that the model lacks, whose rows are rightly given none.
#'
#'   For regression also:
#'   * `k`: the model's number of components.
#'   * `rmsep`, `bias`, `r_squared`: for each response, the root mean square error of prediction,
#'     the mean of predicted minus observed, and the share of the response's variance in `data` that
#'     is predicted. The last is negative if the model does worse than that response's mean.
#'   * `rmse`: a data frame of the `response`, `k` (from 0, the mean alone) and `validated` error.
#'   * `predicted_by_k`: an array of rows by responses by components. For several responses it is
#'     `NULL` if it would hold over ten million numbers.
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
#'
#' # A test set
#' model <- pca_regress(mpg ~ ., mtcars[1:24, ], k = 3, scale = TRUE)
#' pca_validate(model, mtcars[25:32, ])
#' @export
pca_validate <- function(model, data, folds = NULL) {
  call <- environment()
  model <- as_model(model)
  check_present(data)
  validate <- if (inherits(model, "ferropca_regress")) validate_regression else validate_classifier
  input <- read_model_rows(model, data, call)
  result <- validate(model, input, folds, call)
  result$details$rows <- input$table$rows
  of_rows <- names(result) %in% validation_row_fields
  result[of_rows] <- with_all_rows(result[of_rows], input$na_action)
  structure(result, class = "ferropca_validation")
}

validation_row_fields <- c(
  "observed",
  "predicted",
  "predicted_by_k",
  "folds",
  "posterior",
  "distance",
  "member",
  "t2",
  "q"
)

# A model keeps no data, so it knows its rows by a number that it makes of each one's predictors and
# response: `new` for those of the input, and `own` for those that were fitted.
is_test_set <- function(new, own, model, input, call) {
  slack <- 1e-6 * diff(range(own)) + 1e-14 * max(abs(own))
  alike <- function(a, b) isTRUE(all(abs(a - b) <= slack))
  if (
    length(new) == length(own) && (alike(new, own) || alike(sort(unname(new)), sort(unname(own))))
  ) {
    return(FALSE)
  }
  if (input$recalled) {
    abort_recalled_response(model$details$outcome, call)
  }
  seen <- sum(signif(new, 9L) %in% signif(own, 9L))
  if (seen > length(new) / 2) {
    inform_ferropca(c(
      "This test set repeats fitted rows ({format_count(seen)} of {format_count(length(new))}),
       which may flatter the model.",
      i = "To cross-validate on these rows, give {.arg folds}."
    ))
  }
  TRUE
}

validate_regression <- function(model, input, folds, call) {
  table <- input$table
  options <- model$details$options
  responses <- as_responses(input$response, model$details$outcome, table, call)
  if (ncol(responses) != ncol(model$details$effects)) {
    abort_ferropca(
      "{.arg data} must have {ncol(model$details$effects)} response{?s}, not {ncol(responses)}.",
      call = call
    )
  }
  k <- model$k
  scores <- if (is.null(folds)) model_scores(model, table, call)
  if (is.null(folds) && is_regression_test(model, input, scores, responses, call)) {
    kept <- kept_predictions(responses, k, k)
    trial <- test_responses(model, scores, responses, kept, call)
  } else {
    folds <- as_folds(folds %||% "loo", input, call = call)
    wanted <- if (has_gaps_to_fill(table, options, call)) k else model$details$max_k
    tried <- min(wanted, fold_components(table, folds, call))
    if (tried < k) {
      inform_ferropca("These folds leave rows for only {tried} of the model's {k} components.")
      k <- tried
    }
    kept <- kept_predictions(responses, k, tried)
    trial <- cross_validate_responses(table, responses, folds, tried, kept, options, call)
  }
  rownames(responses) <- table$row_names
  tuned <- !is.null(folds) && !is.null(model$details$folds)
  c(
    list(method = "regression"),
    regression_results(trial, responses, k, kept),
    list(folds = folds, details = list(title = describe_regression(model)[1L], tuned = tuned))
  )
}

is_regression_test <- function(model, input, scores, responses, call) {
  mean <- model$details$response_means[1L]
  first <- function(values) if (is.matrix(values)) values[, 1L] else values
  mark <- function(fitted, residuals) first(fitted) - mean + pi * first(residuals)
  predicted <- predict_responses(model, scores, model$k, call)
  own <- mark(model$fitted.values, model$residuals)
  is_test_set(mark(predicted, responses - predicted), own, model, input, call)
}

# The numbers of components whose predictions are returned.
kept_predictions <- function(responses, k, tried) {
  if (ncol(responses) == 1L || as.double(length(responses)) * tried <= 1e7) seq_len(tried) else k
}

regression_results <- function(trial, responses, k, kept) {
  names <- colnames(responses)
  tried <- nrow(trial$rmse) - 1L
  rmse <- structure(trial$rmse, dimnames = list(0:tried, names))
  at_k <- trial$predicted[, (k - kept[1L]) * length(names) + seq_along(names), drop = FALSE]
  dimnames(at_k) <- dimnames(responses)
  rmsep <- stats::setNames(rmse[k + 1L, ], names)
  spreads <- response_spreads(responses)
  list(
    observed = drop_response(responses),
    predicted = drop_response(at_k),
    error = drop_response(rmse[-1L, , drop = FALSE]),
    k = k,
    rmsep = rmsep,
    bias = colMeans(at_k - responses),
    r_squared = 1 - (rmsep / replace(spreads, spreads == 0, NA))^2,
    rmse = new_frame(
      response = rep(names, each = tried + 1L),
      k = rep(0:tried, length(names)),
      validated = as.vector(rmse)
    ),
    predicted_by_k = if (length(kept) == tried) {
      array(trial$predicted, c(dim(responses), tried), c(dimnames(responses), list(kept)))
    }
  )
}

validate_classifier <- function(model, input, folds, call) {
  table <- input$table
  simca <- model$method == "simca"
  classes <- as_known_classes(as_classes(input$response, table, call), model$levels, simca, call)
  verdicts <- if (is.null(folds)) classify_rows(model, table, call)
  mark <- function(verdicts, classes) {
    verdicts$distance[cbind(seq_along(classes), pmin.int(classes, length(model$levels)))] +
      pi * as.integer(classes)
  }
  own <- if (is.null(folds)) mark(model$fitted, model$observed)
  if (!is.null(folds) || !is_test_set(mark(verdicts, classes), own, model, input, call)) {
    folds <- as_folds(folds %||% "loo", input, classes, call)
    validate <- if (simca) validate_simca else validate_discriminant
    verdicts <- validate(model, table, classes, class_sizes(classes, folds), folds, call)
  }
  confusion <- confusion_table(classes, verdicts$class, simca)
  c(
    list(
      method = model$method,
      observed = classes,
      predicted = verdicts$class,
      error = count_errors(classes, verdicts$class) / table$rows,
      folds = folds,
      confusion = confusion
    ),
    acceptance_rates(classes, verdicts$member, confusion),
    verdicts[-1L],
    list(details = list(title = describe_classifier(model)))
  )
}

# The classes with the model's `levels` first. Only a model that can reject a row may meet others.
as_known_classes <- function(classes, levels, can_reject, call) {
  others <- setdiff(levels(classes), levels)
  if (length(others) > 0L && !can_reject) {
    abort_ferropca(
      "{.arg data} has classes that the model lacks: {quote_names(others)}.",
      call = call
    )
  }
  levels <- c(levels, others)
  new_classes(match(levels(classes), levels)[classes], levels)
}

# `member` is SIMCA's. Otherwise a class accepts the rows that it is given.
acceptance_rates <- function(classes, member, confusion) {
  counts <- class_counts(classes)
  accepted <- unclass(confusion)
  if (!is.null(member)) {
    accepted <- matrix(0, length(counts), ncol(member))
    accepted[counts > 0L, ] <- rowsum(member + 0, as.integer(classes))
    dimnames(accepted) <- list(observed = names(counts), "accepted by" = colnames(member))
  }
  share <- function(part, whole) part / replace(whole, whole == 0L, NA)
  own <- counts[seq_len(ncol(accepted))]
  rates <- list(
    sensitivity = share(diag(accepted, names = FALSE), own),
    specificity = 1 - share(colSums(accepted) - diag(accepted), sum(counts) - own)
  )
  c(rates, if (!is.null(member)) list(accepted = share(accepted, counts)))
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
  names <- list(observed = levels, predicted = c(levels(predicted), if (has_none) "(none)"))
  column <- as.integer(predicted)
  if (has_none) {
    column[is.na(column)] <- nlevels(predicted) + 1L
  }
  cells <- as.integer(observed) + length(levels) * (column - 1L)
  counts <- tabulate(cells, prod(lengths(names)))
  structure(matrix(counts, length(levels), dimnames = names), class = "table")
}

#' @rdname pca_validate
#' @export
print.ferropca_validation <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  rows <- x$details$rows %||% length(x$folds)
  how <- if (is.null(x$folds)) {
    paste("Test set of", count_of(rows, "row"))
  } else {
    paste(count_of(rows, "row"), "predicted by", describe_folds(max(x$folds, na.rm = TRUE), rows))
  }
  omitted <- NROW(x$observed) - rows
  left_out <- if (omitted > 0L) paste("Left out for missing values:", count_of(omitted, "row"))
  writeLines(c(x$details$title, how, left_out, ""))
  if (x$method == "regression") {
    if (!is.null(x$rmsep)) {
      print_head(cbind(RMSEP = x$rmsep, bias = x$bias, "R-squared" = x$r_squared), 12L, digits)
      writeLines("")
    }
    print_errors_by_k(x, digits)
    return(invisible(x))
  }
  print(x$confusion)
  writeLines(c("", paste("Error:", describe_errors(x$observed, x$predicted))))
  if (!is.null(x$sensitivity)) {
    writeLines("")
    print(round(rbind(sensitivity = x$sensitivity, specificity = x$specificity), min(digits, 3L)))
  }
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
  writeLines(paste0(
    "Root mean square error",
    if (ncol(errors) > 12L) " of the first 12 responses",
    ":"
  ))
  errors <- errors[, seq_len(min(ncol(errors), 12L)), drop = FALSE]
  print_head(errors, max(21L, x$k + 4L), digits)
  if (x$details$tuned) {
    writeLines(c("", "The model's k (*) was chosen for its low error, which flatters it a little."))
  }
}
