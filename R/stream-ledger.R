# What a summary's `ledger` says of its rows and columns. The reader's rules for empty columns,
# empty rows and counters of the rows can only be applied once there are no more rows to come.

empty_in <- function(moments) {
  moments$ledger["gaps", ] == moments$counted
}

# The positions of the `counters`, the `empty` columns, those `kept`, and those of them that are
# `likely_indices`; the number of `empty_rows`; and of the other rows, how many were `omitted`, and
# the `gaps` of each kept column.
read_ledger <- function(moments) {
  ledger <- moments$ledger
  low <- ledger["low", ]
  counts <- ledger["consecutive", ] == 1 & low == trunc(low) & ledger["high", ] - low >= 2
  numbered <- moments$names %in% moments$numbered & moments$rows > 2
  counts <- counts | numbered | are_written_indices(moments$names)
  counters <- which(moments$names %in% moments$indices & counts)
  empty <- setdiff(which(empty_in(moments) & moments$counted > 0), counters)
  kept <- setdiff(seq_along(moments$means), c(counters, empty))
  empty_rows <- moments$blank - max(0, ledger["lone", kept])
  # All that shows of distinct whole numbers is that there is room for them.
  high <- ledger["high", ]
  roomy <- low == trunc(low) & high == trunc(high) & high - low + 1 >= moments$counted
  likely <- moments$names %in% moments$indices & roomy & moments$counted >= least_index_rows
  list(
    counters = counters,
    likely_indices = intersect(which(likely), kept),
    empty = empty,
    kept = kept,
    empty_rows = empty_rows,
    omitted = moments$counted - moments$n - empty_rows,
    gaps = ledger["gaps", kept] - empty_rows
  )
}

# Under `missing = "error"`, refuses a gap that no later row could excuse. `rows` is a table, for
# the names of its rows, or FALSE if they have no order.
check_no_gap <- function(moments, rows, call) {
  first <- moments$ledger["first_gap", ]
  column <- which(is.finite(first) & !empty_in(moments))[1L]
  if (moments$strict && !is.na(column)) {
    row <- if (!isFALSE(rows)) quote_row(rows, first[[column]])
    abort_value(row, quote_names(moments$names, column), NA, call)
  }
}

# Refuses what only the last row could show. `found` is as from `read_ledger()`.
check_ledger <- function(moments, found, call) {
  gappy <- found$counters[is.finite(moments$ledger["first_gap", found$counters])]
  if (length(gappy) > 0L) {
    abort_ferropca(
      c(
        "Column {quote_names(moments$names, gappy[1])} only counts the rows, but has gaps.",
        i = "List it in {.arg supplementary}, so that those rows are not left out."
      ),
      call = call
    )
  }
  if (length(found$kept) == 0L) {
    abort_no_values("x", call)
  }
  if (moments$strict && found$omitted > 0) {
    abort_value(NULL, quote_names(moments$names, found$kept[which.max(found$gaps)]), NA, call)
  }
}

# `row` and `column` are finished text, and `row` may be NULL.
abort_value <- function(row, column, value, call) {
  abort_ferropca(
    c(
      "{if (is.null(row)) 'A row' else paste('Row', row)} of column {column} is
       {if (is.na(value)) 'missing (NA or NaN)' else value}.",
      i = value_advice(is.na(value))
    ),
    class = "ferropca_non_finite",
    call = call
  )
}

value_advice <- function(is_gap) {
  if (is_gap) {
    "Remove that row, or leave out incomplete rows with {.code missing = \"omit\"}."
  } else {
    "Remove that row, or list the value in {.arg na_codes} if it stands for a missing value."
  }
}
