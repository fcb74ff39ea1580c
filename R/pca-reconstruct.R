#' Rebuild rows from their components
#'
#' `pca_reconstruct()` and `fitted()` give the rows as the first `k` components describe them.
#' `residuals()` gives what those leave out, so that the two add up to the data. For a row with
#' gaps, the first two give a value for every cell, and `residuals()` is missing where the data is.
#'
#' @param fit,object A fit from [pca_fit()] or [pca_cov()]. `pca_reconstruct()` also takes one from
#'   [prcomp()], [princomp()] or their twins.
#' @param k `NULL` for all of the fit's components, or a whole number of them, from zero.
#' @param ... Must be empty.
#' @param newdata `NULL` for the fit's own rows, or rows as for [predict.ferropca()]. A fit keeps no
#'   data, so `residuals()` needs it unless the fit has all components, scores and no filled gap.
#' @return A numeric matrix in the original units, with a column for each of the fit's variables.
#' @examples
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' head(pca_reconstruct(fit))
#' head(residuals(fit, USArrests))
#' @export
pca_reconstruct <- function(fit, k = NULL, ..., newdata = NULL) {
  check_dots_empty(...)
  reconstruct_rows(read_fit(fit), k, newdata, residuals = FALSE, environment())
}

#' @rdname pca_reconstruct
#' @export
fitted.ferropca <- function(object, newdata = NULL, ..., k = NULL) {
  check_dots_empty(...)
  reconstruct_rows(read_fit(object), k, newdata, residuals = FALSE, environment())
}

#' @rdname pca_reconstruct
#' @export
residuals.ferropca <- function(object, newdata = NULL, ..., k = NULL) {
  check_dots_empty(...)
  fit <- read_fit(object)
  if (!is.null(newdata)) {
    return(reconstruct_rows(fit, k, newdata, residuals = TRUE, environment()))
  }
  # The scores of a fit that filled its gaps do not show where those were.
  rebuilds <- has_all_components(fit) && is.null(fit$details$gap_rule)
  if (!rebuilds || is.null(fit[["x"]]) || !is.null(fit$details$residual_ss)) {
    abort_ferropca(c(
      "Can't compute residuals, because a fit keeps no copy of its data.",
      i = "Give the data as {.arg newdata}."
    ))
  }
  later <- seq_len(ncol(fit$x)) > resolve_k(fit, k, min = 0)
  fit$x <- fit$x[, later, drop = FALSE]
  fit$rotation <- fit$rotation[, later, drop = FALSE]
  fit$center <- FALSE
  reconstruct_rows(fit, NULL, NULL, residuals = FALSE, environment())
}

reconstruct_rows <- function(fit, k, newdata, residuals, call) {
  k <- resolve_k(fit, k, min = 0, call = call)
  model <- engine_model(fit, k, call)
  table <- if (!is.null(newdata)) new_rows_table(fit, newdata, call = call)
  scores <- if (is.null(table)) {
    fit_scores(fit, call = call)
  } else {
    project_rows(fit, table, max(k, 1L), call = call)$scores
  }
  model$row_names <- rownames(scores)
  call_engine(engine_reconstruct, scores, if (residuals) table, model, call = call)
}
