# Which variables a plot shows.

# The chosen `variables`, or else the `top` ones by their variance on these components, with a
# `note` if there are more.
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
  if (is.null(positions)) {
    sdev <- fit$sdev[components]
    weights <- if (max(sdev) > 0) (sdev / max(sdev))^2 else sdev + 1
    positions <- sort(largest(drop(loadings^2 %*% weights), top %||% default_top(count)))
    template <- "%s the %s of %s that contribute most."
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
