# The ellipses of a `rows_view()`, and the centroids of its groups.

# The outline of `{v: (v - center)' covariance^-1 (v - center) = limit}`.
ellipse_outline <- function(center, covariance, limit, segments = 120L) {
  angles <- seq(0, 2 * pi, length.out = segments + 1L)
  axes <- eigen(covariance, symmetric = TRUE)
  radii <- sqrt(limit * pmax(axes$values, 0))
  outline <- cbind(cos(angles), sin(angles)) %*% (radii * t(axes$vectors))
  new_frame(x = center[[1L]] + outline[, 1L], y = center[[2L]] + outline[, 2L])
}

check_group_marks <- function(ellipse, centroids, level, call = caller_env()) {
  if (!is_flag(ellipse) && !identical(ellipse, "mean")) {
    abort_argument(ellipse, "`TRUE`, `FALSE` or \"mean\"", "ellipse", call)
  }
  check_flag(centroids, call = call)
  check_fraction(level, call = call)
}

# Adds `members`: all rows, drawn or not, with their `.group` and the `weight` that they have in it.
# `grouping` names what makes the groups: the colours, or else the shapes, or nothing.
add_members <- function(view) {
  values <- view$points$colour
  if (is.numeric(values)) {
    # Whoever asks for the groups of a few whole numbers means them as codes.
    codes <- unique(c(values, view$all$colour))
    codes <- codes[!is.na(codes)]
    few <- length(codes) <= min(most_groups, nrow(view$all) / 2)
    if (few && all(codes == round(codes))) {
      view <- regroup(view, "colour", group_keys(codes))
    }
  }
  members <- view$all
  members$weight <- if (is.null(view$retained)) {
    members$weight %||% rep(1, nrow(members))
  } else {
    as.double(view$retained[members$row])
  }
  if (!is.factor(members$colour)) {
    members$colour <- NULL
  }
  view$grouping <- Find(function(name) !is.null(members[[name]]), c("colour", "shape"))
  members$.group <- if (is.null(view$grouping)) {
    rep(1L, nrow(members))
  } else {
    as.integer(members[[view$grouping]])
  }
  members <- frame_rows(members, !is.na(members$.group) & members$weight > 0)
  aside <- view$subjects$aside
  view$members <- with_aside(members, aside, setdiff(names(aside), names(view$points)))
  view
}

add_centroids <- function(view, centroids) {
  if (centroids) {
    view <- add_members(view)
    view$centroids <- TRUE
    whose <- if (is.null(view$grouping)) "the mean of all rows" else "the group means"
    view$notes <- c(view$notes, paste0("Large symbols: ", whose, "."))
  }
  view
}

# Adds the outlines `ellipses`, one for each group, and the `region` that they are of.
add_group_ellipses <- function(view, ellipse, level) {
  if (isFALSE(ellipse)) {
    return(view)
  }
  view <- add_members(view)
  all <- view$members
  robust <- !is.null(view$retained)
  grouped <- !is.null(view$grouping)
  members <- list(seq_len(nrow(all)))
  if (grouped) {
    members <- split(members[[1L]], all[[view$grouping]])
    # A group that only new rows have is not expected to have one.
    members <- members[tabulate(view$all[[view$grouping]], length(members)) > 0L]
  }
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
  view$ellipses <- do.call(rbind, unname(outlines))
  view$region <- list(
    ellipse = ellipse,
    level = level,
    rows = unlist(members[!small], FALSE, FALSE)
  )
  meaning <- if (isTRUE(ellipse) && grouped) {
    "Ellipses hold %s of a normal distribution fitted to each group."
  } else if (isTRUE(ellipse)) {
    "The ellipse holds %s of a normal distribution fitted to all rows."
  } else if (grouped) {
    "Ellipses are %s confidence regions for the group means."
  } else {
    "The ellipse is a %s confidence region for the mean of all rows."
  }
  view$notes <- c(
    view$notes,
    sprintf(meaning, format_level(level)),
    if (robust) "They leave out the rows that the robust fit found outlying."
  )
  view
}

group_ellipse <- function(positions, weights, ellipse, level) {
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

add_t2_limit <- function(view, fit, components, level, new, call) {
  check_no_categories(fit, "draw a limit of T2 for", "The limit assumes numbers.", call)
  if (length(components) > most_distance_components(unrotated_fit(fit))) {
    abort_ferropca("The fit has too few rows for a limit of T2 on these components.", call = call)
  }
  limit <- t2_rule(unrotated_fit(fit), length(components), new)$limit(level)
  sdev <- fit$sdev[components]
  correlations <- component_correlations(fit)[components, components] %||% diag(length(sdev))
  view$t2 <- if (length(components) == 2L) {
    cbind(ellipse_outline(c(0, 0), correlations * tcrossprod(sdev), limit), group = 1L)
  } else {
    ends <- range(view_extent(view)$x)
    data.frame(x = ends, y = rep(c(-1, 1), each = 2L) * sdev * sqrt(limit), group = c(1, 1, 2, 2))
  }
  view$notes <- c(
    view$notes,
    paste0(
      "Dashed line: ",
      format_level(level),
      " limit of Hotelling's T\u00b2",
      if (new) " for new rows",
      "."
    )
  )
  view
}
