#' The theme of the plots
#'
#' The ggplot2 theme that the `pca_plot_*()` functions use, for your own plots to match, or to
#' change the size or family of the text.
#'
#' @param base_size A positive number: the size of text, in points.
#' @param base_family A string: the font family, or `""` for the device's own.
#' @return A ggplot2 theme.
#' @examplesIf rlang::is_installed("ggplot2")
#' pca_plot_scree(pca_fit(USArrests, scale = TRUE)) + theme_ferropca(base_size = 16)
#' @family plots
#' @export
theme_ferropca <- function(base_size = 11, base_family = "") {
  check_ggplot()
  if (!is_number(base_size) || !is.finite(base_size) || base_size <= 0) {
    abort_argument(base_size, "a positive number", "base_size", environment())
  }
  check_string(base_family)
  text <- function(colour, ...) ggplot2::element_text(colour = plot_colours[[colour]], ...)
  margin <- function(...) do.call(ggplot2::margin, lapply(list(...), `*`, base_size))
  spaced <- function(...) ggplot2::element_text(margin = margin(...))
  size <- ggplot2::rel
  blank <- ggplot2::element_blank()
  # Replacing elements takes a third of the time of merging them, so each is given in full.
  changes <- ggplot2::theme(
    text = text(
      "ink",
      family = base_family,
      face = "plain",
      size = base_size,
      lineheight = 0.9,
      hjust = 0.5,
      vjust = 0.5,
      angle = 0,
      margin = margin(),
      debug = FALSE
    ),
    axis.text = text("muted", size = size(0.8)),
    axis.text.x.bottom = spaced(t = 0.45),
    axis.text.x.top = spaced(b = 0.45),
    axis.text.y.left = spaced(r = 0.45),
    axis.text.y.right = spaced(l = 0.45),
    axis.ticks = blank,
    axis.title.x.bottom = spaced(t = 0.6),
    axis.title.y.left = spaced(r = 0.6),
    panel.background = blank,
    panel.grid = ggplot2::element_line(colour = plot_colours[["grid"]], linewidth = 0.4),
    panel.grid.minor = blank,
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.title = text(
      "ink",
      face = "bold",
      size = size(1.2),
      hjust = 0,
      vjust = 1,
      margin = margin(b = 0.5)
    ),
    plot.subtitle = text("muted", hjust = 0, vjust = 1, margin = margin(b = 0.5)),
    plot.caption = text(
      "muted",
      size = size(0.75),
      hjust = 0,
      vjust = 1,
      lineheight = 1.1,
      margin = margin(t = 0.5)
    ),
    plot.title.position = "plot",
    plot.caption.position = "plot",
    plot.margin = margin(1, 1, 0.6, 0.6),
    legend.background = blank,
    legend.key = blank,
    legend.title = text("ink", size = size(0.9), hjust = 0),
    strip.background = blank,
    strip.text = text(
      "ink",
      face = "bold",
      size = size(0.9),
      hjust = 0,
      margin = margin(0.4, 0.4, 0.4, 0.4)
    ),
    complete = TRUE
  )
  ggplot2::`%+replace%`(ggplot2::theme_grey(base_size, base_family), changes)
}

check_ggplot <- function(call = caller_env()) {
  check_installed(
    "ggplot2",
    "for this plot; `plot()` and `biplot()` of a fit work without it",
    call
  )
}
