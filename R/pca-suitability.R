#' Is the data worth a PCA?
#'
#' Two checks that the variables are correlated enough to be summarised. Bartlett's test of
#' sphericity asks whether they are correlated at all. The Kaiser-Meyer-Olkin measure asks whether
#' their correlations are shared among many variables, and not just held by pairs.
#'
#' @details
#' The measure runs from 0 to 1. Under 0.5 is unacceptable, and over 0.8 is good. Both checks need
#' more rows than variables, and no variable that is an exact combination of others.
#'
#' @inheritParams pca_retain
#' @param x A numeric or logical matrix, a data frame, or a sparse matrix of the Matrix package; or,
#'   with `n`, a correlation or covariance matrix.
#' @param center,scale As in [pca_fit()], so that one set of options serves a whole analysis. They
#'   do not change the result, which depends on the correlations alone.
#' @param n `NULL` if `x` is data, or the whole number of rows behind a correlation matrix.
#' @return A list of class `ferropca_suitability`: `sphericity`, an `htest`; `kmo`, the overall
#'   measure; and `msa`, the same for each variable.
#' @examples
#' pca_suitability(USArrests)
#' pca_suitability(Harman23.cor$cov, n = Harman23.cor$n.obs)$kmo
#' @export
pca_suitability <- function(
  x,
  ...,
  center = TRUE,
  scale = FALSE,
  n = NULL,
  id = NULL,
  missing = "error",
  na_codes = NULL,
  constant = "error"
) {
  call <- environment()
  check_dots_empty(...)
  check_present(x)
  given <- substitute(x)
  name <- if (is.name(given)) as.character(given) else rlang::as_label(given)
  check_preprocessing(center, scale, call)
  check_count(n, min = 2, null = TRUE)
  check_choice(missing, c("error", "omit"))
  options <- fit_options(
    scale = TRUE,
    id = id,
    missing = missing,
    na_codes = na_codes,
    constant = constant,
    scores = FALSE,
    call = call
  )
  fit <- if (is.null(n)) {
    data <- split_data_argument(x, id, call)
    if (constant == "error") {
      check_more_rows(data$table$rows, data$table$columns, call)
    }
    fit_data(data, options, call)
  } else {
    fit_correlations(x, n, options, call)
  }
  fit <- unclass(fit)
  check_invertible(fit, call)
  structure(
    c(list(sphericity = sphericity_test(fit, name)), sampling_adequacy(fit)),
    class = "ferropca_suitability"
  )
}

fit_correlations <- function(x, n, options, call) {
  given <- c(
    id = !is.null(options$id),
    missing = options$missing != "error",
    na_codes = !is.null(options$na_codes),
    constant = options$constant != "error"
  )
  if (any(given)) {
    abort_ferropca(
      "{.arg {names(which(given))}} appl{?ies/y} to data, and with {.arg n}, {.arg x} is a
       correlation matrix.",
      call = call
    )
  }
  covariance <- as_covariance(x, "x", call)
  check_more_rows(n, ncol(covariance), call)
  variables <- covariance_variables(covariance)
  options$center <- FALSE
  new_ferropca(decompose_covariance(covariance, variables, options, n, call), options, n)
}

check_more_rows <- function(rows, columns, call) {
  if (columns < 2L) {
    abort_ferropca("{.arg x} must have at least 2 variables to correlate.", call = call)
  }
  if (rows <= columns) {
    abort_ferropca(
      c(
        "Both checks need more rows than variables, but there are {rows} and {columns}.",
        i = if (rows == columns) {
          "If {.arg x} is a correlation matrix, give its number of rows as {.arg n}."
        },
        i = "Parallel analysis, in {.fn pca_retain}, tests for structure in data of any shape."
      ),
      call = call
    )
  }
}

check_invertible <- function(fit, call) {
  variables <- nrow(fit$rotation)
  check_more_rows(fit$details$n, variables, call)
  null <- seq_len(variables) > real_components(fit)
  if (any(null)) {
    involved <- which(rowSums(fit$rotation[, null, drop = FALSE]^2) > 1e-8)
    abort_ferropca(
      c(
        "The correlation matrix is singular.",
        x = "These columns are exactly related: {quote_names(rownames(fit$rotation), involved)}.",
        i = "Remove {sum(null)} of them."
      ),
      columns = involved,
      call = call
    )
  }
}

# Bartlett (1950). The determinant itself underflows with a few hundred variables.
sphericity_statistic <- function(fit) {
  p <- nrow(fit$rotation)
  max(-(fit$details$n - 1 - (2 * p + 5) / 6) * 2 * sum(log(fit$sdev)), 0)
}

sphericity_test <- function(fit, name) {
  statistic <- sphericity_statistic(fit)
  freedom <- choose(nrow(fit$rotation), 2)
  structure(
    list(
      statistic = c("Chi-squared" = statistic),
      parameter = c(df = freedom),
      p.value = stats::pchisq(statistic, freedom, lower.tail = FALSE),
      method = "Bartlett's test of sphericity",
      data.name = name
    ),
    class = "htest"
  )
}

# Kaiser and Rice (1974): squared correlations, against those plus squared partial ones.
sampling_adequacy <- function(fit) {
  squares_off_diagonal <- function(root) {
    correlation <- tcrossprod(root / sqrt(rowSums(root^2)))
    diag(correlation) <- 0
    colSums(correlation^2)
  }
  plain <- squares_off_diagonal(component_coordinates(fit))
  partial <- squares_off_diagonal(scale_columns(fit$rotation, 1 / fit$sdev))
  share <- function(plain, partial) ifelse(plain > 1e-26, plain / (plain + partial), NA_real_)
  list(
    kmo = share(sum(plain), sum(partial)),
    msa = stats::setNames(share(plain, partial), labels_of_variables(fit))
  )
}

#' @export
print.ferropca_suitability <- function(x, ...) {
  test <- x$sphericity
  p_value <- format.pval(test$p.value, digits = 3)
  grades <- c("unacceptable", "poor", "mediocre", "middling", "good", "excellent")
  grade <- grades[findInterval(x$kmo, c(0.5, 0.6, 0.7, 0.8, 0.9)) + 1L]
  shown <- if (length(x$msa) > 12L) sort(x$msa, na.last = FALSE)[1:12] else x$msa
  writeLines(c(
    sprintf(
      "Bartlett's test of sphericity: chi-squared = %.2f, df = %s, p %s",
      test$statistic,
      format_count(test$parameter),
      if (startsWith(p_value, "<")) sub("< ?", "< ", p_value) else paste("=", p_value)
    ),
    if (test$p.value < 0.05) {
      "The variables are correlated."
    } else {
      "There is no evidence that the variables are correlated, so PCA may find only noise."
    },
    "",
    sprintf(
      "Kaiser-Meyer-Olkin measure: %.3f (%s)",
      x$kmo,
      if (is.na(grade)) "undefined" else grade
    ),
    if (length(shown) < length(x$msa)) {
      sprintf("The lowest 12 of %s variables:", format_count(length(x$msa)))
    } else {
      "By variable:"
    }
  ))
  print(stats::setNames(round(shown, 3), strtrim(encodeString(as_text(names(shown))), 30)))
  invisible(x)
}
