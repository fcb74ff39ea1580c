#' Interactive score plot in three dimensions
#'
#' The rows on three components, to turn and zoom in a browser or viewer. Pointing at a row shows
#' its name and scores. All three axes have the same units.
#'
#' @inheritParams pca_plot_scores
#' @param components `NULL` for the first three components, or three component numbers.
#' @param label What names a row when you point at it: the name of a set-aside column, or a vector.
#'   By default, the row names or numbers.
#' @param arrows A whole number of variables to draw as lines, as in [pca_plot_biplot()].
#' @param variables `NULL`, or the names or numbers of the variables to draw, instead of `arrows`.
#' @param shape `NULL`, or up to five groups to draw with different symbols: the name of a set-aside
#'   column, or a vector.
#' @param max_points A whole number: about the most rows to draw. Of more, an even sample is drawn,
#'   with the rows farthest out, and the plot says so.
#' @return A plotly widget. `htmlwidgets::saveWidget()` writes it to a file.
#' @examplesIf rlang::is_installed("plotly")
#' widget <- pca_plot_3d(pca_fit(iris, scale = TRUE), arrows = 4)
#' if (interactive()) widget
#' @family plots
#' @export
pca_plot_3d <- function(
  fit,
  components = NULL,
  ...,
  colour = color,
  shape = NULL,
  label = NULL,
  arrows = 0,
  variables = NULL,
  newdata = NULL,
  max_points = 20000,
  color = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_installed("plotly", "for a plot in three dimensions")
  components <- resolve_components(fit, components, default = 3L)
  check_plane(fit, components, "A plot in three dimensions", count = 3L)
  check_count(arrows, min = 0)
  code <- if (missing(colour)) substitute(color) else substitute(colour)
  view <- rows_view(
    fit,
    components,
    colour,
    label,
    newdata,
    0L,
    max_points,
    code,
    density = FALSE,
    shape = shape,
    shape_code = substitute(shape),
    label_code = substitute(label)
  )
  check_shapes(view, length(plotly_shapes), environment())
  view$notes <- c(view$notes, shapes_note(view))
  if (arrows > 0L || !is.null(variables)) {
    view <- add_arrows(view, fit, components, rep(1, 3L), if (is.null(variables)) arrows, variables)
  }
  widget <- plotly::plot_ly()
  for (trace in c(
    row_traces(view, display_text(labels_of_components(fit))[components]),
    arrow_traces(view$arrows)
  )) {
    widget <- do.call(plotly::add_trace, c(list(widget, type = "scatter3d"), trace))
  }
  widget <- do.call(plotly::layout, c(list(widget), layout_3d(view, axis_titles(fit, components))))
  plotly::config(widget, displaylogo = FALSE)
}

# plotly reads some HTML in its text, links among it.
plotly_text <- function(x) {
  x <- gsub("&", "&amp;", x, fixed = TRUE)
  gsub(">", "&gt;", gsub("<", "&lt;", x, fixed = TRUE), fixed = TRUE)
}

# Of plotly's eight symbols, the others mark added rows and missing groups.
plotly_shapes <- c("circle", "square", "cross", "square-open", "diamond-open")

shapes_note <- function(view) {
  if (!is.null(view$shape)) {
    values <- view$all$shape
    key <- paste(plotly_shapes[seq_len(nlevels(values))], "for", levels(values))
    paste0(view$shape$title, ": ", toString(c(key, if (anyNA(values)) "x for NA")), ".")
  }
}

