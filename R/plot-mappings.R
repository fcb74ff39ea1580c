# From the user's `colour`, `shape` and `label` to a value for each row.

# As `own_subjects()`, for the rows of `newdata`.
new_subjects <- function(fit, newdata, rows, row_names) {
  aside <- if (is.data.frame(newdata)) newdata
  list(rows = rows, row_names = row_names, aside = aside, id = fit$details$blueprint$id)
}

# One value for each of the `subjects`: a set-aside column that `x` names, or `x` itself.
row_values <- function(subjects, x, arg, call) {
  aside <- subjects$aside
  rows <- subjects$rows
  if (rlang::is_string(x) && x %in% names(aside)) {
    x <- aside[[x]]
  } else if (rlang::is_string(x) && rows > 1L && "aside" %in% names(subjects)) {
    abort_ferropca(
      c(
        "{.arg {arg}} names {quote_names(x)}, which is not a column that the fit set aside.",
        i = if (length(aside) > 0L) "It has {quote_names(names(aside))}.",
        i = "Or give a vector with one value for each row."
      ),
      call = call
    )
  }
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  usable <- is.atomic(x) && !is.complex(x) && !is.raw(x) && length(x) == NROW(x)
  if (!usable || length(x) != rows && is.null(names_in_common(names(x), subjects))) {
    named <- if ("aside" %in% names(subjects)) "a column's name, or "
    expected <- paste0(named, "a vector of ", count_of(rows, "value"))
    abort_argument(x, expected, arg, call)
  }
  x <- by_row(x, subjects, arg, call)
  unname(
    if (is_variable(x)) {
      c(plain_values(x, in_r = TRUE))
    } else if (is.array(x)) {
      c(x)
    } else {
      x
    }
  )
}

# The argument `value`, whose `code` may use set-aside columns by their bare names. An object of the
# user's own comes first.
column_or_value <- function(subjects, value, code) {
  used <- all.vars(code)
  if (length(used) == 0L || !all(used %in% names(subjects$aside))) {
    return(value)
  }
  found <- tryCatch(list(value), error = function(error) NULL)
  if (!is.null(found) && !is.function(found[[1L]])) {
    found[[1L]]
  } else if (is.name(code)) {
    used
  } else {
    eval(code, as.list(subjects$aside)[used], globalenv())
  }
}

# How to colour rows: as from `row_mapping()`, with a `palette` if the values are colours; or a
# `fixed` colour. `expression` is the user's code for `colour`, which may also be such a result with
# the class `ferropca_colour`.
resolve_colour <- function(subjects, colour, expression, call) {
  colour <- column_or_value(subjects, colour, expression)
  if (inherits(colour, "ferropca_colour")) {
    return(unclass(colour))
  }
  colour <- colour %||% natural_grouping(subjects) %||% FALSE
  if (isFALSE(colour)) {
    return(list(fixed = plot_colours[["main"]]))
  }
  if (rlang::is_string(colour) && !colour %in% names(subjects$aside) && are_colours(colour)) {
    return(list(fixed = colour))
  }
  mapping <- row_mapping(subjects, colour, expression, "colour", call)
  # White points would vanish, so "red" and "white" are groups, as of wines.
  literal <- is.character(colour) && is.null(mapping$column) && !"white" %in% mapping$keys
  if (literal && are_colours(mapping$keys)) {
    mapping$palette <- mapping$keys
  }
  mapping
}

resolve_shape <- function(subjects, shape, expression, call) {
  shape <- column_or_value(subjects, shape, expression)
  if (!is.null(shape)) row_mapping(subjects, shape, expression, "shape", call)
}

# `values`, a factor or numbers, with their `title` and the `column` they are from. A factor's
# levels are for display; its `keys` are the groups' whole names.
row_mapping <- function(subjects, x, expression, arg, call) {
  column <- if (rlang::is_string(x) && x %in% names(subjects$aside)) x
  values <- row_values(subjects, x, arg, call)
  grouped <- arg == "shape" || !is_continuous(values)
  keys <- if (grouped) group_keys(values)
  list(
    values = if (grouped) as_groups(values, keys) else values,
    keys = keys,
    title = display_text(
      column %||% expression_title(expression, if (arg == "shape") "Shape" else "Colour")
    ),
    column = column
  )
}

are_colours <- function(x) {
  length(x) > 0L && all(x %in% grDevices::colors() | grepl("^#([[:xdigit:]]{2}){3,4}$", x))
}

is_continuous <- function(x) {
  is.numeric(x) || inherits(x, c("Date", "POSIXct", "difftime"))
}

# The names of the groups that occur, in order.
group_keys <- function(x) {
  values <- unique(x)
  keys <- as_text(levels(factor(if (is.character(x)) as_text(values) else values)))
  unique(keys[!is.na(keys)])
}

as_groups <- function(x, keys = group_keys(x)) {
  values <- unique(x)
  codes <- match(as_text(values), keys)[match(x, values)]
  structure(codes, levels = make.unique(display_text(keys), " "), class = "factor")
}

# "cyl" for `factor(mtcars$cyl)`. Long code would take the plot's space.
expression_title <- function(expression, otherwise = "Colour") {
  if (rlang::is_call(expression, c("factor", "as.factor", "ordered"), n = 1L)) {
    expression <- expression[[2L]]
  }
  if (rlang::is_call(expression, "[") && rlang::is_call(expression[[2L]], "$")) {
    expression <- expression[[2L]]
  }
  if (rlang::is_call(expression, "$")) {
    expression <- expression[[3L]]
  }
  # Code that names no object, such as `seq(900, 1700, 2)`, says nothing of what it is.
  title <- if (is.language(expression) && length(all.vars(expression)) > 0L) {
    rlang::as_label(expression)
  }
  if (is.name(expression) || isTRUE(nchar(title) <= 20L)) title else otherwise
}

# The first set-aside column that divides the rows into a few groups, or else into more large ones.
natural_grouping <- function(subjects) {
  aside <- subjects$aside
  making <- function(most) {
    function(name) {
      column <- aside[[name]]
      groups <- if (is_category(column) && is.null(dim(column))) sum(!is.na(unique(column))) else 0L
      groups >= 2L && groups <= most
    }
  }
  names <- setdiff(names(aside), subjects$id)
  Find(making(min(length(group_palette), subjects$rows / 2)), names) %||%
    Find(making(min(most_groups, subjects$rows / 5)), names)
}

# The `text` of the rows' labels, NULL for their numbers, and the `most` to draw.
resolve_labels <- function(subjects, label, max_labels, call, grouped = FALSE) {
  names <- subjects$row_names
  rows <- subjects$rows
  check_count(max_labels, min = 0, null = TRUE, arg = "max_labels", call = call)
  # Numbers help in a small table, and names until there are too many for any to be known. Among
  # groups, the rows farthest out are only the edge of one group.
  most <- if (is.null(names) || grouped) 60L else 1000L
  unhelpful <- is.null(label) && is.null(max_labels) && rows > most
  if (isFALSE(label) || unhelpful) {
    return(list(text = names, most = 0L))
  }
  text <- if (is.null(label) || isTRUE(label)) {
    names
  } else {
    row_values(subjects, label, "label", call)
  }
  default <- if (rows <= 60L) {
    rows
  } else if (is.null(label)) {
    10L
  } else {
    40L
  }
  list(text = text, most = min(max_labels %||% default, most_labels))
}
