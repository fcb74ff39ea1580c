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
  labels <- which(rowSums(factors) > 0 & !vapply(frame, is_variable, NA))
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
    # Labels that the formula does not mention can still colour a plot.
    extra <- (names(data) %in% id | !vapply(data, is_variable, NA)) &
      !names(data) %in% names(result$aside)
    result$aside <- new_aside(c(result$aside, .subset(data, extra)), nrow(data))
    result$id <- id
    if (length(id) > 0L) result$table$row_names <- row_labels(data, id)
  }
  result$terms <- detach_terms(numeric_terms(frame), names(data), nrow(frame))
  result
}

# A model frame's terms, less what was removed or set aside, so that new rows need not have it.
numeric_terms <- function(frame) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  numeric <- colSums(factors[!vapply(frame, is_variable, NA), , drop = FALSE]) == 0
  if (all(rowSums(factors[, numeric, drop = FALSE]) > 0)) {
    return(terms)
  }
  kept <- stats::terms(stats::reformulate(colnames(factors)[numeric], env = environment(terms)))
  variables <- match(rownames(attr(kept, "factors")), rownames(factors))
  attr(kept, "predvars") <- attr(terms, "predvars")[c(1L, variables + 1L)]
  kept
}

# Cuts terms loose from the environment of their formula, which may hold the data. They keep only
# the functions and constants that they use, and note which variables new rows must bring.
detach_terms <- function(terms, data_names, rows) {
  expression <- attr(terms, "predvars") %||% attr(terms, "variables")
  home <- environment(terms) %||% baseenv()
  others <- setdiff(all.vars(expression), data_names)
  is_data <- function(value) !is.function(value) && rows > 1L && NROW(value) == rows
  found <- lapply(others, get0, envir = home)
  constants <- others[!vapply(found, is_data, NA)]
  # A term must get its rows from somewhere, as `parts$a` and `x[1:50, 1]` do from what they name.
  objects <- others[!vapply(found, function(value) is.null(value) || is.function(value), NA)]
  mentions <- if (length(constants) > 0L) lapply(as.list(expression)[-1L], all.vars)
  sources <- unlist(Filter(function(names) all(names %in% constants), mentions))
  constants <- setdiff(constants, intersect(sources, objects))
  attr(terms, "required") <- setdiff(all.vars(expression), constants)
  used <- setdiff(all.names(expression), all.vars(expression))
  environment(terms) <- lean_environment(c(used, constants), home)
  terms
}

# A copy of the bindings of `names` that are local to `home` or global, with closures treated alike.
lean_environment <- function(names, home, seen = list()) {
  top <- topenv(home)
  lean <- new.env(parent = top)
  for (name in unique(names)) {
    owner <- home
    while (
      !identical(owner, top) &&
        !identical(owner, emptyenv()) &&
        !exists(name, owner, inherits = FALSE)
    ) {
      owner <- parent.env(owner)
    }
    if (identical(owner, emptyenv()) || identical(owner, top) && !identical(top, globalenv())) {
      next
    }
    value <- tryCatch(get(name, owner, inherits = FALSE), error = function(error) NULL)
    if (is.function(value) && !is.primitive(value) && !isNamespace(environment(value))) {
      if (any(vapply(seen, identical, NA, value))) {
        next
      }
      value <- lean_function(value, name, seen)
    }
    if (!is.null(value)) assign(name, value, lean)
  }
  lean
}

lean_function <- function(closure, name, seen) {
  mentioned <- unlist(lapply(c(body(closure), as.list(formals(closure))), all.names))
  assigned <- assigned_names(body(closure))
  free <- setdiff(mentioned, c(names(formals(closure)), assigned))
  lean <- utils::removeSource(closure)
  environment(lean) <- lean_environment(free, environment(closure), c(seen, closure))
  # It may call itself.
  if (name %in% free) {
    assign(name, lean, environment(lean))
  }
  lean
}

# Names that a function's body first sets and only then reads, so that they are its own.
assigned_names <- function(body) {
  statements <- if (rlang::is_call(body, "{")) as.list(body)[-1L] else list(body)
  own <- read <- character()
  for (statement in statements) {
    assigns <- rlang::is_call(statement, c("<-", "=")) && is.name(statement[[2L]])
    read <- c(read, all.names(if (assigns) statement[[3L]] else statement))
    if (assigns) own <- c(own, setdiff(as.character(statement[[2L]]), read))
  }
  own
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
