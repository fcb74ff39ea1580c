# What the plots of `pca_line()` show.

line_titles <- c("Orthogonal", "Least squares")

line_colours <- function() {
  unname(plot_colours[c("main", "accent")])
}

# The drawn `rows`, as `points` with their `places` on each fit. With more variables than the
# drawing has `dimensions`, a table of the two fits' `residuals` instead.
line_view <- function(line, dimensions, call = caller_env()) {
  count <- nrow(line$points)
  rows <- sort(thin_rows(count, most_model_points))
  view <- list(rows = rows, notes = sample_note(length(rows), count))
  if (ncol(line$points) <= dimensions) {
    view$points <- line$points[rows, , drop = FALSE]
    view$places <- lapply(line_methods, place_on_line, line = line, points = view$points)
    view$titles <- display_text(colnames(line$points))
    return(view)
  }
  residuals <- lapply(line[line_methods], function(fit) unname(fit$residuals[rows]))
  if (anyNA(residuals$least_squares)) {
    abort_ferropca(
      "Can't compare the residuals, because least squares has no unique fit.",
      call = call
    )
  }
  view$residuals <- new_frame(row = rows, x = residuals$orthogonal, y = residuals$least_squares)
  view$titles <- c("Orthogonal residual", "Least-squares residual")
  view
}

# The ends of a line, or the corners of a plane, that cover the rows' places on it.
line_outline <- function(line, places, panel) {
  along <- seq_len(line$k)
  basis <- if (panel == 1L) {
    t(line$directions * line$scale)
  } else {
    cbind(diag(line$k), line$least_squares$coefficients[-1L, , drop = FALSE])
  }
  centred <- sweep(places, 2L, line$center)
  coordinates <- if (panel == 1L) centred %*% (line$directions / line$scale) else centred[, along]
  ends <- apply(as.matrix(coordinates), 2L, range)
  corners <- if (line$k == 1L) ends else cbind(ends[c(1, 1, 2, 2), 1L], ends[c(1, 2, 2, 1), 2L])
  sweep(corners %*% basis, 2L, line$center, `+`)
}
