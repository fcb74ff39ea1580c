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
#' @param weights `NULL`; one finite, non-negative number per row; or the name of the column that
#'   holds them. They are reliability weights, as in [cov.wt()], so only their ratios matter. A row
#'   of weight zero is supplementary: it is scored, but does not shape the fit.
#' @param missing `"error"`, `"omit"`, `"mean"`, `"nipals"` or `"em"`: how to treat missing values.
#' @param na_codes `NULL`, or numbers that stand for a missing value, such as `-99`. They apply to
#'   the data before a formula transforms it, and to new rows too.
#' @param robust `TRUE` or `FALSE`: whether to resist outlying rows.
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
  weights = NULL,
  missing = "error",
  na_codes = NULL,
  constant = "error",
  robust = FALSE,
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
    weights = weights,
    missing = missing,
    na_codes = na_codes,
    constant = constant,
    robust = robust,
    scores = scores,
    call = call
  )
  check_present(x, "x", call)
  options$weights <- find_weights(x, options, "x", call)
  fit_data(split_variables(x, id, if (is.character(weights)) weights, call = call), options, call)
}

#' @rdname pca_fit
#' @export
pca_fit.formula <- function(x, data = NULL, k = NULL, ...) {
  call <- environment()
  options <- fit_options(k, ..., call = call)
  weights <- find_weights(data, options, "data", call)
  if (!is.null(options$na_codes) && formula_computes(x)) {
    variables <- split_coded_formula(x, data, options, call)
    options$na_codes <- NULL
  } else {
    variables <- split_formula(x, data, options$id, weights_name(options), call)
  }
  options$weights <- weights
  fit_data(variables, options, call)
}

# Checks what can be checked without the data. Every method of `pca_fit()` starts here.
fit_options <- function(
  k = NULL,
  ...,
  center = TRUE,
  scale = FALSE,
  variance = NULL,
  id = NULL,
  weights = NULL,
  missing = "error",
  na_codes = NULL,
  constant = "error",
  robust = FALSE,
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
  check_weights(weights, call)
  check_choice(missing, missing_methods, "missing", call)
  check_flag(robust, "robust", call)
  if (robust || missing %in% c("nipals", "em")) {
    abort_ferropca("NIPALS, EM and robust fits are not available yet.", call = call)
  }
  c(
    list(
      k = k,
      variance = variance,
      center = center,
      scale = scale,
      id = id,
      weights = weights,
      missing = missing,
      na_codes = as_na_codes(na_codes, call),
      constant = constant,
      robust = robust,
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

# `data` is as `split_variables()` returns it, and `options` as `fit_options()` does, but with
# any weights as numbers.
fit_data <- function(data, options, call) {
  options <- match_preprocessing(options, data$table, call)
  data$table$weights <- as_row_weights(options$weights, data$table, call)
  data$table$na_codes <- options$na_codes
  table <- data$table
  gaps <- if (options$missing != "error") count_gaps(table, call)
  details <- list(na_codes = options$na_codes)
  if (any(gaps$by_row > 0)) {
    details$missing <- gap_record(options$missing, gaps, table)
    if (options$missing == "omit") {
      table <- omit_incomplete(table, gaps, call)
    } else {
      check_enough_observed(table, gaps, call)
      table$fill_gaps <- TRUE
    }
  }
  found <- run_solver(engine_fit, table, options, call)
  if (inherits(found, "ferropca_failure")) {
    return(fit_without_constants(data, options, found$columns, call))
  }
  unplaced <- unplaced_rows(found[["x"]], table, gaps)
  if (length(unplaced) > 0L) {
    found$x[unplaced, ] <- NA_real_
    if (!is.null(found$residual_ss)) found$residual_ss[unplaced] <- NA_real_
  }
  details$weights <- table$weights
  details$n_effective <- effective_sample_size(table$weights)
  new_ferropca(found, options, counted_rows(table), data, details, is.null(options$weights))
}

# What the engine found; or its failure, if that is constant columns that may be dropped.
run_solver <- function(routine, table, options, call) {
  advice <- fit_advice
  if (options$missing != "error") {
    advice$non_finite <- "Remove it, or list it in {.arg na_codes} if it stands for a missing value."
  } else if (!is.null(options$na_codes)) {
    advice$non_finite <- paste("The values in {.arg na_codes} count as missing.", advice$non_finite)
  }
  droppable <- if (options$constant == "drop") "constant"
  call_engine(
    routine,
    table,
    options,
    table = table,
    advice = advice,
    recover = droppable,
    call = call
  )
}

# The rows of weight zero that can't be scored.
unplaced_rows <- function(scores, table, gaps) {
  if (is.null(scores) || is.null(table$weights)) {
    return(integer())
  }
  rows <- which(table$weights == 0)
  rows[!is.finite(scores[rows, 1L]) | (gaps$by_row[rows] %||% 0) == table$columns]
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
