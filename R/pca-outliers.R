#' Find outliers
#'
#' Flags the rows that do not fit with the rest. A row can be unusual in two ways:
#' * **Hotelling's T2** is large if it is extreme, but follows the usual pattern: a very tall person
#'   who is also very heavy. It is the squared distance along the first `k` components, each in
#'   standard deviations.
#' * **Q** is large if it breaks the pattern: a tall person who is very light. It is the squared
#'   distance between the row and what those components make of it, also called the squared
#'   prediction error (SPE).
#'
#' Give the `k` that you keep, as from [pca_retain()]. With all components there is no Q.
#'
#' @details
#' # Reading the result
#' `p_value` is the chance that an ordinary row would look as unusual as this one, and `outlier` is
#' `TRUE` if that is under `1 - level`. So by default about 5% of ordinary rows are flagged too. A
#' flag is a reason to check a row, not to delete it. [pca_explain()] shows which variables are
#' behind it.
#'
#' Each distance also has its own limit, which a share `level` of ordinary rows stay under. Two
#' limits give a row two chances to cross one, which would flag nearly twice as many. `p_value`
#' allows for that: it is `1 - (1 - p)^2`, where `p` is the smaller of the two tests' p-values
#' (Sidak, 1967). So a row that is just over one limit is not an outlier.
#'
#' Outliers pull an ordinary fit towards themselves, and can hide each other. If you expect more
#' than a few, use `pca_fit(robust = TRUE)`, which has its own limits.
#'
#' # Where the limits come from
#' * **T2 and the Mahalanobis distance** assume normal data. Their limits come from the Beta
#'   distribution for fitted rows, F for new rows, and chi-square if the number of rows is not known
#'   (Tracy, Young and Mason, 1992).
#' * **Q with `q_method = "moments"`** is compared with the Q of the fitted rows, through a scaled
#'   chi-square distribution of the same mean and variance (Box, 1954).
#' * **Q with `"jackson_mudholkar"`** uses the variances of the components that were left out
#'   (Jackson and Mudholkar, 1979). It flags too few fitted rows unless there are many more rows
#'   than variables. A fit without scores can use only this method, and says so.
#'
#' # New rows and weights
#' New rows tend to have a larger Q than fitted rows, because the components were made to suit the
#' fitted ones. Their limit is raised for this, by a method of our own that estimates what each
#' fitted row's Q would be had it been left out. With few rows and many variables, a new row's T2
#' and Q rise together, so `p_value` counts them as less than two separate tests.
#'
#' Rows of weight zero count as new. A heavily weighted row pulls the fit towards itself, so it gets
#' lower limits.
#'
#' # Missing values
#' A row is measured on the values that it has, as in [predict.ferropca()], and its limit of Q
#' allows for how many those are. With `k` values or fewer, Q can't be judged, and its limit is
#' `Inf`.
#'
#' For fits with `missing = "mean"` or `"nipals"`, the standard deviations in T2 are also those of
#' rows scored in this way. One exception: with over 20 components, a `"mean"` fit measures its own
#' rows with the column means filled in.
#'
#' @inheritParams pca_variables
#' @param k `NULL` for all of the fit's components, or a whole number of them. Components without
#'   variance are never used.
#' @param newdata `NULL` for the fit's own rows, or rows as for [predict.ferropca()].
#' @param level A number between 0 and 1: the share of ordinary rows that should not be flagged.
#' @param q_method `"moments"` or `"jackson_mudholkar"`: how to set the limit of Q. Robust fits
#'   take only the first.
#' @param training `TRUE` or `FALSE`: whether `newdata` is the data that was fitted. Use it for a
#'   fit that kept no scores or residuals, so that its rows are not judged as new.
#' @return A data frame with a row for each row of the data:
#'   * `row`, `label`: its position, and its name or `id` as text.
#'   * `t2`, `t2_limit`: T2 and its own limit.
#'   * `q`, `q_limit`: Q and its own limit, in the squared units of the scaled data. They are `NA`
#'     if the components leave nothing out.
#'   * `mahalanobis`, `mahalanobis_limit`: the root of T2 on all components. It is `NA` if the fit
#'     lacks some of them, or has so few rows that all are equally far out.
#'   * `p_value`: of T2 and Q together.
#'   * `outlier`: whether `p_value` is under `1 - level`.
#'
#'   The attribute `limits` holds `k`, `level`, and the slightly higher limits `t2` and `q` past
#'   which a row is an `outlier`. If rows have limits of their own, these are for a complete row of
#'   median weight.
#' @seealso [pca_plot_outliers()], `vignette("diagnostics")`, and [ferropca-verbs] for the kinds of
#'   fit that each function takes.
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
  # Too few cells leave a row only one test.
  tests <- 1 + (tests - 1) * ((found$coverage %||% 1) > 0)
  q_limit <- column(laws$q$limit(level, found))
  all_limit <- if (is.null(found$mahalanobis)) NA_real_ else sqrt(laws$all$limit(level, found))
  list(
    columns = list(
      t2_limit = column(laws$t2$limit(level, found)),
      q = if (has_q) found$q else q_limit,
      q_limit = q_limit,
      mahalanobis_limit = column(all_limit),
      p_value = p_values(laws[c("t2", if (has_q) "q")], found, tests, call)
    ),
    deciding = deciding
  )
}
