#' Confidence intervals for loadings and shares of variance
#'
#' Another sample would give other loadings. The bootstrap shows by how much: it draws rows at
#' random from your data, with replacement, and repeats the whole analysis on each such resample. A
#' loading whose interval excludes zero is unlikely to be an accident of the sample.
#'
#' @details
#' The centring, scaling, treatment of missing values and any rotation are all repeated. A scale
#' that was given as numbers or as `"binomial"` is kept as it is. A resample's components can come
#' in any order and with any sign, so each is first matched to the most similar one of the fit. The
#' limits are percentiles of the matched values (Efron and Tibshirani, 1993). Call [set.seed()]
#' first to get the same intervals again, with any number of threads.
#'
#' # When not to trust an interval
#' * **Two components have nearly equal variance.** They then mix differently in each sample, and
#'   only what they describe together has a meaning. A message names unrotated components that trade
#'   places with another in over 1% of the resamples, and any whose `agreement` is under 0.95.
#' * **The rows are not independent**, as with repeated measurements of one person.
#' * **There are few rows for the number of variables.** A fit then overstates the variance of weak
#'   components, and the resamples do so again, so those intervals are too high.
#'
#' A resample that can't be fitted is left out and counted. That can happen when a rare answer is
#' not drawn, which leaves a scaled column constant. Robust fits can't be bootstrapped. A
#' [pca_cov()] fit can, but only if its matrix is the data's own covariances or Pearson
#' correlations.
#'
#' @param x A fit, as for [pca_variance()], or a result of [pca_rotate()].
#' @param data The data that was fitted, as a matrix, data frame or sparse matrix. A delayed
#'   matrix is read into memory.
#' @param ... Must be empty.
#' @param k `NULL`, or a whole number of components. By default all of the fit's, but fewer than
#'   half as many as there are rows.
#' @param times A whole number of resamples.
#' @param level A number between 0 and 1: the confidence level.
#' @param type `"loading"` or `"correlation"`: the column of [pca_variables()] to give intervals
#'   for. For an unrotated fit, `"correlation"` matches the values in [pca_table()].
#' @return A list of class `ferropca_bootstrap`, with three data frames:
#'   * `loadings`: `variable`, `component`, the fit's `estimate`, `lower` and `upper`.
#'   * `variance`: `component`, `estimate`, `lower` and `upper`, as shares of the total variance.
#'   * `stability`: each `component` and its `agreement`: how alike its loadings are in the fit and
#'     in the resamples, on average (Tucker's congruence). It is 1 if they never differ.
#'
#'   `details` is private. [autoplot()][autoplot.ferropca_bootstrap] draws the intervals.
#' @references Efron, B. and Tibshirani, R. J. (1993) *An Introduction to the Bootstrap*.
#' @seealso `vignette("questionnaire")`.
#' @examples
#' set.seed(1)
#' fit <- pca_fit(USArrests, k = 2, scale = TRUE)
#' pca_bootstrap(fit, USArrests, type = "correlation")
#' pca_bootstrap(pca_rotate(fit), USArrests, times = 200)$loadings
#' @export
pca_bootstrap <- function(x, data, ..., k = NULL, times = 1000, level = 0.95, type = "loading") {
  call <- environment()
  check_dots_empty(...)
  fit <- as_fit(x)
  check_present(data)
  check_fraction(level)
  check_times(times, level, call)
  check_choice(type, c("loading", "correlation"))
  plan <- bootstrap_plan(fit, data, k, call)
  plan[c("times", "tail", "type")] <- list(times, (1 - level) / 2, type)
  plan$seed <- sample.int(.Machine$integer.max, 1L)
  found <- bootstrap_intervals(fit, plan, call)
  k <- plan$k
  variables <- labels_of_variables(fit)
  result <- list(
    loadings = new_frame(
      variable = rep(variables, times = k),
      component = rep(seq_len(k), each = length(variables)),
      estimate = reported_loadings(fit, k, type, call),
      lower = nan_to_na(found$loadings$lower),
      upper = nan_to_na(found$loadings$upper)
    ),
    variance = new_frame(
      component = seq_len(k),
      estimate = variance_shares(fit)[seq_len(k)],
      lower = found$shares$lower,
      upper = found$shares$upper
    ),
    stability = new_frame(component = seq_len(k), agreement = found$agreement),
    details = list(
      labels = labels_of_components(fit)[seq_len(k)],
      title = describe_title(fit),
      meaning = if (type == "loading") {
        describe_loadings(fit)
      } else {
        "correlations with the components"
      },
      times = times,
      used = found$used,
      level = level,
      displaced = if (!is_rotated(fit)) found$displaced
    )
  )
  class(result) <- "ferropca_bootstrap"
  for (caution in bootstrap_cautions(result)) {
    inform_ferropca("{caution}", class = "ferropca_unstable")
  }
  result
}

