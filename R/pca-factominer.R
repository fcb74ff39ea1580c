#' Hand a fit to factoextra
#'
#' factoextra works out shares of variance, cos2 and contributions from the components that it is
#' given, so they are wrong when a fit has only the first `k`. This gives it the finished tables
#' instead, laid out as `FactoMineR::PCA()` has them. Neither package is needed to make them.
#'
#' @details
#' The results of [fast_prcomp()] and [fast_princomp()] need no converting, and nor do fits from
#' [pca_fit()] that have the class `prcomp`.
#'
#' The values are the fit's own, so variances have the divisor n - 1 where FactoMineR's have n.
#' Shares, correlations, cos2 and contributions do not depend on that.
#'
#' Rows of weight zero are supplementary, rows omitted for missing values are left out, and those
#' that a robust fit left out contribute zero. Repeated names are made unique, as factoextra needs.
#' `habillage` can name a column that the fit set aside. FactoMineR's functions that read the data
#' back, such as `dimdesc()` and `HCPC()`, do not apply, because a fit keeps no copy of it.
#'
#' @inheritParams pca_variables
#' @param newdata `NULL`, or supplementary rows, as for [predict.ferropca()]. If the fit has no
#'   scores, they are its only rows.
#' @return A list that has the class `PCA`:
#'   * `eig`: a matrix of the variance, percentage and cumulative percentage of each component that
#'     the solver computed.
#'   * `var`: the matrices `coord`, `cor`, `cos2` and `contrib`, as in [pca_variables()].
#'   * `ind`: the matrices `coord`, `cos2` and `contrib`, as in [pca_individuals()], and each row's
#'     `dist` from the centre. It is absent if there are no rows.
#'   * `ind.sup`, `quanti.sup`: the same without contributions, for any supplementary rows and
#'     variables.
#'   * `svd`, `call`: the standard deviations and loadings, and the preprocessing.
#' @family bridges to other packages
#' @examples
#' converted <- as_factominer(pca_fit(iris, k = 2, scale = TRUE))
#' converted
#' converted$var$cos2
#' @examplesIf rlang::is_installed("factoextra")
#' factoextra::fviz_pca_ind(converted, geom = "point", habillage = "Species")
#' @export
as_factominer <- function(fit, ..., k = NULL, newdata = NULL, supplementary = NULL) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  if (is_rotated(fit)) {
    abort_ferropca(c(
      "Can't put a rotation in FactoMineR's layout, which is for unrotated components.",
      i = "Give the fit that was rotated, or draw the rotation with {.fn ggplot2::autoplot}."
    ))
  }
  fix <- "Use {.fn pca_variables} and {.fn pca_plot_loadings}, which show its levels."
  check_no_categories(fit, "give the layout of FactoMineR's PCA to", fix, call)
  k <- resolve_k(fit, k)
  variables <- with_user_call(factominer_variables(fit, supplementary, k, call))
  rows <- with_user_call(factominer_rows(fit, newdata, k, call))
  eig <- factominer_eigenvalues(fit)
  active <- variables$active
  result <- list(
    eig = eig,
    var = active[c("coord", "cor", "cos2", "contrib")],
    ind = rows$active,
    svd = list(vs = fit$sdev[seq_len(nrow(eig))], V = active$loading),
    ind.sup = rows$further[c("coord", "cos2", "dist")],
    quanti.sup = variables$further[c("coord", "cor", "cos2")],
    call = list(
      col.w = rep(1, nrow(fit$rotation)),
      # factoextra draws the unit circle by this.
      scale.unit = fit$details$scaling == "unit" ||
        isTRUE(max(abs(active$coord - active$cor)) < 1e-8),
      ncp = k,
      centre = fit_center(fit),
      ecart.type = fit_scale(fit),
      X = rows$aside
    )
  )
  structure(Filter(Negate(is.null), result), class = c("ferropca_factominer", "PCA", "list"))
}

