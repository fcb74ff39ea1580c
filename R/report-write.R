#' Write a report of a whole analysis
#'
#' Writes one web page or Word document. It checks whether the data suits a PCA, chooses the number
#' of components, and describes each of them with its loadings and scores. Then it lists the
#' outliers. The first page sums up the findings in a few sentences.
#'
#' @details
#' The report takes whatever [pca_fit()] takes, including Bioconductor and Seurat objects and, with
#' `categorical = "include"`, tables that mix numbers and categories. For rotated components, give
#' it the result of [pca_rotate()]. A section that does not apply to the data says why.
#'
#' Names and labels from the data stay text: no HTML, Markdown or R code in them takes effect. Call
#' [set.seed()] first to get the same parallel analysis each time.
#'
#' The report needs the packages ggplot2, htmltools and knitr. Word also needs rmarkdown and Pandoc,
#' which comes with RStudio. For a PDF, print the web page from a browser.
#'
#' For an analysis to edit, which knits to HTML, Word and PDF, start from the R Markdown template:
#' `rmarkdown::draft("analysis.Rmd", "pca", package = "ferropca")`.
#'
#' @param x Data or a formula, as for [pca_fit()]; or a fit from [pca_fit()], [pca_cov()],
#'   [pca_rotate()], [prcomp()] or [princomp()].
#' @param file A string: the file to write. A name that ends in `.docx` gives a Word document. One
#'   that ends in `.html` or `.htm`, or has no extension, gives a web page. Others are an error.
#' @param ... Options of [pca_fit()], such as `scale = TRUE`, unless `x` is a fit. The checks of
#'   suitability and the rules of retention get them too.
#' @param data `NULL`, or the data behind a formula or a fit. A fit keeps no copy of its data, so
#'   without it the report lacks the checks of suitability and the rules of retention.
#' @param k `NULL`, or a whole number of components to describe. By default, those that a fit was
#'   limited to; or else the choice of [pca_retain()]; or else enough for 80% of the variance,
#'   up to 12.
#' @param title A string: the report's title.
#' @param colour What colours the rows, as in [pca_plot_scores()]. By default, the set-aside column
#'   whose groups differ most.
#' @param level A number in (0, 1): the share of clean rows that are to pass the test of outliers.
#' @param overwrite `TRUE` or `FALSE`: whether to replace `file` if it exists.
#' @return `file`, invisibly.
#' @examplesIf rlang::is_installed(c("ggplot2", "htmltools", "knitr")) && capabilities("png")
#' file <- tempfile(fileext = ".html")
#' pca_report(USArrests, file, scale = TRUE, title = "Arrests in the United States, 1973")
#' if (interactive()) browseURL(file)
#' @export
pca_report <- function(
  x,
  file,
  ...,
  data = NULL,
  k = NULL,
  title = "Principal component analysis",
  colour = NULL,
  level = 0.95,
  overwrite = FALSE
) {
  call <- environment()
  check_present(x)
  force(x)
  check_present(file)
  check_flag(overwrite)
  check_report_file(file, overwrite, call)
  word <- is_word_file(file, call)
  check_count(k, null = TRUE)
  check_string(title)
  check_fraction(level)
  check_installed(c("ggplot2", "htmltools", "knitr"), "to write a report")
  study <- with_user_call(report_study(x, data, k, ..., call = call))
  if (!is.null(study$fit[["x"]])) {
    resolved <- resolve_colour(own_subjects(study$fit), colour, substitute(colour), call)
    study$colour <- structure(resolved, class = "ferropca_colour")
  }
  study[c("level", "any_colour")] <- list(level, is.null(substitute(colour)))
  sections <- lapply(report_sections(), run_section, study)
  findings <- unlist(lapply(sections, `[[`, "findings"), use.names = FALSE)
  aside <- toString(display_text(aside_names(study$fit)), width = 200)
  findings <- c(describe_dominance(study$fit, quote = ""), findings)
  description <- c(describe_fit(shown_fit(study), aside), describe_orientation(study$fit))
  page <- html_page(as_text(title), description, findings, sections, links = !word)
  save_page(page, file, word, overwrite, call)
  invisible(file)
}

describe_orientation <- function(fit) {
  if (!is.null(fit$details$blueprint$variables)) {
    "A \"row\" here is a sample or cell: one of the columns of the data."
  }
}

# A web page under another format's name would not open.
is_word_file <- function(file, call) {
  extension <- tolower(sub("^[^.]*$|^.*[.]", "", as_text(basename(file))))
  if (!extension %in% c("", "html", "htm", "docx")) {
    abort_ferropca(
      c(
        "Can't write a report as a {.file .{extension}} file.",
        i = "End {.arg file} in {.file .html} for a web page, or {.file .docx} for Word.",
        i = if (extension == "pdf") "For a PDF, print the web page from a browser."
      ),
      call = call
    )
  }
  if (extension == "docx") {
    check_pandoc(call)
  }
  extension == "docx"
}

check_report_file <- function(file, overwrite, call) {
  check_string(file, arg = "file", call = call)
  problem <- if (!nzchar(file) || dir.exists(file)) {
    "{.arg file} must name a file, such as {.val report.html}, not {.val {file}}."
  } else if (!dir.exists(dirname(file))) {
    "The folder {.file {dirname(file)}} does not exist."
  } else if (file.exists(file) && !overwrite) {
    c("{.file {file}} already exists.", i = "Use {.code overwrite = TRUE} to replace it.")
  }
  if (!is.null(problem)) {
    abort_ferropca(problem, call = call)
  }
}

save_page <- function(page, file, word, overwrite, call) {
  draft <- tempfile()
  on.exit(unlink(draft))
  if (word) {
    write_word(page, draft, call)
  } else {
    write_html(page, draft)
  }
  # The file may have appeared while the report was being made.
  check_report_file(file, overwrite, call)
  if (!suppressWarnings(file.copy(draft, file, overwrite = overwrite, copy.mode = FALSE))) {
    abort_ferropca("Can't write {.file {file}}.", call = call)
  }
}

# A section's `title`, with the `body` and `findings` that it writes from a `report_study()`.
run_section <- function(section, study) {
  content <- tryCatch(
    suppressMessages(section$write(study)),
    ferropca_error = function(error) list(body = html_absent(report_refusal(error)))
  )
  c(list(title = section$title), content)
}

report_sections <- function() {
  list(
    suitability = list(title = "Suitability", write = suitability_section),
    retention = list(title = "Number of components", write = retention_section),
    loadings = list(title = "Loadings", write = loadings_section),
    scores = list(title = "Scores", write = scores_section),
    outliers = list(title = "Outliers", write = outliers_section)
  )
}
