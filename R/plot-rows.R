# The rows of a score plot or biplot, ready for any of the drawing systems.

# Returns:
#   points    row, label, x, y (and z), colour, shape, role, `named` (whether to draw the label),
#             and the set-aside columns, for facets
#   cells     the density, drawn instead of most points; or NULL
#   all       x, y, colour and weight of every row of the fit that has scores
#   colour    as from `resolve_colour()`
#   shape     as from `resolve_shape()`
#   retained  whether the fit rests on each row, if it left some out as outlying
#   notes     sentences that say what was left out
# With one component, x is the row's number and y its score.
rows_view <- function(
  fit,
  components,
  colour = NULL,
  label = NULL,
  newdata = NULL,
  max_labels = NULL,
  max_points = 20000,
  colour_code = NULL,
  units = 1,
  density = TRUE,
  call = caller_env(),
  shape = NULL,
  shape_code = NULL,
  label_code = NULL
) {
  check_count(max_points, arg = "max_points", call = call)
  new <- if (!is.null(newdata)) new_scores(fit, newdata, components, call)
  # Without scores of its own, the fit's new rows take their part.
  fitted <- is.null(new) || !is.null(fit[["x"]])
  subjects <- if (fitted) {
    own_subjects(fit, call)
  } else {
    new_subjects(fit, newdata, nrow(new), rownames(new))
  }
  rows <- subjects$rows
  colour <- column_or_value(subjects, colour, colour_code)
  colour <- if (identical(colour, "cos2") && !"cos2" %in% names(subjects$aside)) {
    cos2_colour(fit, components, if (!fitted) newdata, call)
  } else {
    resolve_colour(subjects, colour, colour_code, call)
  }
  shape <- resolve_shape(subjects, shape, shape_code, call)
  label <- column_or_value(subjects, label, label_code)
  grouped <- is.factor(colour$values) || !is.null(shape)
  labels <- resolve_labels(subjects, label, max_labels, call, grouped)
  all <- score_positions(if (fitted) fit$x else new, components, units)
  all$colour <- colour$values
  all$shape <- shape$values
  all$weight <- if (fitted) fit$details$weights
  view <- choose_rows(all, labels, max_points, density, equal = length(components) > 1L)
  view$points$role <- rep("Fitted rows", nrow(view$points))
  view$points$role[view$points$weight == 0] <- "Supplementary rows"
  view$points$weight <- NULL
  view$points <- with_aside(view$points, subjects$aside, rownames(fit$rotation))
  view[c("colour", "shape", "subjects")] <- list(colour, shape, subjects)
  shaping <- if (fitted) shaping_sample(fit)$weights
  view$retained <- if (!identical(shaping, all$weight)) shaping > 0
  if (!is.null(new) && fitted) {
    positions <- score_positions(new, components, units, first = rows + 1L)
    view <- add_new_rows(view, positions, rownames(new), newdata, !isFALSE(label), max_points)
  }
  check_shapes(view, length(group_shapes), call)
  view$notes <- c(view$notes, colour_notes(view))
  view
}

colour_notes <- function(view) {
  groups <- nlevels(view$points[["colour"]])
  if (is_continuous(view$all$colour) && anyNA(view$all$colour)) {
    paste0("Grey: rows with no value of ", view$colour$title, ".")
  } else if (groups > most_groups && is.null(view$colour$palette)) {
    paste0("No legend for the ", count_of(groups, "colour"), ".")
  }
}

check_shapes <- function(view, most, call) {
  count <- nlevels(view$points[["shape"]])
  if (!is.null(view$shape) && count > most) {
    abort_ferropca(
      c(
        "{.arg shape} has {count} groups, but there are only {most} shapes.",
        i = "Show them with {.arg colour}, or merge some groups."
      ),
      call = call
    )
  }
}

# The share of each row's squared distance from the centre that the components show.
cos2_colour <- function(fit, components, newdata, call) {
  k <- max(components)
  table <- with_user_call(pca_individuals(fit, newdata, k = k), call)
  values <- rowSums(matrix(table$cos2, ncol = k)[, components, drop = FALSE])
  if (all(is.na(values)) || !is.null(component_correlations(fit))) {
    abort_ferropca("Can't colour by cos2, which this fit cannot give for a plot.", call = call)
  }
  list(values = values, title = "cos2")
}

new_scores <- function(fit, newdata, components, call) {
  project_rows(fit, new_rows_table(fit, newdata, call = call), max(components), call = call)$scores
}

score_axes <- function(count) {
  c("x", "y", "z", paste0(".axis", 4:12))[seq_len(count)]
}

score_positions <- function(scores, components, units, first = 1L) {
  rownames(scores) <- NULL
  columns <- Map(function(component, unit) scores[, component] / unit, components, units)
  if (length(columns) == 1L) {
    columns <- c(list(seq_len(nrow(scores)) + (first - 1L)), columns)
  }
  names(columns) <- score_axes(length(columns))
  list2DF(c(list(row = seq_len(nrow(scores))), columns))
}

