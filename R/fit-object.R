# The `ferropca` object.
#
# `details` holds, in format 2:
#   kind                  what answers the questions of fit-kind.R, with what it needs to
#   blueprint             how to find the variables in new rows
#   n                     the rows that the fit counts; NA if unknown
#   means, sds            of each variable, in original units; NULL if unknown
#   total_sd              the root of the total variance
#   solver, resolution    how it was fitted, and the share of the first standard deviation under
#                         which that can't tell another from zero
#   centering, scaling    what was asked for; `centering` is "unknown" for a covariance matrix alone
#   divide_by_n           TRUE if variances are divided by n, as in princomp
#   n_effective           the effective sample size under weights, for tests and limits
#   missing               if there were gaps: the `method`, and the `cells`, their `share` and the
#                         incomplete `rows` among the rows that were given a positive weight
#   empty_rows            the number of rows without any value
#   dropped               positions of the constant columns that were dropped
#   default_k             in the parent of a rotation: how many components were rotated
# and, with a value for each row of the data:
#   aside                 a data frame of the columns that describe the rows
#   weights               zero for supplementary, omitted and empty rows
#   residual_ss           the sum of squares off the kept components; NULL if the fit has all
#                         components or no scores
#   projected             if rows had gaps, what `project_own()` gives; no `scores` if they are `x`
# A field that is absent is NULL, so a later version may add fields without a new format.

fit_format <- 2L

row_fields <- c("aside", "weights", "residual_ss", "projected")

# `found` is as the engine returns it, with any `kind`. `details` adds or replaces details. Only a
# fit that is `like_prcomp`, and has all components and scores, has that class too.
new_ferropca <- function(found, options, n, blueprint, details = NULL, like_prcomp = FALSE) {
  components <- length(found$sdev)
  if (!is.null(options$k) && options$k > components) {
    inform_ferropca(
      "The data has only {components} component{?s}, so {.arg k} is {components}, not {options$k}."
    )
  }
  record <- list(
    format = fit_format,
    kind = found$kind %||% classical_kind,
    blueprint = blueprint,
    n = n,
    means = found$means,
    sds = found$sds,
    total_sd = found$total_sd,
    residual_ss = found$residual_ss,
    solver = found$solver,
    resolution = exact_resolution,
    centering = centering_kind(options$center),
    scaling = scaling_kind(options$scale)
  )
  record[names(details)] <- details
  record$kind <- with_weighting(record$kind, record)
  fit <- list(
    sdev = found$sdev,
    rotation = found$rotation,
    center = if (identical(options$center, FALSE)) FALSE else found$center,
    scale = if (identical(options$scale, FALSE)) FALSE else found$scale,
    x = found[["x"]],
    details = record
  )
  whole <- is.null(options$variance) && !is.null(fit$x) && has_all_components(fit)
  class(fit) <- c("ferropca", if (whole && like_prcomp) "prcomp")
  fit
}

classical_kind <- structure(list(), class = "classical_kind")

exact_resolution <- 1e-12

# A decomposed covariance matrix holds only half of the digits.
covariance_resolution <- 3e-7

# The fit with only these of its rows, all of which it counts alike.
with_rows <- function(fit, rows) {
  details <- fit$details
  fit$details[c(row_fields, "n_effective")] <- NULL
  fit["x"] <- list(fit$x[rows, , drop = FALSE])
  fit$details$aside <- if (!is.null(details$aside)) frame_rows(details$aside, rows)
  fit$details$residual_ss <- details$residual_ss[rows]
  pick <- function(x) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
  fit$details$projected <- if (!is.null(details$projected)) lapply(details$projected, pick)
  fit
}

fit_center <- function(fit) {
  if (is.logical(fit$center)) rep(0, nrow(fit$rotation)) else as.double(fit$center)
}

fit_scale <- function(fit) {
  if (is.logical(fit$scale)) rep(1, nrow(fit$rotation)) else as.double(fit$scale)
}

# The number of rows to use in tests and limits; NA if it is not known.
fit_sample_size <- function(fit) {
  as.double(fit$details$n_effective %||% fit$details$n)
}

has_mean_center <- function(fit) {
  fit$details$centering == "mean"
}

# The fit's variances over those that divide by n - 1.
divisor_ratio <- function(fit) {
  n <- fit_sample_size(fit)
  if (isTRUE(fit$details$divide_by_n) && !is.na(n)) (n - 1) / n else 1
}

has_all_components <- function(fit) {
  ncol(fit$rotation) == length(fit$sdev)
}

# The number of components that a verb is to use: `k`, or all that the fit kept.
resolve_k <- function(fit, k, min = 1, call = caller_env()) {
  kept <- ncol(fit$rotation)
  if (is.null(k)) {
    return(fit$details$default_k %||% kept)
  }
  check_count(k, min = min, arg = "k", call = call)
  if (k > kept) {
    abort_ferropca(
      c(
        "{.arg k} is {k}, but the fit has only {kept} component{?s}.",
        i = if (k <= length(fit$sdev)) "Fit it again with a larger {.arg k}."
      ),
      call = call
    )
  }
  as.integer(k)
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
        i = if (is.null(arg)) {
          "Fit rows that are in memory, with {.code scores = TRUE}."
        } else {
          "Give the rows as {.arg {arg}}."
        }
      ),
      call = call
    )
}

# The table of new rows, with its columns in the fit's order.
new_rows_table <- function(fit, newdata, arg = "newdata", call = caller_env()) {
  read_new_rows(fit$details$blueprint, newdata, arg, call)
}

labels_of_variables <- function(fit) {
  names_or_numbers(rownames(fit$rotation), nrow(fit$rotation))
}

labels_of_components <- function(fit) {
  colnames(fit$rotation) %||% component_names(ncol(fit$rotation))
}

# The loadings, each at the length of its component's standard deviation.
component_coordinates <- function(fit, k = ncol(fit$rotation)) {
  scale_columns(fit$rotation, fit$sdev[seq_len(k)])
}
