#' What each variable has to do with each component
#'
#' Gives each variable's loading on each component, its correlation with it, how well the component
#' describes it (cos2), and how much it shapes the component (contribution). The values do not
#' depend on how many components the fit kept. For a table to publish, see [pca_table()].
#'
#' @details
#' FactoMineR divides variances by n, and this package by n - 1. Coordinates of unscaled variables
#' differ by the root of that ratio; everything else is the same.
#'
#' @inheritParams pca_variance
#' @param supplementary `NULL`, or numeric variables that took no part in the fit: a matrix, data
#'   frame or vector with a value for each of the fit's rows, matched as [pca_input] says, or the
#'   names of the fit's `supplementary` columns. Each is correlated with the scores over the rows in
#'   which it is not missing, and which a robust fit did not leave out.
#' @param ... Must be empty.
#' @param k `NULL` for all of the fit's components, or a whole number of them.
#' @return A data frame with a row for each component and variable. Supplementary variables follow
#'   the fit's own, with `NA` for `loading` and `contribution`.
#'   * `variable`, `component`.
#'   * `loading`: the variable's weight in the component, as in `fit$rotation`. A component's
#'     squared loadings add up to 1. For a rotation, it is the entry of its `loadings`.
#'   * `coordinate`: the loading times the component's standard deviation; for a rotation, the entry
#'     of its `structure`.
#'   * `correlation`: of the variable with the scores; `NA` for a constant variable.
#'   * `cos2`: the share of the variable's variance that the component describes, which is the
#'     squared correlation. If the centre is not the mean, it is a share of the squares about it.
#'   * `contribution`: the variable's percentage of the component.
#'
#'   A fit with categories has a row for each level, and two more columns:
#'   * `centroid`: the mean score of the level's rows; `NA` for a number.
#'   * `eta_squared`: the share of the component's variance that the whole variable explains. For a
#'     number it is the squared correlation.
#' @family tables of a fit
#' @seealso [ferropca-verbs] for the kinds of fit that each function takes.
#' @examples
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' pca_variables(fit)
#' pca_variables(fit, supplementary = state.x77[, c("Income", "Illiteracy")], k = 1)
#' @export
pca_variables <- function(fit, supplementary = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  k <- resolve_k(fit, k)
  name <- if (is.name(substitute(supplementary))) deparse(substitute(supplementary))
  with_names_in_quotes(supplementary, call)
  found <- describe_variables(fit, supplementary, name %||% "supplementary", k, call)
  found$variable <- rep(found$variable, times = k)
  component <- outer_index(length(found$variable) %/% k, k)
  as_frame(c(found[1L], list(component = component), found[-1L]))
}
