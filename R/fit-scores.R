# The scores of a fit's own rows, or of new ones wherever they are held.

# `absent` is NULL for a caller without that option.
predict_scores <- function(fit, newdata, k, call, absent = NULL, unshrink = FALSE) {
  if (is.null(newdata)) {
    if (unshrink) {
      abort_ferropca(
        "{.code unshrink = TRUE} needs {.arg newdata}. The fit's own scores are not shrunk.",
        call = call
      )
    }
    return(leading_columns(fit_scores(fit, call = call), k))
  }
  unshrunk <- function(x) if (unshrink) scale_columns(x, 1 / score_shrinkage(fit, k, call)) else x
  if (is_stream(newdata)) {
    if (identical(absent, "missing")) {
      abort_ferropca(
        c(
          "{.code absent = \"missing\"} needs the rows of {.arg newdata} in memory.",
          i = "Use {.fn dplyr::collect} on them."
        ),
        call = call
      )
    }
    check_no_categories(fit, "score a lazy table with", "Use {.fn dplyr::collect} first.", call)
    model <- engine_model(fit, k, call)
    weights <- unshrunk(score_weights(fit, k, call)) / model$scale
    colnames(weights) <- labels_of_components(fit)[seq_len(k)]
    map <- list(blueprint = fit$details$blueprint, center = model$center, weights = weights)
    return(score_stream(newdata, map, call))
  }
  table <- read_new_rows(c(fit$details$blueprint, list(absent = absent)), newdata, call = call)
  rows <- project_rows(fit, table, k, call = call)
  if (!is.null(rows$observed)) {
    announce_incomplete(rows$observed, table)
  }
  unshrunk(rows$scores)
}

announce_incomplete <- function(cells, table) {
  empty <- sum(cells == 0)
  absent <- which(is.na(table$selection))
  incomplete <- sum(cells < table$columns) - empty
  if (incomplete + empty > 0L) {
    inform_ferropca(
      c(
        if (length(absent) > 0L) {
          "Took {format_count(length(absent))} of {count_of(table$columns, 'variable')} as missing:
           {quote_names(table$names, absent)}."
        },
        if (incomplete > 0L) {
          "Scored {format_count(incomplete)} of {count_of(table$rows, 'row')} from incomplete data."
        },
        if (empty > 0L) "{count_of(empty, 'row')} without any value got {.code NA} scores."
      ),
      class = "ferropca_incomplete"
    )
  }
}