choose_rows <- function(all, labels, max_points, density, equal, noun = "row") {
  unplaced <- sum(is.na(all$y))
  if (unplaced > 0L) {
    all <- frame_rows(all, !is.na(all$y))
  }
  count <- nrow(all)
  remoteness <- remoteness(all[if (equal) intersect(score_axes(12L), names(all)) else "y"])
  named <- largest(remoteness, labels$most)
  crowded <- count > max_points
  cells <- if (crowded && density && is.null(all$colour %||% all$shape)) {
    density_cells(all$x, all$y, equal)
  }
  drawn <- if (!crowded) {
    seq_len(count)
  } else if (is.null(cells)) {
    thin_rows(
      count,
      max_points,
      if (is.factor(all$colour)) all$colour else all$shape,
      largest(remoteness, max(labels$most, max_points %/% 200))
    )
  } else {
    named
  }
  points <- frame_rows(all, drawn)
  points$label <- crowd_labels(labels$text, points$row, drawn %in% named)
  points$named <- drawn %in% named
  notes <- c(
    if (!is.null(cells)) paste0("Shading shows the density of all ", count_of(count, noun), "."),
    if (is.null(cells)) sample_note(length(drawn), count, noun),
    if (length(named) > 0L && length(named) < count) {
      paste0("Labels name the ", count_of(length(named), noun), " farthest out.")
    },
    left_out_note(unplaced, noun, "without scores")
  )
  list(points = points, cells = cells, all = all, notes = notes)
}

# Squared distance from the middle of the cloud, in its own spread along each axis.
remoteness <- function(columns) {
  standardised <- lapply(columns, function(column) {
    offsets <- column - mean(column)
    spread <- mean(abs(offsets))
    if (isTRUE(spread > 0)) (offsets / spread)^2 else numeric(length(column))
  })
  Reduce(`+`, standardised)
}

# `variables` are left out: new rows bring them along, and they may be many.
with_aside <- function(points, aside, variables = NULL) {
  for (name in setdiff(names(aside), c(names(points), variables, "colour", "", NA))) {
    if (is.atomic(aside[[name]]) && is.null(dim(aside[[name]]))) {
      points[[name]] <- aside[[name]][points$row]
    }
  }
  points
}

add_new_rows <- function(view, positions, names, newdata, labelled, max_points) {
  most <- if (labelled && !is.null(names)) {
    if (nrow(positions) <= 20L) 20L else 5L
  } else {
    0L
  }
  labels <- list(text = names, most = most)
  new <- choose_rows(positions, labels, max_points, FALSE, TRUE, noun = "new row")
  points <- new$points
  points$role <- rep("New rows", nrow(points))
  given <- if (is.data.frame(newdata)) newdata
  for (aesthetic in c("colour", "shape")) {
    mapping <- view[[aesthetic]]
    if (isTRUE(mapping$column %in% names(given))) {
      values <- row_values(list(rows = nrow(given), aside = given), mapping$column, "newdata", NULL)
      values <- values[points$row]
      if (is.factor(mapping$values)) {
        keys <- union(mapping$keys, group_keys(values))
        view <- regroup(view, aesthetic, keys, function(old) mapping$keys[old])
        values <- as_groups(values, keys)
      }
      points[[aesthetic]] <- values
    }
  }
  points <- with_aside(points, given[intersect(names(view$points), names(given))])
  for (name in setdiff(names(view$points), names(points))) {
    points[[name]] <- view$points[[name]][rep(NA_integer_, nrow(points))]
  }
  view$points <- rbind(view$points, points[names(view$points)])
  view$notes <- c(view$notes, new$notes)
  view
}

# Gives an aesthetic the groups `keys`. `name()` turns its present values into keys.
regroup <- function(view, aesthetic, keys, name = identity) {
  for (part in c("points", "all")) {
    view[[part]][[aesthetic]] <- as_groups(name(view[[part]][[aesthetic]]), keys)
  }
  view[[aesthetic]]$values <- as_groups(name(view[[aesthetic]]$values), keys)
  view[[aesthetic]]$keys <- keys
  view
}

# The rows whose colour or shape stands for a value. Added rows that all lack one are drawn plain.
mapped_rows <- function(points, aesthetic) {
  new <- points$role == "New rows"
  !new | !all(is.na(points[[aesthetic]][new]))
}

# The symbols of rows that did not shape the fit. With shapes for groups, they enclose those.
role_shapes <- c("Fitted rows" = 19, "Supplementary rows" = 21, "New rows" = 23)

view_extent <- function(view) {
  parts <- view[intersect(c("points", "cells", "ellipses", "t2"), names(view))]
  lapply(c(x = "x", y = "y"), function(axis) range(unlist(lapply(parts, `[[`, axis))))
}

# Limits of x that leave space beside the cloud for its labels, since text is wide.
label_room <- function(view) {
  labels <- view$points$label[view$points$named]
  if (length(labels) > 0L) {
    extent <- view_extent(view)
    margin <- min(0.012 * mean(nchar(labels)), 0.2) * max(diff(extent$x), diff(extent$y))
    extent$x + c(-1, 1) * margin
  }
}
