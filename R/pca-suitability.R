#' Is the data worth a PCA?
#'
#' PCA can only summarise variables that are correlated. Two checks say whether yours are:
#' * **Bartlett's test of sphericity** asks whether they are correlated at all. Look for a p-value
#'   under 0.05.
#' * **The Kaiser-Meyer-Olkin (KMO) measure** asks whether the correlations are shared among many
#'   variables, and not just within pairs. It runs from 0 to 1: under 0.5 is unacceptable, and from
#'   0.8 is good. Think about dropping a variable whose own measure is under 0.5.
#'
#' @details
#' Both checks need more rows than variables, and no variable that is an exact combination of
#' others, such as their total.
#'
#' Bartlett's statistic is the usual one, but its p-value can differ from that of other programs.
#' They use a chi-squared distribution, which finds correlations in pure noise when there are nearly
#' as many variables as rows. Ours is adjusted to have the statistic's exact mean, variance and
#' skewness for normal data. With many rows the two agree.
#'
#' With weights, the test counts the effective sample size, so its p-value errs on the large side.
#' It fills missing values with column means, and counts fewer rows to allow for that. For the KMO
#' measure, `missing = "em"` and `"nipals"` both estimate the correlations by EM, while `"mean"`
#' weakens them.
#'
#' @inheritParams pca_retain
#' @param x A numeric or logical matrix, or any other data that [pca_fit()] takes; or,
#'   with `n`, a correlation or covariance matrix.
#' @param center,scale As in [pca_fit()], so that one set of options serves a whole analysis. They
#'   do not change the result, which depends on the correlations alone.
#' @param n `NULL` if `x` is data, or the whole number of rows behind a correlation matrix.
#' @return A list of class `ferropca_suitability`:
#'   * `sphericity`: Bartlett's test, as an `htest` with `statistic` and `p.value`.
#'   * `kmo`: the overall KMO measure.
#'   * `msa`: the same for each variable, also called its measure of sampling adequacy.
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
  weights = NULL,
  missing = "error",
  constant = "error"
) {
  call <- environment()
  check_present(x)
  given <- substitute(x)
  name <- if (is.name(given)) as.character(given) else rlang::as_label(given)
  check_preprocessing(center, scale, call)
  check_count(n, min = 2, null = TRUE)
  options <- fit_options(1L, weights = weights, missing = missing, constant = constant, call = call)
  options <- with_input_options(options, ..., call = call)
  if (!is.null(n)) {
    return(suitability_of(fit_correlations(x, n, options, call), name, call))
  }
  if (is_summarised(options$data %||% x)) {
    return(suitability_of(fit_data(x, correlation_options(options), call), name, call))
  }
  suitability_of_input(read_input(x, options, call), options, name, call)
}

correlation_options <- function(options) {
  options[c("k", "variance", "center", "scale", "scores")] <- list(NULL, NULL, TRUE, TRUE, FALSE)
  options
}

suitability_of_input <- function(input, options, name, call) {
  if (options$constant == "error") {
    check_more_rows(input$table$rows, input$table$columns, call)
  }
  method <- options$missing
  options$missing <- filling_method(method)
  fit <- fit_input(input, correlation_options(options), call)
  table <- fitted_table(input$table, fit)
  if (!table$fill_gaps) {
    return(suitability_of(fit, name, call))
  }
  n <- min(call_engine(engine_effective_rows, table, call = call), fit_sample_size(fit))
  found <- suitability_of(fit, name, call, n)
  if (is_iterative(method)) {
    fit <- refit_table(table, fit, table$columns, scale = TRUE, missing = method, call = call)
    check_invertible(fit, call)
    found[c("kmo", "msa")] <- sampling_adequacy(fit)
  }
  found
}

fit_correlations <- function(x, n, options, call) {
  for_data <- c(names(input_options(call = call)), "weights", "missing", "constant")
  given <- for_data[!mapply(identical, options[for_data], fit_options(call = call)[for_data])]
  if (length(given) > 0L) {
    abort_ferropca(
      "{.arg {given}} appl{?ies/y} to data, and with {.arg n}, {.arg x} is a correlation matrix.",
      call = call
    )
  }
  covariance <- as_covariance(x, "x", call)
  check_more_rows(n, ncol(covariance), call)
  indefinite <- function(warning) {
    abort_ferropca(
      "Both checks need a matrix without negative eigenvalues.",
      parent = warning,
      call = call
    )
  }
  withCallingHandlers(
    fit_covariance(covariance, correlation_options(options), n, call = call),
    ferropca_repaired = indefinite
  )
}

