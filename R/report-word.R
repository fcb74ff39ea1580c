# The report's page as a Word document. Pandoc reads it as HTML, in which users' text is escaped.

check_pandoc <- function(call) {
  check_installed("rmarkdown", "to write a Word document", call)
  if (!rmarkdown::pandoc_available("2.8")) {
    abort_ferropca(
      c(
        "Can't write a Word document without Pandoc 2.8 or later.",
        i = "Install it from {.url https://pandoc.org}, or run this in RStudio, which includes it.",
        i = "Or end {.arg file} in {.file .html}, for a web page."
      ),
      class = "ferropca_not_installed",
      call = call
    )
  }
}

write_word <- function(page, file, call) {
  source <- tempfile(fileext = ".html")
  on.exit(unlink(source))
  # Pandoc ignores the style sheet, which aligns the numbers.
  write_html(gsub("<(t[dh])>", "<\\1 align=\"right\">", page), source)
  try_or(
    rmarkdown::pandoc_convert(
      source,
      "docx",
      "html",
      file,
      options = "--shift-heading-level-by=-1"
    ),
    function(error) {
      abort_ferropca(
        c("Pandoc could not write the document.", i = "End {.arg file} in {.file .html} instead."),
        parent = error,
        call = call
      )
    }
  )
}
