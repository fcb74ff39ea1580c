#' Find rows that do not belong
#'
#' A row can be unusual in two ways. Hotelling's T2 is its squared distance along the first `k`
#' components, in standard deviations: an extreme row of the usual kind. Q is its squared distance
#' off them: a row that breaks the usual relations between the variables.
#'
#' @details
#' # Limits
#' The limits are for normal data, and are wider for new rows, which had no pull on the fit. Rows of
#' weight zero count as new. Other weights enter through the effective sample size alone, so where
#' they differ greatly, more of the fit's own light rows are flagged than `level` implies.
#' * T2 and the Mahalanobis distance: from the Beta distribution for the fit's own rows, the F
#'   distribution for new ones, and chi-square if the number of rows is not known.
#' * Q, by `"moments"`: a multiple of a chi-square with the mean and variance of the fitted rows' Q.
#'   For new rows each is first divided by `(1 - leverage)^2`, and the scaling is allowed for,
#'   so that the limit holds even with far more variables than rows. A row with gaps has its Q over
#'   the observed cells, and a lower limit to match. For the own rows of a NIPALS or EM fit and a
#'   `k` below the fit's, that Q is an estimate, unless you give the rows with `training = TRUE`.
#'   NIPALS fits rows with many gaps loosely, so it has them flagged too often; EM does not.
#' * Q, by `"jackson_mudholkar"`: from the variances of the components left out. It is also used for
#'   fits that have nothing else. Where its power `h0` is not positive, the chi-square with the same
#'   mean and variance stands in. It is the same for new rows, and so somewhat low for them after
#'   a fit of a few dozen.
#'
#' Testing T2 and Q each at `level` would flag nearly twice the share asked for, so `outlier` tests
#' each at `sqrt(level)`. A row can thus be just over a limit in the table and not be an outlier.
#'
#' Outliers pull a classical fit to themselves, and can hide each other. If you expect more than a
#' few, use `pca_fit(robust = TRUE)`, which brings its own limits.
#'
#' @inheritParams pca_variables
#' @param k `NULL` for all of the fit's components, or a whole number of them. Components without
#'   variance are never used.
#' @param newdata `NULL` for the fit's own rows, or rows as for [predict.ferropca()].
#' @param level A number between 0 and 1: the share of clean rows that are to pass.
#' @param q_method `"moments"` or `"jackson_mudholkar"`: how to set the limit of Q. Robust fits
#'   take only the first.
#' @param training `TRUE` or `FALSE`: whether `newdata` holds the very rows that were fitted, for a
#'   fit that did not keep their scores or residuals.
#' @return A data frame with a row for each row of the data:
#'   * `row`, `label`: its position, and its name or `id` as text.
#'   * `t2`, `t2_limit`.
#'   * `q`, `q_limit`: in the fit's scaled units; `NA` if the components leave nothing out.
#'   * `mahalanobis`, `mahalanobis_limit`: the distance, not squared, on all components. It is `NA`
#'     if the fit lacks some of them, or has so few rows that all are equally far out.
#'   * `outlier`: whether T2 or Q is too large.
#'
#'   Its attribute `limits` holds the `t2` and `q` that decide `outlier`, with `k` and `level`.
#' @seealso [pca_explain()] for the variables behind a distance, and [ferropca-verbs] for the kinds
#'   of fit that each verb takes.
#' @examples
#' fit <- pca_fit(USArrests, scale = TRUE)
#' subset(pca_outliers(fit, k = 2), outlier)
#'
#' # Many murders and few assaults: no value is extreme, but the combination is
#' odd <- data.frame(Murder = 15, Assault = 60, UrbanPop = 65, Rape = 20)
#' pca_outliers(fit, k = 2, newdata = odd)
#' @export
pca_outliers <- function(
  fit,
  k = NULL,
  ...,
  newdata = NULL,
  level = 0.95,
  q_method = "moments",
  training = FALSE
) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_fraction(level)
  check_choice(q_method, c("moments", "jackson_mudholkar"))
  if (q_method != "moments" && !is.null(fit$details$robust)) {
    abort_ferropca("Can't use {.code q_method = \"{q_method}\"}: a robust fit has its own limits.")
  }
  check_flag(training)
  k <- distance_components(fit, k, call)
  table <- if (!is.null(newdata)) new_rows_table(fit, newdata, call = call)
  if (training && !is.null(table)) {
    fit <- with_training_rows(fit, table, call)
  }
  new <- !is.null(table) && !training
  found <- if (new) new_distances(fit, table, k, call) else own_distances(fit, k, call)
  if (training && !is.null(table) && !is.null(found$coverage)) {
    # The data shows where the gaps are, so their rows' Q need not be estimated.
    found$q <- new_distances(fit, table, k, call)$q
  }
  if (isTRUE(found$residuals_unknown)) {
    abort_ferropca(c(
      "Can't compute Q, because the fit does not record what its components leave out.",
      i = "Give the fitted rows as {.arg newdata} with {.code training = TRUE}."
    ))
  }
  judge <- function(new) judge_rows(fit, k, found, new, level, q_method, if (!new) found, call)
  verdict <- judge(new)
  unfitted <- if (!new) which(found$weights == 0 & !is.na(found$t2))
  if (length(unfitted) > 0L) {
    replace_unfitted <- function(own, new) replace(own, unfitted, new[unfitted])
    verdict$columns <- Map(replace_unfitted, verdict$columns, judge(new = TRUE)$columns)
  }
  columns <- verdict$columns
  result <- new_frame(
    row = seq_along(found$t2),
    label = found$labels,
    t2 = found$t2,
    t2_limit = columns$t2_limit,
    q = columns$q,
    q_limit = columns$q_limit,
    mahalanobis = found$mahalanobis,
    mahalanobis_limit = columns$mahalanobis_limit,
    outlier = columns$outlier
  )
  attr(result, "limits") <- c(verdict$deciding, list(k = k, level = level))
  result
}

