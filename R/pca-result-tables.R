#' Results as tables, for knitr and others
#'
#' Most functions return plain data frames, which `knitr::kable()` and table packages take as they
#' are. Results that are lists have an `as.data.frame()` method for their main table, so
#' `knitr::kable()` takes those too.
#'
#' @details
#' | Result of | Table |
#' |---|---|
#' | `summary()` of a fit | that of [pca_variance()] |
#' | [pca_retain()] | each `rule`, its `k`, and any `note` |
#' | [pca_suitability()] | each `variable` and its `msa` |
#' | [pca_rotate()] | each `variable` and its loadings |
#' | [pca_bootstrap()] | its `loadings` |
#' | [pca_validate()] | the confusion table by `observed` class, or the error at each `k` |
#' | `summary()` of [pca_regress()] | its `table` |
#'
#' In an R Markdown or Quarto chunk, `summary(fit)` becomes a formatted table by itself;
#' `print(summary(fit))` gives the console's text instead.
#'
#' @param x One of those results.
#' @param ... Ignored.
#' @return A plain data frame.
#' @family bridges to other packages
#' @examples
#' as.data.frame(pca_suitability(USArrests))
#' @examplesIf rlang::is_installed("knitr")
#' fit <- pca_fit(USArrests, scale = TRUE)
#' knitr::kable(pca_variance(fit), digits = 3)
#' knitr::kable(pca_rotate(fit, k = 2), digits = 2)
#' @name ferropca-tables
NULL

#' @rdname ferropca-tables
#' @export
as.data.frame.summary.ferropca <- function(x, ...) {
  variance_table(as_fit(x), ncol(x$rotation))
}

#' @rdname ferropca-tables
#' @export
as.data.frame.ferropca_retention <- function(x, ...) {
  notes <- unname(x$details$notes[x$rules$rule])
  new_frame(rule = x$rules$rule, k = x$rules$k, note = replace(notes, is.na(notes), ""))
}

#' @rdname ferropca-tables
#' @export
as.data.frame.ferropca_suitability <- function(x, ...) {
  labelled_frame(cbind(msa = x$msa), "variable")
}

#' @rdname ferropca-tables
#' @export
as.data.frame.ferropca_rotation <- function(x, ...) {
  labelled_frame(x$loadings, "variable")
}

#' @rdname ferropca-tables
#' @export
as.data.frame.ferropca_bootstrap <- function(x, ...) {
  x$loadings
}

#' @rdname ferropca-tables
#' @export
as.data.frame.ferropca_validation <- function(x, ...) {
  if (is.null(x$confusion)) x$rmse else labelled_frame(x$confusion, "observed")
}

#' @rdname ferropca-tables
#' @export
as.data.frame.summary.ferropca_regress <- function(x, ...) {
  x$table
}

# A matrix as a data frame, whose first column, `name`, holds the row names. They may repeat.
labelled_frame <- function(values, name) {
  labels <- names_or_numbers(rownames(values), nrow(values))
  as_frame(c(stats::setNames(list(labels), name), matrix_columns(values)))
}

#' @exportS3Method knitr::knit_print
# nolint next: object_name_linter.
knit_print.summary.ferropca <- function(x, ...) {
  table <- as.data.frame(x)
  cells <- new_frame(
    "Component" = labels_of_components(x),
    "Standard deviation" = format(table$sdev, digits = 3L),
    "Variance" = format(table$variance, digits = 3L),
    "Proportion" = format_percent(table$proportion),
    "Cumulative" = format_percent(table$cumulative)
  )
  knit_cells(cells, paste("PCA of", describe_size(x)))
}

# Knits a data frame of text, whose first column labels the rows. Names from the data stay text.
knit_cells <- function(cells, caption) {
  format <- switch(
    knitr::opts_knit$get("out.format") %||% "markdown",
    latex = ,
    sweave = ,
    listings = "latex",
    html = "html",
    "pipe"
  )
  # In the other formats kable() escapes the cells itself.
  escape <- function(text) {
    text <- display_text(text, 1000L)
    if (format == "pipe") escape_markdown(text) else text
  }
  cells[[1L]] <- escape(cells[[1L]])
  knitr::knit_print(knitr::kable(
    cells,
    format,
    row.names = FALSE,
    col.names = escape(names(cells)),
    align = c("l", rep("r", length(cells) - 1L)),
    caption = caption
  ))
}

# A backslash won't do, as R Markdown reads `\(` as mathematics. Only quotes need one, because
# Pandoc curls even their character references.
escape_markdown <- function(text) {
  marks <- gregexpr("[!#-+/:-@[-`{-~]|(?<=[-.])[-.]", text, perl = TRUE)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    ifelse(found == "'", "\\'", sprintf("&#%d;", vapply(found, utf8ToInt, 0L)))
  })
  gsub('"', '\\"', text, fixed = TRUE)
}
