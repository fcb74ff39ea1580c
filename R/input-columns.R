# What each column of a source is for. This needs only the columns' `names`, `count` and which are
# `numeric`, so it serves data in memory and streams alike.

# The positions of the columns that are the `id`, `supplementary` and `weights`; those `offered` to
# a formula's dot; those `chosen` as variables, or NULL if the formula computes; and those that the
# user `named` as variables. The columns of a `response` are none of these.
assign_roles <- function(source, formula, options, response = NULL, arg, call) {
  everything <- own_columns(source)
  unassigned <- is.null(c(options$id, options$select)) && is.null(options$supplementary)
  if (unassigned && is.null(formula) && !is.character(options$weights)) {
    return(list(offered = everything, chosen = everything))
  }
  advice <- if (!is.null(source$turned)) "The variables are in rows here, so it names rows."
  locate <- function(name, among = seq_len(source$count)) {
    locate_columns(options[[name]], source$names[among], length(among), name, call, advice)
  }
  roles <- list(
    id = locate("id"),
    supplementary = if (!is.data.frame(options$supplementary)) locate("supplementary"),
    weights = if (is.character(options$weights)) locate_weights(options$weights, source, arg, call)
  )
  describing <- c(roles$id, roles$supplementary)
  claimed <- c(describing, roles$weights, match(response, source$names, 0L))
  offered <- if (is.null(options$select)) everything else locate("select", everything)
  offered <- offered[!offered %in% claimed]
  by_exclusion <- is.numeric(options$select) && all(options$select < 0)
  named <- if (!is.null(options$select) && !by_exclusion) offered
  chosen <- offered
  if (!is.null(formula)) {
    words <- all.vars(formula)
    if (!is.null(options$select) && !"." %in% words) {
      abort_ferropca(
        "Give the variables in the formula or in {.arg select}, not both.",
        call = call
      )
    }
    named <- c(named, which(source$names %in% words))
    chosen <- plain_columns(formula[[2L]], source$names, offered)
  }
  chosen <- if (!is.null(chosen)) chosen[!chosen %in% describing]
  c(roles, list(offered = offered, chosen = chosen, named = named))
}

# What programs call the column of row numbers that they write into a file, and nobody a variable.
written_index_names <- c(
  "...1",
  "unnamed: 0",
  "unnamed..0",
  "__index_level_0__",
  "rowid",
  "row_id",
  "row.id",
  "row.names",
  "rownames",
  "row_number",
  "rownum"
)

index_names <- c(written_index_names, "", "x", "index", "idx", "id", "row", "obs", "case")

# Which of a table's column `names` are of row numbers, even once some rows have been filtered out.
are_written_indices <- function(names) {
  spelt <- names %in% index_spellings
  spelt[spelt] <- tolower(names[spelt]) %in% written_index_names
  spelt & !(names == "...1" & "...2" %in% names)
}

# What programs call a first column that has no header, and the second. Only one that stands alone
# may be an index.
series_names <- c(
  V1 = "V2",
  X1 = "X2",
  "_c0" = "_c1",
  column0 = "column1",
  column00 = "column01",
  column000 = "column001",
  column0000 = "column0001"
)

# The positions of the columns that have an index's name.
index_columns <- function(names) {
  found <- which(names %in% index_spellings)
  spelt <- names[found]
  in_series <- spelt %in% names(series_names)
  in_series[in_series] <- series_names[spelt[in_series]] %in% names
  found[!in_series & (nzchar(spelt) | found == 1L)]
}

# Those of them that the user has not `named`, and so are set aside if they count the rows.
counter_suspects <- function(names, named) {
  suspects <- if (length(names) > 1L) index_columns(names)
  as.integer(suspects[!names[suspects] %in% named])
}

index_spellings <- local({
  # A small x is more often a coordinate, and R itself writes a capital.
  others <- c("RowID", "Row_ID", names(series_names))
  setdiff(c(index_names, toupper(index_names), capitalise(index_names), others), "x")
})

# Those of a table's `suspects` that count its rows. Others may have done so before the rows were
# filtered or scaled, which only the user knows.
find_counters <- function(table, suspects, quiet = FALSE) {
  if (length(suspects) == 0L) {
    return(integer())
  }
  columns <- lapply(suspects, table_column, table = table)
  counts <- are_written_indices(table$names)[suspects] |
    vapply(columns, is_counter, NA, table$row_names)
  if (!quiet) {
    announce_likely_indices(table$names[suspects[!counts & vapply(columns, was_counter, NA)]])
  }
  suspects[counts]
}

# With fewer rows, distinct whole numbers are no sign of an index.
least_index_rows <- 10L

was_counter <- function(values) {
  values <- values[is.finite(values)]
  even <- function(steps) diff(range(steps)) <= 1e-8 * abs(steps[1L])
  length(values) >= least_index_rows &&
    (all(values == trunc(values)) || even(diff(values))) &&
    are_distinct(values)
}

announce_likely_indices <- function(names) {
  if (length(names) > 0L) {
    inform_ferropca(
      c(
        "Kept {quote_names(names)} as data, but {cli::qty(names)}{?it looks/they look} like an
         index.",
        i = "If so, remove {cli::qty(names)}{?it/them}, or list {?it/them} in {.arg id}."
      ),
      class = "ferropca_index"
    )
  }
}

# Whether `values` are the row numbers in any order, or what is left of them under these row names.
is_counter <- function(values, row_names = NULL) {
  counted <- values[!is.na(values)]
  if (length(counted) < 3L || any(counted != trunc(counted))) {
    return(FALSE)
  }
  consecutive <- isTRUE(diff(range(counted)) == length(counted) - 1L) && !anyDuplicated(counted)
  consecutive || !is.null(row_names) && identical(exact_text(values), row_names)
}

# One message for all that the reader left out unasked. `other` are the names of the columns that
# are not numeric, and the rest are names too, but for the number of `empty_rows`.
announce_aside <- function(
  other = NULL,
  counters = NULL,
  empty_columns = NULL,
  empty_rows = 0,
  advice = NULL
) {
  that <- function(names, one, several) {
    verb <- if (length(names) == 1L) one else several
    paste0(count_of(length(names), "column"), " that ", verb, ": ", quote_names(names), ".")
  }
  lines <- c(
    if (length(other) > 0L) paste("Set aside", that(other, "is not numeric", "are not numeric")),
    advice,
    if (length(counters) > 0L) {
      paste("Set aside", that(counters, "only counts the rows", "only count the rows"))
    },
    if (length(empty_columns) > 0L) paste("Left out", that(empty_columns, "is empty", "are empty")),
    if (empty_rows > 0) paste0("Left out ", count_of(empty_rows, "empty row"), ".")
  )
  if (length(lines) > 0L) {
    # The lines hold names from the data, so they are not read as templates.
    rlang::inform(paste(lines, collapse = "\n"), class = "ferropca_message")
  }
}
