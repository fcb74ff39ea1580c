#' Loading plot
#'
#' How the variables relate to the components.
#'
#' @details
#' * `"circle"` draws each variable's correlations with two components. An arrow that reaches the
#'   circle is fully shown by them. If the fit cannot give correlations, the loadings times the
#'   standard deviations are drawn, without the circle.
#' * `"arrows"` draws the loadings themselves on two components.
#' * `"lines"` draws the loadings along the variables, one panel for each component, as for spectra.
#'   Names that hold ordered numbers, such as `"900 nm"`, give the axis.
#' * `"bars"` draws one panel for each component, with its own largest loadings.
#' * `"levels"`, for a fit with categories, draws each level at the mean scores of its rows.
#' * `"eta_squared"`, for such a fit, draws how much of each component a whole variable explains.
#'
#' @inheritParams pca_plot_scree
#' @param components `NULL` for the first two components (three for `"lines"`, and up to 12 for a
#'   rotation's `"bars"`), or component numbers: up to 12 for `"lines"` and `"bars"`, and two
#'   otherwise.
#' @param type `"circle"`, `"arrows"`, `"lines"`, `"bars"`, `"levels"` or `"eta_squared"`. By
#'   default (`NULL`) it is `"levels"` for a fit with categories, `"lines"` for 30 or more variables
#'   whose loadings change smoothly, and otherwise `"circle"` for two unrotated components.
#' @param top A whole number: the most variables to name, or to give bars in each panel. Arrows go
#'   to those with the most variance on these components, and the others are dots. By default
#'   (`NULL`) all of up to 30 variables, and otherwise 15, or 10 in each of many panels. Of
#'   levels, 30 are named.
#' @param variables `NULL`, or the names or numbers of the variables to give arrows or bars, instead
#'   of `top`.
#' @param colour `NULL`, or `"cos2"` to colour the circle's arrows by how well it shows them.
#' @param supplementary `NULL`, or numeric variables that were not fitted, to add to the circle: see
#'   [pca_variables()].
#' @param along `NULL`, or for `"lines"` one number for each variable, such as its wavelength.
#' @return A ggplot object. Its data has the position `variable` and its `label`, with `x` and `y`
#'   on a plane, and otherwise `component` and `loading`.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(mtcars, scale = TRUE)
#' pca_plot_loadings(fit)
#' pca_plot_loadings(fit, 1:3, type = "bars")
#'
#' # Each row is a profile across a hill.
#' pca_plot_loadings(pca_fit(volcano))
#' @family plots
#' @export
pca_plot_loadings <- function(
  fit,
  components = NULL,
  ...,
  type = NULL,
  top = NULL,
  variables = NULL,
  colour = NULL,
  supplementary = NULL,
  along = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  call <- environment()
  check_count(top, null = TRUE)
  type <- type %||% loadings_type(fit, components, supplementary, along)
  check_choice(type, c("circle", "arrows", "lines", "bars", "levels", "eta_squared"))
  if (!is.null(supplementary) && type != "circle") {
    abort_ferropca("{.arg supplementary} needs {.code type = \"circle\"}.")
  }
  if (!is.null(colour) && !(identical(colour, "cos2") && type == "circle")) {
    abort_ferropca("{.arg colour} must be {.str cos2}, and needs {.code type = \"circle\"}.")
  }
  if (!is.null(variables) && !type %in% c("circle", "arrows", "bars")) {
    abort_ferropca(
      "{.arg variables} needs the {.arg type} {.str circle}, {.str arrows} or {.str bars}."
    )
  }
  if (!is.null(along) && type != "lines") {
    abort_ferropca("{.arg along} needs {.code type = \"lines\"}.")
  }
  default <- switch(type, lines = 3L, bars = if (is_rotated(fit)) 12L else 2L, 2L)
  most <- if (type %in% c("lines", "bars")) 12L else 2L
  components <- resolve_components(fit, components, default, most)
  switch(
    type,
    circle = draw_circle(
      circle_view(fit, components, top, variables, supplementary, call),
      colour,
      call
    ),
    arrows = draw_circle(arrows_view(fit, components, top, variables, call)),
    lines = draw_loading_lines(fit, components, variable_axis(fit, along, call)),
    bars = draw_loading_bars(fit, components, top, variables, call),
    draw_categories(fit, components, type, top %||% 30L, call)
  )
}

loadings_type <- function(fit, components, supplementary = NULL, along = NULL) {
  count <- if (is.null(components)) min(ncol(fit$rotation), 2L) else length(components)
  if (!is.null(supplementary)) {
    "circle"
  } else if (is.null(along) && !is.null(level_owners(fit))) {
    if (count == 2L) "levels" else "bars"
  } else if (!is.null(along) || has_smooth_loadings(fit)) {
    "lines"
  } else if (count == 2L && !is_rotated(fit)) {
    "circle"
  } else {
    "bars"
  }
}

