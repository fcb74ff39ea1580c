# NIPALS and EM fits, and scoring rows that have gaps.

is_iterative <- function(method) {
  any(method == c("nipals", "em"))
}

# A solver for `fit_data()`.
solve_incomplete <- function(table, options, call) {
  advice <- list(
    not_converged = paste0(
      "The observed cells may be too few to settle so many components. Try a smaller {.arg k}",
      if (options$missing == "nipals") ", or {.code missing = \"em\"}",
      "."
    ),
    memory = "Give a smaller {.arg k}."
  )
  result <- run_solver(engine_fit_incomplete, table, options, call, advice)
  if (inherits(result, "ferropca_failure")) {
    return(result)
  }
  found <- result$found
  kept <- seq_len(ncol(found$rotation))
  left <- result$squares_left
  explained <- if (left[1L] > 0) cummax(pmax(1 - left[-1L] / left[1L], 0)) else 0 * kept
  found$solver <- options$missing
  if (options$missing == "nipals") {
    warn_if_inflated(found, result$rows$scores, table)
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
  found$details <- list(
    shares = diff(c(0, explained))[seq_along(found$sdev)],
    gap_rule = with_flipped_overlaps(result$rule, found$rotation),
    passes = result$passes
  )
  if (options$scores) {
    found$x <- result$rows$scores
    found$residual_ss <- result$rows$residual_ss
    found$details$observed <- result$rows$observed
    if (options$missing == "nipals") {
      found$details$looseness <- nipals_looseness(interim_fit(found), table, result$rows, call)
    }
  }
  found
}

# Enough of a fit to score rows with.
interim_fit <- function(found) {
  details <- c(found$details, list(centering = "given", total_sd = found$total_sd))
  c(found[c("sdev", "rotation", "center", "scale")], list(details = details))
}

# NIPALS scores one component at a time, so in a row with gaps the later ones leak into the earlier
# and stay in the residual. This is how much more each of these `rows` has left than with all its
# scores found together; NULL if none has.
nipals_looseness <- function(fit, table, rows, call) {
  incomplete <- rows$observed < table$columns
  if (is.null(fit$details$gap_rule$overlaps) || !any(incomplete)) {
    return(NULL)
  }
  fit$details$gap_rule <- NULL
  model <- engine_model(fit, ncol(rows$scores), call)
  together <- call_engine(engine_project_incomplete, table, model, gap_rule(fit), call = call)
  pmax(rows$residual_ss - together$residual_ss, 0, na.rm = TRUE) * incomplete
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

# How the engine is to score a row with gaps: as the fit did its own, if it had any. Otherwise each
# gap gets its conditional mean, taking what the components leave out as noise of equal size in all
# other directions (Tipping and Bishop, 1999).
gap_rule <- function(fit) {
  details <- fit$details
  if (!is.null(details$gap_rule)) {
    return(with_flipped_overlaps(details$gap_rule, fit$rotation))
  }
  sdev <- fit$sdev[seq_len(ncol(fit$rotation))]
  others <- nrow(fit$rotation) - length(sdev)
  if (others == 0L) {
    return(list(sdev = sdev))
  }
  if (sdev[1L] == 0) {
    return(list(noise_shares = rep(1, length(sdev))))
  }
  variances <- (sdev / sdev[1L])^2
  noise <- ((details$total_sd / sdev[1L])^2 - sum(variances)) / others
  # A little noise keeps the equations of a row with few cells regular.
  noise <- max(noise, 1e-9 * min(variances[variances > 1e-20]), na.rm = TRUE)
  list(noise_shares = pmin(noise / variances, 1))
}

# NIPALS's overlaps are stored as if each component's largest loading were positive, so that they
# stay right when `pca_align()` flips a component. This converts them, either way.
with_flipped_overlaps <- function(rule, loadings) {
  if (!is.null(rule$overlaps)) {
    signs <- apply(loadings, 2L, function(vector) sign(vector[which.max(abs(vector))]))
    rule$overlaps <- rule$overlaps * tcrossprod(signs)
  }
  rule
}

# As `project_rows()`, whether or not there are gaps. Adds the `observed` cells of each row.
project_incomplete <- function(fit, table, model, call) {
  rows <- call_engine(
    engine_project_incomplete,
    table,
    model,
    gap_rule(fit),
    table = table,
    call = call
  )
  empty <- which(rows$observed == 0)
  if (length(empty) > 0L && !identical(fit$details$missing$method, "omit")) {
    abort_empty_rows(table, empty, call)
  }
  for (row in which(!is.finite(rows$scores[, 1L]) & rows$observed > 0)) {
    refuse_infinite(table, row, call)
  }
  if (length(empty) > 0L) {
    rows$scores[empty, ] <- NA_real_
    rows$residual_ss[empty] <- NA_real_
  }
  if (!is.null(fit$details$gap_rule$means)) {
    # Rows that are filled with means count as complete, as they did in the fit.
    rows$observed <- NULL
  }
  rows
}

refuse_infinite <- function(table, row, call) {
  cells <- table_row(table, row)
  column <- which.max(abs(cells))
  failure <- if (is.infinite(cells[column])) {
    list(kind = "non_finite", row = row, column = column, value = cells[column])
  } else {
    list(kind = "out_of_range", column = column)
  }
  raise_failure(failure, table, NULL, call)
}
