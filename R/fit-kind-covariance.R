# Fits of a covariance matrix. Their kind holds any `negative` eigenvalues that were set to zero.

# A symmetric, finite, double matrix.
as_covariance <- function(x, arg, call) {
  if (is.data.frame(x) || inherits(x, "Matrix")) {
    # A file has the names of the variables in its first column.
    labelled <- is.data.frame(x) && length(x) == nrow(x) + 1L && is_category(x[[1L]])
    x <- as.matrix(if (labelled) frame_columns(x, -1L) else x)
  }
  if (!is.matrix(x) || !is.numeric(x) || nrow(x) != ncol(x) || nrow(x) == 0L) {
    abort_argument(x, "a square numeric matrix", arg, call)
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  symmetric <- call_engine(engine_symmetrise, x, recover = names(covariance_flaws), call = call)
  if (inherits(symmetric, "ferropca_failure")) {
    cell <- vapply(symmetric$cell, quote_names, "", names = colnames(x) %||% rownames(x))
    abort_ferropca(
      "{.arg {arg}} {covariance_flaws[[symmetric$kind]]} in row {cell[1]}, column {cell[2]}.",
      cell = cell,
      call = call
    )
  }
  dim(symmetric) <- dim(x)
  dimnames(symmetric) <- unshared(dimnames(x))
  symmetric
}

covariance_flaws <- c(
  non_finite_entry = "is missing or infinite",
  negative_variance = "has a negative variance",
  asymmetric = "is not symmetric"
)

covariance_sds <- function(covariance) {
  sqrt(covariance[seq.int(1, length(covariance), nrow(covariance) + 1)])
}

# What each variable is divided by, for a `scale` argument. With their `means`, variables that are
# constant up to rounding can be told too.
covariance_scale <- function(covariance, scale, names, advice, call, means = NULL) {
  if (is.numeric(scale)) {
    return(scale)
  }
  if (rlang::is_string(scale, "binomial")) {
    abort_ferropca(
      c(
        "Can't use {.code scale = \"binomial\"} on a covariance matrix.",
        i = "For allele frequencies {.code f}, use {.code scale = sqrt(2 * f * (1 - f))}."
      ),
      call = call
    )
  }
  sds <- covariance_sds(covariance)
  if (isFALSE(scale)) {
    return(rep(1, length(sds)))
  }
  # Ones on the diagonal are correlations, which are not in the units of the means.
  in_units <- !is.null(means) && any(abs(sds - 1) >= 1e-12)
  constant <- sds <= if (in_units) 2 * .Machine$double.eps * abs(means) else 0
  if (any(constant)) {
    raise_failure(
      list(kind = "constant", columns = which(constant)),
      list(names = names),
      advice,
      call
    )
  }
  if (isTRUE(scale)) sds else sqrt(sds)
}

# `covariance` is from `as_covariance()`, and `n` is NULL if the number of rows is not known.
fit_covariance <- function(covariance, options, n, details = NULL, call) {
  names <- colnames(covariance) %||% rownames(covariance)
  variables <- list(columns = ncol(covariance), names = names)
  options <- match_preprocessing(options, variables, call)
  sds <- covariance_sds(covariance)
  means <- if (is.numeric(options$center)) options$center
  scale <- covariance_scale(covariance, options$scale, names, NULL, call, means)
  divisors <- scale
  if (is.numeric(options$scale) && all(abs(sds - 1) < 1e-12)) {
    divisors <- sds
    sds <- scale
  }
  components <- min(n, variables$columns)
  request <- list(scale = divisors, k = min(options$k, components), names = names)
  found <- call_engine(engine_fit_covariance, covariance, request, table = variables, call = call)
  negative <- repair_eigenvalues(found$sdev, request$k, call)
  error <- max(1e-6 * found$sdev[1L], -2 * found$sdev)
  if (components < variables$columns && found$sdev[components + 1L] > error) {
    abort_ferropca(
      "{.arg n} is {n}, but so few rows can't give a covariance matrix of this rank.",
      call = call
    )
  }
  found <- list(
    sdev = pmax(found$sdev[seq_len(components)], 0),
    rotation = found$rotation,
    center = if (!is.null(means)) stats::setNames(means, names),
    scale = stats::setNames(scale, names),
    means = means,
    sds = sds,
    total_sd = root_sum_of_squares(sds / scale),
    solver = "covariance",
    kind = new_kind("covariance", negative = negative)
  )
  details$centering <- if (is.null(means)) "unknown" else "mean"
  details$resolution <- covariance_resolution
  new_ferropca(found, options, n %||% NA_integer_, new_blueprint(names, ncol(covariance)), details)
}

# The negative eigenvalues, from the signed `roots` of all. No covariance matrix has any, so the
# given one is at least that far from one, and smaller components can't be trusted.
repair_eigenvalues <- function(roots, k, call) {
  if (min(roots) >= 0) {
    return(NULL)
  }
  if (-min(roots) > roots[1L] / 2) {
    abort_indefinite(
      roots,
      "That is too far from zero to come from rounding. Check the entries.",
      call
    )
  }
  negative <- -roots[roots < 0]^2
  trusted <- min(k, sum(roots > -min(roots)))
  warn_ferropca(
    c(
      "Set {length(negative)} negative eigenvalue{?s} of the matrix to zero; the lowest was
       {signif(min(negative), 2)}.",
      i = "Rounded entries, or correlations taken from different rows, cause this.",
      i = paste0("That error is smaller than the first ", count_of(trusted, "component"), ".")
    ),
    class = "ferropca_repaired"
  )
  negative
}

abort_indefinite <- function(roots, advice, call) {
  abort_ferropca(
    c(
      "The covariance matrix is not non-negative definite.",
      x = "It has the eigenvalue {signif(-min(roots)^2, 3)}.",
      i = advice
    ),
    class = "ferropca_indefinite",
    call = call
  )
}

#' @export
describe_kind.covariance_kind <- function(fit) {
  negative <- fit$details$kind$negative
  if (length(negative) > 0L) {
    paste("Repaired:", count_of(length(negative), "negative eigenvalue"), "set to zero")
  }
}
