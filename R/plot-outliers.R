# What the outlier plot shows.

outlier_type <- function(found, type, call) {
  if (all(is.na(found$t2))) {
    abort_ferropca("There are no rows to plot.", call = call)
  }
  has_q <- !all(is.na(found$q))
  has_mahalanobis <- !all(is.na(found$mahalanobis))
  possible <- c(distances = has_q, mahalanobis = has_mahalanobis, t2 = TRUE, q = has_q)
  if (is.null(type) || possible[[type]]) {
    return(type %||% names(which.max(possible)))
  }
  abort_ferropca(
    if (type == "mahalanobis") {
      c(
        "The Mahalanobis distance needs all components, and more rows than variables.",
        i = "Use {.code type = \"distances\"} or {.code type = \"t2\"}."
      )
    } else {
      c("There is no Q, because the components leave nothing out.", i = "Give a smaller {.arg k}.")
    },
    call = call
  )
}

# The `values` and `title` of the axis of a chart.
row_axis_values <- function(subjects, along, code, call) {
  along <- column_or_value(subjects, along, code)
  if (is.null(along)) {
    return(NULL)
  }
  values <- row_values(subjects, along, "along", call)
  if (!is_continuous(values)) {
    abort_ferropca(
      c(
        "{.arg along} must hold numbers, dates or times, not {describe_value(values)}.",
        i = "Convert text with {.fn as.Date} or {.fn as.POSIXct}."
      ),
      call = call
    )
  }
  if (all(is.na(values))) {
    abort_ferropca("{.arg along} has only missing values.", call = call)
  }
  timed <- inherits(values, c("Date", "POSIXct"))
  title <- if (rlang::is_string(along)) {
    along
  } else {
    expression_title(code, if (timed) "Time" else "Order")
  }
  list(values = if (timed) values else as.double(values), title = display_text(title))
}

# Q against T2 on a `plane`; or a chart of one distance or both, with a `panel` for each. A point's
# `excess` is its distance as a multiple of the limit.
outlier_view <- function(found, type, labels, along, max_points) {
  deciding <- attr(found, "limits")
  joint <- type == "distances"
  plane <- joint && is.null(along)
  columns <- if (joint) c("t2", "q") else type
  own_limits <- found[[paste0(columns[length(columns)], "_limit")]]
  limits <- if (joint) {
    unlist(deciding[columns])
  } else {
    stats::median(own_limits[is.finite(own_limits)])
  }
  x <- if (plane) found$t2 else along$values %||% found$row
  excess <- Map(`/`, found[columns], limits)
  worst <- Reduce(pmax, excess)
  outlier <- if (joint) found$outlier else found[[type]] > own_limits
  placed <- which(!is.na(worst) & is.finite(x))
  named <- worst_rows(intersect(placed, which(outlier)), worst, if (joint) found$p_value)
  named <- utils::head(named, labels$most)
  crowded <- length(placed) > max_points
  drawn <- if (crowded) union(named, placed[largest(worst[placed], 50L)]) else placed
  # A few gross outliers would squeeze the other rows into a corner.
  gross <- vapply(excess, function(times) isTRUE(max(times[placed], 0) > 8), NA)
  rooted <- if (plane) c(x = gross[[1L]], y = gross[[2L]]) else c(x = FALSE, y = any(gross))
  titles <- distance_titles(deciding$k)[columns]
  panels <- factor(titles, titles)
  shown <- if (plane) 2L else seq_along(columns)
  points <- function(i) {
    flagged <- (outlier & (plane | excess[[i]] >= pmin(worst, 1)))[drawn]
    new_frame(
      row = drawn,
      x = x[drawn],
      y = found[[columns[i]]][drawn],
      outlier = flagged,
      label = crowd_labels(labels$text, drawn, drawn %in% named),
      named = flagged & drawn %in% named,
      distance = rep(unname(panels[i]), length(drawn))
    )
  }
  cells <- function(i) {
    cbind(
      rooted_cells(x[placed], found[[columns[i]]][placed], rooted),
      distance = unname(panels[i])
    )
  }
  room <- function(i) {
    y <- distance_room(found[[columns[i]]][placed], limits[[i]])
    new_frame(distance = unname(panels[c(i, i)]), y = y)
  }
  axes <- c(
    if (plane) titles[[1L]] else along$title %||% "Row",
    if (length(shown) > 1L) "Distance" else titles[[shown]]
  )
  list(
    plane = plane,
    along = !is.null(along),
    points = do.call(rbind, lapply(shown, points)),
    cells = if (crowded) do.call(rbind, lapply(shown, cells)),
    limits = new_frame(distance = unname(panels[shown]), y = unname(limits[shown])),
    t2_limit = if (plane) limits[[1L]],
    rooted = rooted,
    room = do.call(rbind, lapply(shown, room)),
    titles = paste0(axes, ifelse(rooted, " (square-root scale)", "")),
    notes = c(
      outlier_notes(outlier[placed], length(named), deciding$level, joint),
      if (crowded) "Shading shows the density of all rows, and points the worst.",
      left_out_note(sum(is.na(worst)), "row", "without distances"),
      left_out_note(sum(!is.na(worst)) - length(placed), "row", paste("without", along$title)),
      if (length(unique(own_limits[placed])) > 1L) {
        "Rows with missing values or weights have limits of their own."
      }
    )
  )
}

# The `rows`, worst first. Twice the limit is common for T2 but may be unheard of for Q, so their
# `excess` over it only breaks ties of the p-value.
worst_rows <- function(rows, excess, p_value = NULL) {
  rows[order(p_value[rows] %||% numeric(length(rows)), -excess[rows])]
}

# Two values that a distance's axis must hold: zero, and some room above the limit. The Q of many
# variables is nearly the same in every row, so an axis from zero would flatten it.
distance_room <- function(distances, limit) {
  ends <- range(distances, limit, na.rm = TRUE)
  bottom <- if (isTRUE(ends[1L] > ends[2L] / 2)) ends[1L] else 0
  c(bottom, limit + 0.1 * (limit - bottom))
}

# Cells that are of equal size on the axes that have a square-root scale.
rooted_cells <- function(x, y, rooted) {
  power <- ifelse(rooted, 2, 1)
  cells <- density_cells(as.double(x)^(1 / power[["x"]]), y^(1 / power[["y"]]), square = FALSE)
  for (axis in names(rooted)) {
    edges <- paste0(axis, c("", "min", "max"))
    cells[edges] <- cells[edges]^power[[axis]]
  }
  edges <- c("x", "xmin", "xmax")
  # Dates stay dates.
  cells[edges] <- lapply(cells[edges], `attributes<-`, attributes(x))
  cells
}

distance_titles <- function(k) {
  components <- count_of(k, "component")
  c(
    t2 = paste("Hotelling's T\u00b2 on", components),
    q = paste("Residual Q after", components),
    mahalanobis = "Mahalanobis distance"
  )
}

outlier_notes <- function(outlier, named, level, joint) {
  flagged <- sum(outlier)
  limits <- if (joint) "Dashed lines: joint %s limits." else "Dashed line: %s limit."
  c(
    sprintf(limits, format_level(level)),
    sprintf("Outliers: %s of %s.", format_count(flagged), count_of(length(outlier), "row")),
    if (named > 0L && named < flagged) paste0("The worst ", named, " are named.")
  )
}
