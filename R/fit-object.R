# The `ferropca` object.
#
# `details` holds, in format 1:
#   n                     the rows that the fit counts; NA if unknown
#   means, sds            of each variable, in original units; NULL if unknown
#   total_sd              the root of the total variance; shares are `(sdev / total_sd)^2`
#   residual_ss           each row's sum of squares off the kept components; NULL if the fit has
#                         all components or no scores
#   solver                how it was fitted
#   centering, scaling    what was asked for; `centering` is "unknown" for a covariance matrix alone
#   refined               TRUE for a princomp fit whose small components were found from its scores
#   divide_by_n           TRUE if variances are divided by n, as in princomp
#   aside, id             the columns that were set aside, and the names of those that label rows
#   terms                 a formula's terms
#   plain_formula         TRUE instead, for a formula that only picks columns
#   unused                positions of columns that are not variables, in data without names
#   weights               one per row of the data; zero for supplementary and omitted rows
#   n_effective           the effective sample size under those weights, for tests and limits
#   na_codes              values that the engine is to read as missing in new rows
#   missing               if there were gaps: the `method`, and the `cells`, their `share` and the
#                         incomplete `rows` among the rows that were given a positive weight
#   observed              for NIPALS and EM, the cells of each row that `residual_ss` is over
#   looseness             for NIPALS, the part of `residual_ss` that `nipals_looseness()` describes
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
  center <- options$center
  scale <- options$scale
  record <- list(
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
    unused = if (!is.null(data$table$selection)) unused_columns(data$table),
    centering = centering_kind(center),
    scaling = scaling_kind(scale)
  )
  record$plain_formula <- data$plain_formula
  record[names(details)] <- details
  fit <- list(
    sdev = found$sdev,
    rotation = found$rotation,
    center = if (is.logical(center) && !center) FALSE else found$center,
    scale = if (is.logical(scale) && !scale) FALSE else found$scale,
    x = found[["x"]],
    details = record
  )
  whole <- is.null(options$variance) && dim(fit$rotation)[2L] == components && !is.null(fit$x)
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
  if (missing(fit)) {
    check_present(fit, arg, call)
  }
  if (inherits(fit, "ferropca")) {
    if (!isTRUE(.subset2(fit, "details")$format <= fit_format)) {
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

# As `as_fit()`, for a verb that only reads the fit. With a class, each `$` looks for a method.
read_fit <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  unclass(as_fit(fit, arg, call))
}

root_sum_of_squares <- function(x) {
  largest <- max(abs(x))
  if (largest == 0) 0 else largest * sqrt(sum((x / largest)^2))
}

component_names <- function(k) {
  sprintf("PC%d", seq_len(k))
}

fit_center <- function(fit) {
  if (is.logical(fit$center)) rep(0, dim(fit$rotation)[1L]) else as.double(fit$center)
}

fit_scale <- function(fit) {
  if (is.logical(fit$scale)) rep(1, dim(fit$rotation)[1L]) else as.double(fit$scale)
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
  kept <- dim(fit$rotation)[2L]
  if (is.null(k)) {
    return(kept)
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
    names = dimnames(fit$rotation)[[1L]]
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
