#' Tidy a fit
#'
#' Methods for the generics of the broom and generics packages. They give the columns that broom
#' gives for a [prcomp()] fit, and work on every fit, with shares that are right at any `k`.
#'
#' @details
#' The result of [fast_prcomp()] is a `prcomp` object, so broom's own methods apply to it. broom has
#' none for [princomp()], or therefore for [fast_princomp()]: use [pca_variance()],
#' [pca_variables()] and [pca_individuals()].
#'
#' @param x A fit from [pca_fit()] or [pca_cov()].
#' @param matrix A string, the part of the fit to tidy:
#'   * `"scores"`, `"samples"`, `"x"` or `"u"`: the columns `row`, `PC` and `value`.
#'   * `"loadings"`, `"variables"`, `"rotation"` or `"v"`: `column`, `PC` and `value`.
#'   * `"eigenvalues"`, `"pcs"` or `"d"`: `PC`, `std.dev`, and the fractions `percent` and
#'     `cumulative`.
#' @param data `NULL`, or the data frame or matrix that was fitted, in any order. Without it, only
#'   the columns that the fit set aside are shown beside the scores.
#' @param newdata `NULL`, or other rows to score, as for [predict.ferropca()].
#' @param ... Ignored, as these generics require.
#' @return A tibble, or a plain data frame if the tibble package is not installed.
#'   * `tidy()`: as `matrix` says.
#'   * `augment()`: `.rownames`, the columns of the data unless it is sparse or from
#'     [pca_bed()], and the scores `.fittedPC1`, `.fittedPC2` and so on.
#'   * `glance()`: one row, of the numbers of `rows` and `columns` that were fitted, `k`, the share
#'     of the variance `explained` by those `k` components, and the `solver`.
#' @family bridges to other packages
#' @examplesIf rlang::is_installed("generics")
#' fit <- pca_fit(iris, k = 2, scale = TRUE)
#' generics::tidy(fit, "loadings")
#' generics::tidy(fit, "eigenvalues")
#' generics::augment(fit, iris)
#' generics::glance(fit)
#' @exportS3Method generics::tidy
# nolint next: object_name_linter.
tidy.ferropca <- function(x, matrix = "u", ...) {
  fit <- as_fit(x)
  check_choice(matrix, names(tidy_parts))
  table <- switch(
    tidy_parts[[matrix]],
    scores = long_by_row(fit_scores(fit, arg = NULL), "row"),
    loadings = long_by_row(fit$rotation, "column"),
    variances = tidy_variances(fit)
  )
  as_tidy(table)
}

# broom's names for the parts of a fit.
tidy_parts <- c(
  scores = "scores",
  samples = "scores",
  x = "scores",
  u = "scores",
  loadings = "loadings",
  variables = "loadings",
  rotation = "loadings",
  v = "loadings",
  eigenvalues = "variances",
  pcs = "variances",
  d = "variances"
)

long_by_row <- function(values, name) {
  k <- ncol(values)
  cells <- t(values)
  attributes(cells) <- NULL
  table <- new_frame(
    rep(rownames(values) %||% seq_len(nrow(values)), each = k),
    rep(as.double(seq_len(k)), times = nrow(values)),
    cells
  )
  stats::setNames(table, c(name, "PC", "value"))
}

tidy_variances <- function(fit) {
  table <- variance_table(fit, ncol(fit$rotation))
  new_frame(
    PC = as.double(table$component),
    std.dev = table$sdev,
    percent = table$proportion,
    cumulative = table$cumulative
  )
}

as_tidy <- function(table) {
  if (requireNamespace("tibble", quietly = TRUE)) {
    tibble::new_tibble(table, nrow = nrow(table))
  } else {
    table
  }
}

