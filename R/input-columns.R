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
  locate <- function(name) locate_columns(options[[name]], source$names, source$count, name, call)
  roles <- list(
    id = locate("id"),
    supplementary = if (!is.data.frame(options$supplementary)) locate("supplementary"),
    weights = if (is.character(options$weights)) locate_weights(options$weights, source, arg, call)
  )
  describing <- c(roles$id, roles$supplementary)
  claimed <- c(describing, roles$weights, match(response, source$names, 0L))
  offered <- if (is.null(options$select)) {
    everything
  } else {
    locate_columns(options$select, source$names[everything], length(everything), "select", call)
  }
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

# The positions of the columns that have an index's name. `V1` is one only if it stands alone.
index_columns <- function(names) {
  if (all(is.na(match(index_spellings, names)))) {
    return(integer())
  }
  found <- which(names %in% index_spellings)
  spelt <- names[found]
  in_series <- spelt == "V1" & "V2" %in% names | spelt == "X1" & "X2" %in% names
  found[!in_series & (nzchar(spelt) | found == 1L)]
}

# Those of them that the user has not `named`, and so are set aside if they count the rows.
counter_suspects <- function(names, named) {
  suspects <- if (length(names) > 1L) index_columns(names)
  as.integer(suspects[!names[suspects] %in% named])
}

index_spellings <- local({
  capitalised <- paste0(toupper(substr(index_names, 1L, 1L)), substring(index_names, 2L))
  # A small x is more often a coordinate, and R itself writes a capital.
  setdiff(c(index_names, toupper(index_names), capitalised, "RowID", "Row_ID", "V1", "X1"), "x")
})

# Those of a table's `suspects` that count its rows.
find_counters <- function(table, suspects) {
  written <- are_written_indices(table$names)
  counts <- function(j) written[j] || is_counter(table_column(table, j), table$row_names)
  Filter(counts, suspects)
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
