#' How many components to keep
#'
#' The first few components usually describe real patterns, and the rest describe noise. This
#' recommends how many to keep, and shows what twelve published rules would keep. Give it the data,
#' with the same `center`, `scale`, `weights` and `missing` as you give to [pca_fit()].
#'
#' @details
#' # Using the result
#' Take the recommendation as a start, and look at the scree plot, [pca_plot_scree()], which shows
#' the variance of each component. Prefer a number whose components you can interpret. If the scores
#' are for a regression or a classifier, choose `k` by that model's error, with [pca_validate()].
#'
#' The rules ask different questions, so expect them to differ. One that does not apply to your data
#' gives `NA`, and says why.
#'
#' Parallel analysis and cross-validation use random numbers, so a close call can go either way.
#' Call [set.seed()] first to get the same answer again, in any order of the rows and columns.
#'
#' # How the recommendation is made
#' It comes from the rule `combined`, which is this package's own use of three published ideas.
#'
#' 1. **Compare with chance.** Shuffling each column on its own destroys the correlations and
#' nothing
#'    else. Components are counted for as long as they are larger than those of shuffled data. This
#'    is parallel analysis (Horn, 1965).
#' 2. **Look for a cliff.** One very strong component can hide weaker ones from that test. So the
#'    next ten are searched for a cliff: a component with over four times the variance of the next.
#'    The count rises to the highest such cliff (Ahn and Horenstein, 2013). Cliffs in the second
#'    half of the scree are ignored, because noise has them too.
#' 3. **Drop a smooth tail.** If there is no cliff, and the last two or more that were counted lie
#' on
#'    a smooth slope, they are probably noise. The count falls back to the last component that is
#'    clearly larger than the next, if there is one. With `n` rows, "clearly" means by more than the
#'    share `sqrt(2 / n)` of its variance (North et al., 1982).
#'
#' With `center = FALSE` it may add one component for the column means. It leaves some variance out,
#' which [pca_outliers()] needs, unless one component holds it all.
#'
#' If the data has little real structure, noise can still pass for components. That happens when the
#' noise is smooth, as in spectra, or much larger in some rows than in others.
#'
#' # The other rules
#' | Rule | Keeps |
#' |---|---|
#' | `cumulative` | enough components for 80% of the variance, or the share that `variance` gives |
#' | `kaiser` | those with more variance than an average variable: eigenvalues over 1, if scaled |
#' | `elbow` | those before the sharpest bend of the scree plot (Cattell) |
#' | `broken_stick` | those with a larger share than if the variance were split at random |
#' | `map` | the number whose removal leaves the variables least correlated (Velicer) |
#' | `parallel` | those larger than in shuffled data: step 1 above |
#' | `bartlett` | the fewest after which the other variances could all be equal (Bartlett's test) |
#' | `anderson` | the same by Anderson's test, which has no correction for small samples |
#' | `lawley` | the same with Lawley's correction for the components that are kept |
#' | `likelihood_ratio` | the fewest factors that fit the data in a factor analysis, [factanal()] |
#' | `gavish_donoho` | those that stand out from noise of the same size in every value |
#' | `cross_validation` | the number that best predicts hidden values from the rest of their rows |
#'
#' * `bartlett`, `anderson`, `lawley` and `likelihood_ratio` are significance tests. They assume
#'   normal data with several rows for each variable. In large samples they detect differences too
#'   small to matter, and so keep too many.
#' * On spectra, `map`, `gavish_donoho` and `cross_validation` keep far too many.
#' * `parallel`, `map` and `likelihood_ratio` use correlations, so `center` and `scale` do not
#'   change them. For the same reason, a scree plot shows the line of parallel analysis only for
#'   scaled data.
#'
#' # Missing values and weights
#' The four tests and `cross_validation` need complete rows, which `missing = "omit"` gives.
#'
#' Otherwise parallel analysis shuffles the observed values only, and fills the missing ones with
#' column means. With `missing = "mean"` the other rules use that filled table too. With `"em"` or
#' `"nipals"` they use the variances that EM estimates, for up to eleven components more than
#' parallel analysis keeps, and parallel analysis checks its count against EM's estimates too.
#'
#' Weights stay with their rows in a shuffle, and the rules count the effective sample size (see
#' [pca_fit()]) as the number of rows.
#'
#' # Large data
#' `rules = "combined"` gives the recommendation alone, and is quickest. By default, large data also
#' gets less work:
#' * The 200 shuffles fall to as few as 5, because shuffles of large data hardly differ.
#' * Cross-validation hides fewer than all ten parts of the rows, but at least 100 rows.
#' * `likelihood_ratio` is skipped above 50 variables and `map` above 3000, unless `rules` names
#'   them.
#'
#' Parallel analysis needs memory for a copy of the data if that has missing values or unequal
#' weights, or if only the leading components of large or sparse data are examined (see `max_k`).
#'
#' @inheritParams pca_fit
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, or
#'   a one-sided formula.
#' @param ... The [input options][pca_input], such as `select`, `id` and `na_codes`.
#' @param rules `NULL` for all the rules, or the names of some. Without `"combined"`, the
#'   recommendation is that of `"parallel"`, or else of the first that applies.
#' @param replicates `NULL` to choose by the size of the data, or a whole number of shuffles, from
#'   2.
#' @param level A number between 0 and 1. At 0.95, a component must beat 95% of the shuffles, and
#'   the tests are at the 5% level.
#' @param variance A number above 0 and up to 1: the share of the variance for the rule
#'   `cumulative`.
#' @param max_k `NULL`, or a whole number of leading components to examine. By default it is all of
#'   them, but 50 if there are over 3000 of both rows and columns (1000 for sparse data). Rules that
#'   need every component are then `NA`.
#' @param missing `"error"`, `"omit"`, `"mean"`, `"nipals"` or `"em"`, as in [pca_fit()].
#' @return A list of class `ferropca_retention`:
#'   * `k`: the recommendation. Zero means that no component stands out from noise.
#'   * `rules`: a data frame of each `rule` and its `k`.
#'   * `details`: a list of
#'     * `recommended`: the name of the rule behind `k`.
#'     * `notes`: by rule, the reason for an `NA`, or a caution.
#'     * `scree`: a data frame of each `component`, its `variance`, and the `threshold` of parallel
#'       analysis, which is `NA` for unscaled data.
#'     * `replicates`: the number of shuffles.
#'     * Under a rule's name, a data frame of its criterion or test at each number of components.
#' @seealso `vignette("diagnostics")`.
#' @references
#' Ahn, S. C. and Horenstein, A. R. (2013) Eigenvalue ratio test for the number of factors.
#' *Econometrica* 81, 1203--1227.
#'
#' Horn, J. L. (1965) A rationale and test for the number of factors in factor analysis.
#' *Psychometrika* 30, 179--185.
#'
#' North, G. R. et al. (1982) Sampling errors in the estimation of empirical orthogonal functions.
#' *Monthly Weather Review* 110, 699--706.
#' @examples
#' set.seed(1)
#' retention <- pca_retain(USArrests, scale = TRUE)
#' retention
#' retention$details$bartlett
#'
#' k <- pca_retain(mtcars, scale = TRUE, rules = "combined")$k
#' pca_fit(mtcars, k, scale = TRUE)
#'
#' pca_retain(airquality[1:4], scale = TRUE, missing = "em")$k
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
  # EM wants a `k`, which the study replaces.
  options <- fit_options(
    k = 1L,
    center = center,
    scale = scale,
    weights = weights,
    missing = missing,
    constant = constant,
    scores = FALSE,
    call = call
  )
  options <- with_input_options(options, ..., call = call)
  input <- read_input(x, options, call)
  with_advice(
    retention_of(input, options, rules, replicates, level, variance, max_k, call),
    retention_advice,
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
  by_em <- is_iterative(study$missing)
  if (by_em || any(c("combined", "parallel", "cross_validation") %in% names(chosen))) {
    study$seed <- sample.int(.Machine$integer.max, 1L)
  }
  if (by_em) {
    shared <- parallel_result(study)$k
    estimate_variances(study, shared + 2L, shared + cliff_reach + 1L)
  }
  new_retention(lapply(chosen, apply_rule, study), study)
}