# `fit` has all the components of the correlations, which are worth `n` rows.
suitability_of <- function(fit, name, call, n = fit_sample_size(fit)) {
  check_invertible(fit, call)
  if (n < nrow(fit$rotation) + 0.5) {
    abort_ferropca(
      c(
        "Both checks need more rows than the {nrow(fit$rotation)} variables, but with their weights
         and missing values the rows are worth only {floor(n)}.",
        i = "Use fewer variables, or {.fn pca_retain}, which tests data of any shape."
      ),
      call = call
    )
  }
  structure(
    c(list(sphericity = sphericity_test(fit, n, name)), sampling_adequacy(fit)),
    class = "ferropca_suitability"
  )
}

# Kaiser's grades of the measure, by the least value of each. Under the second it is unacceptable.
kmo_grades <- c(
  unacceptable = 0,
  poor = 0.5,
  mediocre = 0.6,
  middling = 0.7,
  good = 0.8,
  excellent = 0.9
)

kmo_minimum <- kmo_grades[[2L]]

kmo_grade <- function(kmo) {
  ifelse(is.na(kmo), "undefined", names(kmo_grades)[findInterval(kmo, kmo_grades)])
}

format_kmo <- function(kmo, digits = 2L) {
  format_fixed(kmo, digits, kmo_grade)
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

sphericity_test <- function(fit, n, name) {
  statistic <- sphericity_statistic(fit, n)
  freedom <- choose(nrow(fit$rotation), 2)
  structure(
    list(
      statistic = c("Chi-squared" = statistic),
      parameter = c(df = freedom),
      p.value = sphericity_tail(statistic, n, nrow(fit$rotation)),
      method = "Bartlett's test of sphericity",
      data.name = name
    ),
    class = "htest"
  )
}

# For unrelated normal variables the determinant is a product of independent beta variables, so its
# logarithm has exact cumulants. A shifted gamma distribution is given the first three.
sphericity_tail <- function(statistic, n, p) {
  if (n > 1e8) {
    # The differences below would lose their digits, and the chi-squared limit has been reached.
    return(stats::pchisq(statistic, choose(p, 2), lower.tail = FALSE))
  }
  cumulant <- function(order) {
    terms <- psigamma((n - 1) / 2, order - 1) - psigamma((n - 2:p) / 2, order - 1)
    abs(sum(terms)) * (n - 1 - (2 * p + 5) / 6)^order
  }
  scale <- cumulant(3) / (2 * cumulant(2))
  shape <- cumulant(2) / scale^2
  stats::pgamma((statistic - cumulant(1)) / scale + shape, shape, lower.tail = FALSE)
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
  shown <- if (length(x$msa) > 12L) sort(x$msa, na.last = FALSE)[1:12] else x$msa
  writeLines(c(
    sprintf(
      "Bartlett's test of sphericity: chi-squared = %.2f, df = %s, %s",
      test$statistic,
      format_count(test$parameter),
      describe_p(test$p.value, digits = 3L, least = 2e-16)
    ),
    if (test$p.value < 0.05) {
      "The variables are correlated."
    } else {
      "There is no evidence that the variables are correlated, so PCA may find only noise."
    },
    "",
    sprintf("Kaiser-Meyer-Olkin measure: %s (%s)", format_kmo(x$kmo, 3L), kmo_grade(x$kmo)),
    if (length(shown) < length(x$msa)) {
      sprintf("The lowest 12 of %s variables:", format_count(length(x$msa)))
    } else {
      "By variable:"
    }
  ))
  digits <- faithful_digits(shown, 3L, function(msa) msa < kmo_minimum)
  names(shown) <- printed_names(names(shown), names(x$msa))
  print(round(shown, digits), digits = min(max(digits, 7L), 22L))
  invisible(x)
}
