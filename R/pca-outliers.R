#' Find rows that do not belong
#'
#' A row can be unusual in two ways. Hotelling's T2 is its squared distance along the first `k`
#' components, in standard deviations: an extreme row of the usual kind. Q is its squared distance
#' off them: a row that breaks the usual relations between the variables.
#'
#' @details
#' # What decides
#' Each distance has a limit that a share `level` of clean rows stay under. With two such tests,
#' nearly twice as many clean rows as you asked for would cross a limit. So `p_value` combines them:
#' it is the chance that a clean row is as extreme on either, `1 - (1 - p)^2` for the smaller `p` of
#' the two (Sidak, 1967). A row is an `outlier` if `p_value < 1 - level`. One that is just over a
#' limit is therefore not an outlier, and its `p_value` shows by how much.
#'
#' # Limits
#' * T2 and the Mahalanobis distance assume normal data. They use the Beta distribution for the
#'   fit's own rows, F for new ones, and chi-square if the number of rows is not known (Tracy, Young
#'   and Mason, 1992).
#' * Q, by `"moments"`, uses the multiple of a chi-square that has the mean and variance of the
#'   fitted rows' Q (Box, 1954).
#' * Q, by `"jackson_mudholkar"`, uses the variances of the components left out (Jackson and
#'   Mudholkar, 1979), and flags too few of the fit's own rows unless there are many more rows than
#'   variables. A fit without scores has nothing else, and says so when it uses this method unasked.
#'
#' New rows lie further off the components than fitted ones, which drew the fit to themselves. An
#' adjustment of our own allows for this: it estimates each fitted row's Q as if that row had been
#' left out. After a small fit of many variables a new row's T2 and Q also rise together, so
#' `p_value` counts them as fewer than two tests. Rows of weight zero count as new, and the heavier
#' a fitted row is, the lower its limits.
#'
#' # Missing values
#' A row is placed by its observed cells, as in [predict.ferropca()], whatever the fit's method. Its
#' Q is over those cells, and its limit allows for their number: it is `Inf` if the row has no more
#' cells than there are components. For `missing = "mean"` and `"nipals"`, T2 is in the standard
#' deviations of the rows so placed. Beyond 20 components, a `"mean"` fit measures its own rows as
#' it filled them.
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
#'   * `p_value`: of T2 and Q together.
#'   * `outlier`: whether `p_value` is under `1 - level`.
#'
#'   Its attribute `limits` holds the `t2` and `q` that decide `outlier`, with `k` and `level`.
#'   Where rows have limits of their own, these are for a complete row of median weight.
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
  fit <- as_unrotated_fit(fit)
  check_fraction(level)
  check_choice(q_method, c("moments", "jackson_mudholkar"))
  check_flag(training)
  k <- distance_components(fit, k, call)
  table <- if (!is.null(newdata)) new_rows_table(fit, newdata, call = call)
  if (training && !is.null(table)) {
    fit <- with_training_rows(fit, table, call)
  }
  new <- !is.null(table) && !training
  all <- mahalanobis_components(fit)
  found <- if (new) new_distances(fit, table, k, call, all) else own_distances(fit, k, call, all)
  if (isTRUE(found$residuals_unknown)) {
    abort_ferropca(c(
      "Can't compute Q, because the fit does not record what its components leave out.",
      i = "Give the fitted rows as {.arg newdata} with {.code training = TRUE}."
    ))
  }
  judge <- function(as_new) {
    q <- q_rule(fit, k, as_new, q_method, if (!new) found, call)
    laws <- list(t2 = t2_rule(fit, k, as_new), q = q, all = t2_rule(fit, all, as_new))
    judge_rows(found, laws, level, call)
  }
  verdict <- judge(new)
  unfitted <- if (!is.null(found$weights)) which(found$weights == 0 & !is.na(found$t2))
  if (length(unfitted) > 0L) {
    replace_unfitted <- function(own, new) replace(own, unfitted, new[unfitted])
    verdict$columns <- Map(replace_unfitted, verdict$columns, judge(TRUE)$columns)
  }
  columns <- verdict$columns
  result <- new_frame(
    row = seq_along(found$t2),
    label = found$labels,
    t2 = found$t2,
    t2_limit = columns$t2_limit,
    q = columns$q,
    q_limit = columns$q_limit,
    mahalanobis = found$mahalanobis %||% columns$mahalanobis_limit,
    mahalanobis_limit = columns$mahalanobis_limit,
    p_value = columns$p_value,
    outlier = columns$p_value < 1 - level
  )
  attr(result, "limits") <- c(verdict$deciding, list(k = k, level = level))
  result
}

# The `columns` that depend on whether the rows are new, and the `deciding` limits of a typical row.
# The `laws` are those of `t2`, of `q`, and of T2 on `all` components.
judge_rows <- function(found, laws, level, call) {
  column <- function(x) if (length(x) == 1L) rep(x, times = length(found$t2)) else x
  has_q <- !is.na(laws$q$limit(level))
  tests <- if (has_q) laws$q$tests else 1
  deciding <- lapply(laws[c("t2", "q")], function(law) law$limit(level^(1 / tests)))
  least <- tail_chances(laws$t2, found$t2, found, call)
  if (has_q) {
    least <- pmin.int(least, tail_chances(laws$q, found$q, found, call))
  }
  # The chance that either test is as extreme (Sidak, 1967). Too few cells leave a row only one.
  p_value <- -expm1((1 + (tests - 1) * ((found$coverage %||% 1) > 0)) * log1p(-least))
  q_limit <- column(laws$q$limit(level, found))
  all_limit <- if (is.null(found$mahalanobis)) NA_real_ else sqrt(laws$all$limit(level, found))
  list(
    columns = list(
      t2_limit = column(laws$t2$limit(level, found)),
      q = if (has_q) found$q else q_limit,
      q_limit = q_limit,
      mahalanobis_limit = column(all_limit),
      p_value = nan_to_na(p_value)
    ),
    deciding = deciding
  )
}
