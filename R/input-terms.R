# Formulas that compute, through R's terms.

# The objects that these `names` stand for, ready for R to compute with: columns of the source, or
# else what is found from `home`.
formula_values <- function(names, source, home, na_codes) {
  positions <- match(names, source$names)
  found <- lapply(stats::setNames(nm = names[is.na(positions)]), get0, envir = home)
  values <- c(
    if (!all(is.na(positions))) source$columns(positions[!is.na(positions)]),
    Filter(function(value) is_variable(value) && length(value) > 1L, found)
  )
  lapply(values, function(value) if (is_variable(value)) decode_gaps(value, na_codes) else value)
}

# Evaluates a one-sided formula, whose dot stands for the columns at `offered`. Returns the `source`
# of its terms, and the `recipe` that makes them again from new rows. With `code`, categories that
# the formula names are coded as by `lm()`; any others pass through, to be set aside.
evaluate_terms <- function(formula, source, offered, options, code, call) {
  named <- all.vars(formula)
  dot <- if ("." %in% named) source$names[offered]
  check_terms_readable(formula, source, dot, options, call)
  home <- environment(formula) %||% baseenv()
  values <- formula_values(union(setdiff(named, "."), dot), source, home, options$na_codes)
  header <- if (length(dot) > 0L) as_frame(values[dot], 0L)
  terms <- withCallingHandlers(
    stats::terms(formula, data = header, simplify = TRUE),
    # R warns about its own bookkeeping when a formula has a dot and a column that it leaves out.
    warning = function(warning) {
      if (grepl("EncodeVars", conditionMessage(warning), fixed = TRUE)) {
        invokeRestart("muffleWarning")
      }
    }
  )
  check_terms_usable(terms, code, call)
  check_terms_computable(terms, names(values), home, call)
  frame <- stats::model.frame(terms, values, na.action = stats::na.pass, drop.unused.levels = TRUE)
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  other <- !are_variables(frame, nrow(frame)) & rowSums(factors) > 0
  passed <- other & (!code | names(frame) %in% setdiff(dot, named))
  kept <- colSums(factors[passed, , drop = FALSE]) == 0
  if (any(attr(terms, "order")[!kept] > 1L)) {
    abort_ferropca(
      "An interaction needs numeric columns, unlike {quote_names(names(frame), which(passed))}.",
      call = call
    )
  }
  check_text_columns(.subset(frame, other & !passed), call, advice = NULL)
  columns <- .subset(frame, passed)
  recipe <- NULL
  if (any(kept)) {
    terms <- keep_terms(terms, kept)
    coded <- Filter(is_category, .subset(frame, other & !passed))
    recipe <- list(
      terms = detach_terms(terms, source$names, nrow(frame)),
      levels = lapply(coded, function(column) unshared(levels(as.factor(column))))
    )
    recipe$matrix <- describe_sole_matrix(values[attr(recipe$terms, "required")], nrow(frame))
    recipe$dotted <- terms_of_matrices(frame, values)
    design <- term_columns(with_dots(frame, recipe$dotted), terms, recipe$levels)
    recipe$contrasts <- attr(design, "contrasts")
    columns <- c(design, columns)
  }
  list(source = term_source(columns, nrow(frame), source), recipe = recipe)
}

# The columns of a model frame that are made from a matrix among the `values`. Their variables are
# named as those of a matrix column are, `NIR.a`. Others, such as `poly(a, 2)1`, are as in `lm()`.
terms_of_matrices <- function(frame, values) {
  matrices <- names(Filter(is.matrix, values))
  code <- as.list(attr(attr(frame, "terms"), "variables"))[-1L]
  names(frame)[vapply(code, function(term) any(all.vars(term) %in% matrices), NA)]
}

with_dots <- function(frame, dotted) {
  for (name in intersect(dotted, names(frame))) {
    column <- frame[[name]]
    if (is.matrix(column) && ncol(column) > 1L) {
      colnames(column) <- paste0(".", colnames(column) %||% seq_len(ncol(column)))
      frame[[name]] <- column
    }
  }
  frame
}

# R's own errors for these name no fix. `known` are the names of the objects that were found.
check_terms_computable <- function(terms, known, home, call) {
  if ("." %in% setdiff(all.vars(attr(terms, "variables")), known) && !exists(".", home)) {
    abort_ferropca(
      c(
        "The formula can't have its dot inside a function.",
        i = "Transform those columns in the data first, or write out a term for each."
      ),
      call = call
    )
  }
  for (name in setdiff(attr(terms, "term.labels"), known)) {
    if (inherits(get0(name, home), c("Matrix", "DelayedMatrix", "ferropca_bed"))) {
      abort_ferropca(
        c(
          "The formula can't have {quote_names(name)} as a term, because it is no plain matrix.",
          i = "Give it as {.arg data}, and write {.code .} in its place."
        ),
        call = call
      )
    }
  }
}

