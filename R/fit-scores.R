# The scores of a fit's own rows, or of new ones wherever they are held.

predict_scores <- function(fit, newdata, k, call) {
  if (is.null(newdata)) {
    return(leading_columns(fit_scores(fit, call = call), k))
  }
  if (is_stream(newdata)) {
    model <- engine_model(fit, k, call)
    weights <- score_weights(fit, k, call) / model$scale
    colnames(weights) <- labels_of_components(fit)[seq_len(k)]
    map <- list(blueprint = fit$details$blueprint, center = model$center, weights = weights)
    return(score_stream(newdata, map, call))
  }
  table <- new_rows_table(fit, newdata, call = call)
  rows <- project_rows(fit, table, k, call = call)
  if (!is.null(rows$observed)) {
    announce_incomplete(rows$observed, table)
  }
  rows$scores
}

announce_incomplete <- function(cells, table) {
  empty <- sum(cells == 0)
  incomplete <- sum(cells < table$columns) - empty
  if (incomplete + empty > 0L) {
    inform_ferropca(
      c(
        if (incomplete > 0L) {
          "Scored {format_count(incomplete)} of {count_of(table$rows, 'row')} from incomplete data."
        },
        if (empty > 0L) "{count_of(empty, 'row')} without any value got {.code NA} scores."
      ),
      class = "ferropca_incomplete"
    )
  }
}