# Neighbouring channels of a spectrum have nearly the same loadings.
has_smooth_loadings <- function(fit) {
  loadings <- leading_columns(fit$rotation, min(ncol(fit$rotation), 2L))
  # A questionnaire's rotated loadings come in even runs too, one for each trait.
  if (nrow(loadings) < (if (is_rotated(fit)) 150L else 30L) || ncol(loadings) == 0L) {
    return(FALSE)
  }
  spread <- sum(scale(loadings, scale = FALSE)^2)
  sum(diff(loadings)^2) < 0.3 * spread
}

# The `values` and `title` of the axis along the variables.
variable_axis <- function(fit, along = NULL, call = caller_env()) {
  count <- nrow(fit$rotation)
  if (!is.null(along)) {
    if (!is.numeric(along)) {
      abort_argument(along, "a numeric vector", "along", call)
    }
    values <- as_column_values(along, count, arg = "along", call = call)
    return(list(values = values, title = "Variable"))
  }
  names <- as_text(rownames(fit$rotation))
  pattern <- "^[^0-9]*([0-9]+(\\.[0-9]+)?)[ _.]*([^0-9]*)$"
  if (length(names) > 1L && all(grepl(pattern, names))) {
    values <- as.double(sub(pattern, "\\1", names))
    unit <- unique(sub(pattern, "\\3", names))
    if (all(diff(values) > 0) || all(diff(values) < 0)) {
      known <- length(unit) == 1L && nzchar(unit)
      title <- if (known) paste0("Variable (", display_text(unit), ")") else "Variable"
      return(list(values = values, title = title))
    }
  }
  list(values = seq_len(count), title = "Variable number")
}

# The loadings of some variables in long form. `titles` name the columns of `loadings`.
long_loadings <- function(loadings, positions, labels, components, titles) {
  new_frame(
    variable = rep(positions, length(components)),
    label = rep(labels, length(components)),
    component = rep(components, each = length(positions)),
    panel = factor(rep(titles, each = length(positions)), titles),
    loading = as.vector(loadings)
  )
}

draw_loading_lines <- function(fit, components, axis) {
  table <- long_loadings(
    fit$rotation[, components],
    seq_along(axis$values),
    variable_labels(fit),
    components,
    axis_titles(fit, components)
  )
  table$x <- rep(axis$values, length(components))
  main <- plot_colours[["main"]]
  long <- length(axis$values) > 2000L
  if (long) {
    table <- frame_rows(table, outline_rows(table$x, table$loading, table$component))
  }
  new_plot(table, x = "x", y = "loading") +
    zero_lines(vertical = FALSE) +
    (if (length(axis$values) > 1L) {
      ggplot2::geom_line(colour = main, linewidth = if (long) 0.3 else 0.6)
    }) +
    (if (length(axis$values) < 30L) ggplot2::geom_point(colour = main)) +
    ggplot2::facet_wrap("panel", ncol = if (length(components) > 4L) 2L else 1L) +
    plot_titles(axis$title, "Loading", components_note(fit, components))
}

# The lowest and highest point in each of `bins` slices of x. At the width of a page, a line through
# them looks the same as one through all the points, and keeps every peak.
outline_rows <- function(x, y, series, bins = 1000L) {
  slice <- as.integer((x - min(x)) / max(diff(range(x)), .Machine$double.xmin) * bins)
  key <- series * (bins + 1) + slice
  sorted <- order(key, y)
  sort(sorted[!duplicated(key[sorted]) | !duplicated(key[sorted], fromLast = TRUE)])
}

# Panels share one list of variables if it is whole or was chosen. Otherwise each has its own.
loading_bars_view <- function(fit, components, top, variables, call) {
  count <- nrow(fit$rotation)
  if (is.null(top %||% variables) && default_top(count) < count && length(components) > 3L) {
    top <- 10L
  }
  leading <- leading_variables(fit, components, top, variables = variables, call = call)
  shown <- length(leading$positions)
  shared <- shown == count || !is.null(variables)
  # A rotation's variables are listed under the component on which they load most.
  home <- if (is_rotated(fit)) max.col(abs(leading$loadings), "first") else rep(1L, shown)
  common <- leading$positions[order(-home, leading$loadings[cbind(seq_len(shown), home)])]
  titles <- axis_titles(fit, components)
  table <- do.call(
    rbind,
    lapply(seq_along(components), function(i) {
      loadings <- unname(fit$rotation[, components[i]])
      positions <- if (shared) leading$positions else largest(abs(loadings), shown)
      part <- long_loadings(
        loadings[positions],
        positions,
        character(shown),
        components[i],
        titles[i]
      )
      part$position <- if (shared) {
        match(positions, common)
      } else {
        i * shown + rank(part$loading, ties.method = "first")
      }
      part
    })
  )
  names <- labels_of_variables(fit)
  table$label <- display_text(names[table$variable], if (shared) 32L else 22L, names)
  table$position <- factor(table$position)
  note <- if (shared) {
    leading$note
  } else {
    sprintf(
      "Each panel has its own largest %s of %s.",
      format_count(shown),
      count_of(count, "loading")
    )
  }
  list(table = table, shared = shared, notes = c(note, components_note(fit, components)))
}

