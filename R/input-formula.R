# Variables from a formula.

check_one_sided <- function(formula, call) {
  if (length(formula) != 2L) {
    abort_ferropca(
      c("The formula must have no response.", i = "Write it as {.code ~ a + b}."),
      call = call
    )
  }
}

# Gives an error from R's formula machinery our class and the user's call.
with_formula_errors <- function(expression, call) {
  withCallingHandlers(expression, error = function(error) {
    if (!inherits(error, "ferropca_error")) {
      abort_ferropca("Can't evaluate the formula.", parent = error, call = call)
    }
  })
}

# The columns that a model frame's terms stand for, as a data frame. Plain terms are not copied.
term_columns <- function(frame) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  if (length(factors) == 0L) {
    return(frame_columns(frame, integer()))
  }
  if (all(attr(terms, "order") == 1L)) {
    used <- match(colnames(factors), rownames(factors))
    if (!any(vapply(.subset(frame, used), is.matrix, NA))) {
      return(frame_columns(frame, used))
    }
  }
  # Labels are passed on as they are, so that they can be set aside or refused by name.
  labels <- which(rowSums(factors) > 0 & !are_variables(frame))
  numeric_terms <- colSums(factors[labels, , drop = FALSE]) == 0
  if (any(attr(terms, "order")[!numeric_terms] > 1L)) {
    abort_ferropca(
      "An interaction needs numeric columns, unlike {quote_names(names(frame), labels)}.",
      call = NULL
    )
  }
  numbers <- frame
  numbers[labels] <- 0
  numbers[] <- lapply(numbers, function(column) if (is.logical(column)) column + 0 else column)
  attr(terms, "intercept") <- 0L
  design <- stats::model.matrix(terms, numbers)
  kept <- which(numeric_terms[attr(design, "assign")])
  rownames(design) <- NULL
  columns <- stats::setNames(lapply(kept, function(j) design[, j]), colnames(design)[kept])
  structure(
    c(columns, .subset(frame, labels)),
    row.names = .row_names_info(frame, 0L),
    class = "data.frame"
  )
}

as_formula_data <- function(data, arg, call) {
  if (is.matrix(data)) {
    return(as.data.frame(data))
  }
  if (!is.list(data) && !is.environment(data) && !is.null(data)) {
    abort_argument(data, "a data frame", arg, call)
  }
  data
}

# As `split_variables()`, for the terms of a formula. Adds `terms`, or leaves it out for `~ .`.
split_formula <- function(formula, data, id = NULL, reserved = NULL, call = caller_env()) {
  check_one_sided(formula, call)
  if (identical(formula[[2L]], quote(.)) && (is.data.frame(data) || is.matrix(data))) {
    return(split_variables(data, id, reserved, "data", call))
  }
  data <- as_formula_data(data, "data", call)
  id <- names(data)[locate_columns(id, names(data), length(data), "id", call)]
  offered <- if (is.data.frame(data)) {
    frame_columns(data, !names(data) %in% c(id, reserved))
  } else {
    data
  }
  frame <- with_formula_errors(
    stats::model.frame(
      stats::terms(formula, data = offered, simplify = TRUE),
      data,
      na.action = stats::na.pass
    ),
    call
  )
  columns <- term_columns(frame)
  columns <- frame_columns(columns, !names(columns) %in% id)
  result <- split_variables(columns, arg = "data", call = call)
  if (is.data.frame(data) && nrow(data) == nrow(frame)) {
    result <- with_unmentioned_labels(result, data, id)
  }
  result$terms <- detach_terms(numeric_terms(frame), names(data), nrow(frame))
  result
}

# Labels that the formula does not mention can still colour a plot.
with_unmentioned_labels <- function(result, data, id) {
  extra <- (names(data) %in% id | !are_variables(data)) & !names(data) %in% names(result$aside)
  result$aside <- new_aside(c(result$aside, .subset(data, extra)), .row_names_info(data, 2L))
  result$id <- id
  if (length(id) > 0L) {
    result$table$row_names <- row_labels(data, id)
  }
  result
}

