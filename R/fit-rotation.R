# Rotating a fit's components. A `criterion` is a list of the `method`, `power` and `normalise`.
#
# `details` of the result holds the unrotated `fit`, the matrix that takes its scores `to_scores` of
# the rotated components, and the `criterion`. Version 0.1 saved no criterion, and no rows in `fit`.

rotation_methods <- c("varimax", "promax", "oblimin", "quartimax")

is_oblique <- function(method) {
  method %in% c("promax", "oblimin")
}

# With `near`, a matrix of rotated loadings, the search starts only from those.
rotate_fit <- function(fit, k, criterion, call, names = NULL, near = NULL) {
  unit <- fit$sdev[1L]
  unrotated <- component_coordinates(fit, k) / unit
  start <- if (!is.null(near)) nearest_rotation(crossprod(unrotated, near))
  rotmat <- rotation_matrix(unrotated, criterion, start, call)
  variances <- rowSums(tcrossprod(solve(rotmat)) * crossprod(unrotated %*% rotmat))
  order <- order(variances, decreasing = TRUE)
  rotmat <- rotmat[, order, drop = FALSE]
  rotmat <- rotmat * rep(column_signs(unrotated %*% rotmat), each = k)
  dimnames(rotmat) <- list(component_names(k), names %||% sprintf("RC%d", seq_len(k)))
  inverse <- solve(rotmat)
  to_scores <- t(inverse) / fit$sdev[seq_len(k)]
  variance <- unname(variances[order])
  proportion <- variance / sum(variance) * sum(variance_shares(fit)[seq_len(k)])
  rotation <- list(
    loadings = unrotated %*% rotmat * unit,
    structure = unrotated %*% t(inverse) * unit,
    scores = if (!is.null(fit[["x"]])) leading_columns(fit$x, k) %*% to_scores,
    variance = rotated_variances(variance * unit^2, proportion),
    correlation = tcrossprod(inverse),
    rotmat = rotmat,
    method = criterion$method,
    details = list(fit = fit, to_scores = to_scores, criterion = criterion)
  )
  class(rotation) <- "ferropca_rotation"
  rotation
}

rotated_variances <- function(variance, proportion) {
  new_frame(
    component = seq_along(variance),
    variance = variance,
    proportion = proportion,
    cumulative = cumulative_shares(proportion)
  )
}

# The orthogonal matrix nearest to a square one.
nearest_rotation <- function(matrix) {
  parts <- La.svd(matrix)
  parts$u %*% parts$vt
}

rotation_matrix <- function(loadings, criterion, start, call) {
  if (ncol(loadings) == 1L) {
    return(diag(1))
  }
  # Kaiser's normalisation gives every variable unit length, which would blow up one that has none.
  lengths <- sqrt(rowSums(loadings^2))
  varies <- lengths > 1e-13 * max(lengths)
  loadings <- loadings[varies, , drop = FALSE]
  normalised <- loadings / lengths[varies]
  rotmat <- switch(
    criterion$method,
    varimax = varimax_matrix(normalised, start, call),
    promax = promax_matrix(loadings, varimax_matrix(normalised, start, call), criterion$power),
    gradient_matrix(
      if (criterion$normalise) normalised else loadings / max(lengths),
      criterion$method,
      start,
      call
    )
  )
  if (is.null(rotmat) || !all(is.finite(rotmat)) || rcond(rotmat) < 1e-8) {
    lower <- if (criterion$method == "promax") ", or lower {.arg power}"
    abort_ferropca(
      c(
        "{capitalise(criterion$method)} can't keep {ncol(loadings)} components apart.",
        i = paste0("Rotate fewer, or scale the variables", lower, ".")
      ),
      call = call
    )
  }
  rotmat
}

varimax_matrix <- function(normalised, start, call) {
  turned <- if (is.null(start)) normalised else normalised %*% start
  best <- call_engine(engine_varimax, turned, is.null(start), call = call)
  if (!best$converged) {
    warn_unsettled("varimax")
  }
  if (is.null(start)) best$rotation else start %*% best$rotation
}

# NULL if the components collapse.
promax_matrix <- function(loadings, varimax, power) {
  singular <- function(condition) NULL
  promax <- function() varimax %*% stats::promax(loadings %*% varimax, power)$rotmat
  try_or(tryCatch(promax(), warning = singular), singular)
}

# GPArotation goes downhill from one start, and stays on a saddle. So it gets several, always the
# same, of which varimax is usually the best.
gradient_matrix <- function(loadings, method, start, call) {
  check_installed("GPArotation", paste("for", method), call)
  k <- ncol(loadings)
  # Its tolerance is absolute, and the criteria are sums of fourth powers.
  loadings <- loadings / (sum(rowSums(loadings^2)^2) / 10)^0.25
  starts <- if (is.null(start)) {
    varimax <- suppressWarnings(varimax_matrix(loadings / sqrt(rowSums(loadings^2)), NULL, call))
    scattered <- function(index) nearest_rotation(matrix(sin(index * seq_len(k * k)^2), k))
    c(list(varimax, diag(k)), lapply(1:6, scattered))
  } else {
    list(start)
  }
  tolerance <- if (is.null(start)) 1e-6 else 1e-4
  optimise <- if (is_oblique(method)) GPArotation::GPFoblq else GPArotation::GPForth
  found <- lapply(starts, function(start) {
    suppressWarnings(optimise(loadings, start, eps = tolerance, maxit = 2000L, method = method))
  })
  values <- vapply(found, function(one) one$Table[nrow(one$Table), 2L], 0)
  # Of minima that are equal but for the tolerance, the earliest that settled wins.
  tied <- found[values <= min(values) + 1e-9]
  best <- tied[[which.max(vapply(tied, `[[`, NA, "convergence"))]]
  if (!best$convergence) {
    warn_unsettled(method)
  }
  if (rcond(best$Th) > 1e-8) t(solve(best$Th))
}

warn_unsettled <- function(method) {
  warn_ferropca(c(
    "{capitalise(method)} did not settle, because many rotations are almost equally simple.",
    i = "Rotate fewer components, or scale the variables."
  ))
}

# The `k` of a verb that describes all of a rotation's components or none.
all_rotated <- function(fit, k, call) {
  rotated <- ncol(fit$rotation)
  if (resolve_k(fit, k, call = call) != rotated) {
    abort_ferropca(
      c(
        "{.arg k} is {k}, but {rotated} components were rotated together.",
        i = "Leave {.arg k} out, or give it to {.fn pca_rotate}."
      ),
      call = call
    )
  }
  rotated
}

# The rotation with its components in this `order`, and then multiplied by these `signs`.
rearranged_rotation <- function(rotation, order, signs) {
  arrange <- function(matrix) scale_columns(matrix[, order, drop = FALSE], signs)
  for (field in c("loadings", "structure", "scores", "rotmat")) {
    if (!is.null(rotation[[field]])) {
      rotation[[field]] <- arrange(rotation[[field]])
    }
  }
  rotation$correlation <- arrange(t(arrange(rotation$correlation)))
  variance <- rotation$variance
  rotation$variance <- rotated_variances(variance$variance[order], variance$proportion[order])
  rotation$details$to_scores <- arrange(rotation$details$to_scores)
  rotation
}
