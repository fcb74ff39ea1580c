#' Plot any result with ggplot2
#'
#' `ggplot2::autoplot()` draws the most useful picture of a fit or of another result.
#'
#' @details
#' A fit with all components is also a `prcomp` object. If ggfortify is loaded and you give an
#' argument that only it knows, such as `data` or `loadings`, it draws the plot.
#'
#' @param object A fit from [pca_fit()], [pca_cov()] or [pca_rotate()]; or a summary from
#'   [pca_moments()], for the scree plot of its fit.
#' @param type `"scores"`, `"biplot"`, `"pairs"`, `"scree"`, `"loadings"`, `"contributions"` or
#'   `"outliers"`. By default (`NULL`) the scores, or the loadings of a rotation or of a fit that
#'   has no scores.
#' @param ... Passed to [pca_plot_scores()] or the function of its family that `type` names. For a
#'   summary, options of [pca_fit()], such as `scale`.
#' @return A ggplot object.
#' @examplesIf rlang::is_installed("ggplot2")
#' fit <- pca_fit(iris, scale = TRUE)
#' ggplot2::autoplot(fit)
#' ggplot2::autoplot(fit, "biplot", ellipse = TRUE)
#' @family plots
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca <- function(object, type = NULL, ...) {
  # nolint: object_name_linter.
  foreign <- setdiff(...names(), c("", names(formals(pca_plot_scores))))
  fortified <- inherits(object, "prcomp") && isNamespaceLoaded("ggfortify")
  if (is.null(type) && length(foreign) > 0L && fortified) {
    return(NextMethod())
  }
  plots <- list(
    scores = pca_plot_scores,
    biplot = pca_plot_biplot,
    pairs = pca_plot_pairs,
    scree = pca_plot_scree,
    loadings = pca_plot_loadings,
    contributions = pca_plot_contributions,
    outliers = pca_plot_outliers
  )
  has_rows <- !is.null(object[["x"]]) || "newdata" %in% ...names()
  type <- type %||% if (has_rows) "scores" else "loadings"
  check_choice(type, names(plots))
  with_user_call(plots[[type]](object, ...))
}

#' @rdname autoplot.ferropca
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_rotation <- function(object, type = NULL, ...) {
  # nolint: object_name_linter.
  with_user_call(autoplot.ferropca(as_fit(object), type %||% "loadings", ...))
}

#' @rdname autoplot.ferropca
#' @exportS3Method ggplot2::autoplot
autoplot.ferropca_moments <- function(object, ...) {
  # nolint: object_name_linter.
  with_user_call(pca_plot_scree(pca_fit(object, ...)))
}
