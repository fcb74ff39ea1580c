# Gaps in the data: the `missing` and `na_codes` arguments, and what a fit records of them.

missing_methods <- c("error", "omit", "mean", "nipals", "em")

as_na_codes <- function(na_codes, call) {
  if (!is.null(na_codes) && (!is.numeric(na_codes) || anyNA(na_codes))) {
    abort_argument(na_codes, "numbers, none of them `NA`", "na_codes", call)
  }
  if (length(na_codes) > 0L) unique(as.double(na_codes))
}

# Only a vector that holds a code is copied.
decode_gaps <- function(x, na_codes) {
  coded <- if (length(na_codes) > 0L) which(x %in% na_codes)
  if (length(coded) > 0L) {
    x[coded] <- NA
  }
  x
}

# As `split_formula()`, for a formula that computes with coded data. The engine would see only the
# results, so the codes are replaced first: here in the data, and for new rows by the terms.
split_coded_formula <- function(formula, data, options, call) {
  if (any(c("$", "[[", "@") %in% all.names(formula))) {
    abort_ferropca(
      c(
        "Can't apply {.arg na_codes} to columns that the formula extracts from an object.",
        i = "Give that object as {.arg data}, and use the names of its columns."
      ),
      call = call
    )
  }
  data <- as_formula_data(data, "data", call)
  home <- if (is.environment(data)) data else environment(formula) %||% baseenv()
  decoded <- new.env(parent = home)
  columns <- if (is.list(data)) setdiff(names(data), options$id)
  used <- union(all.vars(formula), if ("." %in% all.vars(formula)) columns)
  replacements <- list()
  for (name in used) {
    value <- if (name %in% columns) data[[name]] else get0(name, home)
    if (is_variable(value) && (name %in% columns || length(value) > 1L)) {
      value <- decode_gaps(value, options$na_codes)
      if (name %in% columns) {
        data[[name]] <- value
      } else {
        decoded[[name]] <- value
      }
      replacements[[name]] <- bquote(
        base::replace(.(as.name(name)), .(as.name(name)) %in% .(options$na_codes), NA)
      )
    }
  }
  environment(formula) <- decoded
  result <- split_formula(formula, if (is.list(data)) data, options$id, weights_name(options), call)
  attr(result$terms, "predvars") <- replace_variables(attr(result$terms, "predvars"), replacements)
  result
}

# Unlike `substitute()`, this leaves alone a function that has the name of a variable.
replace_variables <- function(expression, replacements) {
  if (is.call(expression)) {
    as.call(c(expression[[1L]], lapply(as.list(expression)[-1L], replace_variables, replacements)))
  } else if (is.name(expression) && as.character(expression) %in% names(replacements)) {
    replacements[[as.character(expression)]]
  } else {
    expression
  }
}

formula_computes <- function(formula) {
  !all(all.names(formula) %in% c("~", "+", "-", all.vars(formula)))
}

# The gaps `by_row`, and `by_column` among the rows that count.
count_gaps <- function(table, call) {
  call_engine(engine_count_gaps, table, call = call)
}

# The record `details$missing`: how much the rows of positive weight lack.
gap_record <- function(method, gaps, table) {
  cells <- sum(gaps$by_column)
  incomplete <- gaps$by_row > 0
  list(
    method = method,
    cells = cells,
    share = cells / counted_rows(table) / table$columns,
    rows = sum(if (is.null(table$weights)) incomplete else incomplete[table$weights > 0])
  )
}

# The table with the weight zero for its incomplete rows.
omit_incomplete <- function(table, gaps, call) {
  weights <- (table$weights %||% 1) * (gaps$by_row == 0)
  if (max(weights) == 0) {
    abort_ferropca(
      c(
        "Every row has a missing value, so {.code missing = \"omit\"} would leave none.",
        x = "Column {quote_names(table$names, which.max(gaps$by_column))} lacks the most:
             {format_count(max(gaps$by_column))} of {format_count(counted_rows(table))}.",
        i = "Remove the emptiest columns, or use {.code missing = \"em\"}."
      ),
      class = "ferropca_too_few_observed",
      call = call
    )
  }
  table$weights <- weights
  table
}

# A column needs two values to vary, and a row needs one to be placed.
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
  empty <- which(gaps$by_row == table$columns & (table$weights %||% 1) > 0)
  if (length(empty) > 0L) {
    abort_empty_rows(table, empty, call)
  }
}

abort_empty_rows <- function(table, rows, call) {
  others <- length(rows) - 1L
  abort_ferropca(
    c(
      "Row {quote_row(table, rows[1L])} has no observed value.",
      x = if (others > 0L) "Nor {cli::qty(others)}{?has/have} {others} other row{?s}.",
      i = "Remove {cli::qty(length(rows))}{?it/them}."
    ),
    class = "ferropca_too_few_observed",
    call = call
  )
}