check_times <- function(times, level, call) {
  check_count(times, max = 1e7, call = call)
  least <- max(ceiling(2 / (1 - level) - 1 - 1e-6), 2)
  if (times < least) {
    abort_ferropca(
      "{.arg times} must be at least {format_count(least)} for {format_level(level)} intervals,
       not {times}.",
      call = call
    )
  }
}

is_unstable <- function(agreement) {
  agreement < 0.95
}

bootstrap_cautions <- function(x) {
  details <- x$details
  named <- function(chosen) {
    labels <- display_text(details$labels[chosen])
    join_words(if (sum(chosen) > 6L) c(labels[1:5], paste(sum(chosen) - 5L, "more")) else labels)
  }
  close <- (details$displaced %||% 0) > 0.01
  loose <- is_unstable(x$stability$agreement) & !close
  biased <- x$variance$lower > x$variance$estimate + 1e-9
  c(
    if (any(close)) {
      paste0(
        "Too close in variance to a neighbour to be told apart: ",
        named(close),
        ". Such components mix, so do not interpret them singly."
      )
    },
    if (any(loose)) {
      paste0("Unstable from one resample to the next (agreement under 0.95): ", named(loose), ".")
    },
    if (any(biased, na.rm = TRUE)) {
      paste0(
        "With so few rows, resamples overstate the share of ",
        named(biased %in% TRUE),
        ", so those intervals are too high."
      )
    },
    if (details$used < details$times) {
      paste(
        "Left out",
        count_of(details$times - details$used, "resample"),
        "that could not be fitted."
      )
    }
  )
}

#' @export
print.ferropca_bootstrap <- function(x, digits = 2, ...) {
  check_count(digits, max = 15)
  details <- x$details
  shown <- seq_len(min(length(details$labels), 6L))
  labels <- printed_names(details$labels[shown])
  interval <- function(table, format) {
    text <- lapply(table[c("estimate", "lower", "upper")], function(x) {
      base::format(replace(format(x), is.na(x), "NA"), justify = "right")
    })
    sprintf("%s [%s, %s]", text$estimate, text$lower, text$upper)
  }
  writeLines(c(
    details$title,
    paste(format_level(details$level), "intervals from", count_of(details$used, "resample")),
    ""
  ))
  shares <- cbind(
    "share of variance" = interval(x$variance[shown, ], format_percent),
    agreement = format_fixed(x$stability$agreement[shown], 3L, is_unstable)
  )
  rownames(shares) <- labels
  print(shares, quote = FALSE, right = TRUE)
  estimates <- matrix(x$loadings$estimate, ncol = length(details$labels))
  rows <- grouped_rows(estimates[, shown, drop = FALSE], 30L)
  chosen <- frame_rows(x$loadings, c(outer(rows, (shown - 1L) * nrow(estimates), `+`)))
  size <- max(abs(chosen$estimate), 1e-20, na.rm = TRUE)
  decimals <- digits + max(0, -ceiling(log10(size)))
  cells <- matrix(interval(chosen, function(x) format_fixed(x, decimals)), length(rows))
  dimnames(cells) <- list(printed_names(x$loadings$variable[rows]), labels)
  writeLines(sprintf("\nLoadings (%s):", details$meaning))
  print(cells, quote = FALSE, right = TRUE)
  print_omitted(dim(estimates) - dim(cells), "see `$loadings`")
  cautions <- bootstrap_cautions(x)
  if (length(cautions) > 0L) {
    writeLines(c("", strwrap(cautions)))
  }
  invisible(x)
}
