# What the verbs that read a fit share: its rows, or new ones.
#
# "Rows" are a list of:
#   scores        a matrix
#   residual_ss   each row's sum of squares off those scores; NULL if there is none, NA if unknown
#   residuals_unknown   TRUE in that last case
#   weights       NULL if they all count alike
#   observed      the number of cells that each row has; NULL if all are complete

own_rows <- function(fit, arg = "newdata", call = caller_env()) {
  scores <- fit_scores(fit, arg, call)
  details <- fit$details
  unknown <- is.null(details$residual_ss) && leaves_variance(fit, ncol(scores))
  list(
    scores = scores,
    residual_ss = if (unknown) rep(NA_real_, nrow(scores)) else details$residual_ss,
    residuals_unknown = unknown,
    weights = details$weights,
    observed = details$projected$observed
  )
}

# The fit's own rows, weighted as they shaped it.
shaping_rows <- function(fit, arg, call) {
  rows <- own_rows(fit, arg, call)
  rows$weights <- shaping_sample(fit)$weights
  rows
}

new_rows <- function(fit, table, k, call) {
  project_rows(fit, table, k, residuals = k < nrow(fit$rotation), call = call)
}

# New rows for a table of the first `k` components. They have no weight.
supplementary_rows <- function(fit, newdata, k, call) {
  table <- new_rows_table(fit, newdata, call = call)
  rows <- new_rows(fit, table, k, call)
  if (!is.null(rows$observed) && k < ncol(fit$rotation)) {
    # A row's length takes in what all the components put in its gaps, as for the fit's own rows.
    rows <- new_rows(fit, table, ncol(fit$rotation), call)
  }
  rows$weights <- numeric(table$rows)
  rows
}

# The fit's rows, for `match_rows()` and plots: their number `rows`, their `row_names`, and the
# columns that were set `aside`, of which `id` are labels. Those without scores are `unplaced`,
# unless `every` row needs a value.
own_subjects <- function(fit, call = caller_env(), every = FALSE) {
  scores <- fit_scores(fit, call = call)
  list(
    rows = nrow(scores),
    row_names = rownames(scores),
    aside = fit$details$aside,
    id = fit$details$blueprint$id,
    unplaced = if (!every && anyNA(scores)) which(is.na(scores[, 1L]))
  )
}

labels_of_rows <- function(rows) {
  rownames(rows$scores) %||% as.character(seq_len(nrow(rows$scores)))
}

# Columns that the fit set aside, by their names.
aside_columns <- function(fit, names, arg, call) {
  aside <- fit$details$aside
  absent <- which(!names %in% names(aside))
  if (length(absent) > 0L) {
    abort_ferropca(
      c(
        "{.arg {arg}} names {quote_names(names, absent)}, which is not among the columns that the
         fit kept.",
        i = if (!is.null(aside)) "It kept {quote_names(names(aside))}.",
        i = "List it in {.arg supplementary} when you fit, or give a value for each row."
      ),
      call = call
    )
  }
  frame_columns(aside, match(names, names(aside)))
}
