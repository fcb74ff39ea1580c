# A `ferropca_moments` object is a list of:
#   format                      1
#   n                           the rows of positive weight
#   weight                      their total weight
#   concentration, dispersion   the sum of their squared shares of it, and one minus that
#   means, remainders           each mean, and what rounding it to a double lost
#   factor                      F, where F'F is the covariance with the divisor `weight`
#   omitted                     the incomplete rows that were left out, and the cells they lacked
#   names                       of the variables, or NULL
#   weighted, id, na_codes, unused   what a fit records of the data

moments_format <- 1L

#' Summarise rows now, and fit them later
#'
#' `pca_moments()` reduces any number of rows to a summary whose size depends only on the number of
#' columns. `c()` merges summaries, and [pca_fit()] fits one. So the rows can be summarised in
#' parallel, on other machines or day by day, and the fit is that of all of them at once.
#'
#' @details
#' A summary holds the means and a triangular square root of the covariance matrix: for `p` columns,
#' at most `p^2` numbers. Unlike a sum of cross-products it keeps the accuracy that
#' [ferropca-package] states, at any conditioning and any offset. Centring, scaling and the number
#' of components are chosen when it is fitted.
#'
#' `c()` takes summaries in any order, and matches their columns by name, or by position if none
#' has names. It skips `NULL` and summaries of no rows. Weights are compared across summaries, so
#' they must be on one scale, on which a row without a weight has the weight 1. New rows are read
#' with the `na_codes` of every part.
#'
#' @param x For `pca_moments()`: a matrix, data frame or sparse matrix, or any table that
#'   [pca_streams] lists. It may have no rows. Otherwise, a summary.
#' @param ... For `c()`, summaries. For `pca_fit()`, its options `center`, `scale`, `variance` and
#'   `constant`. Otherwise empty.
#' @param missing `"error"`, or `"omit"` to leave out incomplete rows.
#' @inheritParams pca_fit
#' @return `pca_moments()` and `c()` return a plain list of class `ferropca_moments`, which
#'   [saveRDS()] can store. Its field `n` is the number of rows, and the rest are private.
#'   `pca_fit()` returns a fit without scores.
#' @seealso [pca_streams], and `vignette("large-data")`.
#' @examples
#' by_month <- lapply(split(airquality[1:4], airquality$Month), pca_moments, missing = "omit")
#' summer <- do.call(c, by_month)
#' summer
#'
#' fit <- pca_fit(summer, k = 2, scale = TRUE)
#' predict(fit, airquality[1:3, ])
#' @export
pca_moments <- function(x, ..., id = NULL, weights = NULL, missing = "error", na_codes = NULL) {
  call <- environment()
  check_present(x, "x", call)
  later <- intersect(...names(), c("k", "center", "scale", "variance", "constant"))
  if (length(later) > 0L) {
    abort_ferropca(
      c(
        "A summary does not depend on {.arg {later}}.",
        i = "Give {cli::qty(later)}{?it/them} to {.fn pca_fit}, with the summary."
      ),
      call = call
    )
  }
  check_dots_empty(..., call = call)
  check_choice(missing, c("error", "omit"), "missing", call)
  options <- fit_options(
    id = id,
    weights = weights,
    missing = missing,
    na_codes = na_codes,
    call = call
  )
  read_moments(x, options, call)
}

# Dispatches on what holds the rows. `options` is as `fit_options()` returns it.
read_moments <- function(x, options, call) {
  UseMethod("read_moments")
}

#' @export
read_moments.default <- function(x, options, call) {
  if (length(dim(x)) == 2L && nrow(x) == 0L) {
    variables <- if (is.data.frame(x)) vapply(x, is_variable, NA) else rep(TRUE, ncol(x))
    variables[locate_columns(options$id, colnames(x), ncol(x), "id", call)] <- FALSE
    variables[colnames(x) %in% weights_name(options)] <- FALSE
    return(empty_moments(list(columns = sum(variables), names = colnames(x)[variables])))
  }
  weights <- find_weights(x, options, "x", call)
  data <- split_variables(x, options$id, weights_name(options), call = call)
  table <- data$table
  table$na_codes <- options$na_codes
  # Unlike a whole data set, a part of one may have no row that counts.
  unweighted <- length(weights) == table$rows && isTRUE(all(weights == 0))
  weights <- if (unweighted) numeric(table$rows) else as_row_weights(weights, table, call)
  found <- call_engine(
    engine_moments,
    table,
    list(weights = weights, omit = options$missing == "omit"),
    table = table,
    advice = moments_advice(options),
    call = call
  )
  about <- list(names = table$names, id = data$id, unused = unused_columns(table))
  new_moments(found, c(about, weighted = !is.null(weights), list(na_codes = options$na_codes)))
}

moments_advice <- function(options) {
  list(
    non_finite = if (options$missing == "omit") {
      "Remove that row, or list the value in {.arg na_codes} if it stands for a missing value."
    } else {
      "Remove that row, or leave out incomplete rows with {.code missing = \"omit\"}."
    },
    memory = "A summary grows with the square of the number of columns. Select fewer, or give
      {.fn pca_fit} the data in memory and a small {.arg k}."
  )
}