# The `columns` that depend on whether the rows are new, and the `deciding` limits.
judge_rows <- function(fit, k, found, new, level, q_method, own, call) {
  count <- length(found$t2)
  rule <- limit_rule(fit, k, new, q_method, own, call)
  coverage <- found$coverage %||% 1
  shown <- rule(level, coverage)
  has_q <- !is.na(rule(level)$q)
  each <- deciding_level(fit, k, level)
  deciding <- rule(each, coverage)
  outlier <- found$t2 > deciding$t2
  if (has_q) {
    # A row with no more cells than components is fitted exactly, so its Q says nothing.
    off <- found$q > deciding$q
    outlier <- outlier | if (is.null(found$coverage)) off else off & coverage > 0
  }
  all <- mahalanobis_components(fit)
  mahalanobis_limit <- if (all > 0L) sqrt(fit_t2_limit(fit, level, all, new)) else NA_real_
  list(
    columns = list(
      t2_limit = rep_len(shown$t2, count),
      q = if (has_q) found$q else rep_len(NA_real_, count),
      q_limit = rep_len(shown$q, count),
      mahalanobis_limit = rep_len(mahalanobis_limit, count),
      outlier = outlier
    ),
    deciding = rule(each)
  )
}

# The number of components on which to measure T2.
distance_components <- function(fit, k, call) {
  asked <- resolve_k(fit, k, call = call)
  k <- min(asked, real_components(fit))
  if (k == 0L) {
    abort_ferropca("Can't measure distances, because the data has no variance.", call = call)
  }
  most <- most_distance_components(fit)
  if (k > most) {
    abort_ferropca(
      c(
        "Can't tell rows apart on {k} component{?s}: with so few rows, all have the same T2.",
        i = if (most >= 1) {
          "Give a {.arg k} of at most {most}; {.fn pca_retain} suggests one."
        } else {
          "It takes more rows."
        }
      ),
      call = call
    )
  }
  swamped <- if (k < asked) swamped_variables(fit)
  if (length(swamped) > 0L) {
    warn_ferropca(
      c(
        "The distances leave out {quote_names(rownames(fit$rotation), swamped)}.",
        x = "Beside the other variables, {cli::qty(length(swamped))}{?its/their} variance is lost
             in rounding.",
        i = "Fit the data with {.code scale = TRUE}."
      ),
      class = "ferropca_swamped"
    )
  }
  as.integer(k)
}

