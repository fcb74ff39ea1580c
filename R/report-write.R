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
#'   [prcomp()] or [princomp()].
#' @param file A string: the path of the page to write.
#' @param ... Options of [pca_fit()], such as `scale = TRUE`, unless `x` is a fit.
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
    study$colour <- resolve_colour(study$fit, colour, nrow(study$fit$x), substitute(colour), call)
  }
  study$level <- level
  sections <- lapply(report_sections(), run_section, study)
  findings <- unlist(lapply(sections, `[[`, "findings"), use.names = FALSE)
  description <- report_description(study$fit)
  page <- html_page(as_text(title), description, c(scaling_finding(study$fit), findings), sections)
  save_page(page, file, overwrite, call)
  invisible(file)
}

report_description <- function(fit) {
  aside <- display_text(names(fit$details$aside))
  fit$details$aside <- NULL
  c(describe_fit(fit), if (length(aside) > 0L) paste("Set aside:", toString(aside, width = 200)))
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

# The `fit`, its `variables` if the data is at hand, their `retention` or the error that stopped it,
# and the `k` to describe.
report_study <- function(x, data, k, ..., call) {
  given <- is_fit(x)
  if (given) {
    if (...length() > 0L) {
      abort_ferropca("Options of {.fn pca_fit} can't be used, because {.arg x} is already a fit.")
    }
    fit <- as_fit(x)
    k <- if (!is.null(k) || !has_all_components(fit)) resolve_k(fit, k)
  } else {
    formula <- inherits(x, "formula")
    if (!formula && !is.null(data)) {
      abort_ferropca("{.arg data} is only for a formula or a fit, but {.arg x} is the data.")
    }
    if (!formula) {
      data <- if (is.numeric(x) && is.null(dim(x))) as.matrix(x) else x
    }
    fit_with <- function(k) if (formula) pca_fit(x, data, k, ...) else pca_fit(x, k, ...)
    options <- list(...)
    # For these, the number of components changes the components themselves.
    fixed <- !is.null(options[["variance"]]) ||
      isTRUE(options[["robust"]]) ||
      is_iterative(options[["missing"]])
    large <- is_in_memory(data) && !formula && min(dim(data)) > 200L
    fit <- fit_with(
      if (fixed) {
        k
      } else if (large) {
        max(k, 12L)
      }
    )
    k <- if (fixed || !is.null(k)) as.integer(min(k, ncol(fit$rotation)))
  }
  study <- list(fit = fit, variables = fitted_variables(fit, data, call))
  study$retention <- report_retention(fit, study$variables)
  k <- k %||% report_k(fit, study$retention)
  if (k > ncol(fit$rotation) && !given) {
    study$fit <- suppressMessages(fit_with(k))
  }
  placeable <- !is.null(study$variables) && fit$details$centering != "unknown"
  if (placeable && (is.null(fit[["x"]]) || own_rows(fit)$residuals_unknown)) {
    study$fit <- with_training_rows(
      study$fit,
      new_rows_table(fit, data, "data", call),
      call,
      "data"
    )
  }
  study$k <- min(k, ncol(study$fit$rotation))
  study
}

is_in_memory <- function(data) {
  is.data.frame(data) || is.matrix(data) || inherits(data, "Matrix")
}

# The columns of `data` that the fit was made from; NULL if the data is not in memory.
fitted_variables <- function(fit, data, call) {
  if (!is_in_memory(data)) {
    return(NULL)
  }
  table <- new_rows_table(fit, data, "data", call)
  if (!is.null(fit$details$terms)) {
    return(formula_variables(fit$details$terms, data, "data", call))
  }
  if (is.data.frame(data) || !is.null(fit$details$plain_formula)) {
    return(table$values)
  }
  chosen <- table$selection %||% seq_len(ncol(data))
  if (identical(chosen, seq_len(ncol(data)))) data else data[, chosen, drop = FALSE]
}

# Runs a verb that takes data on the variables, treated as the fit treated them. A refusal is
# returned, to be shown in place of the result.
try_on_variables <- function(verb, fit, variables) {
  details <- fit$details
  tryCatch(
    suppressMessages(verb(
      variables,
      center = switch(details$centering, none = FALSE, given = fit$center, TRUE),
      scale = switch(details$scaling, none = FALSE, unit = TRUE, pareto = "pareto", fit$scale),
      missing = "omit",
      na_codes = details$na_codes,
      constant = "drop"
    )),
    ferropca_error = identity
  )
}

report_retention <- function(fit, variables) {
  if (!is.null(variables)) try_on_variables(pca_retain, fit, variables)
}

report_k <- function(fit, retention) {
  if (inherits(retention, "ferropca_retention") && !is.na(retention$k)) {
    return(max(retention$k, 1L))
  }
  short <- sum(pca_variance(fit)$cumulative < 0.8, na.rm = TRUE)
  min(short + 1L, ncol(fit$rotation))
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
