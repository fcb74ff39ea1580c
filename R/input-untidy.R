# Signs that a file was misread. Each would otherwise change a fit silently.

missing_words <- c(
  "",
  "na",
  "n/a",
  "#n/a",
  "n.a.",
  "nan",
  "null",
  "nd",
  "n.d.",
  "-",
  "--",
  ".",
  "?"
)

# A number as people type it: a sign or a bound, a currency, grouped digits, either decimal mark,
# a percent sign or a short unit.
typed_number <- local({
  space <- "[ \u00a0\u202f]"
  currency <- paste0("([$\u20ac\u00a3\u00a5]", space, "?)?")
  mark <- "[,.' \u00a0\u202f\u2019]"
  digits <- sprintf("([0-9]{1,3}(%s[0-9]{2,3})*%s[0-9]{3}|[0-9]+)", mark, mark)
  paste0(
    "^['(<>]?",
    space,
    "?",
    currency,
    "[-+\u2212]?",
    currency,
    "(",
    digits,
    "([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?",
    "(",
    space,
    "?[%$\u20ac\u00a3*]|",
    space,
    "[[:alpha:]/]{1,5})?[)-]?$"
  )
})

# Refuses the first of these columns that is text or a factor, and mostly numbers.
check_text_columns <- function(
  columns,
  call,
  advice = "If it describes the rows, list it in {.arg id} or {.arg supplementary}."
) {
  for (position in seq_along(columns)) {
    column <- columns[[position]]
    if (!is_category(column)) {
      next
    }
    examples <- text_examples(column)
    if (length(examples) == 0L) {
      next
    }
    check_fields_split(examples, quote_names(names(columns), position), advice, call)
    if (sum(grepl(typed_number, examples, perl = TRUE)) <= length(examples) / 2) {
      next
    }
    text <- trim_text(column)
    unreadable <- which(!is.na(text) & nzchar(text) & is.na(suppressWarnings(as.numeric(text))))
    # A factor of plain numbers, such as a dose or a year, was made on purpose.
    if (is.factor(column) && length(unreadable) == 0L) {
      next
    }
    check_no_name_row(columns, unreadable, call)
    row <- c(unreadable, which(!is.na(text) & nzchar(text)))[1L]
    abort_ferropca(
      c(
        "Column {quote_names(names(columns), position)} is text, but most of it is numbers.",
        x = "Row {row} holds {.val {text[row]}}.",
        i = likely_cause(text, row, length(unreadable) > 0L, is.factor(column)),
        i = advice
      ),
      class = "ferropca_text_column",
      call = call
    )
  }
}

trim_text <- function(x) {
  trimws(as_text(x), whitespace = "[\\h\\v]")
}

# Some values from all over a column, less those that mean missing. None if they have no digit.
text_examples <- function(column) {
  spread <- function(values) {
    values[seq.int(1, length(values), length.out = min(length(values), 200))]
  }
  has_digits <- function(text) any(grepl("[0-9]", text, useBytes = TRUE))
  if (is.factor(column) && nlevels(column) <= 200L && !has_digits(levels(column))) {
    return(character())
  }
  examples <- spread(column)
  if (anyNA(examples)) {
    examples <- spread(column[!is.na(column)])
  }
  if (!has_digits(examples)) {
    return(character())
  }
  text <- trim_text(unique(examples))[match(examples, unique(examples))]
  text[!tolower(text) %in% missing_words]
}

# A file with semicolons that is split at its decimal commas still yields numbers: the last digits.
check_fields_split <- function(examples, name, advice, call) {
  unsplit <- length(examples) > 0L && all(grepl("[;\t]-?[0-9]+$", examples))
  if (unsplit && length(unique(nchar(gsub("[^;\t]", "", examples)))) == 1L) {
    abort_ferropca(
      c(
        "Column {name} holds several fields, such as {.val {examples[1]}}.",
        i = "Check the separator and the decimal mark when you read the file,
             or use {.fn read.csv2}.",
        i = advice
      ),
      class = "ferropca_text_column",
      call = call
    )
  }
}

total_labels <- local({
  words <- c("total", "totals", "grand total", "sum", "all", "overall", "mean", "average")
  c(words, toupper(words), capitalise(words), "Grand Total")
})

