#' Fit principal components
#'
#' Principal component analysis (PCA) replaces many correlated variables by a few new ones, the
#' components, which keep most of their variance. The **loadings** say how much each variable counts
#' in each component, and the **scores** say where each row lies on it. The other functions of the
#' package start from this fit.
#'
#' @details
#' Each row of the data is one observation, and each column one variable. If genes are in the rows,
#' give `variables = "rows"`. Use `scale = TRUE` if the variables have different units; otherwise
#' those with the largest numbers dominate.
#'
#' Factor, text and date columns are set aside, with a message, and kept in the fit to colour and
#' label plots. `categorical = "include"` fits factors and text too (FAMD and MCA).
#' [pca_input] has the rules by which every function reads its data.
#'
#' # Missing values
#' `NA`, `NaN` and the `na_codes` are missing values; the zeros of a sparse matrix are not. They are
#' an error until you choose what to do, with `missing`. `"em"` is the best choice for most data.
#'
#' * `"em"` keeps every row, and estimates the components that the complete data would have had. It
#'   assumes that all columns are equally noisy, so scale them if their units differ. The method is
#'   probabilistic PCA (Tipping and Bishop, 1999). Loadings that rest on few values are pulled
#'   towards zero, as in Bayesian PCA (Ilin and Raiko, 2010); our own change is to pull in
#'   proportion to the share that is missing. A component that can't be told from noise gets the
#'   variance of the noise. One whose `sdev` is under 1e-7 of the first's is returned as zero.
#' * `"omit"` fits the complete rows. The others keep their place, with `NA` scores. You get a
#'   message if most rows are left out, and an error if too few remain for `k` components.
#' * `"mean"` fills each missing value with its column's mean, which weakens correlations. Scales
#'   and shares of variance are those of the filled data.
#' * `"nipals"` is for matching other NIPALS software. It finds one component after another, by
#'   regressions that skip the missing values (Wold, 1966), and keeps both the loadings and the
#'   scores orthogonal. Shares of variance are of the observed values. A row that lacks an important
#'   column can get a huge score, which inflates the variances; a warning says when that happens.
#'
#' `"em"` and `"nipals"` need `k`. They scale each column by its observed values, and give the
#' ordinary fit if nothing is missing. Except under `"omit"`, each column needs two observed values.
#'
#' # Robust fits
#' A few outliers can turn the components towards themselves. `robust = TRUE` fits the bulk of the
#' rows instead, and then scores every row, so that [pca_outliers()] can show which do not belong.
#' On clean data it usually gives the ordinary fit. It withstands distant outliers in up to about
#' 40% of the rows, and a cluster close to the bulk in about 20%. A minority that forms a distinct
#' group, such as one species of several, counts as outlying.
#'
#' The method follows ROBPCA (Hubert, Rousseeuw and Vanden Branden, 2005), for tall or wide data. It
#' starts from the half of the rows that look least unusual from about 300 directions. It refits a
#' few times to the rows whose T2 and Q are within their 99.5% limits, and ends with those within
#' their 99.98% limits. The centre, scales and shares of variance come from those rows, corrected
#' for the trimming. It does not use R's random numbers.
#'
#' In 0/1 columns, counts and ratings, many rows share one value, and ROBPCA would call all the
#' others outliers. So, by a rule of our own, an ordinary step from that value in one column does
#' not make a row an outlier. If equal values still dominate, as in the dummy columns of one factor
#' or in columns of almost only zeros, an error names the columns.
#'
#' A robust fit needs `k`, and `k + 6` rows. It can be combined with `missing = "omit"` and with
#' weights of 0 and 1, but not with other weights or other `missing` methods.
#'
#' # Weights
#' A row with a larger weight counts for more in the means, scales and variances, as in [cov.wt()].
#' Tests count the effective sample size, `sum(w)^2 / sum(w^2)`: the number of equally weighted rows
#' that would be as informative. [pca_outliers()] allows for each row's own weight.
#'
#' A row of weight zero is supplementary: it gets scores, but does not shape the fit. Its scores are
#' `NA` if it has an infinite value, or a missing one that `missing` does not provide for.
#'
#' # Large data
#' Give `k` if a few components will do, which saves time and memory. The quickest method for the
#' data is chosen for you, and `print()` names it:
#' * `"exact"` finds every component, from the cross-product (covariance) matrix of the rows or
#'   columns, whichever are fewer. Very small components are then refined on the data.
#' * `"cross_product"` finds only the first `k` from that matrix.
#' * `"krylov"` finds the first `k` by repeated passes over the data (block Lanczos), in memory that
#'   grows as (rows + columns) times `k`. It changes to the cross-product if that becomes quicker.
#'
#' All give the same variances, loadings and signs, within the accuracy that [ferropca-package]
#' states. If a method does not converge, that is an error, which says how close it came. See
#' `vignette("large-data")`.
#'
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, or a
#'   one-sided formula. Also a Bioconductor or Seurat object or a `DelayedMatrix` (see [pca_input]);
#'   an Arrow, database or Spark table (see [pca_streams]); or the result of [pca_moments()] or
#'   [pca_bed()].
#' @param k `NULL` for all components, or a whole number of them. More than the data has is capped,
#'   with a message. NIPALS, EM and robust fits need it.
#' @param ... For a formula, the options below. Otherwise empty: an unknown option is an error.
#' @param center What to subtract from each variable: `TRUE` for its mean, `FALSE` for nothing, or
#'   one number per variable.
#' @param scale What to divide each variable by: `FALSE` for nothing; `TRUE` for its standard
#'   deviation; `"pareto"` for the square root of that; `"binomial"` for genotypes; or one positive
#'   number per variable. Named numbers, here and in `center`, are matched by name. `"binomial"` is
#'   `sqrt(2 * f * (1 - f))`, where the allele frequency `f` is half of the mean. It needs values
#'   from 0 to 2, and drops constant columns.
#' @param variance `NULL`, or a number above 0 and up to 1, instead of `k`. With 0.9, the fit keeps
#'   enough components for 90% of the variance.
#' @inheritParams pca_input
#' @param weights `NULL`; one finite, non-negative number per row; or the name of the column that
#'   holds them. Only their ratios matter, so they are not counts of repeated rows. A row of weight
#'   zero is scored, but does not shape the fit.
#' @param missing `"error"`, `"omit"`, `"mean"`, `"nipals"` or `"em"`: how to treat missing values.
#' @param robust `TRUE` or `FALSE`: whether to resist outlying rows.
#' @param constant `"error"` or `"drop"`: what to do with constant columns when scaling.
#' @param scores `TRUE` or `FALSE`: whether to compute the scores. `FALSE` saves memory.
#' @return A plain list of class `ferropca`, which [saveRDS()] can store and which holds no copy of
#'   the numeric data:
#'   * `sdev`: the standard deviations of all min(rows, columns) components, with `NA` for those
#'     that were not computed. Take shares of variance from [pca_variance()].
#'   * `rotation`: the loadings, with a row for each variable and a column for each component.
#'   * `x`: the scores, with a row for each row of the data; `NULL` without scores.
#'   * `center`, `scale`: what was subtracted and divided by, as in [prcomp()].
#'   * `details`: private.
#'
#'   An unweighted, classical fit with all components and scores also has the class `prcomp`, so
#'   other packages accept it. Other fits do not, since those packages would misread them.
#' @seealso `vignette("usarrests")` for a first analysis. Next steps are [pca_retain()],
#'   [pca_plot_scores()], [pca_table()] and [pca_outliers()], or [pca_report()] for all at once.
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
  categorical = "aside",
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
    categorical = categorical,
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
