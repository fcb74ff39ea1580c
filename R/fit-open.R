# The way in for every verb that takes a fit or a model.

is_fit <- function(x) {
  inherits(x, c("ferropca", "ferropca_rotation", "prcomp", "princomp"))
}

# Any fit or rotation, as a `ferropca` object in today's format.
as_fit <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_present(fit, arg, call)
  if (inherits(fit, c("ferropca", "summary.ferropca"))) {
    format <- check_format(if (is.list(fit)) .subset2(fit, "details")$format, arg, call)
    return(if (format < fit_format) migrate_fit(fit) else fit)
  }
  if (inherits(fit, "ferropca_rotation")) {
    return(rotated_fit(fit, as_fit(fit$details$fit, arg, call)))
  }
  if (inherits(fit, "prcomp") && is.numeric(fit$rotation)) {
    return(from_prcomp(fit))
  }
  if (inherits(fit, "princomp")) {
    return(from_princomp(fit))
  }
  abort_argument(fit, "a fit from `pca_fit()`, `prcomp()` or `princomp()`", arg, call)
}

# For a verb whose answer does not depend on a rotation.
as_unrotated_fit <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  unrotated_fit(as_fit(fit, arg, call))
}

as_model <- function(model, arg = caller_arg(model), call = caller_env()) {
  check_present(model, arg, call)
  if (!inherits(model, c("ferropca_classify", "ferropca_regress"))) {
    abort_argument(model, "a model from `pca_classify()` or `pca_regress()`", arg, call)
  }
  details <- model$details
  format <- check_format(details$format %||% if (!is.null(details$design)) 1L, arg, call)
  if (format < fit_format) migrate_model(model) else model
}

check_format <- function(format, arg, call) {
  if (!isTRUE(format <= fit_format)) {
    abort_ferropca(
      c(
        "{.arg {arg}} was damaged, or saved by a later version of ferropca.",
        i = "Update the package, or fit it again."
      ),
      call = call
    )
  }
  format
}
