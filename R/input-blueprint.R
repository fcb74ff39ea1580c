# A blueprint says how to find a fit's variables in new rows. It holds no data. It is a list of:
#   names, count      of the variables; `names` may be NULL
#   positions, width  for variables without names: where they stood among that many columns
#   id                the names of the columns that label the rows
#   na_codes          numbers that stand for a missing value
#   classes           prototypes of the columns that have units, or are dates
#   assay             which of a container's was read
#   variables, naming   "rows" if the data had them there, and any columns given to name them
#   alleles           of genotypes; see input-alleles.R
#   matrix            if all came from one matrix column: its `name`, `width` and `columns`
#   categories        the levels of each variable that is one, by its name
#   terms, levels, contrasts, dotted   for a formula that computes; see input-terms.R

new_blueprint <- function(
  names,
  count,
  positions = NULL,
  width = count,
  id = NULL,
  na_codes = NULL,
  classes = NULL
) {
  list(
    names = names,
    count = count,
    positions = if (is.null(names)) positions %||% seq_len(count),
    width = width,
    id = if (length(id) > 0L) id,
    na_codes = na_codes,
    classes = classes
  )
}

# The blueprint without the variables at these positions.
narrow_blueprint <- function(blueprint, dropped) {
  blueprint[c("names", "positions")] <- list(
    blueprint$names[-dropped],
    blueprint$positions[-dropped]
  )
  blueprint$count <- blueprint$count - length(dropped)
  blueprint
}

# The table of new rows, with its columns in the blueprint's order.
read_new_rows <- function(blueprint, newdata, arg = "newdata", call = caller_env()) {
  source_table(blueprint, open_new_rows(blueprint, newdata, arg, call), arg, call)
}

open_new_rows <- function(blueprint, newdata, arg, call) {
  if (is_loose(newdata)) {
    return(loose_source(newdata))
  }
  if (is_bare_matrix(newdata, blueprint)) {
    return(matrix_source(newdata, blueprint, arg, call))
  }
  # A vector is a row, unless the fit has one variable and the vector does not name it.
  wanted <- attr(blueprint$terms, "required") %||% blueprint$names
  is_vector <- is_variable(newdata) && is.null(dim(newdata))
  one_row <- is_vector && (blueprint$count > 1L || any(wanted %in% names(newdata)))
  rows <- if (one_row) t(plain_values(newdata, in_r = TRUE)) else newdata
  source <- open_with_assay(rows, blueprint$assay, arg, call)
  variables <- if (!is_vector) source$variables %||% blueprint$variables
  naming <- if (!is.null(variables) && all(blueprint$naming %in% source$names)) blueprint$naming
  orient_source(source, variables, naming, arg, call, quiet = TRUE)
}

# Whether new rows come as the fit's matrix column itself, and not in a data frame that holds it.
is_bare_matrix <- function(newdata, blueprint) {
  column <- blueprint$matrix
  tabular <- inherits(newdata, c("data.frame", "Matrix", "DelayedMatrix", "ferropca_bed"))
  if (is.null(column) || !(tabular || is_variable(newdata))) {
    return(FALSE)
  }
  names <- if (is.null(dim(newdata))) names(newdata) else colnames(newdata)
  !any(c(column$name, blueprint$names) %in% names) &&
    (!is.data.frame(newdata) || any(column$columns %in% names))
}

matrix_source <- function(x, blueprint, arg, call) {
  column <- blueprint$matrix
  x <- if (is.null(dim(x))) t(x) else x
  present <- rep(TRUE, column$width)
  if (is.null(column$columns) || is.null(colnames(x))) {
    if (ncol(x) != column$width) {
      abort_ferropca(
        "{.arg {arg}} must have {column$width} columns, as {quote_names(column$name)} had,
         not {ncol(x)}.",
        call = call
      )
    }
  } else if (!identical(colnames(x), column$columns)) {
    positions <- find_wanted(column$columns, colnames(x), blueprint$absent, arg, call)
    present <- !is.na(positions)
    x <- x[, positions[present], drop = FALSE]
  }
  if (is.null(blueprint$terms) && !is.atomic(x) && !is.data.frame(x)) {
    # Only a formula's terms need sparse or packed values as a dense matrix.
    table <- as_table(x, arg, call)
    table$names <- paste(column$name, column$columns %||% seq_along(present), sep = ".")[present]
    return(table_source(table))
  }
  x <- as.matrix(x)
  if (!identical(colnames(x), column$columns)) {
    x <- if (all(present)) x else x[, replace(cumsum(present), !present, NA), drop = FALSE]
    colnames(x) <- column$columns
  }
  list_source(stats::setNames(list(x), column$name), nrow(x), rownames(x))
}

