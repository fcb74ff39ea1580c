# Finding a fit's variables in new rows.

# The table of new rows for a fit, with its columns in the fit's order.
new_rows_table <- function(fit, newdata, arg = "newdata", call = caller_env()) {
  details <- fit$details
  if (!is.matrix(newdata) && !inherits(newdata, "data.frame")) {
    newdata <- as_rows(newdata, fit)
  }
  variables <- if (is.null(details$terms)) {
    newdata
  } else {
    formula_variables(details$terms, newdata, arg, call)
  }
  loadings <- fit$rotation
  names <- dimnames(loadings)[[1L]]
  table <- match_variables(variables, names, dim(loadings)[1L], details$unused, arg, call)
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

# A vector is a row, unless the fit has one variable and the vector does not name it. A bare list
# that has all the variables, at one length, is their columns.
as_rows <- function(newdata, fit) {
  wanted <- attr(fit$details$terms, "required") %||% rownames(fit$rotation)
  if (is_variable(newdata) && is.null(dim(newdata))) {
    return(if (nrow(fit$rotation) > 1L || any(wanted %in% names(newdata))) t(newdata) else newdata)
  }
  listed <- is.list(newdata) && !is.object(newdata) && is.null(fit$details$terms)
  columns <- if (listed && all(wanted %in% names(newdata))) newdata[wanted]
  if (length(unique(lengths(columns))) == 1L) as_frame(columns) else newdata
}

# `unused` are the positions of the columns that a fit without names left out of its data.
match_variables <- function(x, names, count, unused, arg, call) {
  if (inherits(x, "data.frame") && !is.null(names) && !identical(attr(x, "names"), names)) {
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
