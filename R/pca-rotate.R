#' Rotate components to make them easier to name
#'
#' Turns the first `k` components within the space that they span, so that each variable loads on
#' few of them. Together they describe as much as before. Varimax keeps them uncorrelated; promax
#' lets them correlate, for a simpler pattern.
#'
#' @details
#' What is rotated is the loadings times the standard deviations, with Kaiser's normalisation.
#' Varimax takes the best result from several fixed starts, and promax goes on from there as
#' [stats::promax()] does. In every fit and rotation, a component's largest loading is positive.
#'
#' [stats::varimax()] and `psych::principal()` usually agree with this to about two decimals, but
#' for signs. They can stop far short of the best rotation when components are equally strong.
#'
#' @inheritParams pca_variables
#' @param k A whole number of components to rotate. It may be `NULL` for a fit that kept only some.
#' @param method `"varimax"` or `"promax"`.
#' @param power A number above 1, for promax. Higher powers let the components correlate more.
#' @param object A result of `pca_rotate()`.
#' @param newdata `NULL` for the fit's own rows, or rows as for [predict.ferropca()].
#' @return A list of class `ferropca_rotation`, with components in order of their variance:
#'   * `loadings`: a matrix with a row for each variable; for promax, the pattern.
#'   * `scores`: a matrix whose columns have unit variance, or `NULL` if the fit has no scores.
#'   * `variance`: a data frame of each `component`, its `variance`, and the fractions `proportion`
#'     and `cumulative` of the total.
#'   * `correlation`: the correlations of the components.
#'   * `rotmat`: the matrix that takes the unrotated loadings to these.
#'   * `method`, and `details`, which is private.
#'
#'   `predict()` returns a matrix of such scores.
#' @seealso [ferropca-verbs] for the kinds of fit that each verb takes.
#' @examples
#' rotated <- pca_rotate(pca_fit(USArrests, scale = TRUE), k = 2)
#' rotated
#' predict(rotated, USArrests[1:3, ])
#'
#' pca_rotate(pca_fit(mtcars, k = 2, scale = TRUE), method = "promax")
#' @export
pca_rotate <- function(fit, k = NULL, ..., method = "varimax", power = 4) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(fit)
  check_choice(method, c("varimax", "promax"))
  if (!is_number(power) || power <= 1 || !is.finite(power)) {
    abort_argument(power, "a number above 1", "power", call)
  }
  k <- rotated_components(fit, k, call)
  unit <- fit$sdev[1L]
  unrotated <- component_coordinates(fit, k) / unit
  rotmat <- rotation_matrix(unrotated, method, power, call)
  variances <- function(rotmat) {
    rowSums(tcrossprod(solve(rotmat)) * crossprod(unrotated %*% rotmat))
  }
  rotmat <- rotmat[, order(variances(rotmat), decreasing = TRUE), drop = FALSE]
  rotmat <- rotmat * rep(column_signs(unrotated %*% rotmat), each = k)
  dimnames(rotmat) <- list(component_names(k), sprintf("RC%d", seq_len(k)))
  inverse <- solve(rotmat)
  to_scores <- t(inverse) / fit$sdev[seq_len(k)]
  variance <- unname(variances(rotmat))
  proportion <- variance / sum(variance) * sum(variance_shares(fit)[seq_len(k)])
  structure(
    list(
      loadings = unrotated %*% rotmat * unit,
      scores = if (!is.null(fit[["x"]])) leading_columns(fit$x, k) %*% to_scores,
      variance = new_frame(
        component = seq_len(k),
        variance = variance * unit^2,
        proportion = proportion,
        cumulative = cumulative_shares(proportion)
      ),
      correlation = tcrossprod(inverse),
      rotmat = rotmat,
      method = method,
      details = list(fit = with_rows(fit, NULL), to_scores = to_scores)
    ),
    class = "ferropca_rotation"
  )
}

