# Values for each variable, such as loadings or coefficients, as lines or bars in panels.
#
# A view has a `table` of `variable`, `label`, `panel` and the values, in the column `value`.

# The `values` and `title` of the axis along the variables.
variable_axis <- function(fit, along = NULL, code = NULL, call = caller_env()) {
  count <- nrow(fit$rotation)
  if (!is.null(along)) {
    if (!is.numeric(along)) {
      abort_argument(along, "a numeric vector", "along", call)
    }
    values <- as_column_values(along, count, arg = "along", call = call)
    return(list(values = values, title = expression_title(code, "Variable")))
  }
  names <- as_text(rownames(fit$rotation))
  pattern <- "^[^0-9]*([0-9]+(\\.[0-9]+)?)[ _.]*([^0-9]*)$"
  if (length(names) > 1L && all(grepl(pattern, names))) {
    values <- as.double(sub(pattern, "\\1", names))
    unit <- unique(sub(pattern, "\\3", names))
    if (all(diff(values) > 0) || all(diff(values) < 0)) {
      known <- length(unit) == 1L && nzchar(unit)
      name <- if (identical(unit, "nm")) "Wavelength" else "Variable"
      title <- if (known) paste0(name, " (", display_text(unit), ")") else name
      return(list(values = values, title = title))
    }
  }
  list(values = seq_len(count), title = "Variable number")
}

# Lines for a spectrum, and otherwise bars. `values` has a column for each of the `titles`.
profile_view <- function(fit, values, titles, value, top, along, along_code, call, lead = 1L) {
  check_count(top, null = TRUE, arg = "top", call = call)
  if (!is.null(top) && !is.null(along)) {
    abort_ferropca("Give {.arg top} for bars, or {.arg along} for lines, not both.", call = call)
  }
  if (is.null(top) && (!is.null(along) || has_smooth_loadings(fit))) {
    lines_view(fit, values, titles, value, variable_axis(fit, along, along_code, call))
  } else {
    bars_view(fit, values, titles, value, top, lead = lead)
  }
}

# `positions` are the variables, panel after panel, and `panels` says which panel each is in.
profile_table <- function(fit, values, titles, value, positions, panels, width = 32L) {
  names <- labels_of_variables(fit)
  titles <- make.unique(titles, " ")
  table <- new_frame(
    variable = positions,
    label = display_text(names[positions], width, names),
    panel = factor(titles, titles)[panels]
  )
  table[[value]] <- values[cbind(positions, panels)]
  table
}

lines_view <- function(fit, values, titles, value, axis) {
  count <- nrow(values)
  positions <- inner_index(count, ncol(values))
  panels <- outer_index(count, ncol(values))
  kept <- if (count > 2000L) outline_rows(axis$values[positions], c(values), panels) else TRUE
  table <- profile_table(fit, values, titles, value, positions[kept], panels[kept])
  table$x <- axis$values[table$variable]
  list(table = table, value = value, axis = axis)
}

# Panels are `shared` if they have all the variables, or those that were `chosen`. Otherwise each
# has its own largest. Shared bars are in the order of the panel `lead`; or with `grouped`, a
# variable is listed under the panel where it is largest.
bars_view <- function(fit, values, titles, value, top, chosen = NULL, grouped = FALSE, lead = 1L) {
  count <- nrow(values)
  panels <- ncol(values)
  top <- top %||% if (default_top(count) < count && panels > 3L) 10L else default_top(count)
  chosen <- chosen %||% if (top >= count) seq_len(count)
  shared <- !is.null(chosen)
  shown <- if (shared) length(chosen) else top
  own <- function(panel) chosen %||% largest(abs(values[, panel]), top)
  positions <- unlist(lapply(seq_len(panels), own))
  index <- outer_index(shown, panels)
  table <- profile_table(fit, values, titles, value, positions, index, if (shared) 32L else 22L)
  sorted <- if (shared) {
    part <- values[chosen, , drop = FALSE]
    home <- if (grouped) max.col(abs(part), "first") else rep(lead, shown)
    order(-home, part[cbind(seq_len(shown), home)])
  } else {
    order(index, table[[value]])
  }
  table$position <- factor(rep_len(order(sorted), nrow(table)))
  table$sign <- ifelse(table[[value]] < 0, "negative", "positive")
  note <- if (shown < count) {
    template <- if (shared) {
      "Showing %s of %s, as chosen."
    } else if (panels > 1L) {
      "Each panel has its own largest %s of %s."
    } else {
      "Showing the largest %s of %s."
    }
    sprintf(template, format_count(shown), count_of(count, "variable"))
  }
  list(table = table, value = value, shared = shared, notes = note)
}
