#' Score new rows
#'
#' Centres and scales the rows as the fit's data was, and projects them on its components.
#'
#' @details
#' A row with missing values, which include the fit's `na_codes`, is scored from its observed cells,
#' however the fit was made. Each missing value counts as the most likely one, given the rest of the
#' row and all of the fit's components. A score moves towards zero only as far as the observed cells
#' can't tell that component from noise. A row with no observed cell has `NA` scores. A message
#' counts both kinds of row.
#'
#' Fits with `missing = "mean"` or `"nipals"` keep the scores that those methods give, so for their
#' own data `predict(fit, data)` differs from `predict(fit)`.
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
  fit <- as_fit(object)
  predict_scores(fit, newdata, resolve_k(fit, k), environment())
}
