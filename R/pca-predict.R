#' Score new rows
#'
#' Finds where new rows lie on the components of a fit, which does not change. The rows are centred
#' and scaled as the fitted data was, and then multiplied by the loadings.
#'
#' @details
#' # Missing values
#' A row with missing values, or with the fit's `na_codes`, is scored from the values that it has,
#' however the fit was made. Each missing value is taken to be the most likely one, given the rest
#' of the row and all of the fit's components. If the row's values say little about a component, its
#' score there is near zero. A row with no values has `NA` scores. A message counts both kinds of
#' row.
#'
#' Fits with `missing = "mean"` or `"nipals"` keep the scores that those methods give, so for their
#' own data `predict(fit, data)` differs from `predict(fit)`.
#'
#' # New rows of wide data score too near to zero
#' With more variables than rows, the components partly follow the noise of the fitted rows. New
#' rows do not share that noise, so they land nearer to zero than fitted rows of the same kind, most
#' of all on the weaker components. When half of the 957 people in HapMap 3 are fitted on 14,079
#' variants, the populations of the other half land at 0.73, 0.62 and 0.44 of their place on
#' components 3, 5 and 7. So they can look like a mixture of the fitted ones.
#'
#' `unshrink = TRUE` divides each component's scores by the shrinkage that Lee, Zou and Wright
#' (2010) estimate from its variance. Those populations then land within 15% of their place on the
#' first five components.
#'
#' The method takes whatever the fit's components leave out to be independent noise, of the same
#' size in every variable. So scale the data, keep all the components that stand out, and prune
#' genotypes in linkage disequilibrium; otherwise it corrects too little. A component that does not
#' stand out from noise is left as it is, with a message.
#'
#' @param object A fit from [pca_fit()] or [pca_cov()].
#' @param newdata A matrix, data frame or sparse matrix, or a vector for one row. Columns are
#'   matched by name if the fit has names, and others are ignored. Omit it for the fit's own scores.
#'   For Arrow, database and Spark tables, see [pca_streams]; for genotypes, [pca_bed()].
#' @param ... Must be empty.
#' @param k `NULL` for all of the fit's components, or a whole number of them.
#' @param absent `"error"`, or `"missing"` to treat the variables that `newdata` lacks as missing
#'   values. Both the fit and `newdata` must have names, and `newdata` must be in memory.
#' @param unshrink `TRUE` or `FALSE`: whether to undo the shrinkage of new scores. Use it only for
#'   rows that were not fitted.
#' @return A numeric matrix of scores, with a row for each row and a column for each component.
#'   An Arrow, database or Spark table gives a table of the same kind.
#' @references Lee, S., Zou, F. and Wright, F. A. (2010). Convergence and prediction of principal
#'   component scores in high-dimensional settings. *Annals of Statistics*, 38, 3605-3629.
#' @examples
#' fit <- pca_fit(USArrests[1:40, ], k = 2, scale = TRUE)
#' predict(fit, USArrests[41:50, 4:1])
#' predict(fit, c(Murder = 13, Assault = NA, UrbanPop = 58, Rape = 21))
#' predict(fit, USArrests[41:43, 1:3], absent = "missing")
#'
#' # Two groups, 2000 variables, and only 40 rows to fit
#' set.seed(1)
#' group <- rep(c(-1, 1), 40)
#' wide <- outer(group, rnorm(2000, sd = 0.2)) + rnorm(80 * 2000)
#' fit <- pca_fit(wide[1:40, ], k = 1)
#' mean(abs(fit$x))
#' mean(abs(predict(fit, wide[41:80, ])))
#' mean(abs(predict(fit, wide[41:80, ], unshrink = TRUE)))
#' @export
predict.ferropca <- function(
  object,
  newdata = NULL,
  ...,
  k = NULL,
  absent = "error",
  unshrink = FALSE
) {
  check_dots_empty(...)
  check_choice(absent, c("error", "missing"))
  check_flag(unshrink)
  fit <- as_fit(object)
  predict_scores(fit, newdata, resolve_k(fit, k), environment(), absent, unshrink)
}
