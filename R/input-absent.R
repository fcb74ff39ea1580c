# Variables that new rows lack. A blueprint that `predict()` has given `absent = "missing"` reads
# them as missing values. Other verbs have no such option, and their blueprints no `absent`.

absent_advice <- "To score the rows from the other variables, use {.code absent = \"missing\"}."

# The positions among the `available` names of those `wanted`; NA for any that may be absent.
find_wanted <- function(wanted, available, absent, arg, call) {
  present <- wanted %in% available
  if (!identical(absent, "missing") || !any(present)) {
    advice <- if (!is.null(absent) && any(present)) absent_advice
    return(match_names(wanted, available, arg, call, advice))
  }
  positions <- rep(NA_integer_, length(wanted))
  positions[present] <- match_names(wanted[present], available, arg, call)
  positions
}

# The columns that a formula's terms are computed from.
with_absent_columns <- function(source, blueprint, arg, call) {
  required <- attr(blueprint$terms, "required")
  positions <- find_wanted(required, source$names, blueprint$absent, arg, call)
  if (!anyNA(positions)) {
    return(source)
  }
  columns <- source$columns(positions[!is.na(positions)])
  rows <- NROW(columns[[1L]])
  columns[required[is.na(positions)]] <- list(rep(NA_real_, rows))
  list_source(columns, rows, source$row_names)
}
