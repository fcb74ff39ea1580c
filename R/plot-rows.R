# The rows of a score plot or biplot, ready for any of the drawing systems.

# Returns:
#   points    row, label, x, y (and z), colour, role, `named` (whether to draw the label), and the
#             set-aside columns, for facets
#   cells     the density, drawn instead of most points; or NULL
#   all       x, y, colour and weight of every row of the fit that has scores
#   colour    as from `resolve_colour()`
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
  call = caller_env()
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
  colour <- resolve_colour(subjects, colour, colour_code, call)
  labels <- resolve_labels(subjects, label, max_labels, call)
  all <- score_positions(if (fitted) fit$x else new, components, units)
  all$colour <- colour$values
  all$weight <- if (fitted) fit$details$weights
  view <- choose_rows(all, labels, max_points, density, equal = length(components) > 1L)
  view$points$role <- rep("Fitted rows", nrow(view$points))
  view$points$role[view$points$weight == 0] <- "Supplementary rows"
  view$points$weight <- NULL
  view$points <- with_aside(view$points, subjects$aside, rownames(fit$rotation))
  view[c("colour", "subjects")] <- list(colour, subjects)
  shaping <- if (fitted) shaping_sample(fit)$weights
  view$retained <- if (!identical(shaping, all$weight)) shaping > 0
  if (is.null(new) || !fitted) {
    return(view)
  }
  positions <- score_positions(new, components, units, first = rows + 1L)
  add_new_rows(view, positions, rownames(new), newdata, !isFALSE(label), max_points)
}

new_scores <- function(fit, newdata, components, call) {
  project_rows(fit, new_rows_table(fit, newdata, call = call), max(components), call = call)$scores
}

score_positions <- function(scores, components, units, first = 1L) {
  rownames(scores) <- NULL
  columns <- Map(function(component, unit) scores[, component] / unit, components, units)
  if (length(columns) == 1L) {
    columns <- c(list(seq_len(nrow(scores)) + (first - 1L)), columns)
  }
  names(columns) <- c("x", "y", "z")[seq_along(columns)]
  list2DF(c(list(row = seq_len(nrow(scores))), columns))
}

