#' Which batch, treatment or covariate goes with which component
#'
#' Measures how much of each component's variance each variable accounts for, whether it is a number
#' or a category, and tests that against chance.
#'
#' @details
#' `r_squared` is near 1 if the variable alone nearly gives the component's scores, and near 0 if
#' the two are unrelated. For a number it is the squared correlation with the scores. For a factor,
#' text or logical variable it is eta squared: the share of the scores' variance that lies between
#' the groups. The p-value is that of a linear regression or a one-way ANOVA (the F test). Numbers
#' that only code groups, such as batches 1 to 5, must be made a factor first.
#'
#' Variables are tested one at a time. So if batch and treatment go together, both will show, and
#' the table can't say which is the cause. The p-values mean nothing for variables that were fitted,
#' since the components are made from them.
#'
#' Each variable uses the rows in which it is not missing. Rows are weighted as in the fit, with the
#' effective sample size in the test, and those that a robust fit left out take no part.
#'
#' @inheritParams pca_variables
#' @param with `NULL` for all the columns that the fit set aside or kept as `supplementary`, but for
#'   those that only label the rows; the names of some of them; or a data frame, matrix or vector
#'   with a value for each row, matched as [pca_input] says.
#' @param object,x A result of `pca_associate()`.
#' @param top A whole number: the most variables to draw. They are those with the largest
#'   `r_squared`.
#' @return A data frame of class `ferropca_association`, with a row for each component and variable:
#'   * `variable`, `component`.
#'   * `r_squared`: from 0 to 1; `NA` for a variable or a component that does not vary.
#'   * `correlation`: `NA` for a category.
#'   * `p_value`, and `p_adjusted`, which allows for the number of tests in the table (the false
#'     discovery rate of Benjamini and Hochberg, 1995).
#'
#'   `autoplot()` and `plot()` draw it as a heat map, of up to 20 components.
#' @family tables of a fit
#' @seealso [pca_groups()] for where each group lies.
#' @examples
#' fit <- pca_fit(mtcars, k = 3, scale = TRUE, select = c("mpg", "disp", "hp", "drat", "wt"))
#' found <- pca_associate(fit, data.frame(gears = factor(mtcars$gear), time = mtcars$qsec))
#' found
#' @examplesIf rlang::is_installed("ggplot2")
#' ggplot2::autoplot(found)
#' @export
pca_associate <- function(fit, with = NULL, ..., k = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  k <- resolve_k(fit, k)
  name <- code_text(substitute(with))
  with_names_in_quotes(with, call)
  rows <- shaping_rows(fit, arg = NULL, call)
  columns <- associated_columns(fit, with, name, own_subjects(fit, call), call)
  structure(
    association_table(fit, rows, columns, k, call),
    class = c("ferropca_association", "data.frame")
  )
}

# A named list of columns, in the order of the `subjects`.
associated_columns <- function(fit, with, name, subjects, call) {
  id <- fit$details$blueprint$id
  if (is.null(with)) {
    aside <- as.list(fit$details$aside)
    columns <- aside[!names(aside) %in% id & !only_labels(aside)]
    if (length(columns) == 0L) {
      abort_ferropca(
        c(
          "The fit kept no columns that describe its rows.",
          i = "Give them as {.arg with}, or list them in {.arg supplementary} when you fit."
        ),
        call = call
      )
    }
  } else if (is.character(with) && is.null(dim(with)) && length(with) < subjects$rows) {
    columns <- aside_columns(fit, with, "with", call)
  } else if (length(dim(with)) == 2L) {
    columns <- as.list(sheet_columns(with, subjects, id, "with", call))
    columns <- columns[!names(columns) %in% id & !only_labels(columns)]
  } else if (is.atomic(with)) {
    columns <- stats::setNames(list(by_row(with, subjects, "with", call)), display_text(name))
  } else {
    abort_argument(with, "`NULL`, names of columns, a data frame or a vector", "with", call)
  }
  columns
}

# Which columns name or count the rows, or are no plain vector, and so can't describe a component.
only_labels <- function(columns) {
  is_label <- function(column) {
    !is.atomic(column) || !is.null(dim(column)) || is_category(column) && are_distinct(column)
  }
  labels <- vapply(columns, is_label, NA)
  indexes <- index_columns(names(columns))
  counts <- function(column) is_variable(column) && is_counter(as.double(column))
  replace(labels, indexes, labels[indexes] | vapply(columns[indexes], counts, NA)) |
    are_written_indices(names(columns))
}
