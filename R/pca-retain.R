#' How many components to keep
#'
#' Recommends a number of components, and shows what twelve published rules would keep. Give the
#' same `center`, `scale`, `weights` and `missing` here as to [pca_fit()].
#'
#' @details
#' # The recommendation
#' The rule `combined` is this package's own, made of three published ones.
#'
#' 1. It counts the components that are larger than in shuffled data (parallel analysis).
#' 2. One strong component can hide weaker ones from that test, so if the scree has a cliff within
#'    the next ten, it keeps all before the highest such cliff (Ahn and Horenstein, 2013).
#' 3. If not, and the last two or more lie on a smooth slope, as noise does, it goes back to the
#'    last that is clearly larger than the next (North et al., 1982).
#'
#' At a cliff, a component in the first half has over four times the variance of the next. "Clearly"
#' means by more than the share `sqrt(2 / n)` of its variance, for `n` rows; if none is, the count
#' stands. Uncentred data may get one more component, for its means. Unless one component holds
#' everything, the recommendation leaves some variance out, which [pca_outliers()] needs.
#'
#' It is a starting point. Noise that is smooth, or much larger in some rows, can still pass for
#' components when there is little else. If the scores are to feed a model, choose `k` by that
#' model's error, with [pca_validate()].
#'
#' # The other rules
#' | Rule | Keeps |
#' |---|---|
#' | `cumulative` | the fewest components that reach the share `variance` of the total |
#' | `kaiser` | those above the mean variance of a variable, which is 1 for scaled data |
#' | `elbow` | those before the sharpest bend of the scree (Cattell) |
#' | `broken_stick` | those larger than the pieces of a stick broken at random |
#' | `map` | the number that leaves the variables least correlated (Velicer) |
#' | `parallel` | those larger than in a share `level` of shuffled copies of the data (Horn) |
#' | `bartlett` | the fewest after which the rest may be equal, by Bartlett's test |
#' | `anderson` | the same by Anderson's test, which has no correction for small samples |
#' | `lawley` | the same with Lawley's correction for the components kept |
#' | `likelihood_ratio` | the fewest common factors that [factanal()] does not reject |
#' | `gavish_donoho` | those that stand out from noise of equal size in every cell |
#' | `cross_validation` | the number that best predicts left-out cells from the rest of their rows |
#'
#' Parallel analysis shuffles each column on its own, which destroys the correlations and nothing
#' else. Like `map` and `likelihood_ratio`, it works on correlations, so `center` and `scale` do not
#' change it. Its threshold is drawn in scree plots of scaled data only.
#'
#' Expect the rules to differ. The four tests assume normal data with several rows for each
#' variable, and in large samples they find differences too small to matter. On spectra, `map`,
#' `gavish_donoho` and `cross_validation` keep far too many. A rule that does not apply is `NA`,
#' with its reason.
#'
#' `combined`, `parallel` and `cross_validation` are random, so a close call can go either way.
#' After the same [set.seed()], they give the same answer in any order of the rows and columns.
#'
#' # Missing values and weights
#' Parallel analysis shuffles the observed values, and leaves missing values and weights in their
#' places. It tests the table with column means for its missing values, which with
#' `missing = "mean"` is also what the other rules read. With `"em"` or `"nipals"`, a component must
#' also pass as EM estimates it, and the other rules read EM's variances, of up to eleven more
#' components. The four tests and `cross_validation` need complete rows, which `"omit"` gives.
#' Under weights, the number of rows is the effective sample size.
#'
#' # Large data
#' The defaults limit the work. The shuffles fall from 200 to as few as 5, since they vary less and
#' less. Cross-validation leaves out fewer of its ten folds, but at least 100 rows.
#' `likelihood_ratio` is skipped above 50 variables and `map` above 3000, unless `rules` names them.
#' For the recommendation alone, use `rules = "combined"`.
#'
#' Parallel analysis needs memory for a copy of the data if that has missing values or unequal
#' weights, or if it looks at only a few components of large or sparse data.
#'
#' @inheritParams pca_fit
#' @param x A numeric or logical matrix, a data frame, a sparse matrix of the Matrix package, or
#'   a one-sided formula.
#' @param ... The [input options][pca_input], such as `select`, `id` and `na_codes`.
#' @param rules `NULL` for all the rules, or the names of some. Without `"combined"`, the
#'   recommendation is that of `"parallel"`, or else of the first that applies.
#' @param replicates `NULL` to choose by the size of the data, or a whole number of permutations,
#'   from 2.
#' @param level A number between 0 and 1: the quantile of parallel analysis, and one minus the size
#'   of the tests.
#' @param variance A share in (0, 1], for the rule `cumulative`.
#' @param max_k `NULL`, or a whole number of leading components to look at. By default it is all of
#'   them, but 50 if both sides of the data exceed 3000, or 1000 if it is sparse. Rules that need
#'   all the variances may then be `NA`.
#' @param missing `"error"`, `"omit"`, `"mean"`, `"nipals"` or `"em"`, as in [pca_fit()].
#' @return A list of class `ferropca_retention`:
#'   * `k`: the recommendation. Zero means that no component stands out from noise.
#'   * `rules`: a data frame of each `rule` and its `k`.
#'   * `details`: a list of `recommended`, the name of the rule behind `k`; `notes`, the reason for
#'     each `NA` and any caveats, by rule; `scree`, a data frame of each `component`, its `variance`
#'     and the `threshold` of parallel analysis, or `NA` for unscaled data; `replicates`; and, under
#'     a rule's name, a data frame of its criterion or test at each number of components.
#' @references
#' Ahn, S. C. and Horenstein, A. R. (2013) Eigenvalue ratio test for the number of factors.
#' *Econometrica* 81, 1203--1227.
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
  with_retention_advice(
    retention_of(input, options, rules, replicates, level, variance, max_k, call),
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
with_retention_advice <- function(code, call) {
  advise <- function(advice) {
    function(error) {
      problem <- strsplit(error$message[[1L]], "\n", fixed = TRUE)[[1L]][1L]
      rlang::abort(
        c(problem, i = advice),
        class = c(class(error)[1L], "ferropca_error"),
        failure = error$failure,
        call = call
      )
    }
  }
  withCallingHandlers(
    code,
    ferropca_memory = advise("Give a smaller `max_k`, or `rules = \"combined\"`, or fewer rows."),
    ferropca_not_converged = advise("Give a smaller `max_k`.")
  )
}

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
      "parallel analysis (%s, %s%% level)%s",
      count_of(details$replicates, "permutation"),
      format(100 * details$level),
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
