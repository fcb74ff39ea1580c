#' Print or summarise a fit
#'
#' `print()` fits on a screen: the size, the preprocessing, the variance of the leading components
#' and their largest loadings. `summary()` gives the variance of every component that was kept.
#'
#' @param x,object A fit from [pca_fit()] or [pca_cov()], or for `print()` its summary.
#' @param digits A whole number of digits to show.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` returns the fit with the matrix `importance`
#'   added, as [summary.prcomp()] does, and the class `summary.ferropca`.
#' @examples
#' fit <- pca_fit(USArrests)
#' fit
#' summary(fit)$importance
#' @export
print.ferropca <- function(x, digits = 3, ...) {
  check_count(digits, max = 22)
  fit <- as_fit(x)
  kept <- ncol(fit$rotation)
  shown <- min(kept, 6L)
  writeLines(c(describe_fit(fit), ""))
  print_variance(variance_table(fit, shown), digits)
  if (shown < kept) {
    writeLines(sprintf("... and %d more: see pca_variance().", kept - shown))
  }
  print_loadings(fit, min(shown, 5L), digits)
  writeLines(c(dominance_hint(fit), orientation_hint(fit)))
  invisible(x)
}

#' @rdname print.ferropca
#' @export
summary.ferropca <- function(object, ...) {
  fit <- as_fit(object)
  kept <- seq_len(ncol(fit$rotation))
  shares <- variance_shares(fit)[kept]
  importance <- rbind(fit$sdev[kept], round(shares, 5), round(cumulative_shares(shares), 5))
  dimnames(importance) <- list(
    c("Standard deviation", "Proportion of Variance", "Cumulative Proportion"),
    dimnames(fit$rotation)[[2L]]
  )
  fit$importance <- importance
  class(fit) <- c("summary.ferropca", if (inherits(fit, "prcomp")) "summary.prcomp")
  fit
}

#' @rdname print.ferropca
#' @export
print.summary.ferropca <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  writeLines(c(describe_fit(as_fit(x)), "", "Importance of components:"))
  print(x$importance, digits = digits)
  invisible(x)
}

print_variance <- function(table, digits) {
  significant <- function(x) {
    # Common decimals line up, but would bury values of very different sizes in digits.
    if (isTRUE(min(x) > 1e-5 * max(x))) {
      format(x, digits = digits)
    } else {
      vapply(x, format, "", digits = digits + 1L)
    }
  }
  cells <- cbind(
    sdev = significant(table$sdev),
    variance = significant(table$variance),
    proportion = format_percent(table$proportion),
    cumulative = format_percent(table$cumulative)
  )
  rownames(cells) <- component_names(nrow(table))
  print(cells, quote = FALSE, right = TRUE)
}

print_loadings <- function(fit, k, digits, most = 8L) {
  loadings <- leading_columns(fit$rotation, k)
  names <- as_text(rownames(loadings) %||% seq_len(nrow(loadings)))
  rows <- seq_along(names)
  if (length(rows) > most + 4L) {
    rows <- order(drop(loadings^2 %*% variance_shares(fit)[seq_len(k)]), decreasing = TRUE)[seq_len(
      most
    )]
    writeLines(sprintf(
      "\nLargest loadings (%d of %s variables):",
      most,
      format_count(length(names))
    ))
  } else {
    writeLines("\nLoadings:")
  }
  cells <- formatC(round(loadings[rows, , drop = FALSE], digits) + 0, format = "f", digits = digits)
  rownames(cells) <- strtrim(encodeString(names[rows]), 30)
  print(cells, quote = FALSE, right = TRUE)
}
