# Inputs that have a value for each row: weights, groups, folds, colours and sample sheets.

# The position, in an input of `count` values with these `names`, of each of the `rows`: a table, or
# a list of their number `rows` and `row_names`. Names decide if they have any in common. The list
# may also have columns set `aside`, which can hold the names, and `unplaced` rows to excuse.
match_rows <- function(names, count, rows, arg, call) {
  wanted <- names_in_common(names, rows)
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
  absent <- unique(wanted[setdiff(which(is.na(positions)), rows$unplaced)])
  repeated <- intersect(names[duplicated(names, incomparables = NA)], wanted)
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

# The names of the `rows`, if they have any of these `names`. A tibble has them in a column.
names_in_common <- function(names, rows) {
  shares <- function(wanted) any(wanted %in% names[!is.na(names)])
  if (!is.null(names)) {
    if (shares(rows$row_names)) rows$row_names else Find(shares, name_columns(rows$aside))
  }
}

# Those of the columns that are distinct texts.
name_columns <- function(columns) {
  distinct <- function(column) is_category(column) && is.null(dim(column)) && are_distinct(column)
  lapply(Filter(distinct, as.list(columns)), as.character)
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
  key <- NULL
  if (length(id) > 0L && all(id %in% source$names)) {
    names <- row_labels(source$columns(match(id, source$names)))
  } else {
    texts <- name_columns(source$columns(which(!source$numeric)))
    own <- name_columns(rows$aside[names(rows$aside) %in% names(texts)])
    # A column that both have comes first, since row names may be numbers left by sorting.
    column <- Find(function(name) any(own[[name]] %in% stats::na.omit(texts[[name]])), names(own))
    if (!is.null(column)) {
      rows$row_names <- own[[column]]
    } else if (is.null(names_in_common(names, rows))) {
      column <- Find(function(name) !is.null(names_in_common(texts[[name]], rows)), names(texts))
    }
    if (!is.null(column)) {
      key <- match(column, source$names)
      names <- texts[[column]]
    }
  }
  structure(match_rows(names, source$rows, rows, arg, call), key = key)
}

# The columns of a sheet, in the order of the `rows`.
sheet_columns <- function(sheet, rows, id, arg, call) {
  source <- open_source(sheet, arg, call)
  positions <- match_sheet(source, rows, id, arg, call)
  if (source$count > 0L) frame_rows(source$columns(seq_len(source$count)), positions)
}
