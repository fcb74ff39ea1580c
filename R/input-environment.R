# Keeping a formula's terms in a fit without the data that its environment holds.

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
    value <- try_or(get(name, owner, inherits = FALSE), function(error) NULL)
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
