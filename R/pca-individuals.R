#' Where each row lies, and how well each component describes it
#'
#' Gives each row's scores, how well each component shows it (cos2), and how much it shapes each
#' component (contribution). FactoMineR calls the rows individuals.
#'
#' @inheritParams pca_variables
#' @param newdata `NULL` for the fit's own rows, or supplementary rows as for [predict.ferropca()].
#' @return A data frame with a row for each component and row of the data:
#'   * `row`, `label`: the row's position, and its name or `id` as text.
#'   * `component`, `score`.
#'   * `cos2`: from 0 to 1, the share of the row's squared distance from the centre that lies along
#'     the component. A row with a low cos2 on two components is poorly shown by a plot of them. The
#'     distance is over all variables, however few components the fit kept. It is `NA` for a row at
#'     the centre, and for rotated components.
#'   * `contribution`: the row's percentage of the component's variance. It is `NA` for rows that
#'     took no part in the fit, such as those that a robust fit left out, and for a component
#'     without variance.
#' @family tables of a fit
#' @seealso [ferropca-verbs] for the kinds of fit that each function takes.
#' @examples
#' fit <- pca_fit(USArrests[1:45, ], k = 2, scale = TRUE)
#' head(pca_individuals(fit))
#' pca_individuals(fit, USArrests[46:50, ])
#' @export
pca_individuals <- function(fit, newdata = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  k <- resolve_k(fit, k)
  rows <- if (is.null(newdata)) {
    shaping_rows(fit, "newdata", call)
  } else {
    supplementary_rows(fit, newdata, k, call)
  }
  found <- describe_rows(fit, rows, k, call)
  count <- nrow(rows$scores)
  labels <- rownames(rows$scores) %||% sprintf("%d", seq_len(count))
  new_frame(
    row = inner_index(count, k),
    label = rep_len(labels, as.double(count) * k),
    component = outer_index(count, k),
    score = found$score,
    cos2 = found$cos2,
    contribution = found$contribution
  )
}
