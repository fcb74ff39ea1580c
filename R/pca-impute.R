#' Fill in missing values from the components
#'
#' Estimates each missing value from the rest of its row, using the correlations that `k` components
#' capture. You do not need this before a PCA: give `missing` to [pca_fit()] or to the model
#' instead.
#'
#' @details
#' The default, `"em"`, gives less weight to components that are mostly noise (Gavish and Donoho,
#' 2017). So too large a `k` does little harm, and a row with few observed values is filled with
#' values near the column means. Use `scale = TRUE` if the columns have different units.
#'
#' Filled values are best guesses, with none of the noise that real ones have. Later tests and
#' intervals that treat them as observed will be too confident. The method assumes that being
#' missing does not depend on the missing value itself, which fails for values under a detection
#' limit.
#'
#' @param x A numeric matrix, a data frame, or a sparse matrix of the Matrix package, whose zeros
#'   are observed values.
#' @param k A whole number of components. It is not needed for `missing = "mean"`.
#' @param ... The [input options][pca_input], such as `select`, `id` and `na_codes`.
#' @param missing `"em"`, `"nipals"` or `"mean"`: the method, as [pca_fit()] describes it.
#' @inheritParams pca_fit
#' @return `x`, with its class and attributes, and with the missing values of its numeric columns
#'   filled. Observed values, empty rows and columns that are not variables are untouched. Integer
#'   and logical columns that had missing values become doubles.
#' @examples
#' head(airquality)
#' head(pca_impute(airquality, k = 2, scale = TRUE, id = c("Month", "Day")))
#' @export
pca_impute <- function(
  x,
  k = NULL,
  ...,
  missing = "em",
  center = TRUE,
  scale = FALSE,
  weights = NULL
) {
  call <- environment()
  check_choice(missing, c("em", "nipals", "mean"))
  options <- fit_options(
    k,
    center = center,
    scale = scale,
    weights = weights,
    missing = missing,
    constant = "drop",
    scores = missing == "nipals",
    call = call
  )
  options <- with_input_options(options, ..., call = call)
  check_present(x)
  if (is_container(options$data %||% x)) {
    abort_ferropca(c(
      "Can't fill the assay of a container in place.",
      i = "Give the assay itself, with {.code variables = \"rows\"}."
    ))
  }
  input <- read_input(x, options, call)
  if (!is.null(input$blueprint$terms)) {
    abort_ferropca(
      "Can't fill a formula's computed terms. It may only name columns of a data frame."
    )
  }
  x <- options$data %||% x
  table <- input$table
  gaps <- (if (missing == "mean") mean_gap_values else fitted_gap_values)(input, options, call)
  if (length(gaps$rows) == 0L) {
    return(x)
  }
  cells <- list(
    row = gaps$rows,
    column = rep.int(table$selection %||% seq_len(table$columns), gaps$counts),
    value = gaps$values
  )
  cells <- lapply(cells, `[`, !cells$row %in% input$empty_rows)
  if (!is.null(input$turned)) {
    # A frame is filled column after column.
    cells <- lapply(cells, `[`, order(cells$row))
    cells[c("row", "column")] <- cells[c("column", "row")]
    input$positions <- input$turned$positions
    if (!is.data.frame(x)) cells$column <- input$positions[cells$column]
  }
  if (is.data.frame(x)) fill_frame(x, cells, input$positions) else fill_matrix(x, cells)
}

# The `rows` and `values` of the gaps, column after column, and their `counts` by column.
mean_gap_values <- function(input, options, call) {
  table <- input$table
  match_preprocessing(options, table, call, input$left_out)
  check_some_weight(table, call)
  check_enough_observed(table, count_gaps(table, call), call)
  means <- call_engine(
    engine_column_means,
    c(table, fill_gaps = TRUE),
    table = table,
    advice = solver_advice(NULL, options),
    call = call
  )
  model <- list(
    center = means,
    scale = rep(1, length(means)),
    rotation = matrix(0, length(means), 0L)
  )
  call_engine(engine_fill_gaps, table, matrix(0, table$rows, 0L), model, call = call)
}

