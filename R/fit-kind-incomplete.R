# Fits of data with gaps: "filled" with the column means, or "incomplete", by EM or NIPALS, whose
# moments are only estimates. Their kind may hold:
#   rule           how to score a row with gaps, if the default of `gap_rule()` won't do
#   shares         for NIPALS, each component's share of the observed sum of squares
#   passes         over the data, that the iteration took
#   correlations   of the variables with the scores, if they don't follow from the loadings
#   spread         see `distance_sdev()`

solve_filled <- function(table, options, call) {
  found <- solve_classical(c(table, fill_gaps = TRUE), options, call)
  if (is.object(found)) {
    return(found)
  }
  found$kind <- new_kind("filled")
  with_own_scores(found, table, options, call)
}

solve_incomplete <- function(table, options, call) {
  nipals <- options$missing == "nipals"
  advice <- list(
    not_converged = paste0(
      "The observed cells may be too few to settle so many components. Try a smaller {.arg k}",
      if (nipals) ", or {.code missing = \"em\"}" else ", or {.code scale = TRUE}",
      "."
    ),
    memory = "Give a smaller {.arg k}."
  )
  result <- run_solver(engine_fit_incomplete, table, options, call, advice)
  if (inherits(result, "ferropca_failure")) {
    return(result)
  }
  found <- result$found
  found$solver <- options$missing
  found$kind <- new_kind("incomplete", passes = result$passes)
  found <- if (nipals) {
    finish_nipals(found, result$explained, table, options, call)
  } else {
    finish_em(found, table, options, call)
  }
  if (!isTRUE(options$center)) {
    # Taking the offset of the means out of estimated moments would magnify their error.
    rows <- list(scores = found$x, weights = table$weights)
    found$kind$correlations <- correlate(table, rows, ncol(found$x), call)$values
  }
  if (!options$scores) {
    found[c("x", "residual_ss", "details")] <- list(NULL)
  }
  found
}

finish_em <- function(found, table, options, call) {
  if (isTRUE(options$center)) {
    # The observed cells alone may put a column's variance below its part in the components.
    parts <- component_coordinates(found)^2
    found$sds <- pmax(found$sds, sqrt(unname(rowSums(parts))) * unname(found$scale))
  }
  if (!options$scores && isTRUE(options$center)) {
    return(found)
  }
  rows <- project_own(found, found_rule(found, table), table, ncol(found$rotation), call)
  found$x <- rows$scores
  found$residual_ss <- rows$residual_ss[, ncol(rows$scores)]
  found$details <- list(projected = rows[c("residual_ss", "observed")])
  found
}

finish_nipals <- function(found, explained, table, options, call) {
  shares <- diff(c(0, cummax(pmax(explained, 0))))
  found$kind$shares <- shares[seq_along(found$sdev)]
  found$kind$rule <- rule_of_shares(shares, table$columns)
  found <- with_own_scores(found, table, options, call)
  warn_if_inflated(found, table)
  found
}

# Unlike NIPALS's variances, these shares never add up to more than the whole.
rule_of_shares <- function(shares, variables) {
  conditional_rule(sqrt(shares), 1, variables)
}

found_rule <- function(found, table, k = ncol(found$rotation)) {
  found$kind$rule %||%
    conditional_rule(found$sdev[seq_len(k)], found$total_sd, table$columns, counted_rows(table))
}

# The most components on which a filled fit projects its own rows, at a cost of their square.
most_projected <- 20L

# NIPALS and filling have scores of their own, which are not those that the same rows would get as
# new ones. Distances need the second kind, and so do rows of weight zero.
with_own_scores <- function(found, table, options, call) {
  kept <- ncol(found$rotation)
  k <- if (options$missing == "mean") min(kept, most_projected) else kept
  rule <- found_rule(found, table, k)
  rows <- project_own(found, rule, table, k, call)
  found$kind$spread <- complete_spread(rows, rule, table)
  if (is.null(found[["x"]])) {
    return(found)
  }
  found$details <- list(projected = rows)
  unfitted <- which(table$weights == 0 & rows$observed > 0)
  if (length(unfitted) > 0L) {
    if (k < kept) {
      rows <- project_own(found, found_rule(found, table), table, kept, call)
    }
    found$x[unfitted, ] <- rows$scores[unfitted, ]
    if (!is.null(found$residual_ss)) found$residual_ss[unfitted] <- rows$residual_ss[unfitted, kept]
  }
  found
}

# The standard deviations that the scores of these `rows` would have without gaps. A row with the
# share `seen` of its cells keeps about `seen / (seen + (1 - seen) * noise share)` of each variance.
complete_spread <- function(rows, rule, table) {
  weights <- table$weights %||% rep(1, table$rows)
  counted <- weights > 0
  shares <- weights[counted] / max(weights)
  shares <- shares / sum(shares)
  weighted <- rows$scores[counted, , drop = FALSE] * sqrt(shares)
  spread <- unname(apply(weighted, 2L, root_sum_of_squares)) / sqrt(max(1 - sum(shares^2), 1e-8))
  seen <- sum(shares * rows$observed[counted]) / table$columns
  noise <- rule$noise_shares %||% pmin((min(rule$sdev) / rule$sdev)^2, 1, na.rm = TRUE)
  spread * sqrt(1 + (1 / seen - 1) * noise)
}

# Least squares can give a huge score to a row that lacks the columns that a component rests on.
warn_if_inflated <- function(found, table) {
  sdev <- found$sdev[seq_len(ncol(found$x))]
  ratios <- (sdev / found$kind$spread)^2 * (sdev > 1e-6 * sdev[1L])
  worst <- which.max(ratios)
  if (isTRUE(ratios[worst] > 1.5 || (root_sum_of_squares(sdev) / found$total_sd)^2 > 1.1)) {
    warn_ferropca(
      c(
        "NIPALS gave component {worst} {signif(ratios[worst], 2)} times the variance that the
         observed cells support.",
        x = "Rows such as {quote_row(table, furthest_row(found, worst, table))} have too little
             observed to pin their scores down.",
        i = "Use {.code missing = \"em\"}, and {.code scale = TRUE} if the columns' units differ."
      ),
      class = "ferropca_inflated"
    )
  }
}

furthest_row <- function(found, component, table) {
  excess <- abs(found$x[, component] - found$details$projected$scores[, component])
  which.max(excess * ((table$weights %||% 1) > 0))
}

#' @export
holds_rows.filled_kind <- function(fit) {
  FALSE
}

#' @export
holds_rows.incomplete_kind <- holds_rows.filled_kind

#' @export
distance_sdev.filled_kind <- function(fit) {
  spread <- fit$details$kind$spread
  replace(fit$sdev, seq_along(spread), spread)
}

#' @export
distance_sdev.incomplete_kind <- distance_sdev.filled_kind

#' @export
gap_rule.incomplete_kind <- function(fit) {
  fit$details$kind$rule %||% NextMethod()
}

#' @export
flipped_kind.incomplete_kind <- function(fit, signs) {
  kind <- fit$details$kind
  kind$correlations <- if (!is.null(kind$correlations)) scale_columns(kind$correlations, signs)
  kind
}

#' @export
variance_shares.incomplete_kind <- function(fit) {
  fit$details$kind$shares %||% NextMethod()
}

#' @export
variable_table.incomplete_kind <- function(fit, k, call) {
  table <- NextMethod()
  measured <- fit$details$kind$correlations
  table$correlation <- as.vector(measured[, seq_len(k)]) %||% table$correlation
  table
}
