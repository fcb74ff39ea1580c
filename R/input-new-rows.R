# Finding a fit's variables in new rows.

# The table of new rows for a fit, with its columns in the fit's order.
new_rows_table <- function(fit, newdata, arg = "newdata", call = caller_env()) {
  details <- fit$details
  if (!is.list(newdata) && !is.matrix(newdata) && is_one_row(newdata, fit)) {
    newdata <- t(newdata)
  }
  variables <- if (!is.null(details$terms)) {
    formula_variables(details$terms, newdata, arg, call)
  } else if (!is.null(details$plain_formula)) {
    plain_formula_variables(rownames(fit$rotation), newdata, arg, call)
  } else {
    newdata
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

# A vector is a row, unless the fit has one variable and the vector does not name it.
is_one_row <- function(newdata, fit) {
  wanted <- attr(fit$details$terms, "required") %||% rownames(fit$rotation)
  is_variable(newdata) &&
    is.null(dim(newdata)) &&
    (nrow(fit$rotation) > 1L || any(wanted %in% names(newdata)))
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
