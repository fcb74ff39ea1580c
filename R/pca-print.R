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
  shown <- min(ncol(fit$rotation), 6L)
  writeLines(c(describe_fit(fit), ""))
  print_variance(fit, shown, digits)
  print_loadings(fit, leading_rows(fit, shown), shown, digits)
  writeLines(c(dominance_hint(fit), orientation_hint(fit)))
  invisible(x)
}

#' @rdname print.ferropca
#' @export
summary.ferropca <- function(object, ...) {
  fit <- as_fit(object)
  kept <- seq_len(ncol(fit$rotation))
  shares <- variance_shares(fit)[kept]
  importance <- rbind(
    described_sdev(fit)[kept],
    round(shares, 5),
    round(cumulative_shares(shares), 5)
  )
  dimnames(importance) <- list(
    c("Standard deviation", "Proportion of Variance", "Cumulative Proportion"),
    colnames(fit$rotation)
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

print_variance <- function(fit, k, digits) {
  table <- variance_table(fit, k)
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
  rownames(cells) <- printed_names(labels_of_components(fit)[seq_len(k)])
  print(cells, quote = FALSE, right = TRUE)
  if (k < ncol(fit$rotation)) {
    writeLines(sprintf("... and %d more: see pca_variance().", ncol(fit$rotation) - k))
  }
}

# Prints the loadings of some `rows` on the first `k` components, and says what it left out.
print_loadings <- function(fit, rows, k, digits) {
  loadings <- fit$rotation[rows, seq_len(k), drop = FALSE]
  # A rotation's loadings are in the data's units, which may be small.
  digits <- digits +
    if (is_rotated(fit)) min(max(0, -ceiling(log10(max(abs(loadings))))), 20) else 0
  names <- as_text(rownames(fit$rotation)[rows] %||% rows)
  largest <- length(rows) < nrow(fit$rotation)
  heading <- if (largest) "Largest loadings" else "Loadings"
  writeLines(c("", sprintf("%s (%s):", heading, describe_loadings(fit))))
  cells <- format_fixed(loadings, digits)
  dimnames(cells) <- list(
    printed_names(names, rownames(fit$rotation)),
    printed_names(colnames(cells))
  )
  print(cells, quote = FALSE, right = TRUE)
  print_omitted(dim(fit$rotation) - dim(loadings), "see pca_table()")
}

# `counts` are of the variables and of the components that a printout lacks.
print_omitted <- function(counts, advice) {
  parts <- unlist(Map(count_of, counts, c("more variable", "more component")))[counts > 0]
  if (length(parts) > 0L) {
    writeLines(paste0("... and ", join_words(parts), ": ", advice, "."))
  }
}

leading_rows <- function(fit, k, most = 8L) {
  if (nrow(fit$rotation) <= most + 4L) {
    return(seq_len(nrow(fit$rotation)))
  }
  shares <- drop(leading_columns(fit$rotation, k)^2 %*% variance_shares(fit)[seq_len(k)])
  order(shares, decreasing = TRUE)[seq_len(most)]
}

#' @export
print.ferropca_rotation <- function(x, digits = 3, ...) {
  check_count(digits, max = 22)
  fit <- as_fit(x)
  shown <- min(ncol(fit$rotation), 8L)
  writeLines(c(describe_fit(fit), ""))
  print_variance(fit, shown, digits)
  print_loadings(fit, grouped_rows(leading_columns(fit$rotation, shown), 60L), shown, digits)
  correlations <- component_correlations(fit)
  if (!is.null(correlations)) {
    writeLines("\nCorrelations of the components:")
    dimnames(correlations) <- lapply(dimnames(correlations), printed_names)
    print(round(correlations[seq_len(shown), seq_len(shown)], digits))
  }
  invisible(x)
}
