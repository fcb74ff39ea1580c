#' Find rows that do not belong
#'
#' A row can be unusual in two ways. Hotelling's T2 is its squared distance along the first `k`
#' components, in standard deviations: an extreme row of the usual kind. Q is its squared distance
#' off them: a row that breaks the usual relations between the variables.
#'
#' @details
#' # Limits
#' The limits are for normal data, and are wider for new rows, which had no pull on the fit. Rows of
#' weight zero count as new. Under unequal weights each of the fit's rows has its own limits: the
#' heavier it is, the closer it has drawn the fit, and the lower they are.
#' * T2 and the Mahalanobis distance: from the Beta distribution for the fit's own rows, the F
#'   distribution for new ones, and chi-square if the number of rows is not known.
#' * Q, by `"moments"`: a multiple of a chi-square with the mean and variance of the fitted rows' Q.
#'   For new rows each is first divided by `(1 - leverage)^2`, and the scaling is allowed for,
#'   so that the limit holds even with far more variables than rows.
#' * Q, by `"jackson_mudholkar"`: from the variances of the components left out. It is also used for
#'   fits that have nothing else. Where its power `h0` is not positive, the chi-square with the same
#'   mean and variance stands in. For new rows it allows for the error of the fit, if the number of
#'   rows is known. For the fit's own it is the published formula, which flags too few of them
#'   unless there are many more rows than variables.
#'
#' A row with gaps has its Q over the observed cells, and a lower limit to match: `Inf` if it has no
#' more cells than there are components. NIPALS fits such a row loosely, so the limit is raised by
#' what that adds to its Q. For the own rows of a NIPALS or EM fit and a `k` below the fit's, Q is
#' an estimate, unless you give the rows with `training = TRUE`.
#'
#' Testing T2 and Q each at `level` would flag nearly twice the share asked for, so `outlier` tests
#' each at `sqrt(level)`. A row can thus be just over a limit in the table and not be an outlier.
#' A new row's Q grows with its T2 unless the fit has far more rows than variables, and for fits
#' with scores and equal weights `outlier` allows for that.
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
  fit <- as_fit(fit)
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
  if (training && !is.null(table) && !is.null(found$coverage)) {
    # The data shows where the gaps are, so their rows' Q need not be estimated.
    found[c("q", "looseness")] <- new_distances(fit, table, k, call)[c("q", "looseness")]
  }
  if (isTRUE(found$residuals_unknown)) {
    abort_ferropca(c(
      "Can't compute Q, because the fit does not record what its components leave out.",
      i = "Give the fitted rows as {.arg newdata} with {.code training = TRUE}."
    ))
  }
  judge <- function(as_new) {
    rules <- outlier_rules(fit, k, as_new, level, q_method, if (!new) found, call)
    judge_rows(found, rules, t2_rule(fit, all, as_new), level)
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
    outlier = columns$outlier
  )
  attr(result, "limits") <- c(verdict$deciding, list(k = k, level = level))
  result
}

# Functions of the rows that give the limits that are `shown`, and those that are `deciding`.
outlier_rules <- function(fit, k, new, level, q_method, own, call) {
  joint <- new && q_method == "moments" && needs_joint_limits(fit)
  if (joint) {
    own <- own %||% own_distances(fit, k, call)
  }
  rule <- limit_rule(fit, k, new, q_method, own, call)
  each <- deciding_level(fit, k, level)
  deciding <- function(rows) rule(each, rows)
  if (joint && !own$residuals_unknown) {
    deciding <- function(rows) {
      allow_for_gaps(joint_limits(fit, k, level, own, rows$coverage %||% 1, call), rows)
    }
  }
  list(shown = function(rows) rule(level, rows), deciding = deciding)
}

# The `columns` that depend on whether the rows are new, and the `deciding` limits. `all_rule` is
# from `t2_rule()`, for all the components.
judge_rows <- function(found, rules, all_rule, level) {
  column <- function(x) if (length(x) == 1L) rep(x, times = length(found$t2)) else x
  typical <- rules$deciding(NULL)
  alike <- is.null(found$coverage) && is.null(found$weights)
  deciding <- if (alike) typical else rules$deciding(found)
  shown <- rules$shown(found)
  # No row is to be an outlier while it is under both of the limits beside it.
  shown$q <- pmin.int(shown$q, deciding$q)
  q_limit <- column(shown$q)
  has_q <- !is.na(typical$q)
  all_limit <- if (is.null(found$mahalanobis)) NA_real_ else sqrt(all_rule(level, found$weights))
  list(
    columns = list(
      t2_limit = column(shown$t2),
      q = if (has_q) found$q else q_limit,
      q_limit = q_limit,
      mahalanobis_limit = column(all_limit),
      outlier = call_engine(engine_flag_rows, found, deciding[c(TRUE, has_q)], call = NULL)
    ),
    deciding = typical
  )
}
