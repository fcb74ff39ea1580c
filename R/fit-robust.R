# Fits that resist outliers, and their limits.

# The rows that the engine needs, beyond one for each component.
robust_spare_rows <- 6L

# A solver for `fit_data()`.
solve_robust <- function(table, options, call) {
  check_robust_rows(table, min(options$k, table$columns), call)
  advice <- list(memory = "Give a smaller {.arg k}.")
  if (options$missing == "error") {
    advice$non_finite <- "Remove it, or use {.code missing = \"omit\"} if it is missing."
  }
  result <- run_solver(engine_fit_robust, table, options, call, advice)
  if (inherits(result, "ferropca_failure")) {
    return(result)
  }
  found <- result$found
  retained <- result$retained > 0
  if (found$total_sd == 0 && sum(retained) < counted_rows(table)) {
    abort_ferropca(
      c(
        "Can't fit robustly: {sum(retained)} of the {counted_rows(table)} rows are the same.",
        i = "Remove the repeats, or use {.code robust = FALSE}."
      ),
      call = call
    )
  }
  if (!options$scores) {
    found[c("x", "residual_ss")] <- list(NULL)
  } else if (ncol(found$rotation) == table$columns) {
    found["residual_ss"] <- list(NULL)
  }
  found$details <- list(
    robust = c(
      list(n = sum(retained), retained = if (options$scores) retained),
      result[c("own_q_roots", "new_q_roots")]
    )
  )
  found
}

check_robust_rows <- function(table, k, call) {
  positive <- table$weights[table$weights > 0]
  if (any(positive != positive[1L])) {
    abort_ferropca(
      c(
        "Can't combine {.code robust = TRUE} with unequal {.arg weights}.",
        i = "A robust fit weighs the rows itself. Weights of 0 and 1 can mark supplementary rows."
      ),
      call = call
    )
  }
  rows <- counted_rows(table)
  if (rows < k + robust_spare_rows) {
    abort_ferropca(
      c(
        "A robust fit of {k} component{?s} needs at least {k + robust_spare_rows} rows,
         not {rows}.",
        i = if (rows > robust_spare_rows) "Give a {.arg k} of at most {rows - robust_spare_rows}."
      ),
      call = call
    )
  }
}

# The `t2` and `q` on `k` components that a share `level` of clean rows stay under: rows that are
# `new`, or the fit's own. They come from the retained rows alone.
robust_limits <- function(fit, k, level, new = TRUE) {
  robust <- fit$details$robust
  roots <- if (new) robust$new_q_roots else robust$own_q_roots
  deviate <- if (new) {
    stats::qt(level, robust$n - 1) * sqrt(1 + 1 / robust$n)
  } else {
    stats::qnorm(level)
  }
  # Cornish and Fisher's term, for the long tail that one large leftover component gives to Q.
  deviate <- deviate + max(roots$skew[k], 0) * (max(deviate, 0)^2 - 1) / 6
  list(
    t2 = t2_limit(level, k, robust$n, new, fit$details$centering == "mean"),
    q = max(roots$mean[k] + deviate * roots$sd[k], 0)^3
  )
}
