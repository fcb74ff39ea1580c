#' How many components to keep
#'
#' Applies twelve rules and shows them side by side. The recommendation is that of parallel
#' analysis, which compares the data with copies of itself that have no structure. Give the same
#' `center` and `scale` here as to [pca_fit()].
#'
#' @details
#' # Rules
#' | Rule | Keeps |
#' |---|---|
#' | `cumulative` | the fewest components that reach the share `variance` |
#' | `kaiser` | those above the mean variance of a variable, which is 1 for scaled data |
#' | `elbow` | those before the point that lies farthest below the chord of the scree (Cattell) |
#' | `broken_stick` | the leading ones that exceed the pieces of a stick broken at random |
#' | `map` | the number that leaves the smallest mean squared partial correlation (Velicer) |
#' | `parallel` | the leading ones above the `level` quantile of data with permuted columns (Horn) |
#' | `bartlett` | the fewest after which the rest may be equal, by Bartlett's test |
#' | `anderson` | the same by Anderson's test, which has no correction for small samples |
#' | `lawley` | the same with Lawley's correction for the components kept |
#' | `likelihood_ratio` | the fewest common factors that [factanal()] does not reject (Lawley) |
#' | `gavish_donoho` | those above the optimal hard threshold for noise of an unknown level |
#' | `cross_validation` | the number that best predicts held-out cells from the rest of their rows |
#'
#' `bartlett` takes its correlation form if `scale = TRUE`, and else its covariance form.
#' `map` and `likelihood_ratio` are defined on correlations, so they ignore `center` and `scale`.
#' The tests are derived for normal data, and on correlations the three tests of equality are only a
#' guide. With many rows they find differences too small to matter.
#'
#' Permuted columns keep their variances. Where those are equal, as in scaled data, each component
#' is compared with the permuted one of its own rank. With few variables that can drop a component
#' that is real but holds less than a column does. Where they are unequal and the data is centred,
#' components must exceed the largest permuted one, and the test is repeated with each column cut
#' down to the variance that the accepted components leave, until no more pass. So columns that load
#' heavily do not hide the later components, and noisy ones are not taken for any.
#' `cross_validation` and `gavish_donoho` give a second opinion, and `print()` says if they differ.
#'
#' A rule that does not apply is `NA`, with its reason, and the others go on. `parallel` and
#' `cross_validation` are random, and follow [set.seed()] at any number of threads.
#'
#' # Large data
#' The defaults limit the work. The number of permutations falls from 200 to as few as 5, since they
#' vary less and less; with under 20, the quantile is estimated from their mean and spread.
#' Cross-validation holds out fewer of its ten folds, but at least 100 rows. `likelihood_ratio` is
#' skipped above 50 variables and `map` above 3000, unless `rules` names them.
#'
#' Parallel analysis shuffles a slab of the data at a time. Only when `max_k` is under a sixth of
#' the short side, and that side exceeds 500 or the data is sparse, does it hold a shuffled copy.
#'
#' @inheritParams pca_fit
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, or
#'   a one-sided formula.
#' @param ... The [input options][pca_input], such as `select`, `id` and `na_codes`.
#' @param rules `NULL` for all the rules, or the names of some. Without `"parallel"`, the first that
#'   applies gives the recommendation.
#' @param replicates `NULL` to choose by the size of the data, or a whole number of permutations,
#'   from 2.
#' @param level A number between 0 and 1: the quantile of parallel analysis, and one minus the size
#'   of the tests.
#' @param variance A share in (0, 1], for the rule `cumulative`.
#' @param max_k `NULL`, or a whole number of leading components to look at. By default it is all of
#'   them, but 50 if both sides of the data exceed 3000, or 1000 if it is sparse. Rules that need
#'   all the variances may then be `NA`.
#' @param missing `"error"`, or `"omit"` to leave out rows that have missing values.
#' @return A list of class `ferropca_retention`:
#'   * `k`: the recommendation. Zero means that no component stands out from noise.
#'   * `rules`: a data frame of each `rule` and its `k`.
#'   * `details`: a list of `recommended`, the name of the rule behind `k`; `notes`, the reason for
#'     each `NA` and any caveats, by rule; `scree`, a data frame of each `component`, its `variance`
#'     and the `threshold` of parallel analysis; `replicates`; and, under a rule's name, a data
#'     frame of its criterion or test at each number of components.
#' @examples
#' set.seed(1)
#' retention <- pca_retain(USArrests, scale = TRUE)
#' retention
#' retention$details$bartlett
#'
#' k <- pca_retain(mtcars, scale = TRUE, rules = "parallel")$k
#' pca_fit(mtcars, k, scale = TRUE)
#' @export
pca_retain <- function(
  x,
  ...,
  rules = NULL,
  center = TRUE,
  scale = FALSE,
  replicates = NULL,
  level = 0.95,
  variance = 0.8,
  max_k = NULL,
  weights = NULL,
  missing = "error",
  constant = "error"
) {
  call <- environment()
  check_count(replicates, min = 2, max = 1e6, null = TRUE)
  check_fraction(level)
  check_fraction(variance, one = TRUE)
  check_count(max_k, null = TRUE)
  check_choice(missing, c("error", "omit"))
  options <- fit_options(
    center = center,
    scale = scale,
    weights = weights,
    missing = missing,
    constant = constant,
    scores = FALSE,
    call = call
  )
  options <- with_input_options(options, ..., call = call)
  retention_of(
    read_input(x, options, call),
    options,
    rules,
    replicates,
    level,
    variance,
    max_k,
    call
  )
}

