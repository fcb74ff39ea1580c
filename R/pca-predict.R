#' Score new rows
#'
#' Centres and scales the rows as the fit's data was, and projects them on its components.
#'
#' @details
#' A row with gaps, which include the fit's `na_codes`, is scored from its observed cells. A fit
#' made with `missing = "mean"`, `"nipals"` or `"em"` treats it as it did its own incomplete rows.
#' Any other gives each gap its most likely value, given the rest of the row and all of the fit's
#' components. A row with no observed cell is an error, or has `NA` scores if the fit omitted
#' incomplete rows.
#'
#' @param object A fit from [pca_fit()] or [pca_cov()].
#' @param newdata A matrix, data frame or sparse matrix, or a vector for one row. Columns are
#'   matched by name if the fit has names, and others are ignored. Omit it for the fit's own scores.
#'   For Arrow, database and Spark tables, see [pca_streams].
#' @param ... Must be empty.
#' @param k `NULL` for all of the fit's components, or a whole number of them.
#' @return A numeric matrix of scores, with a row for each row and a column for each component.
#'   A lazy table gives a lazy table.
#' @examples
#' fit <- pca_fit(USArrests[1:40, ], k = 2, scale = TRUE)
#' predict(fit, USArrests[41:50, 4:1])
#' predict(fit, c(Murder = 13, Assault = NA, UrbanPop = 58, Rape = 21))
#' @export
predict.ferropca <- function(object, newdata = NULL, ..., k = NULL) {
  check_dots_empty(...)
  fit <- read_fit(object)
  predict_rows(newdata, fit, resolve_k(fit, k), environment())
}

# Dispatches on the rows, so that those held elsewhere can be scored where they are.
predict_rows <- function(newdata, fit, k, call) {
  UseMethod("predict_rows")
}

#' @export
predict_rows.default <- function(newdata, fit, k, call) {
  if (is.null(newdata)) {
    return(leading_columns(fit_scores(fit, call = call), k))
  }
  project_rows(fit, new_rows_table(fit, newdata, call = call), k, call = call)$scores
}

# The `scores` of a table's rows on `k` components and, if asked, their `residual_ss`. If some
# rows have gaps, that is over their observed cells, and `observed` counts the cells of each row.
project_rows <- function(fit, table, k = NULL, residuals = FALSE, call = caller_env()) {
  model <- engine_model(fit, k, call)
  model$residuals <- residuals
  # NIPALS corrects the scores of complete rows too.
  if (is.null(fit$details$gap_rule$overlaps)) {
    rows <- call_engine(
      engine_project,
      table,
      model,
      table = table,
      recover = "non_finite",
      call = call
    )
    if (!is.object(rows)) {
      return(rows)
    }
  }
  project_incomplete(fit, table, model, call)
}

leading_columns <- function(matrix, k) {
  if (k == ncol(matrix)) matrix else matrix[, seq_len(k), drop = FALSE]
}
