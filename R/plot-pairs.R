# A `rows_view()` of several components, as one of each pair of them. Its tables gain the titles of
# the components `across` and `up`, and `panels` lists the pairs.
pairs_view <- function(view, titles, ellipse, level, centroids) {
  axes <- score_axes(length(titles))
  pairs <- utils::combn(length(titles), 2L, simplify = FALSE)
  titles <- make.unique(titles, " ")
  panel <- function(pair) {
    list(across = factor(titles, titles)[pair[1L]], up = factor(titles, titles)[pair[2L]])
  }
  stack <- function(table) {
    stacked <- frame_rows(
      table[setdiff(names(table), axes)],
      inner_index(nrow(table), length(pairs))
    )
    for (i in 1:2) {
      stacked[[axes[i]]] <- unlist(table[axes[vapply(pairs, `[`, 0L, i)]], use.names = FALSE)
    }
    stacked[c("across", "up")] <- frame_rows(panels, outer_index(nrow(table), length(pairs)))
    stacked
  }
  panels <- do.call(rbind, lapply(lapply(pairs, panel), as_frame))
  view <- add_centroids(add_group_ellipses(view, ellipse, level), centroids)
  if (!is.null(view$region)) {
    starts <- (seq_along(pairs) - 1L) * nrow(view$members)
    view$region$rows <- c(outer(view$region$rows, starts, `+`))
  }
  view$points <- stack(view$points)
  view$members <- if (!is.null(view$members)) stack(view$members)
  view$panels <- panels
  view
}