# The advice of a fit names arguments that `pca_retain()` lacks.
retention_advice <- c(
  ferropca_memory = "Give a smaller `max_k`, or `rules = \"combined\"`, or fewer rows.",
  ferropca_not_converged = "Give a smaller `max_k`."
)

# Each takes a study, and returns `rule_result()` or calls `not_applicable()`.
retention_rules <- function() {
  list(
    cumulative = rule_cumulative,
    kaiser = rule_kaiser,
    elbow = rule_elbow,
    broken_stick = rule_broken_stick,
    map = rule_map,
    parallel = parallel_result,
    bartlett = function(study) rule_equality(study, "bartlett"),
    anderson = function(study) rule_equality(study, "anderson"),
    lawley = function(study) rule_equality(study, "lawley"),
    likelihood_ratio = rule_likelihood_ratio,
    gavish_donoho = rule_gavish_donoho,
    cross_validation = rule_cross_validation,
    combined = rule_combined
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
    ferropca_not_converged = give_up
  )
}

new_retention <- function(results, study) {
  fit <- study$fit
  k <- vapply(results, `[[`, 0L, "k")
  applied <- names(k)[!is.na(k)]
  recommended <- c(intersect(c("combined", "parallel"), applied), applied)[1L]
  components <- seq_along(study$variances)
  variances <- fit$sdev[components]^2
  details <- list(
    recommended = recommended,
    notes = c(character(), unlist(lapply(results, `[[`, "note"))),
    scree = new_frame(
      component = components,
      variance = variances,
      threshold = scree_thresholds(study$parallel$table, variances)[components]
    ),
    replicates = study$parallel$replicates,
    estimated = is_iterative(study$missing),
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

# Those of parallel analysis, if the scree is the one that it tested.
scree_thresholds <- function(parallel, variances) {
  tested <- parallel$variance
  shared <- seq_len(min(length(tested), length(variances)))
  same <- length(tested) > 0L && all(abs(tested[shared] - variances[shared]) < 0.01)
  if (same) parallel$threshold else NA_real_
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
  source <- if (details$recommended %in% c("combined", "parallel")) {
    sprintf(
      "parallel analysis (%s, %s level)%s",
      count_of(details$replicates, "permutation"),
      format_level(details$level),
      if (details$recommended == "combined") " and the shape of the scree" else ""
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
    describe_disagreement(x)
  )
}

# A rule is far off if it keeps over twice or under half as many, and differs by more than two.
describe_disagreement <- function(x) {
  k <- x$rules$k[!is.na(x$rules$k)]
  far <- pmax(k, x$k) > 2L * pmin(k, x$k) & abs(k - x$k) > 2L
  if (sum(far) >= 2L) {
    sprintf(" The rules disagree widely, from %d to %d, so look at the scree.", min(k), max(k))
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
  cross_validation = "Cross-validation",
  combined = "Combined rule"
)
