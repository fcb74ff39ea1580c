# Telling a data set's variables from its labels.

# The way in for every function that takes data. Returns `table`; `aside`, a data frame of the other
# columns, or NULL; and `id`, the names of those that label rows. Columns in `reserved` are neither.
split_variables <- function(x, id = NULL, reserved = NULL, arg = "x", call = caller_env()) {
  check_present(x, arg, call)
  data <- if (is.matrix(x)) {
    split_matrix(matrix_table(x, arg, call), id, reserved, call)
  } else if (inherits(x, "data.frame")) {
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
    aside = new_aside(.subset(x, if (length(id) > 0L) sort(c(other, id)) else other), table$rows),
    id = names(x)[id]
  )
}

announce_aside <- function(names, positions) {
  if (length(positions) > 0L) {
    count <- length(positions)
    columns <- if (count == 1L) "column that is" else "columns that are"
    text <- sprintf(
      "Set aside %d %s not numeric: %s.",
      count,
      columns,
      list_names(names, positions)
    )
    rlang::inform(text, class = "ferropca_message")
  }
}

# Which columns of a data frame are numeric or logical.
are_variables <- function(frame) {
  unusual <- engine_unusual_columns(frame, .row_names_info(frame, 2L))
  replace(rep(TRUE, length(frame)), unusual, vapply(.subset(frame, unusual), is_variable, NA))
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
    as_frame(columns, rows)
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
