# Which variables a plot shows.

# The chosen `variables`, or else the `top` ones, with a `note` if there are more.
leading_variables <- function(
  fit,
  components,
  top,
  verb = "Showing",
  variables = NULL,
  call = caller_env()
) {
  loadings <- unname(fit$rotation[, components, drop = FALSE])
  count <- nrow(loadings)
  check_count(top, null = TRUE, arg = "top", call = call)
  positions <- chosen_variables(fit, variables, top, call)
  template <- "%s %s of %s, as chosen."
  if (is.null(positions) && is.null(top) && count > 30L && has_smooth_loadings(fit)) {
    # A spectrum's largest loadings are neighbours on one peak.
    positions <- as.integer(round(seq(1, count, length.out = 10L)))
    template <- "%s %s of %s, evenly spaced."
  } else if (is.null(positions)) {
    # The components take turns, or the first would hide what the second shows.
    top <- min(top %||% default_top(count), count)
    varied <- which(components <= max(real_components(fit), min(components)))
    turns <- lapply(varied, function(j) largest(abs(loadings[, j]), top))
    positions <- sort(utils::head(unique(c(do.call(rbind, turns))), top))
    template <- "%s the %s of %s with the largest loadings."
  }
  note <- if (length(positions) < count) {
    sprintf(template, verb, format_count(length(positions)), count_of(count, "variable"))
  }
  list(positions = positions, loadings = loadings[positions, , drop = FALSE], note = note)
}

default_top <- function(count) {
  if (count <= 30L) count else 15L
}

chosen_variables <- function(fit, variables, top, call) {
  if (is.null(variables)) {
    return(NULL)
  }
  if (!is.null(top)) {
    abort_ferropca("Give {.arg top} or {.arg variables}, not both.", call = call)
  }
  if (!(is.character(variables) || is.numeric(variables)) || length(variables) == 0L) {
    abort_argument(variables, "names or numbers of variables", "variables", call)
  }
  known <- if (is.character(variables)) labels_of_variables(fit) else seq_len(nrow(fit$rotation))
  unknown <- setdiff(variables, known)
  if (length(unknown) > 0L) {
    abort_ferropca(
      c(
        "{.arg variables} has {quote_names(unknown)}, which the fit does not.",
        i = "It has {quote_names(labels_of_variables(fit))}."
      ),
      call = call
    )
  }
  which(known %in% variables)
}

# Neighbouring channels of a spectrum have nearly the same loadings.
has_smooth_loadings <- function(fit) {
  # A questionnaire's rotated loadings come in even runs too, one for each trait.
  are_smooth(fit$rotation, if (is_rotated(fit)) 150L else 30L)
}

are_smooth <- function(loadings, fewest) {
  loadings <- leading_columns(loadings, min(ncol(loadings), 2L))
  if (nrow(loadings) < fewest || ncol(loadings) == 0L) {
    return(FALSE)
  }
  spread <- sum(scale(loadings, scale = FALSE)^2)
  isTRUE(sum(diff(loadings)^2) < 0.3 * spread)
}
