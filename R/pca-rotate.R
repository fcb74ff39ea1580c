#' Rotate components to make them easier to name
#'
#' Unrotated components often mix many variables. A rotation turns the first `k` so that each
#' variable belongs mainly to one of them. Together they describe as much variance as before. The
#' result is a fit: give it to [pca_table()], [pca_bootstrap()], [pca_groups()], the plots or
#' [pca_report()].
#'
#' @details
#' | `method` | Components | Seeks |
#' |---|---|---|
#' | `"varimax"` | uncorrelated | few large loadings on each component |
#' | `"quartimax"` | uncorrelated | few large loadings for each variable |
#' | `"oblimin"` | may correlate | few variables that load on two components (delta is 0) |
#' | `"promax"` | may correlate | varimax, with its small loadings made smaller |
#'
#' Use oblimin or promax if the things that you measure may be related, as personality traits are,
#' and varimax if you need uncorrelated scores. Oblimin and quartimax need the GPArotation package.
#'
#' As in SPSS and psych, the loadings are multiplied by the components' standard deviations before
#' they are rotated. Each method tries several fixed starting points and keeps the best result;
#' promax goes on from varimax as [stats::promax()] does. A component's largest loading is positive.
#'
#' [stats::varimax()] and `psych::principal()` usually agree with this to about two decimals, apart
#' from signs. They can stop far short of the best rotation when components are equally strong.
#'
#' @inheritParams pca_variables
#' @param k A whole number of components to rotate. It may be `NULL` for a fit that kept only some.
#' @param ... For `predict()`, the options of [predict.ferropca()]. Otherwise it must be empty.
#' @param method `"varimax"`, `"quartimax"`, `"oblimin"` or `"promax"`.
#' @param power A number above 1, for promax. Higher powers let the components correlate more.
#' @param normalise `NULL`, `TRUE` or `FALSE`: whether all variables count alike, however little of
#'   them the components describe (Kaiser's normalisation). For varimax and promax they always do.
#'   For the others the default is `FALSE`, as in GPArotation and psych; SPSS has `TRUE`.
#' @param names `NULL` for `RC1`, `RC2` and so on, or a character vector of `k` names for the
#'   components. Look at the rotation first, to see their order.
#' @param object A result of `pca_rotate()`.
#' @param newdata `NULL` for the fit's own rows, or rows as for [predict.ferropca()].
#' @return A list of class `ferropca_rotation`, with components in order of their variance:
#'   * `loadings`: the pattern, a matrix of the weights of the components in each variable.
#'   * `structure`: the covariances of the variables with the components, which for a scaled fit are
#'     correlations. If the components are uncorrelated, it equals `loadings`.
#'   * `scores`: a matrix whose columns have unit variance, or `NULL` if the fit has no scores.
#'   * `variance`: a data frame of each `component`, its `variance`, and the fractions `proportion`
#'     and `cumulative` of the total. Correlated components share out what they describe together.
#'   * `correlation`: the correlations of the components.
#'   * `rotmat`: the matrix that takes the unrotated loadings to these.
#'   * `method`, and `details`, which is private and holds the fit.
#'
#'   `predict()` returns a matrix of such scores.
#' @seealso [ferropca-verbs] for what each function does with a rotation, and
#'   `vignette("questionnaire")`.
#' @examples
#' rotated <- pca_rotate(pca_fit(USArrests, scale = TRUE), k = 2, names = c("Crime", "Cities"))
#' rotated
#' predict(rotated, USArrests[1:3, ])
#' pca_groups(rotated, state.region)
#' @examplesIf rlang::is_installed("GPArotation")
#' pca_table(pca_rotate(pca_fit(mtcars, k = 2, scale = TRUE), method = "oblimin"))
#' @export
#' @rawNamespace S3method(summary, ferropca_rotation, summary.ferropca)
#' @rawNamespace S3method(fitted, ferropca_rotation, fitted.ferropca)
#' @rawNamespace S3method(residuals, ferropca_rotation, residuals.ferropca)
#' @rawNamespace S3method(biplot, ferropca_rotation, biplot.ferropca)
#' @rawNamespace S3method(screeplot, ferropca_rotation, screeplot.ferropca)
#' @rawNamespace S3method(generics::tidy, ferropca_rotation, tidy.ferropca)
#' @rawNamespace S3method(generics::augment, ferropca_rotation, augment.ferropca)
#' @rawNamespace S3method(generics::glance, ferropca_rotation, glance.ferropca)
pca_rotate <- function(
  fit,
  k = NULL,
  ...,
  method = "varimax",
  power = 4,
  normalise = NULL,
  names = NULL
) {
  call <- environment()
  check_dots_empty(...)
  fit <- as_unrotated_fit(fit)
  fix <- "A rotation would treat the levels of one category as separate variables."
  check_no_categories(fit, "rotate", fix, call)
  criterion <- rotation_criterion(method, power, normalise, call)
  k <- rotated_components(fit, k %||% fit$details$default_k, call)
  check_component_names(names, k, call)
  rotate_fit(fit, k, criterion, call, unshared(as.vector(names)))
}

rotation_criterion <- function(method, power, normalise, call) {
  check_choice(method, rotation_methods, call = call)
  if (!is_number(power) || power <= 1 || !is.finite(power)) {
    abort_argument(power, "a number above 1", "power", call)
  }
  always <- method %in% c("varimax", "promax")
  normalise <- normalise %||% always
  check_flag(normalise, call = call)
  if (always && !normalise) {
    abort_ferropca("{.code normalise = FALSE} is only for oblimin and quartimax.", call = call)
  }
  list(method = method, power = power, normalise = normalise)
}

check_component_names <- function(names, k, call) {
  valid <- is.character(names) && length(names) == k && all(!is.na(names) & nzchar(names))
  if (!is.null(names) && (!valid || anyDuplicated(names))) {
    abort_argument(names, paste(count_of(k, "distinct name"), "for the components"), "names", call)
  }
}

rotated_components <- function(fit, k, call) {
  if (is.null(k) && has_all_components(fit)) {
    abort_ferropca(
      c(
        "{.arg k} must be given: the rotation depends on how many components take part.",
        i = "{.fn pca_retain} suggests a number."
      ),
      call = call
    )
  }
  k <- resolve_k(fit, k, call = call)
  real <- real_components(fit)
  if (k > real) {
    abort_ferropca(
      "{.arg k} is {k}, but only {real} component{?s} {?has/have} any variance.",
      call = call
    )
  }
  k
}

#' @rdname pca_rotate
#' @export
predict.ferropca_rotation <- function(object, newdata = NULL, ...) {
  with_user_call(predict.ferropca(as_fit(object), newdata, ...))
}
