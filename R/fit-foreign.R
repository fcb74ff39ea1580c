# Reading the fits of stats as `ferropca` objects.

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
  table <- as_table(scores, call = NULL)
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
  result$details$refined <- refined
  result
}

# princomp() decomposes the covariance matrix, which loses small components in rounding. Its scores
# are the data turned round, and still hold them.
refine_princomp <- function(fit) {
  table <- as_table(fit$scores, call = NULL)
  table$weights <- if (anyNA(fit$scores)) as.double(!is.na(fit$scores[, 1L]))
  options <- list(center = TRUE, scale = FALSE, divide_by_n = TRUE, solver = "exact")
  found <- call_engine(engine_fit, table, options, table = table, call = NULL)
  fit$sdev <- found$sdev
  fit$loadings <- unclass(fit$loadings) %*% found$rotation
  fit$scores <- fit$scores %*% found$rotation
  fit
}

foreign_fit <- function(sdev, rotation, center, scale, scores, n, total_sd, solver) {
  fit <- list(sdev = sdev, rotation = rotation, center = center, scale = scale, x = scores)
  # Scaling to unit variance is the only likely way for the variances to add up to their number.
  unit <- isTRUE(abs(total_sd^2 / nrow(rotation) - 1) < 1e-8)
  details <- list(
    format = fit_format,
    n = n,
    total_sd = total_sd,
    solver = solver,
    centering = if (isFALSE(center)) "none" else "mean",
    scaling = if (isFALSE(scale)) {
      "none"
    } else if (unit) {
      "unit"
    } else {
      "given"
    }
  )
  if (!isFALSE(center)) {
    details$means <- unname(center)
    standardised_sds <- if (ncol(rotation) == length(sdev)) {
      sqrt(drop(rotation^2 %*% sdev^2))
    } else if (details$scaling == "unit") {
      1
    }
    details$sds <- if (!is.null(standardised_sds)) unname(standardised_sds * abs(fit_scale(fit)))
  }
  fit$details <- details
  class(fit) <- "ferropca"
  fit
}
