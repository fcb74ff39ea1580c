#' Score plot
#'
#' Shows the rows on two components. Rows that lie close together are alike. Both axes have the same
#' scale, so distances on the page are true. With one component, the scores are drawn by row number.
#'
#' @details
#' More than `max_points` rows are drawn as shading. If they are coloured, an even sample is drawn
#' instead, which keeps small groups and the rows farthest out. Ellipses and centroids always use
#' all of the fitted rows.
#'
#' Labels never overlap. If a small plot has no room for some, a note in its corner counts them.
#' Long names are shortened to the parts that tell them apart.
#'
#' The caption says what was left out. The result is an ordinary ggplot, so you can change it:
#'
#' | To | Add |
#' |---|---|
#' | remove the caption | `+ ggplot2::labs(caption = NULL)` |
#' | choose the groups' colours | `+ ggplot2::scale_colour_manual(values = c("red", "blue"))` |
#' | give each batch a panel | `+ ggplot2::facet_wrap(~batch)` |
#' | enlarge the text | `+ theme_ferropca(base_size = 14)` |
#'
#' @inheritParams pca_plot_scree
#' @param components `NULL` for the first two components, or one or two component numbers.
#' @param colour,color What colours the rows. By default, the first set-aside column that makes two
#'   to eight groups; or else the first that makes up to 25, of five rows on average.
#'   * The name of a column that the fit set aside, bare or in quotes, or a vector with one value
#'     for each row. Up to 25 groups get a legend. Numbers and dates get a gradient; use `factor()`
#'     if they are codes for groups.
#'   * `"cos2"`, for how well the plot shows each row, from 0 to 1.
#'   * One colour such as `"grey40"`, a character vector with a colour for each row, or `FALSE`.
#' @param shape `NULL`, or up to 19 groups to draw with different symbols: the name of a set-aside
#'   column, or a vector. Give the same groups as `colour` for a figure that works in greyscale.
#' @param label What names the rows: the name of a set-aside column, a vector, `TRUE` for the row
#'   names or numbers, or `FALSE`. By default, up to 60 rows are all named or numbered. Of up to
#'   1000 rows that have names and no groups, the ten farthest out are named.
#' @param centroids `TRUE` or `FALSE`: whether to mark the mean of each group.
#' @param aspect `"equal"`, or `"free"` to stretch each axis to fill the plot.
#' @param ellipse Which ellipse to draw for each group of `colour`, or else of `shape`, in each
#'   facet. A group needs three rows. Colours that are a few whole numbers count as groups.
#'   * `FALSE`: none.
#'   * `TRUE`: where a share `level` of the group's rows lie, if they are normally distributed.
#'   * `"mean"`: the confidence region of the group's mean, which shrinks as the group grows.
#' @param t2 `TRUE` or `FALSE`: whether to draw the limit of Hotelling's T2 on the plotted
#'   components. With `newdata` it is the limit for new rows.
#' @param level A number in (0, 1): the level of the ellipses.
#' @param newdata `NULL`, or more rows to draw, as for [predict.ferropca()]. If the fit has no
#'   scores, they are drawn alone, and `colour` and `label` refer to them.
#' @param max_labels `NULL`, or a whole number of rows to name, those farthest out first. By default
#'   all of up to 60 rows, and otherwise 10, or 40 if `label` is given. No more than 400 are named.
#' @param max_points A whole number: the most rows to draw one by one.
#' @return A ggplot object. Its data has `row`, `label`, the scores `x` and `y`, `colour`, and the
#'   set-aside columns, so that you can facet by them.
#' @examplesIf rlang::is_installed("ggplot2")
#' pca_plot_scores(pca_fit(iris), ellipse = TRUE)
#' pca_plot_scores(pca_fit(iris), colour = Species, shape = Species, centroids = TRUE)
#'
#' fit <- pca_fit(USArrests[1:45, ], scale = TRUE)
#' pca_plot_scores(fit, colour = state.region[1:45], newdata = USArrests[46:50, ])
#' pca_plot_scores(fit, c(1, 3), label = FALSE) + ggplot2::labs(title = "Arrests in 1973")
#' @family plots
#' @export
pca_plot_scores <- function(
  fit,
  components = NULL,
  ...,
  colour = color,
  shape = NULL,
  label = NULL,
  ellipse = FALSE,
  centroids = FALSE,
  t2 = FALSE,
  level = 0.95,
  aspect = "equal",
  newdata = NULL,
  max_labels = NULL,
  max_points = 20000,
  color = NULL
) {
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_ggplot()
  call <- environment()
  components <- resolve_components(fit, components)
  check_group_marks(ellipse, centroids, level)
  check_flag(t2)
  check_choice(aspect, c("equal", "free"))
  plane <- length(components) == 2L
  if (!plane && (!isFALSE(ellipse) || centroids)) {
    abort_ferropca(
      "{.arg {if (centroids) 'centroids' else 'ellipse'}} needs two components, not one."
    )
  }
  code <- if (missing(colour)) substitute(color) else substitute(colour)
  view <- rows_view(
    fit,
    components,
    colour,
    label,
    newdata,
    max_labels,
    max_points,
    code,
    shape = shape,
    shape_code = substitute(shape),
    label_code = substitute(label)
  )
  view <- add_centroids(add_group_ellipses(view, ellipse, level), centroids)
  if (t2) {
    view <- add_t2_limit(view, fit, components, level, !is.null(newdata), call)
  }
  draw_scores(view, axis_titles(fit, components), aspect)
}

draw_scores <- function(view, titles, aspect = "equal") {
  plane <- length(titles) == 2L
  titles <- c(if (!plane) "Row", titles)
  extent <- view_extent(view)
  rows_plot(view, zero_lines(vertical = plane)) +
    (if (!plane) row_axis()) +
    (if (plane && aspect == "equal") equal_aspect(c(extent$x, label_room(view)), extent$y)) +
    plot_titles(titles[1L], titles[2L], view$notes)
}