retention_of <- function(
  input,
  options,
  rules = NULL,
  replicates = NULL,
  level = 0.95,
  variance = 0.8,
  max_k = NULL,
  call
) {
  chosen <- choose_rules(rules, call)
  study <- new_study(input, options, max_k, call)
  study$asked <- !is.null(rules)
  study$replicates <- replicates
  study$level <- level
  study$share <- variance
  if (any(c("parallel", "cross_validation") %in% names(chosen))) {
    study$seed <- sample.int(.Machine$integer.max, 1L)
  }
  new_retention(lapply(chosen, apply_rule, study), study)
}

# Each takes a study, and returns `rule_result()` or calls `not_applicable()`.
retention_rules <- function() {
  list(
    cumulative = rule_cumulative,
    kaiser = rule_kaiser,
    elbow = rule_elbow,
    broken_stick = rule_broken_stick,
    map = rule_map,
    parallel = rule_parallel,
    bartlett = function(study) rule_equality(study, "bartlett"),
    anderson = function(study) rule_equality(study, "anderson"),
    lawley = function(study) rule_equality(study, "lawley"),
    likelihood_ratio = rule_likelihood_ratio,
    gavish_donoho = rule_gavish_donoho,
    cross_validation = rule_cross_validation
  )
}

choose_rules <- function(rules, call) {
  known <- retention_rules()
  if (is.null(rules)) {
    return(known)
  }
  if (!is.character(rules) || length(rules) == 0L) {
    abort_argument(rules, "`NULL` or the names of some rules", "rules", call)
  }
  for (rule in rules) {
    check_choice(rule, names(known), "rules", call)
  }
  known[unique(rules)]
}

apply_rule <- function(rule, study) {
  give_up <- function(error) {
    rule_result(NA, note = refusal_text(error))
  }
  tryCatch(
    rule(study),
    ferropca_not_applicable = give_up,
    ferropca_constant = give_up,
    ferropca_memory = give_up,
    ferropca_not_converged = give_up
  )
}

new_retention <- function(results, study) {
  fit <- study$fit
  k <- vapply(results, `[[`, 0L, "k")
  applied <- names(k)[!is.na(k)]
  recommended <- if ("parallel" %in% applied) "parallel" else applied[1L]
  components <- seq_along(study$variances)
  details <- list(
    recommended = recommended,
    notes = c(character(), unlist(lapply(results, `[[`, "note"))),
    scree = new_frame(
      component = components,
      variance = fit$sdev[components]^2,
      threshold = (results$parallel$table$threshold %||% NA_real_)[components]
    ),
    replicates = results$parallel$replicates,
    level = study$level,
    heading = c(
      paste("Components to keep, for", describe_size(fit)),
      paste("Preprocessing:", describe_preprocessing(fit))
    ),
    hint = dominance_hint(fit)
  )
  tables <- Filter(Negate(is.null), lapply(results, `[[`, "table"))
  structure(
    list(
      k = unname(k[recommended]),
      rules = new_frame(rule = names(k), k = unname(k)),
      details = c(details, tables)
    ),
    class = "ferropca_retention"
  )
}

#' @export
print.ferropca_retention <- function(x, ...) {
  details <- x$details
  notes <- details$notes[x$rules$rule]
  starts <- paste0(
    format(c("rule", x$rules$rule)),
    "  ",
    format(c("k", x$rules$k), justify = "right")
  )
  notes <- lapply(c(NA, notes), function(note) {
    if (is.na(note)) "" else strwrap(note, max(getOption("width") - nchar(starts[1L]) - 2L, 30L))
  })
  lines <- function(start, note) {
    paste0(c(start, rep(strrep(" ", nchar(start)), length(note) - 1L)), "  ", note)
  }
  writeLines(c(
    details$heading,
    "",
    trimws(unlist(Map(lines, starts, notes), use.names = FALSE), "right"),
    "",
    strwrap(describe_recommendation(x)),
    details$hint
  ))
  invisible(x)
}

describe_recommendation <- function(x) {
  details <- x$details
  if (is.na(x$k)) {
    return("No recommendation, because none of these rules applies.")
  }
  source <- if (details$recommended == "parallel") {
    sprintf(
      "parallel analysis (%s, %s%% level)",
      count_of(details$replicates, "permutation"),
      format(100 * details$level)
    )
  } else {
    paste0("the rule `", details$recommended, "`")
  }
  paste0(
    "Recommended: k = ",
    x$k,
    ", by ",
    source,
    ".",
    if (x$k == 0L) " No component stands out from noise.",
    if (details$recommended == "parallel") second_opinion(x)
  )
}

# Parallel analysis can err either way, in cases where the rules that read the residuals do not.
second_opinion <- function(x) {
  others <- x$rules[x$rules$rule %in% c("cross_validation", "gavish_donoho") & !is.na(x$rules$k), ]
  more <- nrow(others) == 2L && all(others$k > x$k)
  far_fewer <- nrow(others) > 0L && all(2L * others$k + 2L < x$k)
  if (more || far_fewer) {
    paste0(
      " Look at the scree too: by ",
      paste(others$rule, collapse = " and "),
      if (more) " there are more." else " there are far fewer."
    )
  }
}

rule_titles <- c(
  cumulative = "Cumulative share",
  kaiser = "Kaiser's rule",
  elbow = "Elbow",
  broken_stick = "Broken stick",
  map = "Minimum average partial",
  parallel = "Parallel analysis",
  bartlett = "Bartlett's test",
  anderson = "Anderson's test",
  lawley = "Lawley's test",
  likelihood_ratio = "Likelihood ratio test",
  gavish_donoho = "Gavish-Donoho threshold",
  cross_validation = "Cross-validation"
)
