#' Which functions work on which kinds of fit
#'
#' Every function that takes a `fit` takes one from [pca_fit()], [pca_cov()], [pca_rotate()],
#' [prcomp()], [princomp()] or their `fast_` versions. A fit keeps no copy of its data, so some
#' functions need you to give the data again. They say so when they do.
#'
#' @section Functions and fits:
#' | Function | All components | First `k` | No scores | [pca_cov()] | `prcomp(rank. = )` |
#' |---|---|---|---|---|---|
#' | [pca_variance()], [pca_align()] | yes | yes | yes | yes | yes |
#' | [pca_variables()], [pca_table()] | yes | yes | yes | yes | correlations only if scaled |
#' | its `supplementary` | yes | yes | no | no | yes |
#' | [pca_individuals()] | yes | yes | data | data, centre | cos2 needs data |
#' | [pca_groups()] | yes | yes | no | no | yes |
#' | [pca_outliers()] | yes | no Mahalanobis distance | data | data, centre | data |
#' | [pca_explain()] | data | data | data | data, centre | data |
#' | `predict()`, `fitted()`, [pca_reconstruct()] | yes | yes | data | data, centre | yes |
#' | `residuals()` | yes | data | data | data, centre | data |
#' | [pca_rotate()] | yes | yes | without scores | without scores | yes |
#' | [pca_bootstrap()] | data | data | data | data | data |
#'
#' "Data" means that the function needs rows as `newdata`, and "centre" that [pca_cov()] needs the
#' means as `center`.
#'
#' * **All components** includes the results of [prcomp()] and [princomp()].
#' * **First `k`** is any fit with `k` or `variance`, by any solver, dense or sparse. Weighted fits,
#'   fits with missing values and robust fits belong here or in the first column, by their `k`.
#' * **No scores** is `scores = FALSE`, and fits of Arrow data, databases, Spark tables and merged
#'   moments. Their limit for Q comes from the variances of all the components; if the solver found
#'   only the first `k`, [pca_outliers()] needs the fitted rows, with `training = TRUE`.
#' * **`prcomp(rank. = )`** records neither its variables' variances nor its rows' residuals. Its
#'   own `predict()` applies, and it has no `fitted()` or `residuals()`.
#'
#' [pca_suitability()] and [pca_retain()] take data, not a fit.
#'
#' @section Categories:
#' A fit with `categorical = "include"` has a column for each level wherever variables are shown,
#' as in `fitted()`. [pca_input] lists the functions that refuse it. The p-values of
#' [pca_associate()] are too small for fitted categories, since the components were made from them.
#'
#' @section Rotations:
#' A result of [pca_rotate()] can do what the fit behind it can.
#'
#' * Tables, groups, scores, plots, tidiers, intervals and the report show the rotated components.
#' * [pca_outliers()], [pca_explain()], [pca_cluster()] and scree plots answer for the unrotated
#'   fit, with the same `k`. [pca_rotate()] starts again from that fit.
#' * [as_factominer()] refuses a rotation, and a correlation circle one whose components correlate.
#'   `residuals()` needs the data.
#' @name ferropca-verbs
#' @examples
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE, scores = FALSE)
#' pca_variables(fit)
#' try(pca_individuals(fit))
#' pca_individuals(fit, newdata = USArrests[1:2, ])
NULL