rotated_components <- function(fit, k, call) {
  if (is.null(k) && has_all_components(fit)) {
    abort_ferropca(
      c(
        "{.arg k} must be given: the rotation depends on how many components take part.",
        i = "{.fn pca_retain} suggests a number."
      ),
      call = call
    )
  }
  k <- resolve_k(fit, k, call = call)
  real <- real_components(fit)
  if (k > real) {
    abort_ferropca(
      "{.arg k} is {k}, but only {real} component{?s} {?has/have} any variance.",
      call = call
    )
  }
  k
}

rotation_matrix <- function(loadings, method, power, call) {
  if (ncol(loadings) == 1L) {
    return(diag(1))
  }
  # Varimax gives every variable unit length, which would blow up one that has none.
  lengths <- sqrt(rowSums(loadings^2))
  loadings <- loadings[lengths > 1e-13 * max(lengths), , drop = FALSE]
  best <- call_engine(engine_varimax, loadings / sqrt(rowSums(loadings^2)), call = call)
  if (!best$converged) {
    warn_ferropca(c(
      "Varimax did not settle, because many rotations are almost equally simple.",
      i = "Rotate fewer components."
    ))
  }
  if (method == "varimax") {
    return(best$rotation)
  }
  singular <- function(condition) NULL
  promax <- function() best$rotation %*% stats::promax(loadings %*% best$rotation, power)$rotmat
  rotmat <- try_or(tryCatch(promax(), warning = singular), singular)
  if (is.null(rotmat) || !all(is.finite(rotmat)) || rcond(rotmat) < 1e-8) {
    abort_ferropca(
      c(
        "Promax can't keep {ncol(loadings)} components apart.",
        i = "Rotate fewer, scale the variables, or lower {.arg power}."
      ),
      call = call
    )
  }
  rotmat
}

#' @rdname pca_rotate
#' @export
predict.ferropca_rotation <- function(object, newdata = NULL, ...) {
  check_dots_empty(...)
  predict_scores(as_rotated_fit(object), newdata, ncol(object$loadings), environment())
}

#' @export
print.ferropca_rotation <- function(x, digits = 3, ...) {
  check_count(digits, max = 22)
  variance <- x$variance
  shown <- seq_len(min(nrow(variance), 8L))
  cells <- cbind(
    variance = vapply(variance$variance, format, "", digits = digits + 1L),
    proportion = format_percent(variance$proportion),
    cumulative = format_percent(variance$cumulative)
  )
  rownames(cells) <- colnames(x$loadings)
  title <- c(varimax = "Varimax", promax = "Promax")[[x$method]]
  writeLines(c(paste(title, "rotation of", count_of(nrow(variance), "component")), ""))
  print(cells[shown, , drop = FALSE], quote = FALSE, right = TRUE)
  if (length(shown) < nrow(variance)) {
    writeLines(sprintf("... and %d more.", nrow(variance) - length(shown)))
  }
  print_rotated_loadings(
    x$loadings[, shown, drop = FALSE],
    labels_of_variables(x$details$fit),
    digits
  )
  if (x$method == "promax" && length(shown) > 1L) {
    writeLines("\nCorrelations of the components:")
    print(round(x$correlation[shown, shown], digits))
  }
  invisible(x)
}

# Variables are grouped under the component on which they load most, which shows the pattern.
print_rotated_loadings <- function(loadings, names, digits, most = 24L) {
  home <- max.col(abs(loadings), ties.method = "first")
  rows <- order(home, -abs(loadings[cbind(seq_along(home), home)]))
  if (length(rows) > most) {
    rows <- rows[sequence(tabulate(home)) <= most %/% ncol(loadings)]
    writeLines(sprintf(
      "\nLargest loadings (%d of %s variables):",
      length(rows),
      format_count(length(names))
    ))
  } else {
    writeLines("\nLoadings:")
  }
  shown <- loadings[rows, , drop = FALSE]
  rownames(shown) <- strtrim(encodeString(as_text(names[rows])), 30)
  print(round(shown, digits + max(0, -ceiling(log10(max(abs(shown)))))))
}