# Refuses a last row that is labelled as a total or a mean, and is one.
check_no_total_row <- function(table, aside, empty_rows, call) {
  last <- table$rows - sum(empty_rows == table$rows - length(empty_rows) + seq_along(empty_rows))
  labels <- table$row_names[last]
  for (column in aside) {
    if (is_category(column)) labels <- c(labels, as.character(column[last]))
  }
  if (last < 3L || is.null(labels) || all(is.na(match(total_labels, labels)))) {
    return(invisible())
  }
  cells <- table_cells(table, seq_len(last), seq_len(min(table$columns, 5L)))
  above <- cells[-last, , drop = FALSE]
  agree <- function(values) sum(abs(cells[last, ] - values) <= 0.01 * abs(values), na.rm = TRUE)
  if (
    max(agree(colSums(above, na.rm = TRUE)), agree(colMeans(above, na.rm = TRUE))) > ncol(cells) / 2
  ) {
    abort_ferropca(
      c(
        "Row {last}, {.val {intersect(labels, total_labels)[1]}}, summarises the rows above it.",
        i = "Remove it. If it is an observation, give it another label."
      ),
      call = call
    )
  }
}

likely_cause <- function(text, row, unreadable, is_factor) {
  value <- text[row]
  numbers <- text[grepl(typed_number, text, perl = TRUE)]
  if (!unreadable) {
    "The numbers are stored as text. Convert them with {.fn as.numeric}."
  } else if (tolower(value) %in% missing_words) {
    "If that means missing, read the file with
     {.code na.strings = {encodeString(text[row], quote = '\"')}}."
  } else if (!grepl(typed_number, value, perl = TRUE)) {
    if (row <= 3L) {
      "A title, header or units line may have been read as data. Skip it when you read the file.
       If it is a stray value, correct it."
    } else {
      "That looks like stray text, such as a note or a total. Remove it, or read it as missing."
    }
  } else if (
    grepl("^[-+]?[0-9.]*,[0-9]+([eE][-+]?[0-9]+)?$", value) &&
      !all(grepl(",[0-9]{3}([,.]|$)|^[^,]*$", numbers))
  ) {
    "That looks like a decimal comma. Read the file with {.code dec = \",\"},
     or with {.fn read.csv2}."
  } else if (grepl("[0-9][^0-9eE][0-9]{3}", value) && grepl("^[-+]?[0-9].*[0-9]$", value)) {
    "That looks like a thousands separator, or a decimal comma. Say which when you read the file."
  } else {
    paste(
      "Remove the units or symbols around the numbers, and convert them with",
      if (is_factor) "{.code as.numeric(as.character(column))}." else "{.fn as.numeric}."
    )
  }
}

