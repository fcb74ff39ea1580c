# Finding things by their names.

# The position in `available` of each of `wanted`. Repeated names go by position, if all agree.
# `advice` is a template, for when some are absent.
match_names <- function(wanted, available, arg, call, advice = NULL) {
  if (identical(wanted, available)) {
    return(seq_along(wanted))
  }
  positions <- match(wanted, available)
  absent <- which(is.na(positions))
  if (length(absent) > 0L) {
    abort_ferropca(
      c(
        "{.arg {arg}} lacks {length(absent)} column{?s}: {quote_names(wanted, absent)}.",
        i = advice
      ),
      call = call
    )
  }
  repeated <- is_repeated(wanted) | wanted %in% available[duplicated(available)]
  if (any(repeated)) {
    # Other columns, such as labels, may stand between those of the fit.
    shared <- which(available %in% wanted)
    if (identical(available[shared], wanted)) {
      return(shared)
    }
    abort_ferropca(
      c(
        "Can't match the columns of {.arg {arg}} by name, because of repeats:
         {quote_names(unique(wanted[repeated]))}.",
        i = "Give the columns distinct names, or the same names in the same order as in the fit."
      ),
      call = call
    )
  }
  positions
}

# Positions of the columns of `x` that the argument `arg` gives by name, position or logicals.
# Negative positions stand for all the others.
locate_columns <- function(columns, names, count, arg, call, advice = NULL) {
  if (is.null(columns)) {
    return(integer())
  }
  if (is.character(columns)) {
    advice <- c(paste0("Check the names in {.arg ", arg, "}."), advice)
    return(match_names(unique(columns), names, "x", call, paste(advice, collapse = " ")))
  }
  valid <- if (is.logical(columns)) {
    length(columns) == count && !anyNA(columns)
  } else {
    is.numeric(columns) && (all(columns %in% seq_len(count)) || all(-columns %in% seq_len(count)))
  }
  if (!valid) {
    expected <- sprintf("column names, positions from 1 to %d, or %d logicals", count, count)
    abort_argument(
      columns,
      paste0(if (arg == "supplementary") "a data frame, ", expected),
      arg,
      call
    )
  }
  unique(seq_len(count)[columns])
}
