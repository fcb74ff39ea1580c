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
  fit <- read_fit(x)
  kept <- ncol(fit$rotation)
  shown <- min(kept, 6L)
  writeLines(c(describe_fit(fit), ""))
  print_variance(variance_table(fit, shown), digits)
  if (shown < kept) {
    writeLines(sprintf("... and %d more: see pca_variance().", kept - shown))
  }
  print_loadings(fit, min(shown, 5L), digits)
  writeLines(dominance_hint(fit))
  invisible(x)
}

#' @rdname print.ferropca
#' @export
summary.ferropca <- function(object, ...) {
  fit <- read_fit(object)
  kept <- seq_len(ncol(fit$rotation))
  shares <- variance_shares(fit)[kept]
  importance <- rbind(fit$sdev[kept], round(shares, 5), round(cumulative_shares(shares), 5))
  dimnames(importance) <- list(
    c("Standard deviation", "Proportion of Variance", "Cumulative Proportion"),
    dimnames(fit$rotation)[[2L]]
  )
  object$importance <- importance
  class(object) <- c("summary.ferropca", if (inherits(object, "prcomp")) "summary.prcomp")
  object
}

#' @rdname print.ferropca
#' @export
print.summary.ferropca <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  writeLines(c(describe_fit(unclass(x)), "", "Importance of components:"))
  print(x$importance, digits = digits)
  invisible(x)
}

format_count <- function(count) {
  text <- sprintf("%.0f", count)
  if (any(nchar(text) > 3L)) gsub("(?<=\\d)(?=(\\d{3})+$)", ",", text, perl = TRUE) else text
}

count_of <- function(count, noun) {
  paste0(format_count(count), " ", noun, if (count != 1) "s")
}

describe_fit <- function(fit) {
  details <- fit$details
  kept <- ncol(fit$rotation)
  rows <- if (is.na(details$n)) {
    "a covariance matrix of"
  } else {
    paste(count_of(details$n, "row"), "and")
  }
  centering <- switch(
    details$centering,
    mean = "centred",
    none = "not centred",
    given = "centred as given",
    unknown = "centre unknown"
  )
  scaling <- switch(
    details$scaling,
    unit = if (details$centering %in% c("mean", "unknown")) "scaled to unit variance" else "scaled",
    none = "not scaled",
    given = "scaled as given",
    pareto = "Pareto scaled"
  )
  c(
    paste("PCA of", rows, count_of(nrow(fit$rotation), "variable")),
    paste0("Preprocessing: ", centering, ", ", scaling),
    paste0(
      "Components: ",
      if (has_all_components(fit)) "all" else paste(format_count(kept), "of"),
      " ",
      format_count(length(fit$sdev)),
      " (",
      details$solver,
      " solver)",
      if (is.null(fit[["x"]])) ", no scores"
    ),
    describe_weights(details),
    describe_gaps(details),
    if (!is.null(details$robust)) {
      sprintf(
        "Robust: rests on %s; %s left out as outlying",
        count_of(details$robust$n, "row"),
        format_count(details$n - details$robust$n)
      )
    },
    if (!is.null(details$aside)) {
      paste("Set aside:", list_names(names(details$aside)))
    }
  )
}

describe_weights <- function(details) {
  if (is.null(details$weights)) {
    return(NULL)
  }
  omitted <- if (identical(details$missing$method, "omit")) details$missing$rows else 0
  supplementary <- length(details$weights) - details$n - omitted
  parts <- c(
    if (details$n_effective < details$n) {
      paste(
        "effective sample size",
        formatC(details$n_effective, format = "f", digits = 1, big.mark = ",")
      )
    },
    if (supplementary > 0) count_of(supplementary, "supplementary row")
  )
  if (length(parts) > 0L) paste("Weights:", toString(parts))
}

describe_gaps <- function(details) {
  gaps <- details$missing
  if (!isTRUE(gaps$cells > 0)) {
    return(NULL)
  }
  sprintf(
    "Missing: %s (%s) in %s; %s",
    count_of(gaps$cells, "cell"),
    if (gaps$share < 5e-4) "under 0.1%" else format_percent(gaps$share),
    count_of(gaps$rows, "row"),
    switch(
      gaps$method,
      omit = "rows omitted",
      mean = "filled with column means",
      "shares are of observed cells"
    )
  )
}

format_percent <- function(share) {
  sprintf("%.1f%%", 100 * share)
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

dominance_hint <- function(fit) {
  sds <- fit$details$sds
  if (fit$details$scaling != "none" || length(sds) < 2L || max(sds) == 0) {
    return(character())
  }
  share <- 1 / sum((sds / max(sds))^2)
  if (share < 0.8) {
    return(character())
  }
  c(
    "",
    strwrap(paste0(
      "Column ",
      quote_names(rownames(fit$rotation), which.max(sds)),
      " has ",
      format_percent(share),
      " of the variance, so it dominates the fit. ",
      "If the columns have different units, use `scale = TRUE`."
    ))
  )
}
