# The report's section on what each component means.

loadings_section <- function(study) {
  fit <- shown_fit(study)
  k <- study$k
  type <- loadings_type(fit, NULL)
  findings <- vapply(seq_len(k), component_finding, "", fit, type == "lines")
  guide <- c(
    circle = "Variables that point the same way rise together, and those that reach the circle are
      fully described by these two components.",
    levels = "Each level lies at the mean of its rows, so levels that lie close go together. Eta
      squared is the share of a component's variance that one variable accounts for.",
    lines = "Peaks show where along the variables each component draws its variation from.",
    bars = "Variables with loadings of the same sign rise together."
  )
  rest <- sprintf("The other %s are described under Loadings.", count_of(k - 6L, "component"))
  list(
    findings = if (k > 8L) c(findings[1:6], rest) else findings,
    body = list(
      html_paragraph("Each component is a weighted sum of the variables."),
      html_list(findings),
      html_paragraph(guide[[type]]),
      if (type %in% c("circle", "levels")) html_figure(pca_plot_loadings(fit), "Loading plot", 5.2),
      if (type == "levels") {
        squares <- pca_plot_loadings(fit, type = "eta_squared")
        html_figure(squares, "Eta squared of each variable", 5.2)
      },
      lapply(component_blocks(k, 5L), block_loadings, fit, type, k),
      correlations_table(component_correlations(fit))
    )
  )
}

# Runs of at most `size` components, as even as can be: what one figure or table has room for.
component_blocks <- function(k, size) {
  unname(split(seq_len(k), sort(rep_len(seq_len(ceiling(k / size)), k))))
}

# "PC1 and PC2", or "PC1 to PC5".
name_block <- function(fit, components) {
  labels <- display_text(labels_of_components(fit))[components]
  if (length(labels) > 2L) paste(labels[1L], "to", labels[length(labels)]) else join_words(labels)
}

block_loadings <- function(components, fit, type, k) {
  count <- length(components)
  variables <- nrow(fit$rotation)
  title <- paste("Loadings of", name_block(fit, components))
  if (type == "lines") {
    panels <- if (count > 4L) 3L else count
    return(html_figure(pca_plot_loadings(fit, components, type = type), title, 1.2 + 1.4 * panels))
  }
  bars <- if (variables <= 30L) {
    variables
  } else if (count > 3L) {
    22L
  } else {
    15L
  }
  list(
    if (type == "bars" || k > 2L) {
      html_figure(pca_plot_loadings(fit, components, type = "bars"), title, bars_height(bars))
    },
    if (is_rotated(fit)) rotated_table(fit, components) else loadings_table(fit, components),
    if (real_components(fit) >= components[1L]) {
      html_figure(
        pca_plot_contributions(fit, components),
        paste("Contributions of the variables to", name_block(fit, components)),
        bars_height(min(variables, 15L)) + if (count > 1L) 0.5 else 0
      )
    },
    if (!is.null(level_owners(fit))) eta_squared_table(fit, components)
  )
}

# The `rows` of a table of `values`: all of up to 30, or else the largest of each column.
tabled_rows <- function(values, noun = "variable") {
  if (nrow(values) <= 30L) {
    return(list(rows = seq_len(nrow(values))))
  }
  each <- min(30L %/% ncol(values), 10L)
  list(
    rows = unique(c(unlist(apply(abs(values), 2L, largest, each, simplify = FALSE)))),
    note = sprintf("The largest %d of each component, of %s.", each, count_of(nrow(values), noun))
  )
}

# `cells` is a character matrix with the components in its columns.
components_table <- function(cells, labels, caption, heading = "Variable") {
  dimnames(cells) <- list(labels, display_text(colnames(cells)))
  html_table(as.list(labelled_frame(cells, heading)), caption)
}

loadings_table <- function(fit, components) {
  loadings <- fit$rotation[, components, drop = FALSE]
  colnames(loadings) <- labels_of_components(fit)[components]
  shown <- tabled_rows(loadings, "loading")
  components_table(
    format_fixed(loadings[shown$rows, , drop = FALSE], 3L),
    variable_labels(fit, shown$rows),
    c(paste0("Loadings (", describe_loadings(fit), ")."), shown$note)
  )
}

# That of `pca_table()`, whose correlations of the components get a table of their own.
rotated_table <- function(fit, components) {
  table <- pca_table(fit)
  if (all(is.na(table$communality))) {
    # `prcomp(rank. = )` does not record the variances that would standardise the loadings.
    return(loadings_table(fit, components))
  }
  details <- table_details(table)
  shown <- tabled_rows(as.matrix(table[components + 1L]))
  caption <- c(table_caption(table, replace(details, "title", list(NULL))), shown$note)
  details$correlations <- NULL
  cells <- table_cells_shown(frame_rows(table, sort(shown$rows)), details)
  cells <- cells[nzchar(rownames(cells)), c(components, ncol(cells)), drop = FALSE]
  components_table(cells, display_text(rownames(cells)), caption)
}

eta_squared_table <- function(fit, components) {
  owners <- level_owners(fit)
  found <- variable_table(fit, max(components), NULL)
  own <- !duplicated(owners) | is.na(found$centroid[seq_along(owners)])
  shares <- matrix(found$eta_squared, length(owners))[own, components, drop = FALSE]
  colnames(shares) <- labels_of_components(fit)[components]
  shown <- tabled_rows(shares)
  components_table(
    format_fixed(shares[shown$rows, , drop = FALSE]),
    display_text(owners[own])[shown$rows],
    c("Eta squared.", shown$note)
  )
}

correlations_table <- function(correlations) {
  if (!is.null(correlations)) {
    components_table(
      format_fixed(correlations),
      display_text(rownames(correlations)),
      "Correlations of the components.",
      "Component"
    )
  }
}

# Names the variables whose loadings are at least half of the largest.
component_finding <- function(component, fit, smooth) {
  title <- axis_titles(fit, component)
  if (component > real_components(fit)) {
    return(paste(title, "has no variance."))
  }
  loadings <- fit$rotation[, component]
  side <- function(sign) {
    sizes <- replace(sign * loadings, sign * loadings < max(abs(loadings)) / 2, NA)
    if (!all(is.na(sizes))) join_words((if (smooth) name_bands else name_strongest)(sizes, fit))
  }
  sides <- c(
    paste("rises with", side(1), recycle0 = TRUE),
    paste("falls with", side(-1), recycle0 = TRUE)
  )
  paste0(title, " ", paste(sides, collapse = "; it "), ".")
}

# The `sizes` are NA for the variables that are not to be named.
name_strongest <- function(sizes, fit) {
  count <- sum(!is.na(sizes))
  names <- variable_labels(fit, largest(sizes, if (count > 5L) 4L else count))
  c(names, if (count > 5L) paste(format_count(count - 4L), "more"))
}

# A spectrum's neighbouring channels are named as one band.
name_bands <- function(sizes, fit) {
  strong <- which(!is.na(sizes))
  bands <- split(strong, cumsum(c(TRUE, diff(strong) > 1L)))
  chosen <- sort(largest(vapply(bands, function(band) sum(sizes[band]), 0), 3L))
  name <- function(band) paste(variable_labels(fit, unique(range(band))), collapse = " to ")
  others <- length(bands) - length(chosen)
  c(vapply(bands[chosen], name, ""), if (others > 0L) count_of(others, "smaller band"))
}