fitted_gap_values <- function(input, options, call) {
  table <- input$table
  # A constant column is filled with its value, so there is no loss to tell of.
  fit <- withCallingHandlers(
    fit_input(input, options, call),
    ferropca_dropped = function(message) invokeRestart("muffleMessage")
  )
  if (is.null(fit$details$missing)) {
    return(NULL)
  }
  fitted <- setdiff(seq_len(table$columns), fit$details$dropped)
  coefficients <- fit[["x"]] %||% shrunk_scores(fit, select_columns(table, fitted), call)
  model <- list(
    center = numeric(table$columns),
    scale = rep(1, table$columns),
    rotation = matrix(0, table$columns, ncol(coefficients))
  )
  model$center[fitted] <- fit_center(fit)
  model$scale[fitted] <- fit_scale(fit)
  model$rotation[fitted, ] <- fit$rotation
  counted <- (fit$details$weights %||% 1) > 0
  for (column in fit$details$dropped) {
    model$center[column] <- stats::median(table_column(table, column)[counted], na.rm = TRUE)
  }
  call_engine(engine_fill_gaps, table, coefficients, model, call = call)
}

# Scores, less the part that is noise in them or in their loadings, which says nothing about a cell
# that was not seen. This is the best shrinkage of Gavish and Donoho (2017).
shrunk_scores <- function(fit, table, call) {
  scores <- project_rows(fit, table, call = call)$scores
  shares <- gap_rule(fit)$noise_shares
  if (is.null(shares)) {
    return(scores)
  }
  shape <- table$columns / fit_sample_size(fit) / (1 - fit$details$missing$share)
  left <- pmax(1 - shares * (1 + sqrt(shape))^2, 0) * (1 - shares * (1 - sqrt(shape))^2)
  scale_columns(scores, sqrt(pmax(left, 0)))
}

fill_matrix <- function(x, cells) {
  rows <- cells$row
  columns <- cells$column
  values <- cells$value
  if (is.null(dim(x))) {
    return(fill_cells(x, rows, values))
  }
  if (!isS4(x)) {
    # Packed genotypes can't hold a fraction.
    x <- if (is.atomic(x)) x else as.matrix(x)
    return(fill_cells(x, rows + (columns - 1) * nrow(x), values))
  }
  if (inherits(x, "DelayedMatrix")) {
    x <- if (DelayedArray::is_sparse(x)) methods::as(x, "CsparseMatrix") else as.matrix(x)
    return(DelayedArray::DelayedArray(fill_matrix(x, cells)))
  }
  # Filled values are neither symmetric nor logical, whatever the observed ones are.
  x <- methods::as(methods::as(x, "generalMatrix"), "dMatrix")
  x[cbind(rows, columns)] <- values
  x
}

# The table was made from the columns at these `positions`.
fill_frame <- function(x, gaps, positions) {
  widths <- lengths(.subset(x, positions), use.names = FALSE) %/% nrow(x)
  owner <- rep.int(positions, widths)[gaps$column]
  cells <- gaps$row + (sequence(widths) - 1)[gaps$column] * nrow(x)
  # As a bare list, since a data frame's own methods would copy or check it for every column.
  filled <- unclass(x)
  if (inherits(x, "data.table")) {
    # It may be sorted in place later, which must leave `x` alone.
    filled <- unshared(filled)
    # Its key and indices would still put the filled rows first.
    attributes(filled)[c("sorted", "index")] <- NULL
  }
  runs <- rle(owner)
  ends <- cumsum(runs$lengths)
  for (run in seq_along(ends)) {
    own <- seq.int(to = ends[run], length.out = runs$lengths[run])
    position <- runs$values[run]
    filled[[position]] <- fill_cells(filled[[position]], cells[own], gaps$value[own])
  }
  class(filled) <- class(x)
  filled
}

fill_cells <- function(x, cells, values) {
  if (inherits(x, "integer64")) {
    # Doubles could not hold every observed value.
    x[cells] <- round(values)
    return(x)
  }
  classes <- oldClass(x)
  x <- unclass(x)
  x[cells] <- values
  oldClass(x) <- classes
  x
}
