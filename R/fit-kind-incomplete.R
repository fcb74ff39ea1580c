# Fits of data with gaps. A "filled" one has its gaps at the column `means`. An "incomplete" one is
# by EM or "nipals", and its moments are only estimates. Its kind holds:
#   rule           how the fit scored its own rows; see `gap_rule()`
#   shares         each component's share of the observed sum of squares
#   passes         over the data, that the iteration took
#   correlations   of the variables with the scores, if they don't follow from the loadings

solve_filled <- function(table, options, call) {
  table$fill_gaps <- TRUE
  found <- solve_classical(table, options, call)
  found$kind <- new_kind("filled", means = found$means)
  found
}

# Rows that are filled with means count as complete, as they did in the fit.
#' @export
project_rows.filled_kind <- function(fit, table, k = NULL, residuals = FALSE, call = caller_env()) {
  rows <- NextMethod()
  rows$observed <- NULL
  rows
}

#' @export
gap_rule.filled_kind <- function(fit) {
  list(means = fit$details$kind$means)
}

#' @export
holds_rows.filled_kind <- function(fit) {
  FALSE
}

solve_incomplete <- function(table, options, call) {
  nipals <- options$missing == "nipals"
  advice <- list(
    not_converged = paste0(
      "The observed cells may be too few to settle so many components. Try a smaller {.arg k}",
      if (nipals) ", or {.code missing = \"em\"}",
      "."
    ),
    memory = "Give a smaller {.arg k}."
  )
  result <- run_solver(engine_fit_incomplete, table, options, call, advice)
  if (inherits(result, "ferropca_failure")) {
    return(result)
  }
  found <- result$found
  rows <- result$rows
  kept <- seq_len(ncol(found$rotation))
  left <- result$squares_left
  explained <- if (left[1L] > 0) cummax(pmax(1 - left[-1L] / left[1L], 0)) else 0 * kept
  found$solver <- options$missing
  if (nipals) {
    warn_if_inflated(found, rows$scores, table)
  }
  # Such that the variance left over has the share that the observed cells show.
  if (max(explained) > 0) {
    found$total_sd <- root_sum_of_squares(found$sdev[kept]) / sqrt(max(explained))
  }
  if (isTRUE(options$center)) {
    # The observed cells alone may put a column's variance below its part in the components.
    parts <- component_coordinates(found)^2
    found$sds <- pmax(found$sds, sqrt(unname(rowSums(parts))) * unname(found$scale))
  }
  found$kind <- new_kind(
    c(if (nipals) "nipals", "incomplete"),
    rule = result$rule,
    shares = diff(c(0, explained))[seq_along(found$sdev)],
    passes = result$passes,
    # Taking the offset of the means out of estimated moments would magnify their error.
    correlations = if (!isTRUE(options$center)) {
      correlate(table, list(scores = rows$scores, weights = table$weights), max(kept), call)$values
    }
  )
  if (options$scores) {
    found[c("x", "residual_ss")] <- rows[c("scores", "residual_ss")]
    found$details <- list(
      observed = rows$observed,
      looseness = if (nipals) nipals_looseness(found, found$total_sd, table, rows, call)
    )
  }
  found
}

# Least squares can give a huge score to a row that lacks the columns that a component rests on.
warn_if_inflated <- function(found, scores, table) {
  ratio <- (root_sum_of_squares(found$sdev[seq_len(ncol(scores))]) / found$total_sd)^2
  if (isTRUE(ratio > 2)) {
    warn_ferropca(
      c(
        "NIPALS gave the components {signif(ratio, 2)} times the variance of the observed cells.",
        x = "Rows such as {quote_row(table, furthest_row(scores, table))} have too little
             observed to pin their scores down.",
        i = "Use {.code missing = \"em\"}, and {.code scale = TRUE} if the columns' units differ."
      ),
      class = "ferropca_inflated"
    )
  }
}

furthest_row <- function(scores, table) {
  which.max(rowSums(abs(scores)) * ((table$weights %||% 1) > 0))
}

#' @export
gap_rule.incomplete_kind <- function(fit) {
  fit$details$kind$rule
}

#' @export
holds_rows.incomplete_kind <- function(fit) {
  FALSE
}

#' @export
flipped_kind.incomplete_kind <- function(fit, signs) {
  kind <- fit$details$kind
  kind$rule$overlaps <- if (!is.null(kind$rule$overlaps)) kind$rule$overlaps * tcrossprod(signs)
  kind$correlations <- if (!is.null(kind$correlations)) scale_columns(kind$correlations, signs)
  kind
}

#' @export
variance_shares.incomplete_kind <- function(fit) {
  fit$details$kind$shares
}

#' @export
variable_table.incomplete_kind <- function(fit, k, call) {
  table <- NextMethod()
  measured <- fit$details$kind$correlations
  table$correlation <- as.vector(measured[, seq_len(k)]) %||% table$correlation
  table
}

#' @export
needs_joint_limits.incomplete_kind <- function(fit) {
  FALSE
}

# NIPALS corrects each score for the earlier ones, in complete rows too.
#' @export
project_rows.nipals_kind <- function(fit, table, k = NULL, residuals = FALSE, call = caller_env()) {
  project_incomplete(table, engine_model(fit, k, call), gap_rule(fit), call)
}

# Scoring the loadings shows by how much.
#' @export
score_weights.nipals_kind <- function(fit, k, call) {
  loadings <- leading_columns(fit$rotation, k)
  none <- numeric(nrow(loadings))
  model <- list(center = none, scale = none + 1, rotation = fit$rotation, k = k)
  corrected <- project_incomplete(matrix_table(t(loadings)), model, gap_rule(fit), call)$scores
  loadings %*% solve(crossprod(loadings), corrected)
}

#' @export
row_looseness.nipals_kind <- function(fit, table, rows, call) {
  nipals_looseness(fit, fit$details$total_sd, table, rows, call)
}

# NIPALS scores one component at a time, so in a row with gaps the later ones leak into the earlier
# and stay in the residual. This is how much more each row has left than with all its scores found
# together. `found` is a fit, or the engine's result.
nipals_looseness <- function(found, total_sd, table, rows, call) {
  incomplete <- rows$observed < table$columns
  if (!any(incomplete)) {
    return(NULL)
  }
  model <- list(center = fit_center(found), scale = fit_scale(found), rotation = found$rotation)
  model$k <- ncol(rows$scores)
  rule <- conditional_rule(found$sdev[seq_len(ncol(found$rotation))], total_sd, table$columns)
  together <- call_engine(engine_project_incomplete, table, model, rule, call = call)
  pmax(rows$residual_ss - together$residual_ss, 0, na.rm = TRUE) * incomplete
}
