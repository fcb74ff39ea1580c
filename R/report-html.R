# The parts of the report's page. All text goes through htmltools, which escapes it, and none is
# ever read as Markdown or R.

html_tag <- function(.tag, ...) {
  htmltools::tag(.tag, list(...))
}

# `sections` is a named list of lists with a `title` and a `body`.
html_page <- function(title, description, findings, sections, links = TRUE) {
  style <- readLines(system.file("report", "report.css", package = "ferropca", mustWork = TRUE))
  link <- function(id, section) html_tag("a", href = paste0("#", id), section$title)
  part <- function(id, section) {
    html_tag("section", id = id, html_tag("h2", section$title), section$body)
  }
  head <- htmltools::tagList(
    html_tag("meta", charset = "utf-8"),
    html_tag("meta", name = "viewport", content = "width=device-width, initial-scale=1"),
    html_tag(
      "meta",
      `http-equiv` = "Content-Security-Policy",
      content = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    ),
    html_tag("title", title),
    html_tag("style", htmltools::HTML(paste(style, collapse = "\n")))
  )
  body <- html_tag(
    "body",
    html_tag("h1", title),
    html_tag(
      "header",
      lapply(description, html_tag, .tag = "p"),
      if (links) html_tag("nav", unname(Map(link, names(sections), sections)))
    ),
    part("findings", list(title = "Findings", body = html_list(findings))),
    unname(Map(part, names(sections), sections)),
    html_tag("footer", paste0("Made with ferropca ", utils::packageVersion("ferropca"), "."))
  )
  c(
    "<!DOCTYPE html>",
    "<html lang=\"en\">",
    "<head>",
    as.character(head),
    "</head>",
    as.character(body),
    "</html>"
  )
}

write_html <- function(page, file) {
  writeLines(enc2utf8(page), file, useBytes = TRUE)
}

html_paragraph <- function(...) {
  html_tag("p", paste(c(...), collapse = " "))
}

html_list <- function(items) {
  html_tag("ul", lapply(items, html_tag, .tag = "li"))
}

html_absent <- function(reason) {
  html_tag("p", class = "absent", paste("Not shown.", reason))
}

# `columns` is a named list of character vectors. Those at the positions `text` are not numbers.
html_table <- function(columns, caption, text = 1L) {
  columns <- Filter(Negate(is.null), columns)
  row <- function(cells, name) {
    cell <- function(i) html_tag(name, class = if (i %in% text) "text", cells[[i]])
    html_tag("tr", lapply(seq_along(cells), cell))
  }
  rows <- lapply(seq_along(columns[[1L]]), function(i) row(lapply(columns, `[[`, i), "td"))
  # Word needs to be told the widths. A browser follows the style sheet instead.
  widths <- sprintf("%.0f%%", 100 * column_shares(columns, text))
  table <- html_tag(
    "table",
    html_tag("caption", paste(caption, collapse = " ")),
    html_tag("colgroup", lapply(widths, function(width) html_tag("col", width = width))),
    html_tag("thead", row(names(columns), "th")),
    html_tag("tbody", rows)
  )
  html_tag("div", class = "table", table)
}

# Each column's share of a page 62 digits wide. If that is too narrow, the `text` columns give way,
# since a number that is broken across lines can lose its sign.
column_shares <- function(columns, text) {
  width <- function(cells) {
    words <- unlist(strsplit(cells, " ", fixed = TRUE))
    2 + max(nchar(words), pmin(nchar(cells), 30) * 0.7)
  }
  shares <- vapply(Map(c, names(columns), columns), width, 0) / 62
  text <- seq_along(shares) %in% text
  shares[text] <- shares[text] * min(max(1 - sum(shares[!text]), 0.15) / sum(shares[text]), 1.2)
  shares / max(sum(shares), 1)
}

# The plot as an embedded image, `height` inches high.
html_figure <- function(plot, description, height = 4.6) {
  force(plot)
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  with_png(file, 7.2, height, print(plot))
  html_tag("figure", html_tag("img", src = knitr::image_uri(file), alt = description))
}

bars_height <- function(bars) {
  1.3 + 0.23 * bars
}

# Leaves the user's own device current, even if drawing fails.
with_png <- function(file, width, height, code) {
  previous <- grDevices::dev.cur()
  others <- grDevices::dev.list()
  on.exit({
    # R has already closed a device that failed.
    lapply(setdiff(grDevices::dev.list(), others), grDevices::dev.off)
    if (previous > 1L) grDevices::dev.set(previous)
  })
  withCallingHandlers(
    {
      grDevices::png(gsub("%", "%%", file, fixed = TRUE), width, height, units = "in", res = 192)
      code
    },
    warning = raise_if_cairo_memory
  )
}

# Only a warning says why cairo could not start.
raise_if_cairo_memory <- function(warning) {
  if (grepl("cairo.*out of memory", conditionMessage(warning))) {
    problem <- c("There is not enough memory to draw a figure.", i = memory_advice)
    abort_ferropca(problem, class = "ferropca_memory", call = NULL)
  }
}

# A column of numbers with one number of decimals: enough for four digits of the largest, two of the
# smallest, and any `verdict`, as in `format_fixed()`.
format_column <- function(x, verdict = NULL) {
  sizes <- floor(log10(abs(x[is.finite(x) & x != 0])))
  digits <- max(3 - max(sizes, -Inf), 1 - sizes, 0)
  if (digits > 7 || any(sizes > 8)) {
    digits <- min(faithful_digits(x, 3L, verdict, signif), 22L)
    return(ifelse(is.na(x), "", vapply(x, format, "", digits = digits, big.mark = ",")))
  }
  prettyNum(format_fixed(x, digits, verdict), big.mark = ",", preserve.width = "none")
}