factominer_eigenvalues <- function(fit) {
  table <- variance_table(fit, max(sum(!is.na(variance_shares(fit))), ncol(fit$rotation)))
  eig <- cbind(
    "eigenvalue" = table$variance,
    "percentage of variance" = 100 * table$proportion,
    "cumulative percentage of variance" = 100 * table$cumulative
  )
  rownames(eig) <- paste("comp", table$component)
  eig
}

factominer_variables <- function(fit, supplementary, k, call) {
  found <- describe_variables(fit, supplementary, "supplementary", k, call)
  parts <- lapply(found[-1L], matrix, ncol = k)
  names(parts) <- c("loading", "coord", "cor", "cos2", "contrib")
  labels <- unique_labels(found$variable)
  own <- seq_along(labels) <= nrow(fit$rotation)
  list(active = take_rows(parts, own, labels), further = take_rows(parts, !own, labels))
}

factominer_rows <- function(fit, newdata, k, call) {
  has_scores <- !is.null(fit[["x"]])
  own <- if (has_scores) wide_individuals(fit, shaping_rows(fit, "newdata", call), k, call)
  new <- if (!is.null(newdata)) {
    wide_individuals(fit, supplementary_rows(fit, newdata, k, call), k, call)
  }
  if (!has_scores) {
    return(list(active = take_rows(new$parts, new$placed, unique_labels(new$labels))))
  }
  own$parts$contrib[shaping_sample(fit)$weights == 0, ] <- 0
  counted <- own$placed & (fit$details$weights %||% 1) > 0
  numbered <- is.null(new) && is.null(rownames(fit$x))
  labels <- if (numbered) own$labels else unique_labels(c(own$labels, new$labels))
  parts <- own$parts
  if (!is.null(new)) {
    parts <- Map(function(a, b) if (is.matrix(a)) rbind(a, b) else c(a, b), parts, new$parts)
  }
  aside <- fit$details$aside
  if (!is.null(aside)) {
    rownames(aside) <- labels[seq_along(counted)]
  }
  list(
    active = take_rows(parts, c(counted, logical(length(new$labels))), labels),
    further = take_rows(parts, c(own$placed & !counted, new$placed), labels),
    aside = aside
  )
}

wide_individuals <- function(fit, rows, k, call) {
  parts <- describe_rows(fit, rows, k, call)
  names(parts) <- c("coord", "cos2", "contrib")
  for (name in names(parts)) {
    dim(parts[[name]]) <- c(nrow(rows$scores), k)
  }
  parts$dist <- sqrt(unname(rowSums(rows$scores^2)) + (rows$residual_ss %||% 0))
  list(parts = parts, labels = labels_of_rows(rows), placed = !is.na(parts$coord[, 1L]))
}

# The chosen rows of each part, under their labels; NULL if none is chosen.
take_rows <- function(parts, chosen, labels) {
  if (!any(chosen)) {
    return(NULL)
  }
  every <- all(chosen)
  names <- list(if (every) labels else labels[chosen], paste0("Dim.", seq_len(ncol(parts$coord))))
  lapply(parts, function(part) {
    if (!is.matrix(part)) {
      return(stats::setNames(part[chosen], names[[1L]]))
    }
    if (!every) {
      part <- part[chosen, , drop = FALSE]
    }
    dimnames(part) <- names
    part
  })
}

unique_labels <- function(labels) {
  blank <- which(is.na(labels) | !nzchar(labels))
  make.unique(replace(as.character(labels), blank, blank))
}

#' @export
print.ferropca_factominer <- function(x, ...) {
  k <- x$call$ncp
  share <- x$eig[k, 3L] / 100
  writeLines(c(
    "A PCA in FactoMineR's layout, for factoextra",
    paste0(
      count_of(NROW(x[["ind"]]$coord), "row"),
      ", ",
      count_of(nrow(x$var$coord), "variable"),
      " and ",
      count_of(k, "component"),
      if (!is.na(share)) paste0(" (", format_percent(share), " of the variance)")
    ),
    paste("Parts:", toString(paste0("$", names(x))))
  ))
  invisible(x)
}
