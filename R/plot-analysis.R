# What the plots of suitability, retention rules, intervals, associations and tables show.

suitability_view <- function(object, top, call) {
  chosen <- largest(-object$msa, top)
  if (length(chosen) == 0L) {
    abort_ferropca(
      "There is no measure to plot, because the variables are exactly uncorrelated.",
      call = call
    )
  }
  count <- length(object$msa)
  table <- new_frame(
    label = labels_at(names(object$msa), chosen),
    position = factor(chosen, chosen),
    msa = unname(object$msa[chosen])
  )
  table$adequate <- table$msa >= kmo_minimum
  notes <- c(
    paste0("Dashed line: all variables together, ", format_kmo(object$kmo), "."),
    if (!all(table$adequate)) paste0("Orange: under ", kmo_minimum, ", which is unacceptable."),
    if (top < count) paste0("The lowest ", top, " of ", count_of(count, "variable"), ".")
  )
  list(table = table, notes = notes)
}

rules_view <- function(retention, call) {
  rules <- retention$rules
  table <- rules[order(rules$k, decreasing = TRUE, na.last = NA), ]
  if (nrow(table) == 0L) {
    abort_ferropca("There is nothing to plot, because no rule applies.", call = call)
  }
  table$position <- factor(table$rule, table$rule, rule_titles[table$rule])
  table$recommended <- table$rule == retention$details$recommended
  notes <- c(
    paste0("Recommended: ", retention$k, ", in dark blue."),
    if (anyNA(rules$k)) {
      paste0("Not applicable: ", toString(rule_titles[rules$rule[is.na(rules$k)]]), ".")
    }
  )
  list(table = table, notes = notes)
}

intervals_view <- function(intervals, type, components, top, call) {
  details <- intervals$details
  labels <- make.unique(display_text(details$labels), " ")
  estimates <- matrix(intervals$loadings$estimate, ncol = length(labels))
  rownames(estimates) <- intervals$loadings$variable[seq_len(nrow(estimates))]
  fit <- list(rotation = estimates)
  spectrum <- type == "loadings" && is.null(top) && are_smooth(estimates, 150L)
  default <- if (type == "variance") 12L else 6L
  components <- resolve_components(fit, components, default, 12L, call)
  notes <- c(
    paste0(
      if (spectrum) "Bands: " else "Lines: ",
      format_level(details$level),
      " bootstrap intervals."
    ),
    sample_note(length(components), length(labels), "component")
  )
  if (type == "variance") {
    table <- frame_rows(intervals$variance, components)
    table$position <- factor(table$component, rev(components), rev(labels[components]))
    return(list(table = table, title = "Share of variance", notes = notes))
  }
  notes <- c(paste0("Loadings are ", details$meaning, "."), notes)
  if (spectrum) {
    return(bands_view(intervals$loadings, variable_axis(fit), components, labels, notes))
  }
  top <- top %||% 30L
  estimates <- estimates[, components, drop = FALSE]
  rows <- utils::head(grouped_rows(estimates, max(top, length(components))), top)
  table <- frame_rows(intervals$loadings, c(outer(rows, (components - 1L) * nrow(estimates), `+`)))
  table$position <- factor(rep(rows, length(components)), rev(rows))
  table$panel <- factor(table$component, components, labels[components])
  list(
    table = table,
    labels = labels_at(rownames(estimates), rev(rows)),
    title = "Loading",
    notes = c(
      notes,
      "Grey: the interval includes zero.",
      sample_note(length(rows), nrow(estimates), "variable")
    )
  )
}

# As `lines_view()`, with the intervals of a spectrum's `loadings`.
bands_view <- function(loadings, axis, components, labels, notes) {
  loadings$x <- rep_len(axis$values, nrow(loadings))
  table <- frame_rows(loadings, loadings$component %in% components)
  table$panel <- factor(table$component, components, labels[components])
  list(table = table, value = "estimate", axis = axis, title = "Loading", notes = notes)
}

table_view <- function(table, top, call) {
  details <- table_details(table)
  if (is.null(details) || nrow(table) == 0L) {
    abort_ferropca(
      c(
        "Can't plot a table that has lost its columns or all its rows.",
        i = "Plot the result of {.fn pca_table} as it is."
      ),
      call = call
    )
  }
  k <- length(table) - 2L
  columns <- 1L + seq_len(min(k, 12L))
  values <- do.call(cbind, .subset(table, columns))
  rows <- seq_len(nrow(values))
  if (length(rows) > top) {
    rows <- sort(utils::head(grouped_rows(values, max(top, length(columns))), top))
  }
  loadings <- c(values[rows, ])
  names <- make.unique(display_text(details$names[columns], 60L %/% length(columns) + 8L), " ")
  list(
    cells = new_frame(
      position = factor(rep(rows, length(columns)), rev(rows)),
      component = rep(factor(names, names), each = length(rows)),
      loading = within_one(loadings),
      text = replace(
        format_fixed(loadings, details$digits),
        which(abs(loadings) < details$cutoff),
        ""
      )
    ),
    labels = labels_at(table[[1L]], rev(rows)),
    notes = c(
      table_caption(table, details),
      sample_note(length(rows), nrow(table), "variable"),
      sample_note(length(columns), k, "component")
    )
  )
}

association_view <- function(table, top, call) {
  if (all(is.na(table$r_squared))) {
    abort_ferropca("There is no association to plot.", call = call)
  }
  components <- unique(table$component)
  # Variables may share a name, so they are told apart by their place within a component.
  repeats <- stats::ave(table$component, table$component, table$variable, FUN = seq_along)
  key <- paste(match(table$variable, table$variable), repeats)
  variable <- match(key, unique(key))
  strength <- vapply(split(table$r_squared, variable), max, 0, 0, na.rm = TRUE)
  chosen <- largest(strength, top)
  drawn <- utils::head(components, 20L)
  cells <- as_frame(as.list(table))
  cells$position <- factor(variable, rev(chosen))
  cells$column <- factor(table$component, drawn)
  stars <- ifelse((table$p_adjusted < 0.05) %in% TRUE, "*", "")
  text <- format_fixed(table$r_squared)
  text[which(text == "0.00" & table$r_squared > 0)] <- "<0.01"
  cells$text <- if (length(drawn) <= 10L) paste0(text, stars)
  list(
    cells = frame_rows(cells, which(!is.na(cells$position) & !is.na(cells$column))),
    labels = display_text(table$variable[match(rev(chosen), variable)]),
    notes = c(
      "R\u00b2: the share of a component's variance that a variable accounts for.",
      if (length(drawn) <= 10L) "Stars: adjusted p < 0.05.",
      sample_note(length(chosen), length(strength), "variable"),
      sample_note(length(drawn), length(components), "component")
    )
  )
}
