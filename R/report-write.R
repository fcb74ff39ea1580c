#' Write a report of a whole analysis
#'
#' One self-contained HTML page that checks whether the data suits a PCA, chooses the number of
#' components, and shows the loadings, scores and outliers. It starts with short findings.
#'
#' @details
#' A section that does not apply to the data says why, and the others go on. Names and labels from
#' the data stay text: no HTML, Markdown or R code in them takes effect. Parallel analysis follows
#' [set.seed()]. The report needs ggplot2, htmltools and knitr, but not Pandoc.
#'
#' For an analysis to edit, start from the R Markdown template:
#' `rmarkdown::draft("analysis.Rmd", "pca", package = "ferropca")`.
#'
#' @param x Data or a formula, as for [pca_fit()]; or a fit from [pca_fit()], [pca_cov()],
#'   [pca_rotate()], [prcomp()] or [princomp()].
#' @param file A string: the path of the page to write.
#' @param ... Options of [pca_fit()], such as `scale = TRUE`, unless `x` is a fit. The checks of
#'   suitability and the rules of retention get them too.
#' @param data `NULL`, or the data behind a formula or a fit. A fit keeps no copy of its data, so
#'   without it the report lacks the checks of suitability and the rules of retention.
#' @param k `NULL`, or a whole number of components to describe. By default, those that a fit was
#'   limited to; or else the choice of [pca_retain()]; or else enough for 80% of the variance.
#' @param title A string: the page's title.
#' @param colour What colours the rows, as in [pca_plot_scores()].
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
  check_present(file)
  check_flag(overwrite)
  check_report_file(file, overwrite, call)
  check_count(k, null = TRUE)
  check_string(title)
  check_fraction(level)
  check_installed(c("ggplot2", "htmltools", "knitr"), "to write a report")
  study <- with_user_call(report_study(x, data, k, ..., call = call))
  if (!is.null(study$fit[["x"]])) {
    resolved <- resolve_colour(own_subjects(study$fit), colour, substitute(colour), call)
    study$colour <- structure(resolved, class = "ferropca_colour")
  }
  study$level <- level
  sections <- lapply(report_sections(), run_section, study)
  findings <- unlist(lapply(sections, `[[`, "findings"), use.names = FALSE)
  aside <- toString(display_text(aside_names(study$fit)), width = 200)
  findings <- c(describe_dominance(study$fit, quote = ""), findings)
  page <- html_page(as_text(title), describe_fit(shown_fit(study), aside), findings, sections)
  save_page(page, file, overwrite, call)
  invisible(file)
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

save_page <- function(page, file, overwrite, call) {
  draft <- tempfile(fileext = ".html")
  on.exit(unlink(draft))
  writeLines(enc2utf8(page), draft, useBytes = TRUE)
  # The file may have appeared while the report was being made.
  check_report_file(file, overwrite, call)
  if (!suppressWarnings(file.copy(draft, file, overwrite = overwrite, copy.mode = FALSE))) {
    abort_ferropca("Can't write {.file {file}}.", call = call)
  }
}

# A section's `title`, `body` and `findings`.
run_section <- function(section, study) {
  content <- tryCatch(
    suppressMessages(section$write(study)),
    ferropca_error = function(error) list(body = html_absent(refusal_text(error)))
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