source_table <- function(blueprint, source, arg, call) {
  variables <- with_fitted_units(source, blueprint$classes, arg, call)
  variables <- with_fitted_alleles(variables, blueprint, arg, call)
  if (!is.null(blueprint$terms)) {
    variables <- with_absent_columns(variables, blueprint, arg, call)
    variables <- with_formula_errors(reapply_terms(blueprint, variables, arg, call), call)
  } else if (is.null(source$rows)) {
    variables <- gather_parts(variables, blueprint, arg, call)
  }
  if (!is.null(blueprint$categories)) {
    variables <- with_fitted_levels(variables, blueprint, arg, call)
  }
  table <- match_variables(variables, blueprint, arg, call)
  if (length(blueprint$id) > 0L && all(blueprint$id %in% source$names)) {
    labels <- row_labels(source$columns(match(blueprint$id, source$names)))
    table["row_names"] <- list(if (length(labels) == table$rows) labels)
  }
  # A formula's terms were computed from values that had been decoded.
  table$na_codes <- if (is.null(blueprint$terms)) blueprint$na_codes
  with_own_names(if (is.null(blueprint$categories)) table else indicator_table(table))
}

with_fitted_units <- function(source, classes, arg, call) {
  measured <- if (!is.null(classes)) which(source$names %in% names(classes))
  if (length(measured) == 0L) {
    return(source)
  }
  columns <- source$columns(seq_len(source$count))
  for (position in measured) {
    name <- source$names[position]
    columns[[position]] <- in_fitted_units(columns[[position]], classes[[name]], name, arg, call)
  }
  if (is.null(source$rows)) {
    loose_source(columns)
  } else {
    list_source(columns, source$rows, source$row_names)
  }
}

# The parts of a list or an environment that hold variables, as a source with rows.
gather_parts <- function(source, blueprint, arg, call) {
  parts <- source$columns(seq_len(source$count))
  holds <- function(name) is.matrix(parts[[name]]) && any(startsWith(c(blueprint$names, ""), name))
  parts <- parts[names(parts) %in% blueprint$names | vapply(names(parts), holds, NA)]
  rows <- unique(vapply(parts, NROW, 0L))
  if (length(rows) > 1L || length(source$names) == 0L) {
    abort_ferropca(
      "{.arg {arg}} must be a data frame, or have named parts of one length.",
      call = call
    )
  }
  list_source(parts, c(rows, 0L)[1L])
}

match_variables <- function(source, blueprint, arg, call) {
  names <- blueprint$names
  if (!is.null(names) && identical(source$names, names) && all(source$numeric)) {
    table <- source$table(seq_len(source$count))
    if (table$columns == blueprint$count) {
      return(table)
    }
  }
  check_not_transposed(source, blueprint, arg, call)
  if (is.null(names)) {
    table <- numeric_table(source, own_columns(source), arg, call)
    if (!table$columns %in% c(blueprint$width, blueprint$count)) {
      abort_ferropca(
        "{.arg {arg}} must have {count_of(blueprint$count, sides_of(source)[1])}, as the fit has,
         not {table$columns}.",
        call = call
      )
    }
    positions <- if (table$columns == blueprint$width) blueprint$positions
  } else {
    if (is.null(source$names) && source$count > 0L) {
      abort_ferropca(
        c(
          "{.arg {arg}} has no {sides_of(source)[1]} names.",
          i = "The fit's variables are {quote_names(names)}."
        ),
        call = call
      )
    }
    # Any numeric column may be a matrix, whose variables are named after it.
    usable <- source$numeric
    usable[!usable] <- source$names[!usable] %in% names
    table <- numeric_table(source, which(usable), arg, call)
    positions <- find_wanted(names, table$names, blueprint$absent, arg, call)
  }
  in_order <- is.null(positions) || identical(positions, seq_len(table$columns))
  if (!in_order) {
    table <- select_columns(table, positions)
    table["names"] <- list(names %||% table$names)
  }
  # With absent variables the engine reads one column after another.
  if (anyNA(positions) && !is.null(table$supply)) by_columns(table) else table
}

# What the user's data has its variables in, and its observations.
sides_of <- function(source) {
  if (is.null(source$turned)) c("column", "row") else c("row", "column")
}

check_not_transposed <- function(source, blueprint, arg, call) {
  names <- blueprint$names
  if (any(names %in% source$names)) {
    return(invisible())
  }
  other <- which(!source$numeric)
  label <- other[vapply(source$columns(other), function(text) all(names %in% text), NA)]
  fix <- if (is.null(names)) {
    widths <- c(blueprint$count, blueprint$width)
    if (source$rows %in% widths && !source$count %in% widths) paste0("t(", arg, ")")
  } else if (all(names %in% source$row_names)) {
    paste0("t(", arg, ")")
  } else if (length(label) > 0L) {
    sprintf("t(data.frame(%s, row.names = %d))", arg, label[1L])
  }
  if (!is.null(fix)) {
    abort_ferropca(
      c(
        "{.arg {arg}} has the fit's {count_of(blueprint$count, 'variable')} in its
         {sides_of(source)[2]}s, not in its {sides_of(source)[1]}s.",
        i = "Use {.code {fix}}."
      ),
      call = call
    )
  }
}