check_terms_readable <- function(formula, source, dot, options, call) {
  if (!is.null(options$na_codes) && any(c("$", "[[", "@") %in% all.names(formula))) {
    abort_ferropca(
      c(
        "Can't apply {.arg na_codes} to columns that the formula extracts from an object.",
        i = "Give that object as {.arg data}, and use the names of its columns."
      ),
      call = call
    )
  }
  if (isTRUE(source$sparse) && length(dot) > 0L) {
    abort_ferropca(
      "On sparse data a formula with a dot can only add and remove columns.",
      call = call
    )
  }
}

check_terms_usable <- function(terms, model, call) {
  fault <- if (!is.null(attr(terms, "offset"))) {
    "have an offset"
  } else if (model && attr(terms, "intercept") == 0L) {
    "remove the intercept"
  } else if (length(attr(terms, "term.labels")) == 0L) {
    if (model) "be without predictors" else "be without variables"
  }
  if (!is.null(fault)) {
    abort_ferropca("The formula can't {fault}.", call = call)
  }
}

# Only the `kept` terms and what they use, so that new rows need not have the rest. Making the terms
# again could reorder the parts of an interaction's name.
keep_terms <- function(terms, kept) {
  old <- attributes(terms)
  used <- rowSums(old$factors[, kept, drop = FALSE]) > 0
  structure(
    terms,
    variables = old$variables[c(TRUE, used)],
    predvars = old$predvars[c(TRUE, used)],
    factors = old$factors[used, kept, drop = FALSE],
    term.labels = old$term.labels[kept],
    order = old$order[kept],
    required = intersect(old$required, all.vars(old$predvars[c(TRUE, used)]))
  )
}

# The `recipe` without the terms that are just these columns.
without_terms <- function(recipe, names) {
  if (length(recipe) > 0L && length(names) > 0L) {
    labels <- without_backticks(attr(recipe$terms, "term.labels"))
    recipe$terms <- keep_terms(recipe$terms, !labels %in% names)
  }
  recipe
}

# The list of columns that `terms` stand for in a model frame. Plain terms are not copied.
term_columns <- function(frame, terms = attr(frame, "terms"), levels = NULL, contrasts = NULL) {
  factors <- attr(terms, "factors")
  evaluated <- rownames(attr(attr(frame, "terms"), "factors"))
  columns <- .subset(frame, match(rownames(factors), evaluated))
  numeric <- are_variables(columns, nrow(frame))
  used <- match(colnames(factors), rownames(factors))
  if (!anyNA(used) && all(numeric[used]) && length(levels) == 0L) {
    return(columns[used])
  }
  columns[numeric] <- lapply(columns[numeric], function(column) {
    unclass(decode_gaps(column, NULL)) + 0
  })
  for (name in names(levels)) {
    if (!identical(levels(columns[[name]]), levels[[name]])) {
      columns[[name]] <- factor(as.character(columns[[name]]), levels[[name]])
    }
  }
  attr(terms, "intercept") <- 1L
  frame <- structure(as_frame(columns, nrow(frame)), terms = terms)
  design <- stats::model.matrix(terms, frame, contrasts.arg = contrasts)
  rownames(design) <- NULL
  columns <- matrix_columns(design, without_backticks(colnames(design)))[-1L]
  structure(columns, contrasts = attr(design, "contrasts"))
}

# R's terms quote an odd name. A variable has the same name whatever else is in the formula.
without_backticks <- function(names) {
  sub("^`([^`]*)`([^:]*)$", "\\1\\2", names)
}

# The rows are those of the data, unless the terms came from elsewhere.
term_source <- function(columns, rows, data) {
  list_source(columns, rows, if (isTRUE(data$rows == rows)) data$row_names, separator = "")
}

# The source of a blueprint's terms in new rows.
reapply_terms <- function(blueprint, source, arg, call) {
  terms <- blueprint$terms
  required <- attr(terms, "required")
  values <- formula_values(required, source, emptyenv(), blueprint$na_codes)
  frame <- stats::model.frame(terms, values, na.action = stats::na.pass)
  for (name in names(blueprint$levels)) {
    known <- blueprint$levels[[name]]
    unseen <- setdiff(as.character(frame[[name]]), c(known, NA))
    if (length(unseen) > 0L) {
      abort_ferropca(
        c(
          "{quote_names(name)} has {length(unseen)} level{?s} in {.arg {arg}} that the model has
           not seen: {quote_names(unseen)}.",
          i = "It knows {quote_names(known)}."
        ),
        call = call
      )
    }
  }
  uncoded <- vapply(frame, is_category, NA) & !names(frame) %in% names(blueprint$levels)
  if (any(uncoded)) {
    refuse_non_numeric(.subset(frame, uncoded), arg, call)
  }
  frame <- with_dots(frame, blueprint$dotted)
  columns <- term_columns(frame, terms, blueprint$levels, blueprint$contrasts)
  term_source(columns, nrow(frame), source)
}

# A blueprint's `matrix`, if this named list holds one matrix of that many rows and nothing else.
describe_sole_matrix <- function(values, rows) {
  if (length(values) == 1L && is.matrix(values[[1L]]) && nrow(values[[1L]]) == rows) {
    unshared(list(
      name = names(values),
      width = ncol(values[[1L]]),
      columns = colnames(values[[1L]])
    ))
  }
}
