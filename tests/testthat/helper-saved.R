# What a saved object answers, for tools/save-fits.R to record and the tests to compare. Limits are
# left out, and so are new rows with missing values, because NEWS.md may change those on purpose.
saved_answers <- function(object, rows) {
  if (inherits(object, "ferropca_moments")) {
    object <- pca_fit(object)
  }
  complete <- rows[stats::complete.cases(rows), , drop = FALSE]
  answers <- list(predicted = predict(object, complete))
  if (inherits(object, "ferropca")) {
    answers$variance <- pca_variance(object)
    answers$variables <- pca_variables(object)
    answers$rebuilt <- pca_reconstruct(object, newdata = complete)
    answers$distances <- pca_outliers(object, 1, newdata = complete)[c("t2", "q")]
    answers$explained <- pca_explain(object, complete[1:2, , drop = FALSE], 1)
    answers$individuals <- if (!is.null(object[["x"]])) pca_individuals(object)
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
