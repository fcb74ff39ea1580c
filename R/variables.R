# Telling a data set's variables from its labels, for fitting and for new rows.

# The way in for every function that takes data. Returns `table`; `aside`, a data frame of the other
# columns, or NULL; and `id`, the names of those that label rows. Columns in `reserved` are neither.
split_variables <- function(x, id = NULL, reserved = NULL, arg = "x", call = caller_env()) {
  check_present(x, arg, call)
  data <- if (is.data.frame(x)) {
    split_frame(x, id, reserved, arg, call)
  } else {
    check_rows_by_columns(x, arg, call)
    split_matrix(as_table(x, arg, call), id, reserved, call)
  }
  check_not_empty(data$table, arg, call)
  check_no_total_row(data, call)
  if (length(data$id) > 0L) {
    data$table$row_names <- row_labels(data$aside, data$id)
  }
  data
}

# `as.matrix()` would turn these into a matrix that is not one of rows by variables.
check_rows_by_columns <- function(x, arg, call) {
  if (inherits(x, "dist")) {
    abort_ferropca(
      c(
        "{.arg {arg}} must be the rows, not their distances.",
        i = "For distances, use {.fn cmdscale} or {.fn hclust}."
      ),
      call = call
    )
  }
  if (length(dim(x)) > 2L) {
    abort_ferropca(
      c(
        "{.arg {arg}} must have rows and columns, not {length(dim(x))} dimensions.",
        i = "If the first holds the rows, unfold the others with {.code matrix(x, nrow(x))}."
      ),
      call = call
    )
  }
}

split_matrix <- function(table, id, reserved, call) {
  if (length(id) + length(reserved) == 0L) {
    return(list(table = table))
  }
  id <- locate_columns(id, table$names, table$columns, "id", call)
  other <- c(id, match(reserved, table$names))
  labels <- lapply(id, table_column, table = table)
  names(labels) <- table$names[id] %||% sprintf("V%d", id)
  list(
    table = select_columns(table, -other),
    aside = new_aside(labels, table$rows),
    id = names(labels)
  )
}

split_frame <- function(x, id, reserved, arg, call) {
  unusual <- engine_unusual_columns(x, .row_names_info(x, 2L))
  if (length(unusual) + length(id) + length(reserved) == 0L) {
    return(list(table = frame_table(x, arg, call)))
  }
  id <- locate_columns(id, names(x), length(x), "id", call)
  claimed <- c(id, match(reserved, names(x)))
  unusual <- setdiff_positions(unusual, claimed)
  other <- unusual[!vapply(.subset(x, unusual), is_variable, NA)]
  check_text_columns(.subset(x, other), call)
  variables <- setdiff_positions(seq_along(x), c(other, claimed))
  if (length(variables) == 0L && nrow(x) > 0L) {
    abort_no_variables(x, arg, call)
  }
  table <- frame_table(frame_columns(x, variables), arg, call)
  if (nrow(x) > 0L) {
    announce_aside(names(x), other)
  }
  list(
    table = table,
    aside = new_aside(.subset(x, sort(c(other, id))), table$rows),
    id = names(x)[id]
  )
}

announce_aside <- function(names, positions) {
  if (length(positions) > 0L) {
    inform_ferropca(
      "Set aside {length(positions)} column{?s} that {?is/are} not numeric:
       {quote_names(names, positions)}."
    )
  }
}

# Variables without names are called V1, V2 and so on, as in a data frame.
names_or_numbers <- function(names, count) {
  names %||% sprintf("V%d", seq_len(count))
}

setdiff_positions <- function(positions, dropped) {
  positions[!positions %in% dropped]
}

# `x[positions]` for any kind of data frame, without the copies and checks of its methods.
frame_columns <- function(x, positions) {
  columns <- .subset(x, positions)
  attr(columns, "row.names") <- .row_names_info(x, 0L) # nolint: object_name_linter. R's own name.
  class(columns) <- "data.frame"
  columns
}

