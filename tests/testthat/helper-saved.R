# What a saved object answers, for tools/save-fits.R to record and the tests to compare. Limits are
# left out, and so are new rows with missing values, because NEWS.md may change those on purpose.
saved_answers <- function(object, rows) {
  if (inherits(object, "ferropca_moments")) {
    object <- pca_fit(object)
  }
  is_complete <- stats::complete.cases(
    if (inherits(rows, "ferropca_bed")) as.matrix(rows) else rows
  )
  complete <- rows[is_complete, , drop = FALSE]
  answers <- list(predicted = predict(object, complete))
  if (inherits(object, "ferropca")) {
    blueprint <- object$details$blueprint
    answers$variance <- pca_variance(object)
    answers$variables <- pca_variables(object)
    if (is.null(blueprint$categories)) {
      two <- if (is.null(blueprint$variables)) complete[1:2, , drop = FALSE] else complete[, 1:2]
      answers$rebuilt <- pca_reconstruct(object, newdata = complete)
      answers$distances <- pca_outliers(object, 1, newdata = complete)[c("t2", "q")]
      answers$explained <- pca_explain(object, two, 1)
    }
    answers$individuals <- if (!is.null(object[["x"]])) pca_individuals(object)
  } else if (!is.null(object[["structure"]])) {
    answers$table <- as.data.frame(pca_table(object))
    answers$individuals <- pca_individuals(object)
  } else if (inherits(object, "ferropca_regress")) {
    answers$coefficients <- stats::coef(object, k = 1)
    answers$validated <- pca_validate(object, rows, rep_len(1:3, nrow(rows)))$error
  } else if (inherits(object, "ferropca_classify")) {
    answers$predicted <- lapply(
      c(class = "class", posterior = "posterior", distance = "distance"),
      function(field) answers$predicted[[field]]
    )
    validation <- pca_validate(object, rows, rep_len(1:3, nrow(rows)))
    answers$validated <- validation$posterior %||% validation$t2
  }
  answers
}
