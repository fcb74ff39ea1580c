# Inputs that have a value for each row: weights, groups, folds, colours and sample sheets.

# The position, in an input of `count` values with these `names`, of each of the `rows`: a table, or
# a list of their number `rows` and `row_names`. Names decide if they have any in common.
match_rows <- function(names, count, rows, arg, call) {
  wanted <- rows$row_names
  positions <- if (!is.null(names) && !identical(names, wanted)) match(wanted, names)
  if (all(is.na(positions))) {
    if (count != rows$rows) {
      abort_ferropca(
        "{.arg {arg}} must have one value for each of the {rows$rows} row{?s}, not {count}.",
        call = call
      )
    }
    return(seq_len(count))
  }
  absent <- unique(wanted[is.na(positions)])
  repeated <- intersect(names[duplicated(names)], wanted)
  if (length(absent) + length(repeated) > 0L) {
    abort_ferropca(
      c(
        "Can't match {.arg {arg}} to the rows by name.",
        x = if (length(absent) > 0L) "It has some of their names, but lacks {quote_names(absent)}.",
        x = if (length(repeated) > 0L) "It repeats {quote_names(repeated)}.",
        i = "Give it the name of each row once, or remove its names to match it by position."
      ),
      class = "ferropca_unmatched",
      call = call
    )
  }
  positions
}

# A vector or a matrix, in the order of the `rows`.
by_row <- function(x, rows, arg, call) {
  names <- if (length(dim(x)) == 2L) rownames(x) else names(x)
  positions <- match_rows(names, NROW(x), rows, arg, call)
  if (identical(positions, seq_len(NROW(x)))) {
    x
  } else if (length(dim(x)) == 2L) {
    x[positions, , drop = FALSE]
  } else {
    x[positions]
  }
}

# As `match_rows()`, for a source. A sheet that was read from a file has its names in a column: the
# one that the fit has as its `id`, or else one of distinct texts, whose position is the `key`.
match_sheet <- function(source, rows, id, arg, call) {
  names <- source$row_names
  wanted <- rows$row_names
  key <- NULL
  if (length(id) > 0L && all(id %in% source$names)) {
    names <- row_labels(source$columns(match(id, source$names)))
  } else if (!is.null(wanted) && !any(wanted %in% names)) {
    names_rows <- function(column) {
      is_category(column) && !anyDuplicated(column) && any(column %in% wanted)
    }
    other <- which(!source$numeric)
    key <- Find(function(position) names_rows(source$columns(position)[[1L]]), other)
    names <- if (!is.null(key)) as.character(source$columns(key)[[1L]])
  }
  structure(match_rows(names, source$rows, rows, arg, call), key = key)
}

# The columns of a sheet, in the order of the `rows`.
sheet_columns <- function(sheet, rows, id, arg, call) {
  source <- open_source(sheet, arg, call)
  positions <- match_sheet(source, rows, id, arg, call)
  if (source$count > 0L) frame_rows(source$columns(seq_len(source$count)), positions)
}
