#' What each variable has to do with each component
#'
#' The values are right at any number of components, scaled or not, because they are relative to the
#' variances of the data and not to what the fit kept of them.
#'
#' @details
#' FactoMineR divides variances by n, and this package by n - 1. Coordinates of unscaled variables
#' differ by the root of that ratio; everything else is the same.
#'
#' @inheritParams pca_variance
#' @param supplementary `NULL`, or numeric variables that took no part in the fit: a matrix, data
#'   frame or vector with a value for each of the fit's rows, or the names of columns that the fit
#'   kept as `id`. Each is correlated with the scores over the rows in which it is not missing,
#'   and which a robust fit did not leave out.
#' @param ... Must be empty.
#' @param k `NULL` for all of the fit's components, or a whole number of them.
#' @return A data frame with a row for each component and variable. Supplementary variables follow
#'   the fit's own, with `NA` for `loading` and `contribution`.
#'   * `variable`, `component`.
#'   * `loading`: the entry of the unit-length eigenvector.
#'   * `coordinate`: the loading times the component's standard deviation.
#'   * `correlation`: of the variable with the scores; `NA` for a constant variable.
#'   * `cos2`: the share of the variable's sum of squares that the component describes. With the
#'     means as centre, it is the squared correlation.
#'   * `contribution`: the variable's percentage of the component.
#' @family tables of a fit
#' @seealso [ferropca-verbs] for the kinds of fit that each verb takes.
#' @examples
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' pca_variables(fit)
#' pca_variables(fit, supplementary = state.x77[, c("Income", "Illiteracy")], k = 1)
#' @export
pca_variables <- function(fit, supplementary = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- read_fit(fit)
  k <- resolve_k(fit, k)
  name <- if (is.name(substitute(supplementary))) deparse(substitute(supplementary))
  found <- describe_variables(fit, supplementary, name %||% "supplementary", k, call)
  found$variable <- rep(found$variable, times = k)
  component <- rep(seq_len(k), each = length(found$variable) %/% k)
  as_frame(c(found[1L], list(component = component), found[-1L]))
}

# The names of the variables, the fit's and then any `supplementary` ones, and the numbers of all of
# them on one component and then on the next.
describe_variables <- function(fit, supplementary, name, k, call) {
  found <- active_variables(fit, k, call)
  variable <- labels_of_variables(fit)
  if (!is.null(supplementary)) {
    further <- supplementary_variables(fit, supplementary, name, k, call)
    variable <- c(variable, further$variable)
    interleave <- function(own, further) c(rbind(matrix(own, ncol = k), nan_to_na(further)))
    found <- Map(interleave, found, further[names(found)])
  }
  c(list(variable = variable), found)
}

# Rounding can take a correlation just past one.
within_one <- function(x) {
  x / pmax.int(abs(x), 1)
}

# The loadings, each at the length of its component's standard deviation.
component_coordinates <- function(fit, k = ncol(fit$rotation)) {
  scale_columns(fit$rotation, fit$sdev[seq_len(k)])
}

active_variables <- function(fit, k, call) {
  loadings <- fit$rotation
  if (!is.double(loadings)) {
    storage.mode(loadings) <- "double"
  }
  sdev <- as.double(fit$sdev[seq_len(k)])
  spread <- variable_spreads(fit)
  # prcomp() takes a negative scale, which turns its variable round.
  signs <- sign(fit_scale(fit))
  sizes <- spread$about_center * signs
  found <- call_engine(engine_describe_variables, loadings, sdev, sizes, call = call)
  if (!is.null(spread$offset)) {
    # Second moments about the centre become covariances once the offset of the means is taken out.
    moved <- drop(crossprod(leading_columns(loadings, k), spread$offset)) / sdev
    left <- ifelse(1 - moved^2 > 1e-10, 1 - moved^2, NA)
    covariance <- found$coordinate - outer(spread$offset, moved)
    found$correlation <- nan_to_na(within_one(c(covariance / outer(spread$sd * signs, sqrt(left)))))
  }
  found
}

# In the fit's units: each variable's `sd`; its root mean square `about_center`; and, unless the
# centre is the mean, the `offset` that makes up the difference.
variable_spreads <- function(fit) {
  details <- fit$details
  scale <- abs(fit_scale(fit))
  n <- fit_sample_size(fit)
  centred <- any(details$centering == c("mean", "unknown"))
  if (is.null(details$sds)) {
    return(spreads_from_components(fit, centred))
  }
  sd <- details$sds / scale
  offset <- if (!centred) (details$means - fit_center(fit)) / scale * sqrt(n / max(n - 1, 1))
  about_center <- if (centred) sd else Mod(complex(real = sd, imaginary = offset))
  rounding <- 2 * .Machine$double.eps * abs((details$means %||% 0) / scale)
  sd[sd <= rounding] <- NA
  about_center[about_center <= rounding] <- NA
  list(sd = sd, about_center = about_center, offset = offset)
}

# For fits that did not record the variances, as those of `prcomp()` do not.
spreads_from_components <- function(fit, centred) {
  count <- nrow(fit$rotation)
  if (!has_all_components(fit)) {
    inform_ferropca(c(
      "Correlations and cos2 are {.code NA}, as the fit does not record its variables' variances.",
      i = "Use {.fn pca_fit}, or give the data as {.arg supplementary}."
    ))
    return(list(about_center = rep(NA_real_, count)))
  }
  about_center <- fit$sdev[1L] * sqrt(drop(fit$rotation^2 %*% (fit$sdev / fit$sdev[1L])^2))
  if (centred) {
    return(list(about_center = about_center))
  }
  n <- fit_sample_size(fit)
  offset <- if (is.null(fit[["x"]])) {
    rep(NA_real_, count)
  } else {
    drop(fit$rotation %*% colMeans(fit$x, na.rm = TRUE)) * sqrt(n / max(n - 1, 1))
  }
  sd <- about_center * sqrt(pmax(1 - (offset / about_center)^2, 0))
  list(sd = replace(sd, sd == 0, NA), about_center = about_center, offset = offset)
}

supplementary_variables <- function(fit, x, name, k, call) {
  rows <- shaping_rows(fit, arg = NULL, call)
  if (is.character(x) && is.null(dim(x)) && length(x) < nrow(rows$scores)) {
    x <- aside_columns(fit, x, "supplementary", call)
  }
  table <- as_table(x, "supplementary", call)
  check_not_empty(table, "supplementary", call)
  check_one_per_row(table$rows, rows, "supplementary", call)
  table$na_codes <- fit$details$na_codes
  found <- call_engine(engine_correlate, table, rows, k, table = table, call = call)
  correlation <- matrix(within_one(found$correlations), ncol = k, byrow = TRUE)
  correlation[, seq_len(k) > real_components(fit)] <- NA
  sds <- found$sds * sd_convention(fit)
  numbered <- if (table$columns == 1L) name else paste0(name, seq_len(table$columns))
  list(
    variable = table$names %||% numbered,
    loading = correlation * NA,
    contribution = correlation * NA,
    coordinate = correlation * switch(fit$details$scaling, unit = 1, pareto = sqrt(sds), sds),
    correlation = correlation,
    cos2 = correlation^2
  )
}

# The fit's standard deviations over the usual ones of the same rows. A robust fit raises them, to
# make up for the tails that it trimmed.
sd_convention <- function(fit) {
  retained <- fit$details$robust$retained
  if (is.null(retained) || !has_mean_center(fit)) {
    return(sqrt(divisor_ratio(fit)))
  }
  1 / stats::sd(fit$x[retained, 1L] / fit$sdev[1L])
}
