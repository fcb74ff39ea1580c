# The questions that a fit answers for itself. Verbs ask these, and never guess from a fit's fields
# whether its loadings are orthonormal, its moments exact or its rows alike.
#
# A kind is a list of what its methods need, with a class for each thing that it is. The default
# methods are those of a classical fit, so a new kind is one file with the answers that differ.

new_kind <- function(kinds, ...) {
  kind <- list(...)
  class(kind) <- paste0(kinds, "_kind")
  kind
}

# Any kind of fit may also be a weighted one.
with_weighting <- function(kind, details) {
  if (!is.null(details$weights) && details$n_effective < (1 - 1e-9) * details$n) {
    class(kind) <- union("weighted_kind", class(kind))
  }
  kind
}

# Projection

# The `scores` of a table's rows on `k` components and, if asked, their `residual_ss`. If some rows
# have gaps, that is over their observed cells, which `observed` counts for each row.
project_rows <- function(fit, table, k = NULL, residuals = FALSE, call = caller_env()) {
  UseMethod("project_rows", fit$details$kind)
}

# How the engine is to score a row with gaps.
gap_rule <- function(fit) {
  UseMethod("gap_rule", fit$details$kind)
}

# What a complete, standardised row is multiplied by to give its first `k` scores.
score_weights <- function(fit, k, call) {
  UseMethod("score_weights", fit$details$kind)
}

# The scores of new rows on `k` components, as a share of those of fitted rows like them.
score_shrinkage <- function(fit, k, call) {
  UseMethod("score_shrinkage", fit$details$kind)
}

# Whether the scores and loadings give back the data itself.
holds_rows <- function(fit) {
  UseMethod("holds_rows", fit$details$kind)
}

# The fit's kind, once its components have been multiplied by these `signs`.
flipped_kind <- function(fit, signs) {
  UseMethod("flipped_kind", fit$details$kind)
}

# Shares and correlations

# Each component's share of the total variance; NA where the solver did not compute it.
variance_shares <- function(fit) {
  UseMethod("variance_shares", fit$details$kind)
}

# The root of the variance that each component describes, in the fit's units.
described_sdev <- function(fit) {
  UseMethod("described_sdev", fit$details$kind)
}

# The correlations of the components with each other; NULL unless they were allowed to correlate.
component_correlations <- function(fit) {
  UseMethod("component_correlations", fit$details$kind)
}

# The `loading`, `coordinate`, `correlation`, `cos2` and `contribution` of all the variables on one
# component, and then on the next.
variable_table <- function(fit, k, call) {
  UseMethod("variable_table", fit$details$kind)
}

# In the fit's units: each variable's `sd`; its root mean square `about_center`; and, unless the
# centre is the mean, the `offset` that makes up the difference.
variable_spreads <- function(fit) {
  UseMethod("variable_spreads", fit$details$kind)
}

# If the fit has categories, the name of the variable that each row of its loadings belongs to.
level_owners <- function(fit) {
  UseMethod("level_owners", fit$details$kind)
}

# Refuses an `action` that assumes numbers. `fix` is a template.
check_no_categories <- function(fit, action, fix, call) {
  if (!is.null(level_owners(fit))) {
    abort_ferropca(
      c("Can't {action} a fit with {.code categorical = \"include\"}.", i = fix),
      class = "ferropca_categories",
      call = call
    )
  }
}

# The variables that vary, but by too little beside the others for any component to show it.
swamped_variables <- function(fit) {
  UseMethod("swamped_variables", fit$details$kind)
}

# The rows that shaped the fit: their `weights`, or NULL if all count alike; their effective number
# `n`; and the `inflation` of the fit's standard deviations over the usual ones of those rows.
shaping_sample <- function(fit) {
  UseMethod("shaping_sample", fit$details$kind)
}

# The centre, in the fit's units. A value far from zero is stored with fewer digits of its spread.
center_offsets <- function(fit) {
  UseMethod("center_offsets", fit$details$kind)
}

# Rotating and refitting

# Whether the components were turned, so that they have no natural order and no right angles.
is_rotated <- function(fit) {
  UseMethod("is_rotated", fit$details$kind)
}

# The fit as it was before any rotation, in which `k` is by default the number that were rotated.
unrotated_fit <- function(fit) {
  UseMethod("unrotated_fit", fit$details$kind)
}

# The options with which `fit_input()` repeats the unrotated fit on its rows, however weighted.
refit_options <- function(fit, call) {
  UseMethod("refit_options", fit$details$kind)
}

# Such a `refit`, rotated as the fit was.
rotated_alike <- function(fit, refit, call) {
  UseMethod("rotated_alike", fit$details$kind)
}

# Limits

# The standard deviations that T2 divides the scores of `project_rows()` by.
distance_sdev <- function(fit) {
  UseMethod("distance_sdev", fit$details$kind)
}

# The law of T2, as fit-limits-formulas.R describes one, for `new` rows or the fit's own.
t2_rule <- function(fit, k, new) {
  UseMethod("t2_rule", fit$details$kind)
}

# The law of Q. `own` is NULL or from `own_distances()`.
q_rule <- function(fit, k, new, q_method, own, call) {
  UseMethod("q_rule", fit$details$kind)
}

# The most components on which the fit's rows can differ in T2.
most_distance_components <- function(fit) {
  UseMethod("most_distance_components", fit$details$kind)
}

# Printing

# Lines that say what is special about the fit.
describe_kind <- function(fit) {
  UseMethod("describe_kind", fit$details$kind)
}

# What the fit's loadings are, in a few words.
describe_loadings <- function(fit) {
  UseMethod("describe_loadings", fit$details$kind)
}
