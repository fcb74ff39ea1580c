#' Fit principal components
#'
#' The starting point for the rest of the package. It reads a matrix or data frame in place, and
#' chooses the cheapest solver for the shape of the data and the number of components.
#'
#' @details
#' Factor, text and date columns are set aside, with a message, and kept in the fit to colour and
#' label plots. A text column that is mostly numbers is an error unless it is listed in `id`,
#' because it usually means that a file was misread.
#'
#' # Solvers
#' One rule picks the route from the shape, the sparsity and `k`, and `print()` shows which it was:
#' * `"exact"`: every component, from the cross-product of the short side. Components too small for
#'   that to be accurate are refined on the data.
#' * `"cross_product"`: the leading eigenvectors of that cross-product.
#' * `"krylov"`: restarted block Lanczos iteration on the data, which needs memory in proportion to
#'   (rows + columns) times `k`. It hands over to the cross-product when that becomes cheaper.
#'
#' All give the same values, loadings and signs, within the accuracy that [ferropca-package] states.
#' A solver that cannot converge is an error that gives the residual reached.
#'
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, or a
#'   one-sided formula.
#' @param k `NULL` for all components, or a whole number of them. More than the data has is capped,
#'   with a message.
#' @param ... For a formula, the options below. Otherwise empty: an unknown option is an error.
#' @param center `TRUE` for the column means, `FALSE`, or one number per variable.
#' @param scale `FALSE`; `TRUE` for the standard deviations; `"pareto"` for their square roots; or
#'   one positive number per variable. Named numbers, here and in `center`, are matched by name.
#' @param variance `NULL`, or a share in (0, 1] to use instead of `k`: the fewest components that
#'   reach it are kept.
#' @param id `NULL`, or the names or positions of columns that label the rows and are not variables.
#' @param constant `"error"` or `"drop"`: what to do with constant columns when scaling.
#' @param scores `TRUE` or `FALSE`: whether to compute the scores.
#' @param data A data frame in which to find the formula's variables. `predict()` reapplies the
#'   formula's terms to new rows.
#' @return A plain list of class `ferropca`, which [saveRDS()] can store and which holds no copy of
#'   the numeric data:
#'   * `sdev`: one standard deviation for each of the min(rows, columns) components, and `NA` for
#'     those that the solver did not compute. Take shares of variance from [pca_variance()].
#'   * `rotation`, `center`, `scale`, `x`: the loadings, preprocessing and scores, as in [prcomp()].
#'     `x` is `NULL` without scores.
#'   * `details`: private.
#'
#'   An unweighted, classical fit with all components and scores also has the class `prcomp`, so
#'   other packages accept it. Other fits do not, since those packages would misread them.
#' @examples
#' fit <- pca_fit(USArrests, scale = TRUE)
#' fit
#' predict(fit, USArrests[1:3, ])
#'
#' pca_fit(iris, variance = 0.95)
#' pca_fit(~ mpg + log(disp) + log(hp), mtcars, k = 2, scale = TRUE)
#' @export
pca_fit <- function(x, ...) {
  UseMethod("pca_fit")
}

#' @rdname pca_fit
#' @export
pca_fit.default <- function(
  x,
  k = NULL,
  ...,
  center = TRUE,
  scale = FALSE,
  variance = NULL,
  id = NULL,
  constant = "error",
  scores = TRUE
) {
  call <- environment()
  options <- fit_options(
    k,
    ...,
    center = center,
    scale = scale,
    variance = variance,
    id = id,
    constant = constant,
    scores = scores,
    call = call
  )
  fit_data(split_variables(x, id, call = call), options, call)
}

#' @rdname pca_fit
#' @export
pca_fit.formula <- function(x, data = NULL, k = NULL, ...) {
  call <- environment()
  options <- fit_options(k, ..., call = call)
  fit_data(split_formula(x, data, options$id, call = call), options, call)
}

# Checks what can be checked without the data. Every method of `pca_fit()` starts here.
fit_options <- function(
  k = NULL,
  ...,
  center = TRUE,
  scale = FALSE,
  variance = NULL,
  id = NULL,
  constant = "error",
  scores = TRUE,
  call
) {
  check_dots_empty(..., call = call)
  if (inherits(k, "formula")) {
    abort_ferropca(
      c(
        "{.arg k} must be a number, not a formula.",
        i = "The formula goes first: {.code pca_fit(~ a + b, data)}."
      ),
      call = call
    )
  }
  check_count(k, null = TRUE, arg = "k", call = call)
  check_fraction(variance, one = TRUE, null = TRUE, arg = "variance", call = call)
  if (!is.null(k) && !is.null(variance)) {
    abort_ferropca("Give either {.arg k} or {.arg variance}, not both.", call = call)
  }
  check_preprocessing(center, scale, call)
  check_choice(constant, c("error", "drop"), "constant", call)
  check_flag(scores, "scores", call)
  c(
    list(
      k = k,
      variance = variance,
      center = center,
      scale = scale,
      id = id,
      constant = constant,
      scores = scores
    ),
    solver_options(call)
  )
}

solver_options <- function(call) {
  solver <- getOption("ferropca.solver")
  if (!is.null(solver)) {
    check_choice(solver, c("exact", "cross_product", "krylov"), "options(ferropca.solver)", call)
  }
  passes <- getOption("ferropca.max_passes")
  check_count(passes, null = TRUE, arg = "options(ferropca.max_passes)", call = call)
  list(solver = solver, max_passes = passes, residuals = TRUE)
}

fit_advice <- list(
  non_finite = "Remove it, or say how to treat missing values with the {.arg missing} argument.",
  constant = "Remove them, or use {.code constant = \"drop\"}.",
  memory = "Give a smaller {.arg k}, or use {.code scores = FALSE}."
)

# `data` is as `split_variables()` returns it, and `options` as `fit_options()` does.
fit_data <- function(data, options, call) {
  table <- data$table
  options <- match_preprocessing(options, table, call)
  droppable <- if (options$constant == "drop") "constant"
  found <- call_engine(
    engine_fit,
    table,
    options,
    table = table,
    advice = fit_advice,
    recover = droppable,
    call = call
  )
  if (inherits(found, "ferropca_failure")) {
    return(fit_without_constants(data, options, found$columns, call))
  }
  new_ferropca(found, options, table$rows, data)
}

fit_without_constants <- function(data, options, constant, call) {
  if (length(constant) == data$table$columns) {
    abort_ferropca(
      "Every column is constant, so none would be left.",
      class = "ferropca_constant",
      call = call
    )
  }
  inform_ferropca(
    "Dropped {length(constant)} constant column{?s}: {quote_names(data$table$names, constant)}."
  )
  data$table <- select_columns(data$table, -constant)
  if (is.numeric(options$center)) {
    options$center <- options$center[-constant]
  }
  fit_data(data, options, call)
}
