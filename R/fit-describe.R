# A fit in words, for printouts and the report.

describe_fit <- function(fit, aside = quote_names(aside_names(fit))) {
  rotation <- if (is_rotated(fit)) describe_kind(fit)
  fit <- unrotated_fit(fit)
  details <- fit$details
  kept <- if (has_all_components(fit)) "all" else paste(format_count(ncol(fit$rotation)), "of")
  c(
    paste("PCA of", describe_size(fit)),
    paste("Preprocessing:", describe_preprocessing(fit)),
    paste0(
      sprintf(
        "Components: %s %s (%s solver)",
        kept,
        format_count(length(fit$sdev)),
        details$solver
      ),
      if (is.null(fit[["x"]])) ", no scores"
    ),
    describe_weights(details),
    describe_gaps(details),
    if (isTRUE(details$empty_rows > 0)) {
      paste("Left out:", count_of(details$empty_rows, "empty row"))
    },
    describe_kind(fit),
    if (length(aside_names(fit)) > 0L) paste("Set aside:", aside),
    rotation
  )
}

# A fit also keeps the categories that it was made from.
aside_names <- function(fit) {
  names <- names(fit$details$aside)
  names[!names %in% level_owners(fit)]
}

describe_title <- function(fit) {
  c(paste("PCA of", describe_size(fit)), if (is_rotated(fit)) describe_kind(fit))
}

describe_size <- function(fit) {
  n <- fit$details$n
  rows <- if (is.na(n)) "a covariance matrix of" else paste(count_of(n, "row"), "and")
  paste(rows, count_of(fit$details$blueprint$count %||% nrow(fit$rotation), "variable"))
}

describe_preprocessing <- function(fit) {
  details <- fit$details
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
    pareto = "Pareto scaled",
    binomial = "scaled by allele frequency"
  )
  paste0(centering, ", ", scaling)
}

# A sentence if one column has most of an unscaled fit's variance. `quote` goes around code.
describe_dominance <- function(fit, quote = "`") {
  sds <- fit$details$sds
  if (fit$details$scaling != "none" || length(sds) < 2L || max(sds) == 0) {
    return(NULL)
  }
  share <- 1 / sum((sds / max(sds))^2)
  if (share >= 0.8) {
    name <- display_text(labels_of_variables(fit)[which.max(sds)], 80L)
    paste0(
      sprintf("Column %s%s%s has %s of the variance, ", quote, name, quote, format_percent(share)),
      "so it dominates the fit. If the columns have different units, use ",
      paste0(quote, "scale = TRUE", quote, ".")
    )
  }
}

dominance_hint <- function(fit) {
  sentence <- describe_dominance(fit)
  if (is.null(sentence)) character() else c("", strwrap(sentence))
}

# Genes among the rows' labels suggest that the variables were meant to be the rows.
orientation_hint <- function(fit) {
  labels <- c(list(rownames(fit[["x"]])), utils::head(as.list(fit$details$aside), 2L))
  if (!is.null(fit$details$blueprint$variables) || !any(vapply(labels, are_gene_names, NA))) {
    return(character())
  }
  hint <- "The rows are named like genes, and were fitted as observations. To compare the samples or
    cells in the columns, use `variables = \"rows\"`."
  c("", strwrap(hint))
}

describe_weights <- function(details) {
  if (is.null(details$weights)) {
    return(NULL)
  }
  omitted <- if (identical(details$missing$method, "omit")) details$missing$rows else 0
  supplementary <- length(details$weights) - details$n - omitted - (details$empty_rows %||% 0)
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
      em = "fitted by EM",
      "shares are of observed cells"
    )
  )
}
