# What the contribution plot shows.

contributions_view <- function(fit, components, of, top, label, call) {
  parts <- contribution_parts(fit, components, of, call)
  totals <- rowSums(parts)
  counted <- sum(!is.na(totals))
  chosen <- largest(totals, top)
  labels <- if (of == "variables") {
    variable_labels(fit, chosen)
  } else {
    labels_at(resolve_labels(own_subjects(fit), label, NULL, call)$text, chosen)
  }
  table <- new_frame(
    index = rep(chosen, length(components)),
    label = rep(labels, length(components)),
    component = rep(components, each = length(chosen)),
    contribution = as.vector(parts[chosen, ])
  )
  noun <- c(variables = "variable", rows = "row")[[of]]
  notes <- c(
    if (top < counted) {
      sprintf(
        "The largest %s of %s, with %s in all.",
        format_count(top),
        count_of(counted, noun),
        format_share(sum(totals[chosen]) / 100)
      )
    },
    paste0("Dashed line: ", format_share(1 / counted), ", if every ", noun, " contributed equally.")
  )
  titles <- axis_titles(fit, components)
  names <- display_text(labels_of_components(fit))[components]
  table$position <- factor(table$index, rev(chosen))
  table$part <- factor(table$component, components, titles)
  list(
    table = table,
    labels = rev(labels),
    uniform = 100 / counted,
    title = paste("Contribution to", if (length(titles) > 1L) join_words(names) else titles),
    notes = notes
  )
}

# A matrix with a column for each component, which adds up to 100. Rows that were not fitted are NA.
contribution_parts <- function(fit, components, of, call) {
  k <- max(components)
  if (min(components) > real_components(fit)) {
    abort_ferropca("Can't share out components that have no variance.", call = call)
  }
  # Their messages are about cos2 and correlations, which are not drawn.
  table <- suppressMessages(
    if (of == "rows") {
      with_user_call(pca_individuals(fit, k = k), call)
    } else {
      pca_variables(fit, k = k)
    }
  )
  parts <- matrix(table$contribution, ncol = k)[, components, drop = FALSE]
  parts[, components > real_components(fit)] <- 0
  if (of == "rows") {
    parts[shaping_rows(fit, NULL, call)$weights == 0, ] <- NA
  }
  sdev <- described_sdev(fit)[components]
  variances <- (sdev / max(sdev))^2
  parts * rep(variances / sum(variances), each = nrow(parts))
}
