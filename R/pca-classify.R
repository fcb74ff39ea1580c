#' Classify rows by LDA, QDA or SIMCA
#'
#' Learns from rows whose class is known, so that `predict()` can classify new ones. Check the
#' result with [pca_validate()].
#'
#' @details
#' | Method | Assumes | Use it when |
#' |---|---|---|
#' | `"lda"` | all classes have the same spread | classes are small, or as a first try |
#' | `"qda"` | each class has its own spread | classes are large, and differ in spread |
#' | `"simca"` | each class has its own components | a new row may belong to none of the classes |
#'
#' # LDA and QDA
#' Linear and quadratic discriminant analysis treat each class as a normal distribution, and give a
#' row to its most probable class. LDA estimates one covariance matrix for all classes, and needs at
#' least as many rows as variables and classes together. QDA estimates one for each class, and needs
#' more rows than variables in each.
#'
#' If you have too few rows for that, or strongly correlated variables such as spectra, give `k`.
#' The first `k` components of all rows then stand in for the variables. Without `k`, it is an error
#' if a variable is a combination of those before it, to within 1e-10 of its variance.
#'
#' # SIMCA
#' SIMCA (soft independent modelling of class analogy) fits a PCA to each class, with its own
#' centre, scale and `k` components. A class accepts a row if [pca_outliers()] would not flag it as
#' a new row of that class. So each class accepts about a share `level` of its own future rows.
#' Classes are judged one by one: a row may belong to several or to none, and a model may have a
#' single class.
#'
#' A class needs at least `k + 2` rows. With few rows and many variables a new row's T2 and Q rise
#' together, and the limits allow for that in classes of at least `k + 6` rows.
#'
#' # Missing values
#' They are treated as in [pca_regress()]. The components fill them in, so `"mean"`, `"nipals"` and
#' `"em"` need `k`. In SIMCA each class does that by itself, and judges a row by the values it has.
#'
#' @inheritParams pca_regress
#' @param formula A formula such as `class ~ a + log(b)` or `class ~ .`. The response is a factor,
#'   text, logicals or whole numbers, and levels without rows are dropped.
#' @param k `NULL` to use the predictors themselves, or a whole number of components. SIMCA requires
#'   it, and also takes one number for each class.
#' @param method `"lda"`, `"qda"` or `"simca"`.
#' @param prior For LDA and QDA: `NULL` for the classes' shares of the rows, or one probability for
#'   each class. Named values, here and in `k`, are matched to the classes by name.
#' @param center,scale How to treat the predictors before their components are found, as in
#'   [pca_fit()]. They make no difference without `k`.
#' @param level For SIMCA: the share, between 0 and 1, of its own new rows that a class is to
#'   accept.
#' @param object,x A model from `pca_classify()`.
#' @param newdata Rows with the model's predictors, which are matched by name. Omit it for the rows
#'   that were fitted, which flatter the model: see [pca_validate()].
#' @return A plain list of class `ferropca_classify`:
#'   * `method`, `k`: as given, with one `k` for each class in SIMCA.
#'   * `levels`, `counts`: the classes and their sizes.
#'   * `observed`: each row's class, as a factor.
#'   * `fitted`: what `predict()` gives for those rows. `na.action` lists any that were left out.
#'   * `details`: private.
#'
#'   For LDA and QDA also:
#'   * `prior`: the probability of each class.
#'   * `pca`: the fit of the predictors, or `NULL` without `k`.
#'   * `means`: each class's mean, as a row, of the predictors or with `k` of the scores.
#'   * `scaling`: the weights of the predictors in each linear discriminant, a direction that
#'     separates the classes.
#'   * `svd`: how well each does so, as the standard deviation between classes over that within.
#'   * `scores`: the rows on those discriminants, in columns `LD1`, `LD2` and so on. QDA has them
#'     only for drawing.
#'
#'   For SIMCA also `level`; `fits`, a list of each class's fit; and `limits`, a data frame of the
#'   `class` and the limits `t2` and `q` that decide.
#'
#'   `predict()` returns a list, whose matrices have a column for each class. `as.data.frame()`
#'   makes a table of it.
#'   * `class`: a factor. In SIMCA it is the nearest class that accepts the row, or `NA` if none
#'     does.
#'   * `posterior`: the probability of each class. SIMCA has none.
#'   * `distance`: the Mahalanobis distance (not squared) to each class's mean. In SIMCA a class
#'     accepts distances up to 1: it is `sqrt(max(T2 / limit of T2, Q / limit of Q))`.
#'   * `member`, `t2`, `q`: in SIMCA, whether each class accepts the row, and why.
#' @seealso [pca_validate()], and [plot.ferropca_classify()].
#' @examples
#' model <- pca_classify(class ~ ., tree_growth)
#' model
#' predict(model, data.frame(y03 = 40, y04 = 25, y05 = 20))
#' pca_validate(model, tree_growth)
#'
#' # Classes of three trees are too small for QDA on three variables, but not on two components.
#' try(pca_classify(class ~ ., tree_growth, method = "qda"))
#' pca_classify(class ~ ., tree_growth, k = 2, method = "qda")
#'
#' simca <- pca_classify(Species ~ ., iris, k = 2, method = "simca")
#' predict(simca, iris[c(1, 71, 120), ])$member
#' plot(simca)
#' @export
pca_classify <- function(
  formula,
  data = NULL,
  k = NULL,
  ...,
  method = "lda",
  prior = NULL,
  center = TRUE,
  scale = FALSE,
  missing = "error",
  level = 0.95
) {
  call <- environment()
  check_choice(method, c("lda", "qda", "simca"))
  check_fraction(level)
  stray <- if (method == "simca") !is.null(prior) else !base::missing(level)
  if (stray) {
    abort_ferropca(
      "{.arg {if (method == 'simca') 'prior' else 'level'}} does not apply to {toupper(method)}."
    )
  }
  reading <- input_options(data = data, ..., call = call)
  data <- read_model_input(formula, reading, scale, missing, call)
  classes <- as_classes(data$response, data$table, call)
  counts <- class_counts(classes)
  options <- model_preprocessing(data, center, scale, missing, call)
  parts <- if (method == "simca") {
    fit_simca(data, classes, counts, k, level, options, call)
  } else {
    fit_discriminant(data, classes, counts, k, method, prior, options, call)
  }
  parts$details <- c(parts$details, model_record(data, options))
  common <- list(method = method, levels = levels(classes), counts = counts, observed = classes)
  parts$na.action <- data$na_action
  structure(c(common, parts), class = "ferropca_classify")
}

