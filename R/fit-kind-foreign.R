# The fits of stats and of the twins. They record neither their variables' variances nor their rows'
# residuals.

from_prcomp <- function(fit) {
  scores <- fit[["x"]]
  means <- if (is.double(scores) && length(scores) > 0L) complete_means(scores)
  n <- if (is.null(scores)) {
    NA_integer_
  } else if (is.null(means) && ncol(scores) > 0L) {
    sum(!is.na(scores[, 1L]))
  } else {
    nrow(scores)
  }
  components <- min(n, nrow(fit$rotation))
  # Some packages give a truncated decomposition this class.
  truncated <- isTRUE(length(fit$sdev) < components) || !is.null(fit$totalvar)
  total_sd <- if (truncated) sqrt(fit$totalvar %||% NA_real_) else root_sum_of_squares(fit$sdev)
  sdev <- fit$sdev[seq_len(max(components, length(fit$sdev), na.rm = TRUE))]
  result <- foreign_fit(
    sdev,
    fit$rotation,
    fit$center %||% FALSE,
    fit$scale %||% FALSE,
    scores,
    n,
    total_sd,
    "prcomp"
  )
  if (has_mean_center(result) && scores_are_off_center(result, means)) {
    result$details[c("centering", "means", "sds")] <- list("given", NULL, NULL)
  }
  result
}

# NULL if there are gaps.
complete_means <- function(scores) {
  table <- matrix_table(scores)
  means <- call_engine(
    engine_column_means,
    table,
    recover = c("non_finite", "out_of_range"),
    call = NULL
  )
  if (is.double(means)) means
}

# prcomp() stores a centre that it was given as it does the means. Only the scores tell them apart.
scores_are_off_center <- function(fit, means) {
  if (length(fit[["x"]]) == 0L) {
    return(FALSE)
  }
  excess <- max(abs(means %||% colMeans(fit$x, na.rm = TRUE))) - 1e-8 * fit$sdev[1L]
  isTRUE(excess > 0 && excess > 100 * max(rounding_sdev(fit)))
}

from_princomp <- function(fit) {
  rename <- function(matrix) {
    if (!is.null(matrix)) {
      colnames(matrix) <- component_names(ncol(matrix))
    }
    matrix
  }
  known <- !anyNA(fit$center)
  from_data <- is.null(fit$call$covmat)
  # The twin decomposes data as accurately as prcomp() does.
  accurate <- from_data && rlang::is_call(fit$call, "fast_princomp")
  refined <- from_data && !accurate && !is.null(fit$scores) && min(fit$sdev) < 1e-5 * fit$sdev[1L]
  if (refined) {
    fit <- refine_princomp(fit)
  }
  result <- foreign_fit(
    unname(fit$sdev),
    rename(unclass(fit$loadings)),
    if (known) fit$center else FALSE,
    if (all(fit$scale == 1)) FALSE else fit$scale,
    rename(fit$scores),
    fit$n.obs,
    root_sum_of_squares(fit$sdev),
    if (accurate) "fast_princomp" else "princomp"
  )
  result$details$centering <- if (known) "mean" else "unknown"
  # A `covmat` is used as given, and cov() and cov.wt() divide by n - 1.
  result$details$divide_by_n <- from_data
  result$details$resolution <- if (accurate || refined) exact_resolution else covariance_resolution
  result
}

# princomp() decomposes the covariance matrix, which loses small components in rounding. Its scores
# are the data turned round, and still hold them.
refine_princomp <- function(fit) {
  table <- matrix_table(fit$scores)
  table$weights <- if (anyNA(fit$scores)) as.double(!is.na(fit$scores[, 1L]))
  options <- list(center = TRUE, scale = FALSE, divide_by_n = TRUE, solver = "exact")
  found <- solve_classical(table, options, call = NULL)
  fit$sdev <- found$sdev
  fit$loadings <- unclass(fit$loadings) %*% found$rotation
  fit$scores <- fit$scores %*% found$rotation
  fit
}

foreign_fit <- function(sdev, rotation, center, scale, scores, n, total_sd, solver) {
  found <- list(sdev = sdev, rotation = rotation, center = center, scale = scale, x = scores)
  found[c("total_sd", "solver", "kind")] <- list(total_sd, solver, new_kind("foreign"))
  # Scaling to unit variance is the only likely way for the variances to add up to their number.
  unit <- !isFALSE(scale) && isTRUE(abs(total_sd^2 / nrow(rotation) - 1) < 1e-8)
  if (!isFALSE(center)) {
    found$means <- unname(center)
    standardised <- if (has_all_components(found)) {
      sqrt(drop(rotation^2 %*% sdev^2))
    } else if (unit) {
      1
    }
    found$sds <- if (!is.null(standardised)) unname(standardised * abs(fit_scale(found)))
  }
  options <- list(center = !isFALSE(center), scale = if (unit) TRUE else scale)
  new_ferropca(found, options, n, new_blueprint(rownames(rotation), nrow(rotation)))
}

#' @export
variable_spreads.foreign_kind <- function(fit) {
  if (!is.null(fit$details$sds)) {
    return(NextMethod())
  }
  spreads_from_components(fit, any(fit$details$centering == c("mean", "unknown")))
}

spreads_from_components <- function(fit, centred) {
  count <- nrow(fit$rotation)
  if (!has_all_components(fit)) {
    inform_ferropca(c(
      "Correlations and cos2 are {.code NA}, as the fit does not record its variables' variances.",
      i = "Use {.fn pca_fit}, or give the data as {.arg supplementary}."
    ))
    return(list(about_center = rep(NA_real_, count)))
  }
  about_center <- fit$sdev[1L] * sqrt(drop(fit$rotation^2 %*% (fit$sdev / fit$sdev[1L])^2))
  if (centred) {
    return(list(about_center = about_center))
  }
  n <- fit_sample_size(fit)
  offset <- if (is.null(fit[["x"]])) {
    rep(NA_real_, count)
  } else {
    drop(fit$rotation %*% colMeans(fit$x, na.rm = TRUE)) * sqrt(n / max(n - 1, 1))
  }
  sd <- about_center * sqrt(pmax(1 - (offset / about_center)^2, 0))
  list(sd = replace(sd, sd == 0, NA), about_center = about_center, offset = offset)
}

# Their variances are rebuilt from the components, so even a constant has some.
#' @export
swamped_variables.foreign_kind <- function(fit) {
  if (!has_all_components(fit)) {
    return(integer())
  }
  intersect(NextMethod(), which(variable_spreads(fit)$about_center / fit$sdev[1L] > 4e-15))
}