choose_rows <- function(all, labels, max_points, density, equal, noun = "row") {
  unplaced <- sum(is.na(all$y))
  if (unplaced > 0L) {
    all <- frame_rows(all, !is.na(all$y))
  }
  count <- nrow(all)
  remoteness <- remoteness(all[if (equal) intersect(c("x", "y", "z"), names(all)) else "y"])
  named <- largest(remoteness, labels$most)
  crowded <- count > max_points
  cells <- if (crowded && density && is.null(all$colour)) density_cells(all$x, all$y, equal)
  drawn <- if (!crowded) {
    seq_len(count)
  } else if (is.null(cells)) {
    thin_rows(
      count,
      max_points,
      all$colour,
      largest(remoteness, max(labels$most, max_points %/% 200))
    )
  } else {
    named
  }
  points <- frame_rows(all, drawn)
  points$label <- labels_at(labels$text, points$row)
  points$named <- drawn %in% named
  notes <- c(
    if (!is.null(cells)) paste0("Shading shows the density of all ", count_of(count, noun), "."),
    if (is.null(cells)) sample_note(length(drawn), count, noun),
    if (length(named) > 0L && length(named) < count) {
      paste0("Labels name the ", count_of(length(named), noun), " farthest out.")
    },
    if (unplaced > 0L) paste0("Left out: ", count_of(unplaced, noun), " without scores.")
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
  for (name in setdiff(names(aside), c(names(points), variables, "", NA))) {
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
  column <- view$colour$column
  if (isTRUE(column %in% names(given))) {
    values <- given[[column]][points$row]
    if (is.factor(view$points$colour)) {
      values <- factor(display_text(values), levels(view$points$colour))
    }
    points$colour <- values
  }
  points <- with_aside(points, given[intersect(names(view$points), names(given))])
  for (name in setdiff(names(view$points), names(points))) {
    points[[name]] <- view$points[[name]][rep(NA_integer_, nrow(points))]
  }
  view$points <- rbind(view$points, points[names(view$points)])
  view$notes <- c(view$notes, new$notes)
  view
}

# The outline of `{v: (v - center)' covariance^-1 (v - center) = limit}`.
ellipse_outline <- function(center, covariance, limit, segments = 120L) {
  angles <- seq(0, 2 * pi, length.out = segments + 1L)
  axes <- eigen(covariance, symmetric = TRUE)
  radii <- sqrt(limit * pmax(axes$values, 0))
  outline <- cbind(cos(angles), sin(angles)) %*% (radii * t(axes$vectors))
  new_frame(x = center[[1L]] + outline[, 1L], y = center[[2L]] + outline[, 2L])
}

check_ellipse <- function(ellipse, call) {
  if (!is_flag(ellipse) && !identical(ellipse, "mean")) {
    abort_argument(ellipse, "`TRUE`, `FALSE` or \"mean\"", "ellipse", call)
  }
}

# Adds `ellipses`, one for each group, from all of the group's rows, drawn or not.
add_group_ellipses <- function(view, ellipse, level) {
  if (isFALSE(ellipse)) {
    return(view)
  }
  all <- view$all
  robust <- !is.null(view$retained)
  if (robust) {
    all$weight <- as.double(view$retained[all$row])
  }
  grouped <- is.factor(all$colour)
  members <- if (grouped) split(seq_len(nrow(all)), all$colour) else list(seq_len(nrow(all)))
  outlines <- lapply(members, function(rows) {
    group_ellipse(cbind(all$x[rows], all$y[rows]), all$weight[rows], ellipse, level)
  })
  small <- vapply(outlines, is.null, NA)
  if (any(small)) {
    inform_ferropca(c(
      "No ellipse for {if (grouped) quote_names(names(members)[small]) else 'these rows'}.",
      i = "It takes at least 3 rows that are not on one line{if (robust) ', nor outlying' else ''}."
    ))
    view$notes <- c(
      view$notes,
      paste0("Too few rows for an ellipse in ", count_of(sum(small), "group"), ".")
    )
  }
  if (all(small)) {
    return(view)
  }
  ellipses <- do.call(rbind, unname(outlines))
  ellipses$group <- rep(seq_along(members), vapply(outlines, NROW, 0L))
  if (grouped) {
    ellipses$colour <- factor(names(members)[ellipses$group], levels(all$colour))
    for (name in setdiff(view$colour$column, names(ellipses))) {
      ellipses[[name]] <- view$points[[name]][match(ellipses$colour, view$points$colour)]
    }
  }
  view$ellipses <- ellipses
  meaning <- if (isTRUE(ellipse)) {
    "Ellipses hold %s of a normal distribution fitted to each group."
  } else {
    "Ellipses are %s confidence regions for the group means."
  }
  view$notes <- c(
    view$notes,
    sprintf(meaning, format_level(level)),
    if (robust) "They leave out the rows that the robust fit found outlying."
  )
  view
}

group_ellipse <- function(positions, weights, ellipse, level) {
  weights <- weights %||% rep(1, nrow(positions))
  size <- sum(weights)^2 / sum(weights^2)
  if (sum(weights > 0) < 3L || size <= 2) {
    return(NULL)
  }
  moments <- stats::cov.wt(positions, weights, cor = TRUE)
  if (!isTRUE(abs(moments$cor[1L, 2L]) < 1 - 1e-12)) {
    return(NULL)
  }
  limit <- if (isTRUE(ellipse)) {
    stats::qchisq(level, 2)
  } else {
    2 * (size - 1) / (size * (size - 2)) * stats::qf(level, 2, size - 2)
  }
  ellipse_outline(moments$center, moments$cov, limit)
}