# As `split_formula()` but without `terms`, for one that only adds and removes the columns of a data
# frame; NULL for any other. R's terms take time and memory in the square of their number.
split_plain_formula <- function(formula, data, id, reserved, call) {
  names <- if (inherits(data, "data.frame") && length(formula) == 2L) names(data)
  if (is.null(names) || anyDuplicated(names) > 0L || identical(formula[[2L]], quote(.))) {
    return(NULL)
  }
  id <- names[locate_columns(id, names, length(names), "id", call)]
  positions <- plain_columns(formula[[2L]], names, which(!names %in% c(id, reserved)))
  columns <- frame_columns(data, positions[!names[positions] %in% id])
  unusual <- engine_unusual_columns(columns, .row_names_info(data, 2L))
  is_flat <- function(column) is.atomic(column) && is.null(dim(column))
  if (length(columns) > 0L && all(vapply(.subset(columns, unusual), is_flat, NA))) {
    result <- split_variables(with_row_numbers(columns), arg = "data", call = call)
    c(with_unmentioned_labels(result, data, id), plain_formula = TRUE)
  }
}

# As in a model frame, rows without names are named by their numbers.
with_row_numbers <- function(frame) {
  rows <- .row_names_info(frame)
  if (rows < 0L) {
    # nolint next: object_name_linter. R's own name.
    attr(frame, "row.names") <- c(NA, -rows)
  }
  frame
}

# As `formula_variables()`, for a fit of such a formula, which has these variables.
plain_formula_variables <- function(names, newdata, arg, call) {
  newdata <- as_formula_data(newdata, arg, call)
  positions <- match_names(names, names(newdata), arg, call)
  if (is.data.frame(newdata)) {
    return(with_row_numbers(frame_columns(newdata, positions)))
  }
  columns <- if (is.environment(newdata)) mget(names, newdata) else newdata[positions]
  with_row_numbers(with_formula_errors(list2DF(columns), call))
}

# The positions in `names` that a sum such as `a + . - b` stands for, or none if it is not that.
plain_columns <- function(sum, names, dot) {
  words <- all.names(sum)
  # A sum with no brackets lists its signs first, from the last, and then its terms.
  count <- length(words) %/% 2L
  signs <- c("+", rev(words[seq_len(count)]))
  terms <- words[seq.int(count + 1L, length.out = count + 1L)]
  positions <- match(terms, c(".", names)) - 1L
  if (anyNA(positions) || !all(signs == "+" | signs == "-") || !is_chain(sum, count)) {
    return(integer())
  }
  added <- signs == "+"
  if (any(positions == 0L)) {
    added <- rep.int(added, ifelse(positions == 0L, length(dot), 1L))
    positions <- unlist(replace(as.list(positions), positions == 0L, list(dot)))
  }
  last_removed <- integer(length(names))
  last_removed[positions[!added]] <- which(!added)
  unique(positions[seq_along(positions) > last_removed[positions]])
}

# Whether `count` binary operators join bare names, from left to right.
is_chain <- function(sum, count) {
  for (link in seq_len(count)) {
    if (length(sum) != 3L || !is.name(sum[[3L]])) {
      return(FALSE)
    }
    sum <- sum[[2L]]
  }
  is.name(sum)
}

# A model frame's terms, less what was removed or set aside, so that new rows need not have it.
numeric_terms <- function(frame) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  numeric <- colSums(factors[!are_variables(frame), , drop = FALSE]) == 0
  if (all(rowSums(factors[, numeric, drop = FALSE]) > 0)) {
    return(terms)
  }
  kept <- stats::terms(stats::reformulate(colnames(factors)[numeric], env = environment(terms)))
  variables <- match(rownames(attr(kept, "factors")), rownames(factors))
  attr(kept, "predvars") <- attr(terms, "predvars")[c(1L, variables + 1L)]
  kept
}

# A fit's terms, applied to new rows.
formula_variables <- function(terms, newdata, arg, call) {
  newdata <- as_formula_data(newdata, arg, call)
  required <- attr(terms, "required")
  positions <- match_names(required, names(newdata), arg, call)
  if (is.data.frame(newdata)) {
    newdata <- frame_columns(newdata, positions)
  }
  term_columns(with_formula_errors(
    stats::model.frame(terms, newdata, na.action = stats::na.pass),
    call
  ))
}
