# Names and numbers as text, for messages, printouts and plots.

# Text that is safe to print or search, whatever bytes it holds.
as_text <- function(x) {
  iconv(enc2utf8(as.character(x)), "UTF-8", "UTF-8", sub = "byte")
}

# "`a`, `b`, and `c`": names in backticks, or positions where there are none. A long list is cut.
quote_names <- function(names, positions = seq_along(names)) {
  count <- length(positions)
  shown <- positions[if (count > 8L) c(1:6, count - 1L, count) else seq_len(count)]
  text <- as_text(names[shown] %||% character(length(shown)))
  quoted <- ifelse(is.na(text) | !nzchar(text), sprintf("%.0f", shown), paste0("`", text, "`"))
  if (count > 8L) {
    quoted <- append(quoted, "...", 6L)
  }
  gsub("[\t\n\v\f\r]+", " ", join_words(quoted, if (count > 2L) ", and " else " and "))
}

# "a, b and c".
join_words <- function(words, before_last = " and ") {
  last <- length(words)
  if (last < 2L) words else paste0(paste(words[-last], collapse = ", "), before_last, words[last])
}

# Text as it is drawn: valid, on one line, and short enough to leave room for the plot. A long name
# keeps the part that tells it from the others in `x`, and from those `among` which it was chosen.
display_text <- function(x, width = 32L, among = NULL) {
  x <- one_line(x)
  long <- nchar(x) > width
  if (any(long)) {
    names <- unique(c(x, one_line(among)))
    names <- names[substr(names, 1L, width - 3L) %in% substr(x[long], 1L, width - 3L)]
    x[long] <- shorten_names(names, width)[match(x[long], names)]
  }
  x
}

one_line <- function(x) {
  x <- gsub("[[:cntrl:]]+", " ", as_text(x))
  replace(x, is.na(x), "NA")
}

# Distinct names stay distinct, even if that takes more than `width` characters.
shorten_names <- function(names, width) {
  starts <- substr(names, 1L, width - 3L)
  long <- nchar(names) > width
  short <- ifelse(long, paste0(starts, "..."), names)
  lead <- width %/% 3L
  shared <- is_repeated(starts)
  for (alike in split(which(shared), match(starts, starts)[shared])) {
    ends <- substring(names[alike], shared_length(names[alike]) + 1L)
    ends <- shorten_names(ends, max(width - lead - 3L, 12L))
    kept <- pmax(lead, width - 3L - max(nchar(ends)))
    # The start is cut between words, if it has several.
    start <- sub("(\\S) +\\S*$", "\\1", substr(names[alike], 1L, kept + 1L))
    cut <- paste0(substr(start, 1L, kept), "...", ends)
    short[alike] <- ifelse(long[alike], cut, names[alike])
  }
  ifelse(is_repeated(short), names, short)
}

# The length of the start that all names share, less the word or number in which they part.
shared_length <- function(names) {
  ends <- lapply(sort(names, method = "radix")[c(1L, length(names))], utf8ToInt)
  both <- seq_len(min(lengths(ends)))
  same <- match(FALSE, ends[[1L]][both] == ends[[2L]][both], length(both) + 1L) - 1L
  whole_words <- nchar(sub("[[:alnum:]]{1,6}$", "", substr(names[1L], 1L, same)))
  if (whole_words > 0L) whole_words else same
}

capitalise <- function(x) {
  paste0(toupper(substr(x, 1L, 1L)), substring(x, 2L))
}

# R code as text, with no backticks around a bare name.
code_text <- function(code) {
  if (is.name(code)) as.character(code) else deparse1(code, backtick = TRUE)
}

# Variables without names are called V1, V2 and so on, as in a data frame.
names_or_numbers <- function(names, count) {
  names %||% sprintf("V%d", seq_len(count))
}

component_names <- function(k) {
  sprintf("PC%d", seq_len(k))
}

format_count <- function(count) {
  text <- sprintf("%.0f", count)
  if (any(nchar(text) > 3L)) gsub("(?<=\\d)(?=(\\d{3})+$)", ",", text, perl = TRUE) else text
}

count_of <- function(count, noun) {
  paste0(format_count(count), " ", noun, if (count != 1) "s")
}

format_percent <- function(share) {
  sprintf("%.1f%%", 100 * share)
}

format_share <- function(share, over = ">") {
  small <- !is.na(share) & share > 0 & share < 0.001
  text <- format_percent(share)
  text[which(text == "100.0%" & share < 1 - 1e-13)] <- paste0(over, "99.9%")
  text[small] <- paste0(vapply(100 * share[small], format, "", digits = 2, scientific = 3), "%")
  text
}

format_level <- function(level) {
  paste0(format(100 * level, digits = 6), "%")
}

# A figure that is shown beside a `verdict` on it gets the digits that it needs to agree with it.
format_fixed <- function(x, digits = 2L, verdict = NULL) {
  digits <- faithful_digits(x, digits, verdict)
  ifelse(is.na(x), "", formatC(round(x, digits) + 0, format = "f", digits = digits))
}

# The fewest digits, from `digits`, at which the function `verdict` judges the rounded values as it
# does the exact ones.
faithful_digits <- function(x, digits, verdict, rounding = round) {
  changes <- function(digits) any(verdict(rounding(x, digits)) != verdict(x), na.rm = TRUE)
  while (!is.null(verdict) && changes(digits)) {
    digits <- digits + 1L
  }
  digits
}

# "0.032", or "< 0.001" under the `least`, for p-values that are judged against `size`.
format_p <- function(p, size = 0.05, digits = 2L, least = min(size, 0.001)) {
  one <- function(p) {
    if (p < least) {
      return(paste("<", format(least, digits = digits)))
    }
    sprintf("%#.*g", faithful_digits(p, digits, function(p) p < size, signif), p)
  }
  vapply(p, one, "")
}

# "p = 0.032" or "p < 0.001".
describe_p <- function(p, ...) {
  sub("= <", "<", paste("p =", format_p(p, ...)), fixed = TRUE)
}

format_significant <- function(x) {
  ifelse(is.na(x), "", vapply(x, format, "", digits = 3L, big.mark = ",", scientific = 3L))
}

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}

# Prints the first rows of a matrix, and counts the rest.
print_head <- function(x, most, digits) {
  print(x[seq_len(min(nrow(x), most)), , drop = FALSE], digits = digits)
  if (nrow(x) > most) {
    writeLines(paste("... and", format_count(nrow(x) - most), "more"))
  }
}

printed_names <- function(names, among = NULL) {
  display_text(encodeString(as_text(names)), 30L, encodeString(as_text(among)))
}

# Whether each value occurs more than once.
is_repeated <- function(x) {
  x %in% x[duplicated(x)]
}
