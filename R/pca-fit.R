#' Fit principal components
#'
#' The starting point for the rest of the package. It reads a matrix or data frame in place, and
#' chooses the cheapest solver for the shape of the data and the number of components.
#'
#' @details
#' Factor, text and date columns are set aside, with a message, and kept in the fit to colour and
#' label plots. `categorical = "include"` fits factors and text too (FAMD and MCA).
#' [pca_input] has the rules by which every function reads its data.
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
#' Means, scales and variances are those of [cov.wt()]. Tests use the effective sample size,
#' `sum(w)^2 / sum(w^2)`, and [pca_outliers()] allows for each row's own weight. A supplementary row
#' that can't be scored, because it has a gap that `missing` does not provide for or an infinite
#' value, has `NA` scores.
#'
#' # Missing values
#' `NA`, `NaN` and the `na_codes` are gaps; the zeros of a sparse matrix are not. `print()` shows
#' how many there were.
#'
#' * `"omit"` fits the complete rows. The others keep their place, with `NA` scores. It says so if
#'   they are the majority, and stops if too few rows are left for `k` components.
#' * `"mean"` fits the data with each gap at its column's mean, which weakens correlations. Scales
#'   and shares of variance are those of the data so filled.
#' * `"nipals"` finds one component after another by least squares on the observed cells, and keeps
#'   the loadings and the scores orthogonal (Wold, 1966). Shares are of the observed sum of squares.
#'   Rows that lack an important column can get huge scores, which inflate the variances; a warning
#'   says when they have.
#' * `"em"` estimates the components that the complete data would have had. It is probabilistic PCA
#'   (Tipping and Bishop, 1999), and shrinks loadings that rest on few values, as Bayesian PCA does
#'   (Ilin and Raiko, 2010). Our own change is to shrink in proportion to the share that is missing.
#'   A component that the observed cells can't tell from noise gets the size of the noise.
#'
#' `"em"` is the better choice unless you need to match other NIPALS software. It takes the noise to
#' be alike in all columns, so use `scale = TRUE` if their units differ. For both, scales come from
#' each column's observed cells, and without missing values both give the exact fit. Except under
#' `"omit"`, each column needs two observed values.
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
#' In 0/1 columns, counts and ratings, many rows share one value, and ROBPCA would call all the
#' others outliers. So, by a rule of our own, no row is left out for being one ordinary step from
#' such a value in one column. If ties still take the fit over, as the indicators of one factor or
#' columns of almost only zeros can, it is an error that names the columns.
#'
#' It needs `k + 6` rows. It can be combined with `missing = "omit"` and with weights of 0 and 1;
#' other weights, and filling gaps, are refused.
#'
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, a
#'   `DelayedMatrix`, a one-sided formula, an Arrow, database or Spark table (see [pca_streams]), or
#'   the result of [pca_moments()] or [pca_bed()].
#' @param k `NULL` for all components, or a whole number of them. More than the data has is capped,
#'   with a message. NIPALS, EM and robust fits need it.
#' @param ... For a formula, the options below. Otherwise empty: an unknown option is an error.
#' @param center `TRUE` for the column means, `FALSE`, or one number per variable.
#' @param scale `FALSE`; `TRUE` for the standard deviations; `"pareto"` for their square roots;
#'   `"binomial"` for genotypes; or one positive number per variable. Named numbers, here and in
#'   `center`, are matched by name. `"binomial"` is `sqrt(2 * f * (1 - f))`, where the allele
#'   frequency `f` is half of the mean. It needs values from 0 to 2, and drops constant columns.
#' @param variance `NULL`, or a share in (0, 1] to use instead of `k`: the fewest components that
#'   reach it are kept.
#' @inheritParams pca_input
#' @param weights `NULL`; one finite, non-negative number per row; or the name of the column that
#'   holds them. They are reliability weights, as in [cov.wt()], so only their ratios matter. A row
#'   of weight zero is supplementary: it is scored, but does not shape the fit.
#' @param missing `"error"`, `"omit"`, `"mean"`, `"nipals"` or `"em"`: how to treat missing values.
#' @param robust `TRUE` or `FALSE`: whether to resist outlying rows.
#' @param constant `"error"` or `"drop"`: what to do with constant columns when scaling.
#' @param scores `TRUE` or `FALSE`: whether to compute the scores.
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
  variables = NULL,
  select = NULL,
  top = NULL,
  assay = NULL,
  supplementary = NULL,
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
    variables = variables,
    select = select,
    top = top,
    assay = assay,
    supplementary = supplementary,
    id = id,
    weights = weights,
    missing = missing,
    na_codes = na_codes,
    constant = constant,
    robust = robust,
    scores = scores,
    call = call
  )
  fit_data(x, options, call)
}

#' @rdname pca_fit
#' @export
pca_fit.formula <- function(x, data = NULL, k = NULL, ...) {
  call <- environment()
  fit_data(x, fit_options(k, data = data, ..., call = call), call)
}