#' @rdname pca_classify
#' @export
predict.ferropca_classify <- function(object, newdata = NULL, ...) {
  call <- environment()
  check_dots_empty(...)
  object <- as_model(object)
  if (is.null(newdata)) {
    return(with_all_rows(object$fitted, object$na.action))
  }
  input <- read_predictors(object, newdata, call)
  with_all_rows(classify_rows(object, input$table, call), input$na_action)
}

classify_rows <- function(model, table, call) {
  if (model$method == "simca") {
    check_complete(table, model$details$options, call)
    return(predict_simca(model, table, call))
  }
  if (!is.null(model$pca)) {
    table <- matrix_table(model_scores(model, table, call))
  }
  predict_discriminant(model$details$normal, table, call)
}

#' @rdname pca_classify
#' @export
print.ferropca_classify <- function(x, digits = 3, ...) {
  check_count(digits, max = 22)
  model <- as_model(x)
  rows <- length(x$observed)
  writeLines(c(describe_classifier(model), describe_model_data(model, rows), ""))
  classes <- if (x$method == "simca") {
    explained <- vapply(model$fits, function(fit) max(pca_variance(fit)$cumulative), 0)
    cbind(rows = x$counts, k = x$k, explained, "T2 limit" = x$limits$t2, "Q limit" = x$limits$q)
  } else {
    means <- x$means[, seq_len(min(ncol(x$means), 5L)), drop = FALSE]
    colnames(means) <- paste("mean", display_text(colnames(means), 12L))
    cbind(rows = x$counts, prior = x$prior, means)
  }
  rownames(classes) <- display_text(x$levels)
  print_head(classes, 20L, digits)
  writeLines(c(
    "",
    paste("Fitted rows not given their own class:", describe_errors(x$observed, x$fitted$class)),
    "Use pca_validate() for the error on new rows."
  ))
  invisible(x)
}
