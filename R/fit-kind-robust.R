# Fits that resist outliers. Their kind holds the rows `retained`, if the fit has scores; their
# number `n`; the `inflation` of the standard deviations, which makes up for the tails that were
# trimmed; and the distribution of Q's cube root for the fit's own rows and for new ones.

# The rows that the engine needs, beyond one for each component.
robust_spare_rows <- 6L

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
  check_ties(result, table, call)
  found$kind <- robust_kind(
    list(n = sum(retained), retained = if (options$scores) retained),
    result,
    robust_inflation(found, retained)
  )
  if (!options$scores) {
    found[c("x", "residual_ss")] <- list(NULL)
  } else if (ncol(found$rotation) == table$columns) {
    found["residual_ss"] <- list(NULL)
  }
  found
}

# Ties have taken over if they cost a component, most of the columns or a tenth of the rows.
check_ties <- function(result, table, call) {
  tied <- result$tied_columns
  sdev <- result$found$sdev[seq_len(ncol(result$found$rotation))]
  rows <- counted_rows(table)
  lost <- c(
    min(sdev) <= 1e-12 * sdev[1L],
    length(tied) > table$columns / 2,
    result$tied_rows > rows / 10
  )
  if (length(tied) == 0L || !any(lost)) {
    return(invisible())
  }
  other_fix <- if (length(tied) < table$columns) ", or leave them out"
  abort_ferropca(
    c(
      "Can't fit robustly, because {length(tied)} column{?s} {?is/are} mostly one value:
       {quote_names(table$names, tied)}.",
      x = "{format_count(sum(result$retained))} of the {format_count(rows)} rows are the same there,
           and the rest would count as outliers.",
      i = paste0("Use {.code robust = FALSE}", other_fix, ".")
    ),
    class = "ferropca_ties",
    call = call
  )
}

robust_kind <- function(rows, roots, inflation) {
  new_kind(
    "robust",
    n = rows$n,
    retained = rows$retained,
    inflation = inflation,
    own_q_roots = roots$own_q_roots,
    new_q_roots = roots$new_q_roots
  )
}

robust_inflation <- function(found, retained) {
  usual <- root_sum_of_squares(found$x[retained, 1L]) / sqrt(sum(retained) - 1)
  if (usual > 0) found$sdev[1L] / usual else 1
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

#' @export
shaping_sample.robust_kind <- function(fit) {
  kind <- fit$details$kind
  weights <- if (!is.null(kind$retained)) as.double(kind$retained)
  list(weights = weights %||% fit$details$weights, n = kind$n, inflation = kind$inflation)
}

#' @export
refit_options.robust_kind <- function(fit, call) {
  abort_ferropca(
    c(
      "Can't resample a robust fit, because a resample may hold more outliers than it can bear.",
      i = "Fit the rows that {.fn pca_outliers} does not flag, without {.code robust = TRUE}."
    ),
    call = call
  )
}

#' @export
t2_rule.robust_kind <- function(fit, k, new) {
  t2_law(k, fit$details$kind$n, new, has_mean_center(fit))
}

#' @export
q_rule.robust_kind <- function(fit, k, new, q_method, own, call) {
  if (q_method != "moments") {
    abort_ferropca(
      "Can't use {.code q_method = \"{q_method}\"}: a robust fit has its own limits.",
      call = call
    )
  }
  if (!leaves_variance(fit, k)) {
    return(bound_law(NA_real_))
  }
  n <- fit$details$kind$n
  roots <- fit$details$kind[[if (new) "new_q_roots" else "own_q_roots"]]
  # In a balanced design every row may have the same Q, but for rounding.
  roots$sd <- pmax(roots$sd, 1e-8 * roots$mean)
  freedom <- if (new) n - 1 else Inf
  widening <- sqrt(1 + new / n)
  # Cornish and Fisher's term, for the long tail that one large leftover component gives to Q.
  bend <- max(roots$skew[k], 0) / 6
  q_law(
    function(level, coverage) {
      deviate <- stats::qt(level, freedom) * widening
      deviate <- deviate + bend * (max(deviate, 0)^2 - 1)
      pmax(roots$mean[k] + deviate * roots$sd[k] / sqrt(coverage), 0)^3 * coverage
    },
    function(x, coverage) {
      bent <- ((x / coverage)^(1 / 3) - roots$mean[k]) * sqrt(coverage) / roots$sd[k] + bend
      deviate <- 2 * bent / (1 + sqrt(1 + 4 * bend * pmax(bent, 0)))
      stats::pt(ifelse(is.finite(bent), deviate, bent) / widening, freedom, lower.tail = FALSE)
    }
  )
}

#' @export
describe_kind.robust_kind <- function(fit) {
  n <- fit$details$kind$n
  left_out <- format_count(fit$details$n - n)
  sprintf("Robust: rests on %s; %s left out as outlying", count_of(n, "row"), left_out)
}
