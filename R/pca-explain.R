#' Which variables make a row unusual
#'
#' After [pca_outliers()] has flagged a row, this shows why. It splits the row's T2 and Q among the
#' variables, so that those with the largest parts are the ones to check. These parts are often
#' called contributions.
#'
#' @details
#' A variable's part of Q is its squared residual: the squared difference between its scaled value
#' and what the components predict for it. It is zero if the value is missing.
#'
#' A variable's part of T2 is how far it takes the row along the components. It is the square of
#' `loadings %*% (scores / sdev)`.
#'
#' Correlated variables share the blame, so read the largest parts together.
#'
#' @inheritParams pca_outliers
#' @param newdata The rows to explain, as for [predict.ferropca()]. They may be rows of the fit.
#' @return A data frame with a row for each row of `newdata` and, within it, each variable: `row`
#'   (the position in `newdata`), `variable`, `t2` and `q`. The parts are never negative, and add up
#'   to the row's T2 and Q. `q` is `NA` if there are as many components as variables.
#' @seealso [pca_plot_explain()], which also shows whether each variable is high or low.
#'   [ferropca-verbs] has the kinds of fit that each function takes.
#' @examples
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' pca_explain(fit, USArrests["Alaska", ])
#' @export
pca_explain <- function(fit, newdata, k = NULL) {
  call <- environment()
  fit <- as_unrotated_fit(fit)
  if (missing(newdata) || is.null(newdata)) {
    abort_ferropca(c(
      "Can't explain rows without their values, because a fit keeps no copy of its data.",
      i = "Give the rows as {.arg newdata}."
    ))
  }
  k <- distance_components(fit, k, call)
  table <- new_rows_table(fit, newdata, call = call)
  scores <- project_rows(fit, table, k, call = call)$scores
  model <- c(engine_model(fit, k, call), list(sdev = distance_sdev(fit)[seq_len(k)]))
  advice <- list(memory = "Give only the rows of interest as {.arg newdata}.")
  parts <- call_engine(engine_explain, table, scores, model, advice = advice, call = call)
  new_frame(
    row = outer_index(table$columns, table$rows),
    variable = rep(labels_of_variables(fit), times = table$rows),
    t2 = parts$t2,
    q = if (k < table$columns) parts$q else rep(NA_real_, times = length(parts$q))
  )
}