new_aside <- function(columns, rows) {
  if (length(columns) > 0L) {
    structure(columns, row.names = .set_row_names(rows), class = "data.frame")
  }
}

row_labels <- function(frame, id) {
  columns <- lapply(unname(.subset(frame, id)), function(column) {
    if (is.double(column) && !is.object(column)) sprintf("%.15g", column) else as.character(column)
  })
  if (length(columns) == 1L) columns[[1L]] else do.call(paste, columns)
}

abort_no_variables <- function(x, arg, call) {
  first <- if (length(x) == 1L && is.atomic(x[[1L]])) as_text(x[[1L]][min(nrow(x), 5L)])
  abort_ferropca(
    c(
      "{.arg {arg}} has no numeric columns.",
      x = if (!is.null(first)) "Its only column holds text such as {.val {first}}.",
      i = "If it comes from a file, check the separator, and skip any title or notes."
    ),
    first = first,
    call = call
  )
}

# Positions of columns given by name or position.
locate_columns <- function(columns, names, count, arg, call) {
  if (is.null(columns)) {
    return(integer())
  }
  if (is.character(columns)) {
    return(match_names(unique(columns), names, arg = "x", call))
  }
  if (!is.numeric(columns) || !all(columns %in% seq_len(count))) {
    abort_argument(columns, paste("column names, or positions from 1 to", count), arg, call)
  }
  unique(as.integer(columns))
}

# The table of new rows for a fit, with its columns in the fit's order.
new_rows_table <- function(fit, newdata, arg = "newdata", call = caller_env()) {
  details <- fit$details
  if (is_one_row(newdata, fit)) {
    newdata <- t(newdata)
  }
  variables <- if (is.null(details$terms)) {
    newdata
  } else {
    formula_variables(details$terms, newdata, arg, call)
  }
  table <- match_variables(
    variables,
    rownames(fit$rotation),
    nrow(fit$rotation),
    details$unused,
    arg,
    call
  )
  if (length(details$id) > 0L && all(details$id %in% colnames(newdata))) {
    labels <- if (is.data.frame(newdata)) {
      newdata
    } else {
      split_matrix(as_table(newdata, arg, call), details$id, NULL, call)$aside
    }
    table$row_names <- row_labels(labels, details$id)
  }
  table$na_codes <- details$na_codes
  table
}

# A vector is a row, unless the fit has one variable and the vector does not name it.
is_one_row <- function(newdata, fit) {
  wanted <- attr(fit$details$terms, "required") %||% rownames(fit$rotation)
  is_variable(newdata) &&
    is.null(dim(newdata)) &&
    (nrow(fit$rotation) > 1L || any(wanted %in% names(newdata)))
}

# `unused` are the positions of the columns that a fit without names left out of its data.
match_variables <- function(x, names, count, unused, arg, call) {
  if (is.data.frame(x) && !is.null(names) && !identical(names(x), names)) {
    # A matrix column holds variables that are named after it.
    unusual <- engine_unusual_columns(x, nrow(x))
    nested <- unusual[vapply(
      .subset(x, unusual),
      function(column) is.array(column) && is_variable(column),
      NA
    )]
    x <- frame_columns(x, names(x) %in% names | seq_along(x) %in% nested)
  }
  table <- as_table(x, arg, call)
  if (!is.null(names)) {
    if (is.null(table$names)) {
      abort_ferropca(
        c("{.arg {arg}} has no column names.", i = "The fit's variables are {quote_names(names)}."),
        call = call
      )
    }
    if (identical(table$names, names)) {
      return(table)
    }
    return(select_columns(table, match_names(names, table$names, arg, call)))
  }
  if (length(unused) > 0L && table$columns == count + length(unused)) {
    return(select_columns(table, -unused))
  }
  if (table$columns != count) {
    abort_ferropca(
      "{.arg {arg}} must have {count} column{?s}, as the fit has, not {table$columns}.",
      call = call
    )
  }
  table
}
