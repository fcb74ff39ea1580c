# Row weights: the `weights` argument, and what a fit records of it.

# What can be checked without the data.
check_weights <- function(weights, call) {
  if (!is.null(weights) && !rlang::is_string(weights) && !is_weight_vector(weights)) {
    abort_argument(weights, "one number per row, or the name of a column", "weights", call)
  }
}

is_weight_vector <- function(x) {
  is_variable(x) && length(x) == NROW(x)
}

# The name of the column that holds the weights, and so is not a variable; or NULL.
weights_name <- function(options) {
  if (is.character(options$weights)) options$weights
}

# `options$weights` as numbers. A name is looked up in `x`, the user's argument `arg`.
find_weights <- function(x, options, arg, call) {
  name <- weights_name(options)
  if (is.null(name)) {
    return(options$weights)
  }
  named_parts <- is.list(x) || is.environment(x)
  position <- which((if (named_parts) names(x) else colnames(x)) == name)
  if (length(position) != 1L) {
    abort_ferropca(
      "{.arg weights} must name one column of {.arg {arg}},
       but {length(position)} are called {quote_names(name)}.",
      call = call
    )
  }
  column <- if (named_parts) x[[name]] else table_column(as_table(x, arg, call), position)
  if (!is_weight_vector(column)) {
    abort_ferropca(
      "{.arg weights} must name a numeric column,
       but {quote_names(name)} is {describe_value(column)}.",
      call = call
    )
  }
  decode_gaps(column, options$na_codes)
}

# The weights as bare doubles that suit the table, or NULL.
as_row_weights <- function(weights, table, call) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (length(weights) != table$rows) {
    abort_ferropca(
      "{.arg weights} must have one value for each of the {table$rows} row{?s},
       not {length(weights)}.",
      call = call
    )
  }
  weights <- as.double(weights)
  if (anyNA(weights) || min(weights) < 0 || max(weights) == Inf) {
    abort_weight(weights, which(!is.finite(weights) | weights < 0)[1L], table, call)
  }
  if (max(weights) == 0) {
    abort_ferropca("{.arg weights} are all zero, so no row would be left.", call = call)
  }
  weights
}

abort_weight <- function(weights, row, table, call) {
  abort_ferropca(
    c(
      "{.arg weights} must be finite and not negative,
       but that of row {quote_row(table, row)} is {weights[row]}.",
      i = "To leave a row out of the fit, give it the weight 0."
    ),
    call = call
  )
}

counted_rows <- function(table) {
  if (is.null(table$weights)) table$rows else sum(table$weights > 0)
}

# Kish's effective sample size.
effective_sample_size <- function(weights) {
  if (!is.null(weights)) {
    weights <- weights / max(weights)
    sum(weights)^2 / sum(weights^2)
  }
}

has_unequal_weights <- function(fit) {
  details <- fit$details
  !is.null(details$weights) && details$n_effective < (1 - 1e-9) * details$n
}

median_weight <- function(fit) {
  stats::median(fit$details$weights[fit$details$weights > 0])
}

# The number of equal rows that estimate an inverse covariance in `dimension` directions with the
# same bias as rows with these `shares` of the weight. It exceeds the `effective` sample size, as
# the light rows fill in the directions that a few heavy ones miss.
equivalent_rows <- function(shares, dimension, effective) {
  if (dimension * max(shares) < 0.01) {
    return(effective)
  }
  # The bias is the factor at which the rows' leverages add up to the dimension.
  bias <- 1
  for (iteration in seq_len(100L)) {
    damping <- 1 / (1 + shares * (dimension * bias))
    step <- (1 - bias * sum(shares * damping)) / sum(shares * damping^2)
    bias <- bias + step
    if (step < 1e-9 * bias) break
  }
  max(dimension * bias / (bias - 1), effective)
}