# Refuses columns that all have text in the first of these `rows`, and numbers elsewhere.
check_no_name_row <- function(columns, rows, call) {
  if (length(rows) == 0L || length(columns) < 2L) {
    return(invisible())
  }
  row <- rows[1L]
  names_row <- function(column) {
    text <- if (is_category(column)) trim_text(column[row]) else NA
    !is.na(text) &&
      !grepl(typed_number, text, perl = TRUE) &&
      !tolower(text) %in% missing_words &&
      has_typed_numbers(column)
  }
  if (is.null(Find(Negate(names_row), columns))) {
    abort_ferropca(
      c(
        "Row {row} holds text, such as {.val {as_text(columns[[2]][row])}}, among rows of numbers.",
        i = "A title, header or units line may have been read as data. Skip it when you read the
             file.",
        i = if (length(rows) == 1L) {
          "{.fn t} does the same to a table that has a column of names. Make them its row names
           first: {.code t(data.frame(table, row.names = {row}))}."
        } else {
          "{.fn t} does the same to a table that has columns of text. Give the table itself, with
           {.code variables = \"rows\"}."
        }
      ),
      class = "ferropca_text_column",
      call = call
    )
  }
}

has_typed_numbers <- function(column) {
  any(grepl(typed_number, text_examples(column), perl = TRUE))
}

abort_text_matrix <- function(x, arg, call) {
  columns <- as.data.frame(x[, seq_len(min(ncol(x), 200L)), drop = FALSE])
  numbers <- vapply(columns, has_typed_numbers, NA)
  if (all(numbers)) {
    conversion <- "Convert a whole matrix with {.code storage.mode(x) <- \"double\"}."
    check_text_columns(columns, call, advice = conversion)
  }
  abort_ferropca(
    c(
      "{.arg {arg}} must be a numeric matrix or a data frame, not {describe_value(x)}.",
      i = if (any(numbers)) {
        "One column of text makes a whole matrix text. Give the data frame that it was made from."
      }
    ),
    call = call
  )
}

refuse_non_numeric <- function(columns, arg, call) {
  check_text_columns(columns, call, advice = NULL)
  answers <- answers_advice(columns)
  abort_ferropca(
    c(
      "{.arg {arg}} has {length(columns)} column{?s} that {?is/are} not numeric:
       {quote_names(names(columns))}.",
      i = "Convert {cli::qty(length(columns))}{?it/them} to numbers, or remove {?it/them} if not
           needed.",
      i = if (!is.null(answers)) "{answers}"
    ),
    call = call
  )
}

abort_no_variables <- function(columns, arg, call) {
  answers <- answers_advice(columns)
  categories <- categories_advice(columns)
  only <- if (length(columns) == 1L && is.atomic(columns[[1L]])) columns[[1L]]
  abort_ferropca(
    c(
      "{.arg {arg}} has no numeric columns.",
      x = if (!is.null(only)) {
        "Its only column holds text such as {.val {as_text(only[min(length(only), 5)])}}."
      },
      i = if (!is.null(answers)) {
        "{answers}"
      } else if (length(columns) > 0L) {
        "If it comes from a file, check the separator, and skip any title or notes."
      },
      i = if (!is.null(categories)) "{categories}"
    ),
    call = call
  )
}

# For data whose categories outnumber its numbers.
categories_advice <- function(columns) {
  if (any(vapply(columns, function(column) is_category(column) && !are_distinct(column), NA))) {
    "To fit the categories themselves, use `categorical = \"include\"` in `pca_fit()`."
  }
}

# How to make numbers of a questionnaire's answers, if most of the columns look like them.
answers_advice <- function(columns) {
  used <- lapply(Filter(is_category, columns), function(column) {
    values <- if (is.factor(column)) levels(column) else unique(column[!is.na(column)])
    if (length(values) <= 11L) as_text(values)
  })
  scale <- if (length(used) > 0L) used[[which.max(lengths(used))]]
  alike <- vapply(used, function(values) length(values) > 0L && all(values %in% scale), NA)
  if (sum(alike) < 2L || sum(alike) <= length(columns) / 2) {
    return(NULL)
  }
  if (!anyNA(suppressWarnings(as.numeric(scale)))) {
    return(paste(
      "If they are ordered answers, convert each with",
      "`as.numeric(as.character(column))`."
    ))
  }
  paste0(
    "If they are ordered answers, number each with `match(column, answers)`, where `answers` is `",
    deparse1(scale),
    "` put in order from lowest to highest. Leave out any that mean no answer."
  )
}

# Refuses a matrix of correlations or covariances where data is expected. Its corner tells.
check_not_correlations <- function(table, aside, call) {
  if (table$rows != table$columns || table$rows < 2L || !is.null(table$starts)) {
    return(invisible())
  }
  corner <- seq_len(min(table$rows, 50L))
  cells <- table_cells(table, corner, corner)
  sds <- sqrt(pmax(diag(cells), 0))
  correlations <- cells / sds / rep(sds, each = length(sds))
  sizes <- abs(correlations[upper.tri(cells)])
  plausible <- max(abs(correlations - t(correlations))) < 1e-8 && all(sizes <= 1 + 1e-8)
  labels <- table$row_names %||% if (!is.null(aside)) as.character(aside[[1L]])
  labelled <- !is.null(table$names) && identical(make.names(labels), make.names(table$names))
  if (isTRUE(plausible && any(sizes > 0 & sizes < 1) && (labelled || all(abs(sds - 1) < 1e-8)))) {
    abort_ferropca(
      c(
        "This looks like a correlation or covariance matrix, not like rows of data.",
        i = "Fit it with {.fn pca_cov}, or check it with {.code pca_suitability(x, n = )}.",
        i = "If it is data, name its variables in {.arg select}."
      ),
      class = "ferropca_correlations",
      call = call
    )
  }
}
