# Fits with categories: factor analysis of mixed data (Pages, 2004), which without numbers is
# multiple correspondence analysis. Each level's indicator is centred, and divided by the root of
# its share of the rows. The kind holds, for each row of the loadings:
#   owner      the position of the variable that it belongs to
#   is_level   whether it is a level of a category

# `solve` is the solver that numbers would get. The result also has the `levels` that rows have.
solve_mixed <- function(table, options, solve, call) {
  indicators <- indicator_table(table)
  summaries <- column_summaries(indicators, call)
  kept <- which(is.na(indicators$level) | !summaries["mean", ] %in% 0)
  summaries <- summaries[, kept, drop = FALSE]
  owner <- indicators$owner[kept]
  level <- indicators$level[kept]
  usable <- summaries["spread", ] > 1e-9 * abs(summaries["mean", ]) * sqrt(table$rows) &
    (summaries["whole", ] == 1 | options$missing == "mean")
  if (!isTRUE(all(usable))) {
    # With a column for each variable, the engine names the one at fault.
    found <- solve(table, replace(options, c("k", "variance"), list(1L, NULL)), call)
    if (is.object(found)) {
      return(found)
    }
  }
  is_level <- !is.na(level)
  weights <- if (!is.null(table$weights)) table$weights / max(table$weights)
  total <- if (is.null(weights)) table$rows else sum(weights)
  size <- if (is.null(weights)) table$rows else effective_sample_size(weights)
  spreads <- replace(summaries["spread", ], is_level, sqrt(total * summaries["mean", is_level]))
  options$scale <- spreads / sqrt(total * (1 - 1 / size))
  # The levels of a category add up to one, which takes a component away.
  rank <- min(length(kept) - length(unique(owner[is_level])), counted_rows(table))
  if (is.null(options$variance)) {
    options$k <- min(options$k, rank)
  }
  found <- solve(select_columns(indicators, kept), options, call)
  found$sdev <- found$sdev[seq_len(rank)]
  if (ncol(found$rotation) >= rank) {
    found$rotation <- leading_columns(found$rotation, rank)
    found[c("x", "residual_ss")] <- list(if (options$scores) leading_columns(found$x, rank), NULL)
  }
  found$kind <- found$kind %||% classical_kind
  found$kind[c("owner", "is_level")] <- list(owner, is_level)
  class(found$kind) <- c("mixed_kind", class(found$kind))
  present <- split(level[is_level], owner[is_level])
  found$levels <- Map(`[`, indicators$levels[as.integer(names(present))], present)
  found
}

# Adds each level's `centroid`, and the `eta_squared` of the variable that it belongs to.
#' @export
variable_table.mixed_kind <- function(fit, k, call) {
  found <- NextMethod()
  kind <- fit$details$kind
  coordinates <- matrix(found$coordinate, ncol = k)
  centroids <- scale_columns(coordinates, fit$sdev[seq_len(k)]) / fit_scale(fit)
  found$centroid <- replace(c(centroids), !kind$is_level, NA)
  found$eta_squared <- pmin(c(rowsum(coordinates^2, kind$owner)[kind$owner, ]), 1)
  found
}

#' @export
level_owners.mixed_kind <- function(fit) {
  fit$details$blueprint$names[fit$details$kind$owner]
}

#' @export
describe_kind.mixed_kind <- function(fit) {
  is_level <- fit$details$kind$is_level
  categories <- length(fit$details$blueprint$categories)
  c(
    sprintf(
      "Categories: %s with %s, each scaled by its share (%s)",
      count_of(categories, "variable"),
      count_of(sum(is_level), "level"),
      if (all(is_level)) "MCA" else "FAMD"
    ),
    NextMethod()
  )
}