most_distance_components <- function(fit) {
  n <- fit_sample_size(fit)
  if (is.na(n)) Inf else ceiling(n - has_mean_center(fit) - 1 - 1e-9)
}

# The number of components in the Mahalanobis distance; zero if it does not exist.
mahalanobis_components <- function(fit) {
  real <- real_components(fit)
  lacking <- leaves_variance(fit, real) || length(swamped_variables(fit)) > 0L
  if (lacking || real > most_distance_components(fit)) 0L else as.integer(real)
}

with_training_rows <- function(fit, table, call, arg = "newdata") {
  if (is.null(fit$details$weights) && isTRUE(table$rows > fit$details$n)) {
    # Streams and the fits of stats count the rows that they omit, but do not mark them.
    complete <- count_gaps(table, call)$by_row == 0
    if (sum(complete) == fit$details$n) {
      fit$details[c("weights", "n_effective")] <- list(as.double(complete), fit_sample_size(fit))
    }
  }
  weights <- fit$details$weights
  expected <- if (is.null(weights)) fit$details$n else length(weights)
  if (!is.na(expected) && table$rows != expected) {
    abort_ferropca(
      c(
        "{.arg {arg}} must have the fit's {expected} row{?s}, not {table$rows}.",
        i = if (arg == "newdata") {
          "{.code training = TRUE} says that these are the rows that were fitted."
        }
      ),
      call = call
    )
  }
  rows <- new_rows(fit, table, ncol(fit$rotation), call)
  fit["x"] <- list(rows$scores)
  fit$details$residual_ss <- rows$residual_ss
  fit$details$observed <- rows$observed
  fit
}

own_distances <- function(fit, k, call) {
  row_distances(fit, own_rows(fit, call = call), k, call)
}

new_distances <- function(fit, table, k, call) {
  all <- mahalanobis_components(fit)
  found <- row_distances(fit, new_rows(fit, table, max(k, all), call), k, call)
  if (!is.null(found$coverage) && k < all) {
    # The scores of a row with gaps depend on how many components are fitted to it.
    found[c("t2", "q")] <- row_distances(fit, new_rows(fit, table, k, call), k, call)[c("t2", "q")]
  }
  found
}

row_distances <- function(fit, rows, k, call) {
  all <- mahalanobis_components(fit)
  sdev <- fit$sdev[seq_len(min(max(k, all), ncol(rows$scores)))]
  found <- call_engine(engine_distances, rows, sdev, k, call = call)
  variables <- nrow(fit$rotation)
  incomplete <- k < variables && any(rows$observed < variables, na.rm = TRUE)
  if (incomplete && k < ncol(rows$scores)) {
    # The later scores stand for all of a row's cells, but its Q is over the observed ones.
    residual <- rows$residual_ss %||% 0
    found$q <- residual + (found$q - residual) * (rows$observed / variables)
  }
  list(
    t2 = found$t2,
    q = found$q,
    mahalanobis = if (all > 0L) found$mahalanobis else rep_len(NA_real_, length(found$t2)),
    labels = labels_of_rows(rows),
    weights = rows$weights,
    coverage = if (incomplete) pmax(rows$observed - k, 0) / (variables - k),
    residuals_unknown = isTRUE(rows$residuals_unknown)
  )
}
