# Reading a column as its class says: through `is.na()` and `as.double()`.

# Dates, times and factors are stored as numbers, but `is.numeric()` knows better.
is_variable <- function(column) {
  is.atomic(column) && (is.numeric(column) || is.logical(column))
}

is_category <- function(column) {
  is.factor(column) || is.character(column)
}

# Whether no value repeats. The first few usually tell.
are_distinct <- function(column) {
  distinct <- function(values) !anyDuplicated(values, incomparables = NA)
  distinct(utils::head(column, 100L)) && distinct(column)
}

# Which of a list of columns, each with `rows` rows, are variables.
are_variables <- function(columns, rows, unusual = unusual_columns(columns, rows)) {
  usable <- function(column) is_variable(column) && NROW(column) == rows
  numeric <- rep.int(TRUE, length(columns))
  if (length(unusual) > 0L) {
    numeric[unusual] <- vapply(.subset(columns, unusual), usable, NA)
  }
  numeric
}

has_method <- function(x, generics) {
  found <- function(generic, class) !is.null(utils::getS3method(generic, class, optional = TRUE))
  any(mapply(found, rep(generics, each = length(class(x))), class(x)))
}

# A variable whose stored numbers mean what they say. It is copied only if its class gives them
# another meaning. The engine reads `integer64` itself, but code `in_r` would misread it.
plain_values <- function(column, in_r = FALSE) {
  if (inherits(column, "integer64")) {
    cells <- list(values = list(column), rows = length(column), columns = 1L)
    return(if (in_r) shaped_like(table_column(cells, 1L), column) else column)
  }
  if (!is.object(column) || !isS4(column) && !has_method(column, meaning_generics)) {
    return(column)
  }
  values <- replace(as.double(column), is.na(column), NA)
  if (identical(values, as.double(unclass(column)))) column else shaped_like(values, column)
}

meaning_generics <- c("is.na", "as.double", "as.numeric")

shaped_like <- function(values, column) {
  shape <- attributes(column)
  attributes(values) <- shape[names(shape) %in% c("dim", "dimnames", "names")]
  values
}

# A variable for R to compute with. Only one that holds a code is copied for that.
decode_gaps <- function(x, na_codes) {
  x <- plain_values(x, in_r = TRUE)
  coded <- if (length(na_codes) > 0L) which(unclass(x) %in% na_codes)
  if (length(coded) > 0L) {
    x[coded] <- NA
  }
  x
}

# An empty vector like each of the columns whose numbers mean nothing without their class or units.
column_prototypes <- function(columns) {
  measured <- vapply(columns, inherits, NA, c("units", "difftime", "Date", "POSIXct"))
  if (any(measured)) lapply(columns[measured], function(column) unshared(column[0L]))
}

# A new column in the units of the fitted one. Bare numbers are taken to be in those already.
in_fitted_units <- function(column, prototype, name, arg, call) {
  if (!is.object(column) && is_variable(prototype)) {
    return(column)
  }
  kind <- class(prototype)[1L]
  if (!inherits(column, kind)) {
    abort_ferropca(
      "Column {quote_names(name)} of {.arg {arg}} must have the class {.cls {kind}}, as it had in
       the fit, not {.cls {class(column)[1]}}.",
      call = call
    )
  }
  if (kind == "units") {
    check_installed("units", "to compare the units of new rows with the fit's", call)
  }
  if (kind %in% c("units", "difftime")) {
    refuse <- function(error) {
      abort_ferropca(
        "Can't convert column {quote_names(name)} of {.arg {arg}} to the units that were fitted.",
        parent = error,
        call = call
      )
    }
    withCallingHandlers(units(column) <- units(prototype), error = refuse)
  }
  column
}

# Labels of rows, from the columns that `id` names.
row_labels <- function(columns) {
  text <- lapply(unname(columns), function(column) {
    if (is.double(column) && !is.object(column)) exact_text(column) else as.character(column)
  })
  if (length(text) == 1L) text[[1L]] else do.call(paste, text)
}

# Numbers that differ get text that differs.
exact_text <- function(x) {
  text <- sprintf("%.15g", x)
  long <- which(is.finite(x))
  long <- long[as.double(text[long]) != x[long] | abs(x[long]) >= 1e15]
  replace(text, long, sprintf("%.17g", x[long]))
}
