# Numbers that were read as text. Setting such a column aside would silently drop a variable.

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
    if (!(is.character(column) || is.factor(column)) || !is_mostly_numbers(column)) {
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

is_mostly_numbers <- function(column) {
  present <- which(!is.na(column))
  spread <- present[unique(round(seq(1, length(present), length.out = min(length(present), 500))))]
  text <- trim_text(column[spread])
  text <- text[!tolower(text) %in% missing_words]
  sum(grepl(typed_number, text, perl = TRUE)) > length(text) / 2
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
