#' Match a fit's signs to another's
#'
#' A component means the same with all its signs reversed, so programs differ in which they give.
#' This reverses those components of `fit` that point the opposite way from the same component of
#' `to`, for instance to follow a published table. Rotated components can also come in any order, so
#' they are first put in the order that agrees best with `to`.
#'
#' @inheritParams pca_variance
#' @param to Another such fit, or a numeric matrix of loadings with a row for each variable. Rows
#'   are matched by name if both have names, and unrotated components by position.
#' @return `fit`, with the loadings and scores of some components negated. Components that `to` does
#'   not have are left alone.
#' @examples
#' fit <- pca_fit(USArrests, scale = TRUE)
#' pca_align(fit, prcomp(USArrests, scale. = TRUE))$rotation
#' @export
pca_align <- function(fit, to) {
  loadings <- stored_loadings(fit, "fit", environment())
  target <- target_loadings(to, loadings, environment())
  shared <- min(ncol(loadings), ncol(target))
  if (inherits(fit, "ferropca_rotation")) {
    return(align_rotation(fit, leading_columns(target, shared), environment()))
  }
  flipped <- colSums(leading_columns(loadings, shared) * leading_columns(target, shared)) < 0
  if (!any(flipped)) {
    return(fit)
  }
  signs <- replace(rep(1, ncol(loadings)), which(flipped), -1)
  if (inherits(fit, "ferropca")) {
    fit <- as_fit(fit)
    fit$details$kind <- flipped_kind(fit, signs)
    projected <- fit$details$projected$scores
    if (!is.null(projected)) {
      fit$details$projected$scores <- scale_columns(projected, signs[seq_len(ncol(projected))])
    }
  }
  for (field in if (inherits(fit, "princomp")) c("loadings", "scores") else c("rotation", "x")) {
    if (!is.null(fit[[field]])) {
      turned <- scale_columns(fit[[field]], signs)
      attributes(turned) <- attributes(fit[[field]])
      fit[[field]] <- turned
    }
  }
  fit
}

align_rotation <- function(rotation, target, call) {
  near_one <- function(loadings) loadings / max(abs(loadings), .Machine$double.xmin)
  found <- call_engine(
    engine_match_components,
    near_one(target),
    near_one(rotation$loadings),
    call = call
  )
  others <- setdiff(seq_len(ncol(rotation$loadings)), found$positions)
  signs <- c(ifelse(found$cosines < 0, -1, 1), rep(1, length(others)))
  rearranged_rotation(rotation, c(found$positions, others), signs)
}

# Those of a princomp fit are taken as they stand, since `as_fit()` may refine them.
stored_loadings <- function(fit, arg, call) {
  check_present(fit, arg, call)
  if (inherits(fit, "princomp")) unclass(fit$loadings) else as_fit(fit, arg, call)$rotation
}

target_loadings <- function(to, loadings, call) {
  check_present(to, "to", call)
  target <- if (is.data.frame(to) || is.numeric(to)) {
    as.matrix(if (inherits(to, "loadings")) unclass(to) else to)
  } else {
    stored_loadings(to, "to", call)
  }
  if (!is.numeric(target) || !all(is.finite(target))) {
    abort_ferropca("{.arg to} must hold only finite numbers.", call = call)
  }
  named <- !is.null(rownames(loadings)) && !is.null(rownames(target))
  if (named && !identical(rownames(loadings), rownames(target))) {
    return(target[match_names(rownames(loadings), rownames(target), "to", call), , drop = FALSE])
  }
  if (nrow(target) != nrow(loadings)) {
    abort_ferropca(
      "{.arg to} must have a row for each of the {nrow(loadings)} variable{?s},
       not {nrow(target)}.",
      call = call
    )
  }
  target
}