draw_loading_bars <- function(fit, components, top, variables, call) {
  view <- loading_bars_view(fit, components, top, variables, call)
  table <- view$table
  table$sign <- ifelse(table$loading < 0, "negative", "positive")
  count <- length(components)
  across <- if (!view$shared) {
    if (count == 4L) 2L else min(count, 3L)
  } else if (count > 8L) {
    ceiling(count / 2)
  } else {
    count
  }
  new_plot(table, x = "loading", y = "position") +
    horizontal_bars("sign", c(positive = group_palette[1L], negative = group_palette[2L])) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["guide"]], linewidth = 0.35) +
    ggplot2::scale_x_continuous(
      n.breaks = 4,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_discrete(labels = stats::setNames(table$label, table$position)) +
    ggplot2::facet_wrap(
      "panel",
      ncol = across,
      scales = if (view$shared) "fixed" else "free_y",
      labeller = ggplot2::label_wrap_gen(if (across > 2L) 48L %/% across else 24L)
    ) +
    plot_titles("Loading", NULL, view$notes) +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(0.9, "lines"), strip.clip = "off")
}

# As `circle_view()`, for the loadings as they are.
arrows_view <- function(fit, components, top, variables, call) {
  check_plane(fit, components, "A plot of arrows", call = call)
  leading <- leading_variables(fit, components, top, "Arrows show", variables, call)
  positions <- seq_len(nrow(fit$rotation))
  list(
    variables = new_frame(
      variable = positions,
      label = variable_labels(fit),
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
circle_view <- function(fit, components, top, chosen, supplementary, call) {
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
    label = display_text(table$variable[first]),
    x = places[first],
    y = places[table$component == components[2L]],
    named = positions %in% leading$positions | positions > count,
    supplementary = positions > count
  )
  constant <- is.na(variables$x) | is.na(variables$y)
  notes <- c(
    leading$note,
    components_note(fit, components),
    if (any(variables$supplementary)) "Dashed arrows are supplementary variables.",
    if (any(constant)) {
      paste0("Left out: ", count_of(sum(constant), "variable"), " without variance.")
    }
  )
  titles <- axis_titles(fit, components)
  list(
    variables = frame_rows(variables, !constant),
    circle = circle,
    titles = if (circle) paste("Correlation with", titles) else titles,
    notes = notes
  )
}

draw_circle <- function(view, colour = NULL, call = caller_env()) {
  variables <- view$variables
  if (!is.null(colour)) {
    if (!view$circle) {
      abort_ferropca("Can't colour by cos2, because the fit cannot give correlations.", call = call)
    }
    variables$colour <- variables$x^2 + variables$y^2
  }
  arrows <- variables[variables$named, ]
  others <- variables[!variables$named, ]
  reach <- if (view$circle) 1 else max(abs(c(variables$x, variables$y)))
  room <- arrow_room(arrows, reach)
  ring <- function(radius, ...) {
    outline <- ellipse_outline(c(0, 0), diag(2L), radius^2, 240L)
    ggplot2::geom_path(data = outline, colour = plot_colours[["guide"]], ...)
  }
  breaks <- if (view$circle) seq(-1, 1, by = 0.5) else ggplot2::waiver()
  bounds <- c(-1.05, 1.05) * reach
  main <- if (is.null(colour)) plot_colours[["main"]]
  new_plot(variables, x = "x", y = "y") +
    zero_lines() +
    (if (view$circle) ring(1, linewidth = 0.5)) +
    background_variables(others) +
    arrow_layer(arrows[!arrows$supplementary, ], main) +
    (if (any(arrows$supplementary)) arrow_layer(arrows[arrows$supplementary, ], linetype = "22")) +
    (if (is.null(main)) list(colour_scale(variables$colour), ggplot2::labs(colour = "cos2"))) +
    label_layer(label_table(arrows = arrows), plot_colours[["ink"]]) +
    equal_aspect(c(bounds, room$x), c(bounds, room$y)) +
    ggplot2::scale_x_continuous(breaks = breaks) +
    ggplot2::scale_y_continuous(breaks = breaks) +
    plot_titles(view$titles[1L], view$titles[2L], view$notes)
}

background_variables <- function(variables) {
  if (nrow(variables) > 20000L) {
    return(density_layers(density_cells(variables$x, variables$y), "Variables"))
  }
  style <- point_style(nrow(variables))
  if (nrow(variables) > 0L) {
    ggplot2::geom_point(
      data = variables,
      colour = plot_colours[["guide"]],
      shape = 16,
      size = style$size * 0.7,
      alpha = style$alpha
    )
  }
}

# The plots of a fit with categories: each level as a point, and each variable's eta squared.
draw_categories <- function(fit, components, type, top, call) {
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
  named <- points[points$named, ]
  ends <- if (levels) 0 else 0:1
  new_plot(points, x = "x", y = "y") +
    zero_lines() +
    background_variables(points[!points$named, ]) +
    ggplot2::geom_point(data = named, colour = plot_colours[["main"]], shape = 17, size = 2.3) +
    label_layer(label_table(named), plot_colours[["ink"]]) +
    equal_aspect(c(points$x, ends), c(points$y, ends)) +
    plot_titles(titles[1L], titles[2L], note)
}
