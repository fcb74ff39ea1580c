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
  advice = "If it labels the rows, list it in {.arg id}."
) {
  for (position in seq_along(columns)) {
    column <- columns[[position]]
    if (!is.character(column) && !is.factor(column)) {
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
    row <- c(unreadable, which(!is.na(text) & nzchar(text)))[1L]
    abort_ferropca(
      c(
        "Column {quote_names(names(columns), position)} is text, but most of it is numbers.",
        x = "Row {row} holds {.val {text[row]}}.",
        i = likely_cause(text, row, length(unreadable) > 0L),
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
  c(words, toupper(words), paste0(toupper(substr(words, 1, 1)), substring(words, 2)), "Grand Total")
})

# Refuses a last row that is labelled as a total or a mean, and is one.
check_no_total_row <- function(data, call) {
  table <- data$table
  last <- table$rows
  labels <- table$row_names[last]
  for (column in data$aside) {
    if (is.character(column) || is.factor(column)) labels <- c(labels, as.character(column[last]))
  }
  if (last < 3L || is.null(labels) || !any(labels %in% total_labels)) {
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

likely_cause <- function(text, row, unreadable) {
  value <- text[row]
  numbers <- text[grepl(typed_number, text, perl = TRUE)]
  if (!unreadable) {
    "The numbers are stored as text. Convert them with {.fn as.numeric}."
  } else if (tolower(value) %in% missing_words) {
    "If that means missing, read the file with
     {.code na.strings = {encodeString(text[row], quote = '\"')}}."
  } else if (!grepl(typed_number, value, perl = TRUE)) {
    if (row <= 3L) {
      "A title, header or units line may have been read as data. Skip it when you read the file."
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
    "Remove the units or symbols around the numbers, and convert them with {.fn as.numeric}."
  }
}
