#' A table of loadings for a paper
#'
#' Lists the variables under the components that they belong to, with small values left blank, and
#' with the communalities, the variances and any correlations of the components. In R Markdown or
#' Quarto it becomes a formatted table, in HTML, Word or PDF.
#'
#' @details
#' The values are the correlations of the variables with the components, whether or not the fit was
#' scaled. That is what SPSS and psych call loadings, and it differs from `fit$rotation`.
#'
#' After an oblimin or promax rotation the table has the *pattern* instead: how much each component
#' adds to a standardised variable, with the other components held fixed. [pca_variables()] has the
#' correlations then.
#'
#' A variable's communality is the share of its variance that the components describe together.
#'
#' @param x A fit, as for [pca_variance()], or a result of [pca_rotate()]. For `print()`, a table.
#' @param k `NULL` for all of the fit's components, or a whole number of them.
#' @param ... Must be empty; `print()` ignores it.
#' @param cutoff A number from 0 to 1. Values of smaller size are shown as blanks.
#' @param sort `TRUE` to group the variables by the component on which each is largest, largest
#'   first; `FALSE` for the order of the data.
#' @param digits A whole number of decimals to show. There are more if rounding would take a
#'   value under `cutoff`.
#' @param n A whole number: the most variables to print.
#' @return A data frame of class `ferropca_table`, with the columns `variable`, one for each
#'   component, and `communality`. It keeps every value: `cutoff` and `digits` only change how it
#'   is shown. `as.data.frame()` makes it a plain one.
#' @family tables of a fit
#' @examples
#' fit <- pca_fit(mtcars, scale = TRUE)
#' pca_table(fit, k = 2)
#' pca_table(pca_rotate(fit, k = 2, method = "promax", names = c("Size", "Sport")), cutoff = 0.4)
#' @export
pca_table <- function(x, k = NULL, ..., cutoff = 0.3, sort = TRUE, digits = 2) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(x)
  if (!is_number(cutoff) || cutoff < 0 || cutoff > 1) {
    abort_argument(cutoff, "a number from 0 to 1", "cutoff", call)
  }
  check_flag(sort)
  check_count(digits, max = 15)
  k <- if (is_rotated(fit)) all_rotated(fit, k, call) else resolve_k(fit, k)
  if (k == 0L) {
    abort_ferropca("The fit has no components to show.")
  }
  found <- standardised_loadings(fit, k, call)
  values <- cbind(found$values, found$communality)
  labels <- labels_of_components(fit)[seq_len(k)]
  dimnames(values) <- list(labels_of_variables(fit), c(labels, "communality"))
  rows <- if (sort) grouped_rows(found$values) else seq_len(nrow(values))
  table <- labelled_frame(values[rows, , drop = FALSE], "variable")
  attr(table, "details") <- list(
    names = names(table),
    variables = nrow(values),
    variance = variance_table(fit, k),
    correlations = component_correlations(fit),
    title = describe_title(fit),
    cutoff = cutoff,
    digits = digits
  )
  class(table) <- c("ferropca_table", "data.frame")
  table
}

standardised_loadings <- function(fit, k, call) {
  column <- function(table, name) matrix(table[[name]], ncol = k)
  unrotated <- variable_table(unrotated_fit(fit), k, call)
  values <- if (!is.null(component_correlations(fit))) {
    fit$rotation / suppressMessages(variable_spreads(fit))$about_center * sign(fit_scale(fit))
  } else if (is_rotated(fit)) {
    column(suppressMessages(variable_table(fit, k, call)), "correlation")
  } else {
    column(unrotated, "correlation")
  }
  list(values = values, communality = pmin(rowSums(column(unrotated, "cos2")), 1))
}

# NULL once the table's columns are no longer those that `pca_table()` made.
table_details <- function(table) {
  details <- attr(table, "details")
  if (identical(details$names, names(table)) && all(vapply(table[-1L], is.double, NA))) details
}

#' @export
as.data.frame.ferropca_table <- function(x, ...) {
  attr(x, "details") <- NULL
  class(x) <- "data.frame"
  x
}

#' @rdname pca_table
#' @export
print.ferropca_table <- function(x, ..., digits = NULL, n = 100) {
  details <- table_details(x)
  if (is.null(details)) {
    print(as.data.frame(x), digits = digits, ...)
    return(invisible(x))
  }
  check_count(digits, max = 15, null = TRUE)
  check_count(n)
  details$digits <- digits %||% details$digits
  rows <- seq_len(min(nrow(x), n))
  cells <- table_cells_shown(frame_rows(x, rows), details)
  dimnames(cells) <- lapply(dimnames(cells), printed_names)
  writeLines(c(strwrap(table_caption(x, details)), ""))
  print(cells, quote = FALSE, right = TRUE)
  print_omitted(c(nrow(x) - length(rows), 0), "print with a larger `n`")
  invisible(x)
}

#' @exportS3Method knitr::knit_print
# nolint next: object_name_linter.
knit_print.ferropca_table <- function(x, ...) {
  details <- table_details(x)
  if (is.null(details)) {
    return(knitr::knit_print(as.data.frame(x), ...))
  }
  cells <- labelled_frame(table_cells_shown(x, details), "Variable")
  knit_cells(cells, table_caption(x, details))
}

table_caption <- function(table, details) {
  paste0(
    c(
      details$title,
      if (is.null(details$correlations)) {
        "Loadings are correlations with the components"
      } else {
        "Loadings are the pattern: weights of the components in each standardised variable"
      },
      if (details$cutoff > 0) paste("Sizes under", format(details$cutoff), "are left blank"),
      if (nrow(table) < details$variables) {
        paste("Showing", format_count(nrow(table)), "of the variables")
      }
    ),
    ".",
    collapse = " "
  )
}

# A character matrix of the variables, and under them the variances and any correlations.
table_cells_shown <- function(table, details) {
  fixed <- function(x) replace(format_fixed(x, details$digits), is.na(x), "NA")
  labels <- details$names[-c(1L, length(details$names))]
  k <- length(labels)
  loadings <- matrix(unlist(.subset(table, seq_len(k) + 1L), use.names = FALSE), ncol = k)
  small <- function(x) abs(x) < details$cutoff
  shown <- format_fixed(replace(loadings, which(small(loadings)), NA), details$digits, small)
  body <- replace(shown, is.na(loadings), "NA")
  variance <- details$variance
  plain <- all(variance$variance < 1e6) && max(variance$variance) >= 0.1
  under <- rbind(
    "",
    "Variance" = if (plain) fixed(variance$variance) else format_significant(variance$variance),
    "Share of variance" = if (!anyNA(variance$proportion)) format_percent(variance$proportion),
    "Cumulative share" = if (!anyNA(variance$proportion)) format_percent(variance$cumulative)
  )
  if (!is.null(details$correlations)) {
    lower <- replace(fixed(details$correlations), upper.tri(details$correlations), "")
    under <- rbind(under, "", "Correlations" = "", lower)
  }
  cells <- rbind(cbind(matrix(body, ncol = k), fixed(table[[k + 2L]])), cbind(under, ""))
  dimnames(cells) <- list(c(as.character(table[[1L]]), rownames(under)), c(labels, "Communality"))
  cells
}
