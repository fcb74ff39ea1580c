# What scoring a lazy table takes, wherever it is held.

# The scores of a lazy table, as a table of the same kind. The `map` holds the fit's `blueprint`,
# and the `center` and `weights` such that a score is the sum of `(variable - center) * weights`.
score_stream <- function(newdata, map, call) {
  UseMethod("score_stream")
}

# The map, matched to a table's columns. `variables` and `kept` are positions, and `scores` are the
# names of the new columns.
lazy_model <- function(map, header, call) {
  names <- header$names
  blueprint <- map$blueprint
  if (is.null(blueprint$names)) {
    abort_ferropca(
      c(
        "Can't match the columns of {.arg newdata}, because the fit's variables have no names.",
        i = "Fit data that has column names."
      ),
      call = call
    )
  }
  computed <- if (!is.null(blueprint$terms)) {
    setdiff(blueprint$names, attr(blueprint$terms, "required"))
  }
  if (length(computed) > 0L) {
    abort_ferropca(
      c(
        "Can't compute the formula's {quote_names(computed)} in a lazy table.",
        i = "Make {cli::qty(computed)}{?it/them} with {.fn dplyr::mutate} before you fit, or
          {.fn dplyr::collect} the rows."
      ),
      call = call
    )
  }
  variables <- match_names(blueprint$names, names, "newdata", call)
  other <- variables[!header$numeric[variables]]
  if (length(other) > 0L) {
    abort_ferropca(
      "{.arg newdata} has {length(other)} column{?s} that {?is/are} not numeric:
       {quote_names(names, other)}.",
      call = call
    )
  }
  kept <- setdiff(seq_along(names), variables)
  scores <- colnames(map$weights)
  # Most databases ignore the case of a name.
  taken <- kept[toupper(as_text(names[kept])) %in% scores]
  if (length(taken) > 0L) {
    abort_ferropca(
      c(
        "{.arg newdata} already has {quote_names(names, taken)}, which the scores would replace.",
        i = "Rename or remove {cli::qty(length(taken))}{?it/them}."
      ),
      call = call
    )
  }
  list(
    variables = variables,
    kept = kept,
    scores = scores,
    center = map$center,
    weights = unname(map$weights),
    na_codes = blueprint$na_codes
  )
}

# Adds up terms in pairs, with `add` taking two vectors or lists of them. Query engines limit the
# depth of an expression, and a chain of 1000 terms would pass that limit.
sum_in_pairs <- function(terms, add) {
  while (length(terms) > 1L) {
    pairs <- 2L * seq_len(length(terms) %/% 2L)
    terms <- c(add(terms[pairs - 1L], terms[pairs]), terms[-seq_len(2L * length(pairs))])
  }
  terms[[1L]]
}

# `scored`, grouped by those of the groups of `newdata` that it still has.
keep_groups <- function(scored, newdata, kept) {
  groups <- intersect(dplyr::group_vars(newdata), kept)
  if (length(groups) == 0L) scored else dplyr::group_by(scored, !!!rlang::syms(groups))
}
