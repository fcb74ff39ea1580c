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

# Dispatches on what holds the rows. `options` is as `fit_options()` returns it.
read_moments <- function(x, options, call) {
  UseMethod("read_moments")
}

#' @export
read_moments.default <- function(x, options, call) {
  # Unlike a whole data set, a part of one may have no row that counts.
  options[c("data", "part")] <- list(if (!is.null(options$formula)) x, TRUE)
  input <- read_input(options$formula %||% x, options, call)
  table <- input$table
  blueprint <- input$blueprint
  if (!is.null(blueprint$terms)) {
    abort_computed_formula(call)
  }
  about <- list(
    names = table$names,
    columns = table$columns,
    id = blueprint$id,
    unused = if (is.null(table$names)) setdiff(seq_len(blueprint$width), blueprint$positions),
    weighted = !is.null(options$weights),
    na_codes = options$na_codes
  )
  if (table$rows == 0L) {
    return(empty_moments(about))
  }
  found <- call_engine(
    engine_moments,
    table,
    list(weights = table$weights, omit = options$missing == "omit"),
    table = table,
    advice = moments_advice(options),
    call = call
  )
  new_moments(found, about)
}

# The summary of what `data_and_formula()` found.
summarise_data <- function(given, options, call) {
  if (!is.null(given$formula)) {
    check_one_sided(given$formula, call)
  }
  options$formula <- given$formula
  read_moments(given$data, options, call)
}

abort_computed_formula <- function(call) {
  abort_ferropca(
    c(
      "For data that is read in batches, a formula can only name columns.",
      i = "Compute new ones with {.fn dplyr::mutate} first."
    ),
    call = call
  )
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
