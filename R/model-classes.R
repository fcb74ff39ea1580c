# What the classifiers share: classes, their sizes and their errors.

# A factor in which every level has rows.
as_classes <- function(values, table, call) {
  fractional <- is.double(values) && any(values != trunc(values), na.rm = TRUE)
  if (!is.atomic(values) || NCOL(values) != 1L || fractional) {
    abort_ferropca(
      c(
        "The response must be one column of classes, not {describe_value(values)}.",
        i = if (fractional) "For a measured response, use {.fn pca_regress}."
      ),
      call = call
    )
  }
  plain <- is.factor(values) && !anyNA(levels(values)) && all(class_counts(values) > 0L)
  classes <- if (plain) values else factor(values, exclude = c(NA, if (is.double(values)) NaN))
  codes <- as.integer(classes)
  if (anyNA(codes)) {
    abort_response_gap(table, which.max(is.na(codes)), call)
  }
  new_classes(codes, levels(classes))
}

new_classes <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

class_counts <- function(classes) {
  stats::setNames(tabulate(classes, nlevels(classes)), levels(classes))
}

# One value for each class, in their order.
by_class <- function(values, levels, arg, call) {
  if (
    length(values) != length(levels) || !(is.null(names(values)) || all(levels %in% names(values)))
  ) {
    abort_ferropca(
      "{.arg {arg}} must have one value for each class: {quote_names(levels)}.",
      call = call
    )
  }
  order <- if (is.null(names(values))) seq_along(levels) else match(levels, names(values))
  stats::setNames(as.vector(values)[order], levels)
}

# `counts` are the rows that each class has, `left` the fewest that a fit will have, and `needed`
# the fewest that it can do with on `size` dimensions, which are `unit`s.
check_class_sizes <- function(counts, left, needed, method, size, unit, call) {
  short <- left - needed
  class <- which.min(short)
  if (short[class] >= 0) {
    return(invisible())
  }
  size <- rep_len(size, length(counts))[class]
  most <- if (method == "lda") 0 else size + short[class]
  abort_ferropca(
    c(
      "Class {quote_names(names(counts), class)} is too small for {toupper(method)} on
       {count_of(size, unit)}.",
      x = if (left[class] == counts[class]) {
        "It has {count_of(counts[class], 'row')}, and needs {counts[class] - short[class]}."
      } else {
        "It has {count_of(counts[class], 'row')}, and needs {counts[class] - short[class]} so that
         {left[class] - short[class]} remain{?s/} in every fold."
      },
      i = if (most >= 1) {
        "Fit the model with {.code k = {most}}{if (most > 1) ' or less' else ''}."
      } else {
        "Leave the class out, or merge it with another."
      }
    ),
    class = "ferropca_small_class",
    call = call
  )
}

describe_classifier <- function(model) {
  if (model$method == "simca") {
    return(paste("SIMCA, accepting", format_level(model$level), "of each class"))
  }
  basis <- if (is.null(model$pca)) "the predictors" else describe_components(model$pca)
  paste(toupper(model$method), "on", basis)
}

# A row of a class that the model lacks is rightly given none. Rows without a class do not count.
count_errors <- function(observed, predicted) {
  given <- as.integer(predicted)
  wanted <- as.integer(observed)
  right <- sum(given == wanted, na.rm = TRUE) +
    sum(wanted[is.na(given)] > nlevels(predicted), na.rm = TRUE)
  sum(!is.na(wanted)) - right
}

describe_errors <- function(observed, predicted) {
  wrong <- count_errors(observed, predicted)
  rows <- sum(!is.na(observed))
  paste0(format_count(wrong), " of ", format_count(rows), " (", format_percent(wrong / rows), ")")
}
