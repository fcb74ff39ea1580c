# The arrows of a biplot, added to a `rows_view()`.

biplot_powers <- c(distance = 0, correlation = 1, symmetric = 0.5)

# What scores are divided by, and loadings multiplied by. A component without variance is left
# as it is, so that its rounding noise is not magnified.
biplot_units <- function(fit, components, power) {
  ifelse(components <= real_components(fit), fit$sdev[components]^power, 1)
}

# Adds `arrows`, the factor `stretch` that fits them to the rows, and the plot's `reach`.
add_arrows <- function(view, fit, components, units, top, variables = NULL, call = caller_env()) {
  leading <- leading_variables(fit, components, top, variables = variables, call = call)
  tips <- leading$loadings * rep(units, each = length(leading$positions))
  axes <- score_axes(length(components))
  # A few far rows should not set the arrows' length.
  cloud <- vapply(axes, function(axis) typical_reach(view$all[[axis]]), 0)
  stretch <- 0.85 * max(cloud) / max(abs(tips))
  view$stretch <- if (is.finite(stretch) && stretch > 0) stretch else 1
  view$reach <- max(abs(tips) * view$stretch, vapply(view$all[axes], function(x) max(abs(x)), 0))
  view$arrows <- data.frame(
    variable = leading$positions,
    label = crowd_labels(labels_of_variables(fit), leading$positions),
    matrix(tips * view$stretch, ncol = length(axes), dimnames = list(NULL, axes))
  )
  # Many points fade, so that the arrows can be read over them.
  view$fade <- if (nrow(view$all) > 500L) 0.6 else 1
  view$notes <- c(view$notes, leading$note)
  view
}

typical_reach <- function(x) {
  max(stats::quantile(abs(x), 0.995, names = FALSE), max(abs(x)) / 2)
}

# Arrows in a colour would seem to belong to a coloured group, and be lost on a density.
arrow_colour <- function(view) {
  plot_colours[[if (is.null(view$points$colour) && is.null(view$cells)) "accent" else "ink"]]
}

# With one component there is no second axis, so the arrows lie one above another.
stack_arrows <- function(arrows, height) {
  arrows$y <- arrows$from <- height *
    (0.4 + 0.6 * rank(arrows$x, ties.method = "first") / nrow(arrows))
  arrows
}

along_one_line <- function(view) {
  for (part in c("points", "all")) {
    view[[part]]$x <- view[[part]]$y
    view[[part]]$y <- numeric(nrow(view[[part]]))
  }
  if (!is.null(view$cells)) {
    view$cells <- density_cells(view$all$x, view$all$y)
  }
  view
}
