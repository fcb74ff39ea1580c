#' Where groups of rows lie on the components
#'
#' Gives each group's mean score on each component, and whether it differs from that of all rows by
#' more than chance. Use it for groups that took no part in the fit, such as species or treatment.
#'
#' @inheritParams pca_variables
#' @param by The name of a set-aside or supplementary column, or a factor or vector with a value
#'   for each of the fit's rows, matched as [pca_input] says. A row whose value is missing belongs
#'   to no group.
#' @return A data frame with a row for each component and group. Groups are in the order of a
#'   factor's levels, or else of their first rows.
#'   * `group`, `component`.
#'   * `n`: the group's rows, not counting those of weight zero.
#'   * `centroid`: their mean score, weighted if the fit is.
#'   * `v_test`: how many standard errors that is from the mean of all rows, if the group had been
#'     drawn from them at random. Beyond 2 or -2, chance is an unlikely reason (p < 0.05).
#' @family tables of a fit
#' @seealso [ferropca-verbs] for the kinds of fit that each function takes.
#' @examples
#' pca_groups(pca_fit(iris, k = 2, scale = TRUE), "Species")
#' pca_groups(pca_fit(USArrests, k = 1, scale = TRUE), state.region)
#' @export
pca_groups <- function(fit, by, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_present(by)
  with_names_in_quotes(by, call)
  k <- resolve_k(fit, k)
  rows <- own_rows(fit, arg = NULL, call)
  groups <- group_codes(fit, by, own_subjects(fit, call), call)
  count <- length(groups$names)
  found <- call_engine(engine_describe_groups, rows, groups$codes, count, k, call = call)
  component <- rep(seq_len(k), each = count)
  found$v_tests[component > real_components(fit)] <- NA
  shown <- rep.int(found$sizes > 0, k)
  new_frame(
    group = rep.int(groups$names, k)[shown],
    component = component[shown],
    n = rep.int(as.integer(found$sizes), k)[shown],
    centroid = found$centroids[shown],
    v_test = nan_to_na(found$v_tests[shown])
  )
}

group_codes <- function(fit, by, subjects, call) {
  if (rlang::is_string(by)) {
    by <- aside_columns(fit, by, "by", call)
  }
  if (is.data.frame(by) && length(by) == 1L) {
    by <- sheet_columns(by, subjects, NULL, "by", call)[[1L]]
  }
  if (is.null(by) || !is.atomic(by) || NCOL(by) != 1L) {
    abort_argument(by, "a column's name, or a vector with a value for each row", "by", call)
  }
  by <- by_row(by, subjects, "by", call)
  if (is.factor(by)) {
    return(list(codes = by, names = levels(by)))
  }
  values <- unique(by[!is.na(by)])
  list(codes = replace(match(by, values), is.na(by), NA), names = row_labels(list(values)))
}
