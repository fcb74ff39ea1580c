#' Plot a cluster tree
#'
#' Draws a dendrogram with its leaves coloured by class, so that you can see whether the clusters
#' match groups that you know. A branch has a colour if all of its leaves have that colour.
#'
#' @param tree A tree from [pca_cluster()] or [stats::hclust()].
#' @param ... Must be empty.
#' @param colour,color What colours the leaves: a vector with a value for each, in the order of the
#'   data or named like its rows; one colour; or `FALSE`. Numbers and dates get a gradient, so use
#'   `factor()` if they are codes. By default (`NULL`), the clusters of `groups`.
#' @param groups `NULL`, or a whole number of clusters to cut the tree into. Each gets a box, with
#'   the number that [stats::cutree()] gives it.
#' @param shape `NULL`, or a vector of up to 19 groups, to draw the leaves with different symbols.
#' @param label What names the leaves: a vector, `TRUE` for the tree's own labels, or `FALSE`. By
#'   default (`NULL`) up to 70 leaves are named.
#' @return A ggplot object. Its data has each leaf's `row` in the data, its place `x`, `label`,
#'   `colour` and `cluster`.
#' @examplesIf rlang::is_installed("ggplot2")
#' tree <- pca_cluster(USArrests, scale = TRUE)
#' pca_plot_tree(tree, groups = 4)
#' pca_plot_tree(tree, colour = state.region, groups = 4)
#' @family plots
#' @export
pca_plot_tree <- function(
  tree,
  ...,
  colour = color,
  groups = NULL,
  shape = NULL,
  label = NULL,
  color = NULL
) {
  check_dots_empty(...)
  check_present(tree)
  call <- environment()
  check_tree(tree, call)
  check_ggplot()
  code <- if (missing(colour)) substitute(color) else substitute(colour)
  draw_tree(tree_view(tree, colour, code, shape, substitute(shape), groups, label, call))
}

draw_tree <- function(view) {
  count <- nrow(view$points)
  branches <- function(rows, ...) {
    ggplot2::geom_segment(
      map_columns(xend = "xend", yend = "yend", colour = if (...length() == 0L) "colour"),
      frame_rows(view$branches, rows),
      ...,
      linewidth = if (count > 300L) 0.25 else 0.45,
      lineend = "square",
      show.legend = FALSE
    )
  }
  mixed <- is.na(view$branches$colour)
  below <- list(
    cluster_boxes(view$boxes),
    branches(mixed, colour = plot_colours[["muted"]]),
    if (!all(mixed)) branches(!mixed),
    if (!is.null(view$strip)) {
      edges <- map_columns(
        xmin = quote(x - 0.5),
        xmax = quote(x + 0.5),
        ymin = view$strip,
        ymax = 0,
        colour = "colour",
        fill = quote(ggplot2::after_scale(colour))
      )
      ggplot2::geom_rect(edges, linetype = "blank", show.legend = FALSE)
    }
  )
  rows_plot(view, below) +
    ggplot2::scale_x_continuous(
      breaks = if (!is.null(view$labels)) seq_len(count),
      labels = view$labels,
      expand = ggplot2::expansion(0.01, 0.3)
    ) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.025, 0.05))) +
    plot_titles(NULL, "Height", view$notes) +
    ggplot2::theme(
      panel.grid.major.x = ggplot2::element_blank(),
      axis.text.x.bottom = ggplot2::element_text(
        angle = 90,
        hjust = 1,
        vjust = 0.5,
        size = min(9, max(340 / count, 5)),
        colour = plot_colours[["ink"]],
        margin = ggplot2::margin(t = 1)
      )
    )
}

cluster_boxes <- function(boxes) {
  if (!is.null(boxes)) {
    list(
      ggplot2::geom_rect(
        map_columns(xmin = "xmin", xmax = "xmax", ymin = -Inf, ymax = "ymax"),
        boxes,
        fill = "#F4F6F8",
        colour = plot_colours[["guide"]],
        linewidth = 0.3,
        inherit.aes = FALSE
      ),
      ggplot2::geom_text(
        map_columns(x = "xmin", y = "ymax", label = "cluster"),
        boxes,
        hjust = 0,
        vjust = -0.4,
        size = 3,
        fontface = "bold",
        colour = plot_colours[["ink"]],
        check_overlap = TRUE
      )
    )
  }
}
