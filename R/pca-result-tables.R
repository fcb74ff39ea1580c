#' Results as tables, for knitr and others
#'
#' Most verbs return plain data frames, which `knitr::kable()` and other table packages take as they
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
  notes <- as.character(unlist(x$details$notes)[x$rules$rule])
  new_frame(rule = x$rules$rule, k = x$rules$k, note = fill_blank(notes, nrow(x$rules)))
}

fill_blank <- function(text, count) {
  text <- text[seq_len(count)]
  replace(text, is.na(text), "")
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
  columns <- lapply(seq_len(ncol(values)), function(j) as.vector(values[, j]))
  as_frame(stats::setNames(c(list(labels), columns), c(name, colnames(values))))
}

# No name from the data is in this table, so none can be read as Markdown.
#' @exportS3Method knitr::knit_print
# nolint next: object_name_linter.
knit_print.summary.ferropca <- function(x, ...) {
  table <- as.data.frame(x)
  cells <- new_frame(
    "Component" = component_names(nrow(table)),
    "Standard deviation" = format(table$sdev, digits = 3L),
    "Variance" = format(table$variance, digits = 3L),
    "Proportion" = format_percent(table$proportion),
    "Cumulative" = format_percent(table$cumulative)
  )
  knitr::knit_print(knitr::kable(
    cells,
    align = "lrrrr",
    caption = paste("PCA of", describe_size(x))
  ))
}