row_traces <- function(view, names) {
  points <- view$points
  values <- points$colour
  score <- function(name, axis) sprintf("<br>%s: %.3g", plotly_text(name), points[[axis]])
  group <- if (!is.null(values)) {
    paste0("<br>", plotly_text(paste0(view$colour$title, ": ", as.character(values))))
  }
  scores <- do.call(paste0, unname(Map(score, names, score_axes(3L))))
  points$hover <- paste0("<b>", plotly_text(points$label), "</b>", group, scores)
  own <- points$role == "Fitted rows"
  style <- point_style(sum(own))
  trace <- function(rows, name, marker) {
    if (!is.null(view$shape) && is.null(marker$symbol)) {
      symbols <- plotly_shapes[points$shape[rows]]
      marker$symbol <- I(replace(symbols, is.na(symbols), "x"))
    }
    c(
      lapply(points[c("x", "y", "z")], function(score) I(score[rows])),
      list(
        mode = "markers",
        name = plotly_text(name),
        text = I(points$hover[rows]),
        hoverinfo = "text",
        marker = c(marker, size = 1.9 * style$size, opacity = max(style$alpha, 0.7)),
        showlegend = (is.factor(values) && is.null(view$colour$palette)) || !all(own)
      )
    )
  }
  plain <- function(rows, name, colour, ...) {
    if (length(rows) > 0L) {
      rgb <- grDevices::rgb(t(grDevices::col2rgb(colour)), maxColorValue = 255)
      trace(rows, name, list(color = rgb, ...))
    }
  }
  key <- colour_key(values, NULL, view$colour$palette)
  known <- if (is.null(values)) own else own & !is.na(values)
  traces <- if (is.null(values)) {
    list(plain(which(own), "Fitted rows", view$colour$fixed))
  } else if (is.factor(values)) {
    Map(plain, split(which(known), values[known]), levels(values), key$swatches)
  } else if (any(known)) {
    list(trace(which(known), "Fitted rows", gradient_marker(values[known], view$colour$title)))
  }
  # Added rows have a trace for each group, so that the legend names new groups too.
  added <- function(role, symbol) {
    rows <- which(points$role == role)
    if (!is.factor(values) || all(is.na(values[rows]))) {
      return(list(plain(rows, role, plot_colours[["ink"]], symbol = symbol)))
    }
    groups <- split(rows, addNA(values[rows]))
    names <- paste0(role, ": ", names(groups))
    unname(Map(plain, groups, names, c(key$swatches, plot_colours[["guide"]]), symbol = symbol))
  }
  others <- c(
    list(plain(which(own & !known), "NA", plot_colours[["guide"]])),
    added("New rows", "diamond"),
    added("Supplementary rows", "circle-open")
  )
  Filter(Negate(is.null), c(unname(traces), others))
}

gradient_marker <- function(values, title) {
  bar <- list(title = list(text = plotly_text(title)), len = 0.5, thickness = 14, outlinewidth = 0)
  if (inherits(values, c("Date", "POSIXct"))) {
    marks <- pretty(values)
    bar[c("tickvals", "ticktext")] <- list(as.double(marks), format(marks))
  }
  list(
    color = I(as.double(values)),
    colorscale = Map(list, 0:8 / 8, continuous_colours(9L)),
    colorbar = bar
  )
}

arrow_traces <- function(arrows) {
  if (is.null(arrows)) {
    return(NULL)
  }
  ink <- plot_colours[["ink"]]
  # Each line goes out to its tip and back, so that one trace holds them all.
  path <- lapply(arrows[c("x", "y", "z")], function(tip) as.vector(rbind(0, tip)))
  shared <- list(hoverinfo = "none", showlegend = FALSE)
  names <- list(mode = "text", text = I(plotly_text(arrows$label)), textfont = list(color = ink))
  list(
    c(path, list(mode = "lines", line = list(color = ink, width = 3)), shared),
    c(lapply(arrows[c("x", "y", "z")], I), names, shared)
  )
}

layout_3d <- function(view, titles) {
  extent <- function(axis) grDevices::extendrange(c(view$points[[axis]], view$arrows[[axis]]))
  ranges <- lapply(c(x = "x", y = "y", z = "z"), extent)
  longest <- max(vapply(ranges, diff, 0), .Machine$double.xmin)
  # A short axis is lengthened, not stretched, so the units stay equal.
  spans <- vapply(ranges, function(range) max(diff(range), 0.5 * longest), 0)
  axis <- function(i) {
    list(
      title = list(text = plotly_text(titles[i])),
      range = mean(ranges[[i]]) + c(-0.5, 0.5) * spans[[i]],
      gridcolor = "#DDE1E6",
      zerolinecolor = plot_colours[["guide"]],
      nticks = 6,
      tickfont = list(size = 11, color = plot_colours[["muted"]])
    )
  }
  note <- list(
    text = plotly_text(paste(view$notes, collapse = " ")),
    showarrow = FALSE,
    xref = "paper",
    yref = "paper",
    x = 0,
    y = 0,
    font = list(size = 11, color = plot_colours[["muted"]])
  )
  list(
    scene = list(
      xaxis = axis(1L),
      yaxis = axis(2L),
      zaxis = axis(3L),
      aspectmode = "manual",
      aspectratio = as.list(1.15 * spans / longest),
      camera = list(eye = list(x = 1, y = -1.8, z = 0.9), center = list(x = 0, y = 0, z = -0.12))
    ),
    legend = list(
      title = list(
        text = if (is.factor(view$points$colour)) plotly_text(view$colour$title) else ""
      ),
      itemsizing = "constant",
      y = 0.95
    ),
    font = list(color = plot_colours[["ink"]]),
    margin = list(l = 10, r = 10, t = 10, b = 10),
    annotations = if (length(view$notes) > 0L) list(note) else list()
  )
}