# `found` is as the engine returns it, and `about` holds the fields that it does not know.
new_moments <- function(found, about) {
  fields <- list(
    names = about$names,
    weighted = isTRUE(about$weighted),
    id = about$id,
    na_codes = about$na_codes,
    unused = about$unused
  )
  structure(c(list(format = moments_format), found, fields), class = "ferropca_moments")
}

empty_moments <- function(about) {
  none <- numeric(about$columns)
  found <- list(
    n = 0,
    weight = 0,
    concentration = 0,
    dispersion = 0,
    means = none,
    remainders = none,
    factor = matrix(0, 0L, about$columns),
    omitted = c(0, 0)
  )
  new_moments(found, about)
}

check_moments <- function(x, arg, call) {
  if (!inherits(x, "ferropca_moments")) {
    abort_argument(x, "a summary from `pca_moments()`", arg, call)
  }
  if (!is.list(x) || !isTRUE(x$format <= moments_format) || !is_sound_summary(x)) {
    abort_ferropca(
      c(
        "{.arg {arg}} was damaged, or saved by a later version of ferropca.",
        i = "Update the package, or summarise the rows again."
      ),
      call = call
    )
  }
}

is_sound_summary <- function(x) {
  columns <- length(x$means)
  sizes <- c(n = 1, weight = 1, concentration = 1, dispersion = 1, omitted = 2)
  sizes <- c(sizes, means = columns, remainders = columns, factor = NROW(x$factor) * columns)
  numbers <- .subset(x, names(sizes))
  all(lengths(numbers) == sizes) &&
    all(vapply(numbers, function(field) is.double(field) && !anyNA(field), NA)) &&
    is.matrix(x$factor) &&
    length(x$names) %in% c(0L, columns)
}

# The summary of the columns at these positions, in this order.
select_moments <- function(moments, positions) {
  moments$means <- moments$means[positions]
  moments$remainders <- moments$remainders[positions]
  moments$factor <- moments$factor[, positions, drop = FALSE]
  moments["names"] <- list(moments$names[positions])
  moments
}

#' @rdname pca_moments
#' @export
c.ferropca_moments <- function(...) {
  call <- environment()
  parts <- list(...)
  given <- which(!vapply(parts, is.null, NA))
  for (position in given) {
    check_moments(parts[[position]], paste0("..", position), call)
  }
  merge_moments(parts[given], call, given)
}

# `numbers` are what messages call the parts.
merge_moments <- function(parts, call, numbers = seq_along(parts)) {
  field <- function(parts, name) unlist(lapply(parts, .subset2, name), use.names = FALSE)
  omitted <- rowSums(matrix(field(parts, "omitted"), 2L))
  na_codes <- unique(field(parts, "na_codes"))
  filled <- which(field(parts, "n") > 0)
  merged <- parts[[c(filled, 1L)[1L]]]
  if (length(filled) > 1L) {
    parts <- lapply(filled, function(part) {
      align_moments(parts[[part]], merged, numbers[c(part, filled[1L])], call)
    })
    height <- sum(vapply(parts, function(part) nrow(part$factor) + 1, 0))
    check_total_weight(sum(field(parts, "weight")), call)
    found <- call_engine(
      engine_merge_moments,
      parts,
      as.double(length(merged$means)),
      height,
      table = merged,
      call = call
    )
    merged[names(found)] <- found
    merged$weighted <- any(field(parts, "weighted"))
  }
  merged[c("omitted", "na_codes")] <- list(omitted, na_codes)
  merged
}

check_total_weight <- function(weight, call) {
  if (!is.finite(weight)) {
    abort_ferropca(
      c("{.arg weights} are too large to add up.", i = "Divide them all by one number."),
      call = call
    )
  }
}

# `part` with its columns in the order of those of `first`.
align_moments <- function(part, first, numbers, call) {
  if (identical(part$names, first$names) && length(part$means) == length(first$means)) {
    return(part)
  }
  lacking <- setdiff(first$names, part$names)
  extra <- setdiff(part$names, first$names)
  named <- !is.null(part$names) && !is.null(first$names)
  if (named && length(c(lacking, extra)) == 0L && length(part$means) == length(first$means)) {
    positions <- match_names(first$names, part$names, paste0("..", numbers[1L]), call)
    return(select_moments(part, positions))
  }
  abort_ferropca(
    c(
      "Can't merge summary {numbers[1L]} with summary {numbers[2L]}, because their columns differ.",
      x = if (named && length(lacking) > 0L) "It lacks {quote_names(lacking)}.",
      x = if (named && length(extra) > 0L) "It also has {quote_names(extra)}.",
      x = if (is.null(part$names) != is.null(first$names)) "Only one of them has column names.",
      x = if (length(part$means) != length(first$means)) {
        "It has {length(part$means)} column{?s}, not {length(first$means)}."
      }
    ),
    call = call
  )
}

#' @rdname pca_moments
#' @export
print.ferropca_moments <- function(x, ...) {
  check_moments(x, "x", environment())
  rows <- count_of(x$n, if (x$weighted) "weighted row" else "row")
  writeLines(c(
    paste("Summary of", rows, "and", count_of(length(x$means), "variable")),
    if (length(x$names) > 0L) cli::format_inline("Variables: {quote_names(x$names)}"),
    if (x$omitted[1L] > 0) paste("Omitted:", count_of(x$omitted[1L], "incomplete row")),
    "Merge it with c(), or fit it with pca_fit()."
  ))
  invisible(x)
}
