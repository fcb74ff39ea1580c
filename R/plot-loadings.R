# What the plots of loadings show.

# Lines show every variable, so they are no default if some are `picked`.
loadings_type <- function(fit, components, supplementary = NULL, along = NULL, picked = FALSE) {
  count <- if (is.null(components)) min(ncol(fit$rotation), 2L) else length(components)
  if (!is.null(supplementary)) {
    "circle"
  } else if (is.null(along) && !is.null(level_owners(fit))) {
    if (count == 2L) "levels" else "bars"
  } else if (!is.null(along) || !picked && has_smooth_loadings(fit)) {
    "lines"
  } else if (count == 2L && !is_rotated(fit)) {
    "circle"
  } else {
    "bars"
  }
}

# As `circle_view()`, for the loadings as they are.
arrows_view <- function(fit, components, top, variables, call) {
  check_plane(fit, components, "A plot of arrows", call = call)
  leading <- leading_variables(fit, components, top, "Arrows show", variables, call)
  positions <- seq_len(nrow(fit$rotation))
  list(
    variables = new_frame(
      variable = positions,
      label = crowd_labels(labels_of_variables(fit), positions, leading$positions),
      x = unname(fit$rotation[, components[1L]]),
      y = unname(fit$rotation[, components[2L]]),
      named = positions %in% leading$positions,
      supplementary = logical(length(positions))
    ),
    circle = FALSE,
    titles = paste("Loading on", axis_titles(fit, components)),
    notes = c(leading$note, components_note(fit, components))
  )
}

# `variables` has every variable's place, and whether it is `named` or `supplementary`.
circle_view <- function(fit, components, top, chosen, supplementary, colour, call) {
  check_plane(fit, components, "A correlation circle", call = call)
  if (!is.null(component_correlations(fit))) {
    abort_ferropca(
      c(
        "Can't draw a correlation circle for a rotation whose components are correlated.",
        i = "Use {.code type = \"bars\"}, or rotate with {.code method = \"varimax\"}."
      ),
      call = call
    )
  }
  count <- nrow(fit$rotation)
  table <- with_user_call(pca_variables(fit, supplementary, k = max(components)), call)
  circle <- !all(is.na(table$correlation))
  places <- table[[if (circle) "correlation" else "coordinate"]]
  first <- table$component == components[1L]
  positions <- seq_len(sum(first))
  leading <- leading_variables(fit, components, top, "Arrows show", chosen, call)
  variables <- new_frame(
    variable = positions,
    label = crowd_labels(table$variable[first], positions, leading$positions),
    x = places[first],
    y = places[table$component == components[2L]],
    named = positions %in% leading$positions | positions > count,
    supplementary = positions > count
  )
  if (!is.null(colour)) {
    if (!circle) {
      abort_ferropca("Can't colour by cos2, because the fit cannot give correlations.", call = call)
    }
    variables$colour <- variables$x^2 + variables$y^2
  }
  constant <- is.na(variables$x) | is.na(variables$y)
  notes <- c(
    leading$note,
    components_note(fit, components),
    if (any(variables$supplementary)) "Dashed arrows are supplementary variables.",
    left_out_note(sum(constant), "variable", "without variance")
  )
  titles <- axis_titles(fit, components)
  list(
    variables = frame_rows(variables, !constant),
    circle = circle,
    titles = if (circle) paste("Correlation with", titles) else titles,
    notes = notes
  )
}

# Lines along an `axis`, or else bars.
loadings_profile <- function(fit, components, axis, top = NULL, variables = NULL, call = NULL) {
  values <- fit$rotation[, components, drop = FALSE]
  titles <- axis_titles(fit, components)
  view <- if (is.null(axis)) {
    chosen <- chosen_variables(fit, variables, top, call)
    bars_view(fit, values, titles, "loading", top, chosen, is_rotated(fit))
  } else {
    lines_view(fit, values, titles, "loading", axis)
  }
  view$table$component <- components[view$table$panel]
  view$notes <- c(view$notes, components_note(fit, components))
  view
}

# The variables alone, as `arrows` of the loadings times the standard deviations.
coordinates_view <- function(fit, components, top, variables, call) {
  leading <- leading_variables(fit, components, top, variables = variables, call = call)
  tips <- scale_columns(leading$loadings, fit$sdev[components])
  arrows <- new_frame(
    variable = leading$positions,
    label = crowd_labels(labels_of_variables(fit), leading$positions),
    x = tips[, 1L]
  )
  list(
    arrows = if (ncol(tips) == 2L) cbind(arrows, y = tips[, 2L]) else stack_arrows(arrows, 1),
    titles = axis_titles(fit, components),
    notes = c(components_note(fit, components), leading$note)
  )
}

# For a fit with categories: each level as a point, or each variable's eta squared.
categories_view <- function(fit, components, type, top, call) {
  owners <- level_owners(fit)
  if (is.null(owners)) {
    abort_ferropca(
      c(
        "{.code type = \"{type}\"} needs a fit with categories.",
        i = "Fit the data with {.code categorical = \"include\"}."
      ),
      call = call
    )
  }
  check_plane(fit, components, "This plot", call = call)
  levels <- type == "levels"
  found <- lapply(variable_table(fit, max(components), call), matrix, ncol = max(components))
  places <- found[[if (levels) "centroid" else "eta_squared"]][, components, drop = FALSE]
  is_level <- !is.na(found$centroid[, 1L])
  shown <- which(if (levels) is_level else !duplicated(owners) | !is_level)
  sizes <- if (levels) found$coordinate[, components]^2 else places
  points <- new_frame(
    variable = shown,
    label = display_text((if (levels) labels_of_variables(fit) else owners)[shown]),
    x = places[shown, 1L],
    y = places[shown, 2L],
    named = seq_along(shown) %in% largest(rowSums(sizes)[shown], top)
  )
  note <- if (top < length(shown)) {
    total <- count_of(length(shown), if (levels) "level" else "variable")
    sprintf("Names show the %s of %s that contribute most.", format_count(top), total)
  }
  titles <- paste0(if (!levels) "Eta squared with ", axis_titles(fit, components))
  if (levels && !all(is_level)) {
    note <- c(note, paste0("Not shown: the ", count_of(sum(!is_level), "numeric variable"), "."))
  }
  list(
    points = points,
    ends = if (levels) 0 else 0:1,
    titles = titles,
    notes = c(if (levels) "Each level is at the mean of its rows.", note)
  )
}
