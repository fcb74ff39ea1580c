# The `missing` argument, and whether enough is observed to go on with.

missing_methods <- c("error", "omit", "mean", "nipals", "em")

is_iterative <- function(method) {
  any(method == c("nipals", "em"))
}

# The record `details$missing`: how much the rows of positive weight lack.
gap_record <- function(method, gaps, table) {
  cells <- sum(gaps$by_column)
  list(
    method = method,
    cells = cells,
    share = cells / counted_rows(table) / table$columns,
    rows = sum(gaps$by_row > 0 & (table$weights %||% 1) > 0)
  )
}

# The table with the weight zero for its incomplete rows, if enough are left for `k` components.
omit_incomplete <- function(table, gaps, k, call) {
  before <- counted_rows(table)
  table$weights <- (table$weights %||% 1) * (gaps$by_row == 0)
  emptiest <- emptiest_column(table$names, gaps$by_column, before)
  fix <- "Remove the emptiest columns, or keep every row with {.code missing = \"em\"}."
  check_omission(before, counted_rows(table), min(k %||% 1, table$columns), emptiest, fix, call)
  table
}

emptiest_column <- function(names, gaps, rows) {
  sprintf(
    "Column %s lacks the most: %s of %s.",
    quote_names(names, which.max(gaps)),
    format_count(max(gaps)),
    format_count(rows)
  )
}

abort_no_values <- function(arg, call) {
  abort_ferropca(
    "{.arg {arg}} has no values: all of its numbers are missing.",
    class = "ferropca_too_few_observed",
    call = call
  )
}

# Refuses to go on with `left` of `before` rows if they can't hold `k` components, and speaks up if
# they are under half, or `always`. `detail` is finished text, and `fix` a template.
check_omission <- function(before, left, k, detail, fix, call, always = FALSE) {
  needed <- min(k + 1, before)
  loss <- "{.code missing = \"omit\"} leaves out {format_count(before - left)} of
    {count_of(before, 'row')}"
  notes <- c(x = if (!is.null(detail)) "{detail}", i = fix)
  if (left < needed) {
    why <- ", and {count_of(needed - 1, 'component')} would take {needed}."
    abort_ferropca(
      c(if (left == 0) "Every row has a missing value.", paste0(loss, why), notes),
      class = "ferropca_too_few_observed",
      call = call
    )
  }
  if (left < before / 2) {
    inform_ferropca(c(paste0(loss, "."), notes))
  } else if (always) {
    inform_ferropca(paste(c(paste0(loss, "."), notes[names(notes) == "x"]), collapse = " "))
  }
}

# A column needs two values to vary.
check_enough_observed <- function(table, gaps, call) {
  thin <- which(gaps$by_column > 0 & counted_rows(table) - gaps$by_column < 2)
  if (length(thin) > 0L) {
    abort_ferropca(
      c(
        "{length(thin)} column{?s} {?has/have} fewer than two observed values:
         {quote_names(table$names, thin)}.",
        i = "Remove {cli::qty(length(thin))}{?it/them}."
      ),
      class = "ferropca_too_few_observed",
      call = call
    )
  }
}
