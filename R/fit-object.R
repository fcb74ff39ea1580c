# The `ferropca` object, and reading the fits of stats as one.
#
# `details` holds, in format 1:
#   n                     the rows that the fit counts; NA if unknown
#   means, sds            of each variable, in original units; NULL if unknown
#   total_sd              the root of the total variance; shares are `(sdev / total_sd)^2`
#   residual_ss           each row's sum of squares off the kept components; NULL if the fit has
#                         all components or no scores
#   solver                how it was fitted
#   centering, scaling    what was asked for; `centering` is "unknown" for a covariance matrix alone
#   divide_by_n           TRUE if variances are divided by n, as in princomp
#   aside, id             the columns that were set aside, and the names of those that label rows
#   terms                 a formula's terms
#   unused                positions of columns that are not variables, in data without names
#   weights               one per row of the data; zero for supplementary and omitted rows
#   n_effective           the effective sample size under those weights, for tests and limits
#   na_codes              values that the engine is to read as missing in new rows
#   missing               if there were gaps: the `method`, and the `cells`, their `share` and the
#                         incomplete `rows` among the rows that were given a positive weight
#   observed              for NIPALS and EM, the cells of each row that `residual_ss` is over
#   shares, passes        for those too: each component's share of the observed sum of squares, and
#                         the passes over the data that the iteration took
#   gap_rule              how the fit scored its own incomplete rows; see `gap_rule()`
#   robust                for robust fits: the rows `retained`, their number `n`, and what
#                         `robust_limits()` needs
#   dropped               positions of the constant columns that were dropped
# A field that is absent is NULL, so a later version may add fields without a new format.

fit_format <- 1L

# `found` is as the engine returns it. `data` is as `split_variables()` does, if there was any.
# `details` adds or replaces details. A fit that is not `classical` never has the class prcomp.
new_ferropca <- function(found, options, n, data = NULL, details = NULL, classical = TRUE) {
  components <- length(found$sdev)
  if (!is.null(options$k) && options$k > components) {
    inform_ferropca(
      "The data has only {components} component{?s}, so {.arg k} is {components}, not {options$k}."
    )
  }
  record <- c(
    list(
      format = fit_format,
      n = n,
      means = found$means,
      sds = found$sds,
      total_sd = found$total_sd,
      residual_ss = found$residual_ss,
      solver = found$solver,
      aside = data$aside,
      id = data$id,
      terms = data$terms,
      unused = unused_columns(data$table)
    ),
    preprocessing_kinds(options$center, options$scale)
  )
  record[names(details)] <- details
  fit <- list(
    sdev = found$sdev,
    rotation = found$rotation,
    center = if (isFALSE(options$center)) FALSE else found$center,
    scale = if (isFALSE(options$scale)) FALSE else found$scale,
    x = found[["x"]],
    details = record
  )
  whole <- is.null(options$variance) && ncol(fit$rotation) == components && !is.null(fit$x)
  class(fit) <- c("ferropca", if (whole && classical) "prcomp")
  fit
}

unused_columns <- function(table) {
  if (is.null(table$names) && !is.null(table$selection)) {
    stored <- if (is.null(table$starts)) NCOL(table$values) else length(table$starts) - 1L
    setdiff_positions(seq_len(stored), table$selection)
  }
}

is_fit <- function(x) {
  inherits(x, c("ferropca", "prcomp", "princomp"))
}

# The way in for every verb: a `ferropca`, `prcomp` or `princomp` object, as a `ferropca` one.
as_fit <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_present(fit, arg, call)
  if (inherits(fit, "ferropca")) {
    if (!isTRUE(fit$details$format <= fit_format)) {
      abort_ferropca(
        c(
          "{.arg {arg}} was damaged, or saved by a later version of ferropca.",
          i = "Update the package, or fit it again."
        ),
        call = call
      )
    }
    return(fit)
  }
  if (inherits(fit, "prcomp") && is.numeric(fit$rotation)) {
    return(from_prcomp(fit))
  }
  if (inherits(fit, "princomp")) {
    return(from_princomp(fit))
  }
  abort_argument(fit, "a fit from `pca_fit()`, `prcomp()` or `princomp()`", arg, call)
}

from_prcomp <- function(fit) {
  scores <- fit[["x"]]
  n <- if (is.null(scores)) {
    NA_integer_
  } else if (ncol(scores) > 0L) {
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
  if (has_mean_center(result) && scores_are_off_center(result)) {
    result$details[c("centering", "means", "sds")] <- list("given", NULL, NULL)
  }
  result
}

# prcomp() stores a centre that it was given as it does the means. Only the scores tell them apart.
scores_are_off_center <- function(fit) {
  if (length(fit[["x"]]) == 0L) {
    return(FALSE)
  }
  rounding <- 1e-8 * fit$sdev[1L] + 100 * max(rounding_sdev(fit))
  isTRUE(max(abs(colMeans(fit$x, na.rm = TRUE))) > rounding)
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
  result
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
  structure(c(fit, list(details = details)), class = "ferropca")
}

root_sum_of_squares <- function(x) {
  largest <- max(abs(x))
  if (largest == 0) 0 else largest * sqrt(sum((x / largest)^2))
}

component_names <- function(k) {
  sprintf("PC%d", seq_len(k))
}

fit_center <- function(fit) {
  if (isFALSE(fit$center)) numeric(nrow(fit$rotation)) else as.double(fit$center)
}

fit_scale <- function(fit) {
  if (isFALSE(fit$scale)) rep(1, nrow(fit$rotation)) else as.double(fit$scale)
}

has_all_components <- function(fit) {
  ncol(fit$rotation) == length(fit$sdev)
}

# The number of components that a verb is to use: `k`, or all that the fit kept.
resolve_k <- function(fit, k, min = 1, call = caller_env()) {
  kept <- ncol(fit$rotation)
  check_count(k, min = min, null = TRUE, arg = "k", call = call)
  if (!is.null(k) && k > kept) {
    abort_ferropca(
      c(
        "{.arg k} is {k}, but the fit has only {kept} component{?s}.",
        i = if (k <= length(fit$sdev)) "Fit it again with a larger {.arg k}."
      ),
      call = call
    )
  }
  as.integer(k %||% kept)
}

# What the engine needs to apply the first `k` components to rows.
engine_model <- function(fit, k = NULL, call = caller_env()) {
  if (fit$details$centering == "unknown") {
    abort_ferropca(
      c(
        "Can't place rows, because the fit comes from a covariance matrix and has no centre.",
        i = "Give the means of the variables as {.arg center} in {.fn pca_cov}."
      ),
      call = call
    )
  }
  list(
    center = fit_center(fit),
    scale = fit_scale(fit),
    rotation = fit$rotation,
    k = k,
    names = rownames(fit$rotation)
  )
}

# The fit's own scores, or an error that asks for the data as the argument `arg`.
fit_scores <- function(fit, arg = "newdata", call = caller_env()) {
  fit[["x"]] %||%
    abort_ferropca(
      c(
        "The fit has no scores.",
        i = if (is.null(arg)) "Fit it again, with scores." else "Give the rows as {.arg {arg}}."
      ),
      call = call
    )
}
