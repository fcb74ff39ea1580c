#' Rebuild rows from their components
#'
#' `pca_reconstruct()` and `fitted()` give the rows as the first `k` components describe them.
#' `residuals()` gives what those leave out, so that the two add up to the data. Where a value
#' is missing, the first two estimate it, and `residuals()` gives `NA`.
#'
#' @param fit,object A fit from [pca_fit()] or [pca_cov()]. `pca_reconstruct()` also takes one from
#'   [prcomp()], [princomp()] or their `fast_` versions.
#' @param k `NULL` for all of the fit's components, or a whole number of them, from zero.
#' @param ... Must be empty.
#' @param newdata `NULL` for the fit's own rows, or rows as for [predict.ferropca()]. A fit keeps no
#'   data, so `residuals()` needs it unless the fit has all components and scores, and filled no
#'   missing value.
#' @param scores `NULL`, or scores to turn back into data: a matrix or data frame, or a vector for
#'   one row. Columns named `PC1`, `PC2` and so on are matched by name, and others are then ignored;
#'   without such names they are the leading components. A component that is absent counts as zero.
#' @return A numeric matrix in the original units, with a column for each of the fit's variables;
#'   or a row for each, if the fit's data had them in rows.
#' @examples
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' head(pca_reconstruct(fit))
#' head(residuals(fit, USArrests))
#'
#' # What a state two standard deviations either way along the first component would look like
#' pca_reconstruct(fit, scores = cbind(PC1 = c(-2, 2) * fit$sdev[1]))
#' @export
pca_reconstruct <- function(fit, k = NULL, ..., newdata = NULL, scores = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  if (is.null(scores)) {
    return(reconstruct_rows(fit, k, newdata, residuals = FALSE, call))
  }
  if (!is.null(newdata)) {
    abort_ferropca("Give either {.arg newdata} or {.arg scores}, not both.")
  }
  given <- given_scores(fit, scores, call)
  used <- given$components <= resolve_k(fit, k, min = 0)
  rebuild(
    fit,
    component_model(fit, given$components[used], call),
    given$values[, used, drop = FALSE],
    call
  )
}

#' @rdname pca_reconstruct
#' @export
fitted.ferropca <- function(object, newdata = NULL, ..., k = NULL) {
  check_dots_empty(...)
  reconstruct_rows(as_fit(object), k, newdata, residuals = FALSE, environment())
}

#' @rdname pca_reconstruct
#' @export
residuals.ferropca <- function(object, newdata = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(object)
  if (!is.null(newdata)) {
    return(reconstruct_rows(fit, k, newdata, residuals = TRUE, call))
  }
  if (!holds_rows(fit)) {
    abort_ferropca(c(
      "Can't compute residuals, because a fit keeps no copy of its data.",
      i = "Give the data as {.arg newdata}."
    ))
  }
  later <- which(seq_len(ncol(fit$x)) > resolve_k(fit, k, min = 0))
  model <- component_model(fit, later, call)
  model$center[] <- 0
  rebuild(fit, model, fit$x[, later, drop = FALSE], call)
}

reconstruct_rows <- function(fit, k, newdata, residuals, call) {
  k <- resolve_k(fit, k, min = 0, call = call)
  model <- engine_model(fit, k, call)
  if (is.null(newdata)) {
    return(rebuild(fit, model, fit_scores(fit, call = call), call))
  }
  table <- new_rows_table(fit, newdata, call = call)
  rebuild(
    fit,
    model,
    project_rows(fit, table, max(k, 1L), call = call)$scores,
    call,
    if (residuals) table
  )
}

component_model <- function(fit, components, call) {
  model <- engine_model(fit, call = call)
  model$rotation <- fit$rotation[, components, drop = FALSE]
  model
}

# The rows that these scores stand for; or, given their `table`, what that differs by.
rebuild <- function(fit, model, scores, call, table = NULL) {
  model$row_names <- rownames(scores)
  cells <- call_engine(engine_reconstruct, scores, table, model, call = call)
  if (identical(fit$details$blueprint$variables, "rows")) t(cells) else cells
}

# The user's scores as a matrix of `values`, and the `components` that its columns are of.
given_scores <- function(fit, scores, call) {
  labels <- labels_of_components(fit)
  is_row <- is_variable(scores) && is.null(dim(scores)) && length(labels) > 1L
  source <- open_source(if (is_row) t(scores) else scores, "scores", call)
  # The names that `predict()`, `augment()` and `princomp()` give.
  spellings <- c(labels, paste0(".fitted", labels), paste0("Comp.", seq_along(labels)))
  components <- (match(source$names, spellings) - 1L) %% length(labels) + 1L
  columns <- which(!is.na(components))
  if (length(columns) == 0L) {
    components <- columns <- seq_len(source$count)
  }
  table <- numeric_table(source, columns, "scores", call)
  foreign <- grepl("^PC[0-9]+$", source$names) & !source$names %in% labels
  if (!table$columns %in% seq_along(labels) || anyDuplicated(components[columns]) || any(foreign)) {
    abort_ferropca(
      "{.arg scores} must have one column each for some of the fit's
       {length(labels)} component{?s}.",
      call = call
    )
  }
  values <- table_cells(table)
  rownames(values) <- unshared(table$row_names)
  list(
    values = values,
    components = if (table$columns == length(columns)) {
      components[columns]
    } else {
      seq_len(table$columns)
    }
  )
}