#' @rdname tidy.ferropca
#' @exportS3Method generics::augment
# nolint next: object_name_linter.
augment.ferropca <- function(x, data = NULL, newdata = NULL, ...) {
  call <- environment()
  fit <- as_fit(x)
  shown <- newdata %||% data
  # Data with variables in its rows has no columns to show, unlike a sheet of its observations.
  turned <- !is.null(fit$details$blueprint$variables) &&
    !(is.null(newdata) && is.data.frame(data) && nrow(data) == NROW(fit[["x"]]))
  scores <- if (is.null(shown)) {
    fit_scores(fit, "data", call)
  } else if (is.null(newdata) && !is.null(fit[["x"]])) {
    scores_of_data(fit, data, turned, call)
  } else {
    table <- new_rows_table(fit, shown, if (is.null(newdata)) "data" else "newdata", call)
    project_rows(fit, table, call = call)$scores
  }
  fitted <- matrix_columns(unname(scores), paste0(".fitted", labels_of_components(fit)))
  columns <- if (!turned || is.null(shown)) {
    columns_to_show(shown %||% fit$details$aside, nrow(scores))
  }
  columns <- c(
    list(.rownames = labels_of_rows(list(scores = scores))),
    columns[!names(columns) %in% c(".rownames", names(fitted))],
    fitted
  )
  as_tidy(as_frame(columns, nrow(scores)))
}

# The fit's scores in the order of `data`, with NA for rows that it does not have.
scores_of_data <- function(fit, data, turned, call) {
  source <- if (turned) {
    open_new_rows(fit$details$blueprint, data, "data", call)
  } else if (is.atomic(data) || inherits(data, c("data.frame", "Matrix", "ferropca_bed"))) {
    open_source(if (is.atomic(data)) as.data.frame(as.matrix(data)) else data, "data", call)
  }
  if (is.null(source$rows)) {
    abort_argument(data, "a data frame or matrix", "data", call)
  }
  own <- own_subjects(fit, call, every = TRUE)
  if (source$rows < own$rows) {
    abort_ferropca(
      c(
        "{.arg data} must have the fit's {own$rows} row{?s}, not {source$rows}.",
        i = "Give other rows as {.arg newdata}."
      ),
      call = call
    )
  }
  positions <- match_sheet(source, own, fit$details$blueprint$id, "data", call)
  if (!identical(as.vector(positions), seq_len(source$rows))) {
    if (anyDuplicated(positions)) {
      abort_ferropca("Can't match {.arg data} to rows whose names repeat.", call = call)
    }
    scores <- fit$x[match(seq_len(source$rows), positions), , drop = FALSE]
    rownames(scores) <- ifelse(is.na(rownames(scores)), source$row_names %||% "", rownames(scores))
    return(scores)
  }
  # Names may not show that the rows were sorted since, but their values do.
  variables <- attr(fit$details$blueprint$terms, "required") %||% rownames(fit$rotation)
  named <- !is.null(variables) && all(variables %in% source$names) && !anyDuplicated(source$names)
  names <- own$row_names
  if (!named || !is.null(names) && !anyDuplicated(names) && identical(names, source$row_names)) {
    return(fit$x)
  }
  table <- new_rows_table(fit, data, "data", call)
  moved <- rows_moved(unrotated_fit(fit), table, call)
  if (moved) project_rows(fit, table, call = call)$scores else fit$x
}

# Filling and NIPALS give their own incomplete rows other scores than new ones. Those rows can only
# be compared if the fit also keeps the latter.
rows_moved <- function(fit, table, call) {
  projected <- fit$details$projected$scores
  own <- projected %||% fit$x
  fit$rotation <- leading_columns(fit$rotation, ncol(own))
  apart <- abs(project_rows(fit, table, call = call)$scores[, 1L] - own[, 1L]) > 1e-6 * fit$sdev[1L]
  if (is.null(projected) && isTRUE(fit$details$missing$method %in% c("mean", "nipals"))) {
    apart <- apart[count_gaps(table, call)$by_row == 0]
  }
  any(apart, na.rm = TRUE)
}

# A list of columns. Sparse data and PLINK files have none, since they would have to be made dense.
columns_to_show <- function(data, rows) {
  if (is.null(data) || inherits(data, c("sparseMatrix", "ferropca_bed"))) {
    return(list())
  }
  if (!is.data.frame(data)) {
    one_row <- is.null(dim(data)) && rows == 1L
    data <- as.data.frame(if (one_row) t(data) else as.matrix(data))
  }
  .subset(data, seq_along(data))
}

#' @rdname tidy.ferropca
#' @exportS3Method generics::glance
# nolint next: object_name_linter.
glance.ferropca <- function(x, ...) {
  fit <- as_fit(x)
  k <- ncol(fit$rotation)
  as_tidy(new_frame(
    rows = fit$details$n,
    columns = nrow(fit$rotation),
    k = k,
    explained = variance_table(fit, k)$cumulative[k],
    solver = fit$details$solver
  ))
}
