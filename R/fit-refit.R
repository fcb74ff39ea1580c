# Fitting a fit's data again, with other weights for its rows.

#' @export
refit_options.default <- function(fit, call) {
  check_no_categories(fit, "resample", "A resample may lack a rare level altogether.", call)
  options <- options_of_fit(fit, ncol(fit$rotation), call = call)
  options[c("divide_by_n", "residuals")] <- list(isTRUE(fit$details$divide_by_n), FALSE)
  options
}

# The options that read the data as the fit did. The dots are any others.
options_of_fit <- function(fit, k, ..., call) {
  details <- fit$details
  correlations <- details$centering == "unknown" && isTRUE(max(abs(details$sds - 1)) < 1e-8)
  scaling <- if (correlations) "unit" else details$scaling
  fit_options(
    k,
    ...,
    center = switch(details$centering, none = FALSE, given = fit$center, TRUE),
    scale = switch(scaling, none = FALSE, unit = TRUE, pareto = "pareto", abs(fit$scale)),
    missing = details$missing$method %||% "omit",
    call = call
  )
}

# The input that an unrotated `fit` was made from, given the user's `data`.
refit_input <- function(fit, data, call) {
  if (is_summarised(data)) {
    abort_ferropca(
      c(
        "{.arg data} must be in memory, because its rows are read many times.",
        i = "Collect it as a data frame or a matrix."
      ),
      call = call
    )
  }
  table <- new_rows_table(fit, data, "data", call)
  if (!is.null(table$by_columns)) {
    # Data that is slow to read is copied once, and not for each resample.
    table <- table$by_columns(table)
  }
  weights <- fit$details$weights
  if (!is.null(weights)) {
    # The rows that took no part may have been taken out.
    given <- weights > 0 | length(weights) == table$rows
    if (sum(given) != table$rows) {
      abort_other_data("It has {table$rows} row{?s}, and the fit has {length(weights)}.", call)
    }
    weights <- weights[given]
    own <- list(rows = table$rows, row_names = rownames(fit[["x"]])[given])
    weights[match_rows(table$row_names, table$rows, own, "data", call)] <- weights
  }
  table$weights <- weights
  with_empty_rows(list(table = table, blueprint = fit$details$blueprint, named = TRUE), call)
}

# Fails unless the `refit` has the first `k` components of the `fit`. Those of equal variance may
# have turned, so each is only asked to be an eigenvector of what the refit describes.
check_same_fit <- function(fit, refit, k, call) {
  n <- c(fit$details$n, refit$details$n)
  if (isTRUE(n[1L] != n[2L])) {
    abort_other_data("It has {n[2]} row{?s} to fit, and the fit had {n[1]}.", call)
  }
  coordinates <- component_coordinates(refit) / fit$sdev[1L]
  loadings <- leading_columns(fit$rotation, k)
  error <- coordinates %*%
    crossprod(coordinates, loadings) -
    scale_columns(loadings, (fit$sdev[seq_len(k)] / fit$sdev[1L])^2)
  if (!isTRUE(max(colSums(error^2)) < 1e-8)) {
    abort_other_data("It gives other components.", call)
  }
}

abort_other_data <- function(reason, call, env = caller_env()) {
  abort_ferropca(
    c(
      "{.arg data} must be the data that was fitted.",
      x = reason,
      i = "Fit this data with {.fn pca_fit}, and give that fit."
    ),
    call = call,
    env = env
  )
}
