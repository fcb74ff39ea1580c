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
#' # Weights
#' Means, scales and variances are those of [cov.wt()]. Tests and limits use the effective sample
#' size, `sum(w)^2 / sum(w^2)`. A supplementary row that can't be scored, because it has a gap that
#' `missing` does not provide for or an infinite value, has `NA` scores.
#'
#' # Missing values
#' `NA`, `NaN` and the `na_codes` are gaps; the zeros of a sparse matrix are not. `print()` shows
#' how many there were.
#'
#' * `"omit"` fits the complete rows. The others keep their place, with `NA` scores.
#' * `"mean"` fits the data with each gap at its column's mean, which weakens correlations. Scales
#'   and shares of variance are those of the data so filled.
#' * `"nipals"` finds one component after another by least squares on the observed cells, and keeps
#'   the loadings and the scores orthogonal (Wold, 1966).
#' * `"em"` fits the data as [pca_impute()] fills it, by regularised iterative PCA (Josse and
#'   Husson, 2012).
#'
#' `"em"` is the better choice unless you need to match other NIPALS software. For both, scales come
#' from each column's observed cells, and the cumulative share of `j` components is one minus the
#' part of the observed sum of squares that `fitted(fit, k = j)` leaves. Without gaps both give the
#' exact fit. Except under `"omit"`, each column needs two observed values and each row one. NIPALS
#' warns if rows with too little observed have inflated its components.
#'
#' # Robust fits
#' `robust = TRUE` follows ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005), for tall or wide
#' data. It starts from the half of the rows that stand out least in any of about 300 directions,
#' refits a few times to the rows whose T2 and Q are within their 99.5% limits, and ends with those
#' within their 99.98% limits. So on clean data it is usually the classical fit. It withstands
#' distant outliers in up to about 40% of the rows, and a cluster close to the bulk in about 20%. It
#' draws nothing from R's random numbers.
#'
#' The centre, scales and shares of variance are those of the retained rows, corrected for the
#' trimming. Every row is scored, and [pca_outliers()] uses robust limits. A minority that forms a
#' distinct group, such as one species of several, counts as outlying.
#'
#' It needs `k + 6` rows. It can be combined with `missing = "omit"` and with weights of 0 and 1;
#' other weights, and filling gaps, are refused.
#'
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, a
#'   one-sided formula, an Arrow, database or Spark table (see [pca_streams]), or the result of
#'   [pca_moments()].
#' @param k `NULL` for all components, or a whole number of them. More than the data has is capped,
#'   with a message. NIPALS, EM and robust fits need it.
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
#'
#' pca_fit(state.x77, k = 2, scale = TRUE, weights = "Population")
#' pca_fit(airquality[1:4], k = 2, scale = TRUE, missing = "em")
#' pca_fit(stackloss, k = 2, robust = TRUE)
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
  input <- read_input(x, options, call)
  fit_data(input$data, input$options, call)
}

# The `data` and `options` for `fit_data()`, from a matrix or data frame.
read_input <- function(x, options, call) {
  check_present(x, "x", call)
  reserved <- weights_name(options)
  options$weights <- find_weights(x, options, "x", call)
  list(data = split_variables(x, options$id, reserved, call = call), options = options)
}

#' @rdname pca_fit
#' @export
pca_fit.formula <- function(x, data = NULL, k = NULL, ...) {
  call <- environment()
  if (is_stream(data)) {
    return(fit_stream_formula(x, data, k, ..., call = call))
  }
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
  if (is_number(k) && k == 0) {
    abort_ferropca(
      c(
        "{.arg k} must be a whole number of at least 1, not 0.",
        i = "From {.fn pca_retain}, 0 means that no component stands out from noise."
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
  check_method(k, variance, missing, robust, call)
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

check_method <- function(k, variance, missing, robust, call) {
  if (robust && !missing %in% c("error", "omit")) {
    abort_ferropca(
      c(
        "Can't combine {.code robust = TRUE} with {.code missing = \"{missing}\"}.",
        i = "Outliers would shape the filled values. Use {.code missing = \"omit\"}."
      ),
      call = call
    )
  }
  if (is.null(k) && (robust || is_iterative(missing))) {
    abort_ferropca(
      c(
        "{.arg k} must be given with
         {.code {if (robust) 'robust = TRUE' else paste('missing =', deparse(missing))}}.",
        i = if (!is.null(variance)) {
          "This fit depends on {.arg k}, so {.arg variance} can't choose it."
        }
      ),
      call = call
    )
  }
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
  solve <- if (options$robust) solve_robust else solve_classical
  if (any(gaps$by_row > 0)) {
    details$missing <- gap_record(options$missing, gaps, table)
    if (options$missing == "omit") {
      table <- omit_incomplete(table, gaps, call)
    } else {
      check_enough_observed(table, gaps, call)
      solve <- if (options$missing == "mean") solve_filled else solve_incomplete
    }
  }
  found <- solve(table, options, call)
  if (inherits(found, "ferropca_failure")) {
    return(fit_without_constants(data, options, found$columns, call))
  }
  unplaced <- if (!is.null(table$weights)) unplaced_rows(found[["x"]], table, gaps)
  if (length(unplaced) > 0L) {
    # Writing to the scores copies them, and an NA in the data has usually reached them already.
    first <- found$x[unplaced, 1L]
    if (!all(is.na(first) & !is.nan(first))) {
      found$x[unplaced, ] <- NA_real_
    }
    if (!is.null(found$residual_ss)) found$residual_ss[unplaced] <- NA_real_
  }
  details$weights <- table$weights
  details$n_effective <- effective_sample_size(table$weights)
  classical <- is.null(options$weights) && !options$robust && !is_iterative(options$missing)
  new_ferropca(found, options, counted_rows(table), data, c(details, found$details), classical)
}

# Each solver returns what `new_ferropca()` takes, with any `details` of its own; or the engine's
# failure, if that is constant columns that may be dropped.
solve_classical <- function(table, options, call) {
  run_solver(engine_fit, table, options, call)
}

solve_filled <- function(table, options, call) {
  table$fill_gaps <- TRUE
  found <- solve_classical(table, options, call)
  found$details <- list(gap_rule = list(means = found$means))
  found
}

run_solver <- function(routine, table, options, call, advice = list()) {
  # Of two entries with one name, the first is found.
  advice <- c(advice, fit_advice)
  if (options$missing != "error") {
    advice$non_finite <- "Remove it, or list it in {.arg na_codes} if it means missing."
  } else if (!is.null(options$na_codes)) {
    advice$non_finite <- paste(advice$non_finite, "The values in {.arg na_codes} count as missing.")
  }
  call_engine(
    routine,
    table,
    options,
    table = table,
    advice = advice,
    recover = if (options$constant == "drop") "constant",
    call = call
  )
}

# The rows of weight zero that can't be scored.
unplaced_rows <- function(scores, table, gaps) {
  if (is.null(scores)) {
    return(integer())
  }
  rows <- which(table$weights == 0)
  rows[!is.finite(scores[rows, 1L]) | (gaps$by_row[rows] %||% 0) == table$columns]
}

fit_without_constants <- function(data, options, constant, call) {
  announce_constants(data$table$names, constant, data$table$columns, call)
  data$table <- select_columns(data$table, -constant)
  if (is.numeric(options$center)) {
    options$center <- options$center[-constant]
  }
  fit <- fit_data(data, options, call)
  fit$details$dropped <- constant
  fit
}
