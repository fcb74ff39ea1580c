#' Principal components as a recipe step
#'
#' Replaces numeric columns by their scores, like `recipes::step_pca()` and with its arguments. It
#' differs in that it centres by default, and computes only the components that it keeps.
#'
#' @details
#' `num_comp` and `threshold` can be tuned. Frequency weights, but not importance weights, are
#' passed to [pca_fit()] as its `weights`. The trained step keeps neither the data nor its scores.
#'
#' @param recipe A recipe.
#' @param ... Selectors of the columns to use, which must be numeric. In `tidy()`, ignored.
#' @param role A string: the role of the new columns.
#' @param trained `TRUE` or `FALSE`: whether the step has been trained. Set by `prep()`.
#' @param num_comp A whole number of components, capped at what the data has. Zero leaves the
#'   columns as they are.
#' @param threshold `NA`, or a share from 0 to 1 to use instead of `num_comp`: the fewest components
#'   that reach it are kept, and always at least one.
#' @inheritParams pca_fit
#' @param options A named list of further arguments of [pca_fit()]: `missing`, `na_codes`,
#'   `constant` and `robust`.
#' @param prefix A string that starts the names of the new columns. Their numbers are padded to
#'   equal width, as in `PC01` to `PC12`.
#' @param keep_original_cols `TRUE` or `FALSE`: whether to keep the selected columns too.
#' @param skip `TRUE` or `FALSE`: whether `bake()` is to skip the step for new data.
#' @param id A string that identifies the step.
#' @param x A step from `step_ferropca()`.
#' @param type `"coef"` for the loadings, or `"variance"` for the variances of the kept components
#'   and their percentages of the total.
#' @return The recipe, with the step added. Once trained, the step holds the fit as `res`. `tidy()`
#'   returns a tibble of `terms`, `value`, `component` and `id`, as it does for `step_pca()`.
#' @family bridges to other packages
#' @examplesIf rlang::is_installed("recipes")
#' trained <- recipes::recipe(mpg ~ ., mtcars) |>
#'   step_ferropca(recipes::all_numeric_predictors(), num_comp = 2, scale = TRUE) |>
#'   recipes::prep()
#' recipes::bake(trained, head(mtcars))
#' recipes::tidy(trained, 1, type = "variance")
#' @export
step_ferropca <- function(
  recipe,
  ...,
  role = "predictor",
  trained = FALSE,
  num_comp = 5,
  threshold = NA,
  center = TRUE,
  scale = FALSE,
  options = list(),
  prefix = "PC",
  keep_original_cols = FALSE,
  skip = FALSE,
  id = recipes::rand_id("ferropca")
) {
  call <- environment()
  check_installed("recipes", "to add a step to a recipe")
  check_present(recipe)
  if (!inherits(recipe, "recipe")) {
    abort_argument(recipe, "a recipe", "recipe", call)
  }
  # A selector has no name, so a name is a mistyped argument.
  named <- setdiff(...names(), c("", NA))
  if (length(named) > 0L) {
    abort_ferropca(c(
      "Unknown argument{?s}: {.arg {named}}.",
      i = "The step takes {.arg num_comp}, {.arg threshold}, {.arg center} and {.arg scale}. Other
           arguments of {.fn pca_fit} go in {.arg options}."
    ))
  }
  check_step_size(num_comp, threshold, call)
  check_preprocessing(center, scale, call)
  check_step_options(options, call)
  check_string(prefix)
  check_flag(keep_original_cols)
  step <- recipes::step(
    "ferropca",
    terms = rlang::enquos(...),
    role = role,
    trained = trained,
    num_comp = num_comp,
    threshold = threshold,
    center = center,
    scale = scale,
    options = options,
    res = NULL,
    columns = NULL,
    prefix = prefix,
    keep_original_cols = keep_original_cols,
    case_weights = NULL,
    skip = skip,
    id = id
  )
  recipes::add_step(recipe, step)
}

# A call is a placeholder for tuning, which `prep()` refuses if it is still there.
check_step_size <- function(num_comp, threshold, call) {
  if (!is.call(num_comp)) {
    check_count(num_comp, min = 0, call = call)
  }
  is_share <- is_number(threshold) && threshold >= 0 && threshold <= 1
  if (!is.call(threshold) && !rlang::is_na(threshold) && !is_share) {
    abort_argument(threshold, "a number from 0 to 1, or `NA`", "threshold", call)
  }
}

check_step_options <- function(options, call) {
  allowed <- c("missing", "na_codes", "constant", "robust")
  if (!is.list(options) || !all(rlang::names2(options) %in% allowed)) {
    abort_ferropca("{.arg options} must be a list of some of {.arg {allowed}}.", call = call)
  }
}

# nolint start: object_name_linter.

#' @exportS3Method recipes::prep
prep.step_ferropca <- function(x, training, info = NULL, ...) {
  columns <- recipes::recipes_eval_select(x$terms, training, info)
  recipes::check_type(training[columns], types = c("double", "integer"))
  check_step_size(x$num_comp, x$threshold, environment())
  weights <- recipes::get_case_weights(info, training)
  weighted <- recipes::are_weights_used(weights, unsupervised = TRUE)
  fit <- if (length(columns) > 0L && (x$num_comp > 0 || !is.na(x$threshold))) {
    withCallingHandlers(
      fit_step(x, training[columns], if (isTRUE(weighted)) as.double(weights)),
      ferropca_non_finite = point_to_options,
      ferropca_constant = point_to_options
    )
  }
  x[c("trained", "res", "columns", "case_weights")] <- list(TRUE, fit, columns, weighted)
  x
}

# These errors advise arguments of `pca_fit()` that the step does not take directly.
point_to_options <- function(error) {
  hint <- c(i = "In a recipe, that argument goes in the step's `options`.")
  error$body <- c(error$body, rlang::format_error_bullets(hint))
  stop(error)
}

fit_step <- function(step, data, weights) {
  size <- if (is.na(step$threshold)) {
    list(k = max(min(step$num_comp, dim(data)), 1))
  } else if (step$threshold == 0) {
    list(k = 1)
  } else {
    list(variance = step$threshold)
  }
  rlang::inject(pca_fit(
    data,
    !!!size,
    center = step$center,
    scale = step$scale,
    weights = weights,
    scores = FALSE,
    !!!step$options
  ))
}

#' @exportS3Method recipes::bake
bake.step_ferropca <- function(object, new_data, ...) {
  recipes::check_new_data(object$columns, object, new_data)
  if (is.null(object$res)) {
    return(new_data)
  }
  fit <- as_fit(object$res)
  scores <- project_rows(fit, new_rows_table(fit, new_data, "new_data"))$scores
  scores <- as_frame(matrix_columns(scores, recipes::names0(ncol(scores), object$prefix)))
  # The originals go first, so that a step can follow another that used the same prefix.
  new_data <- recipes::remove_original_cols(new_data, object, object$columns)
  recipes::check_name(scores, new_data, object, names(scores))
  new_data[names(scores)] <- scores
  new_data
}

#' @export
print.step_ferropca <- function(x, width = max(20, getOption("width") - 30), ...) {
  title <- if (x$trained && is.null(x$res)) {
    "No principal components were extracted from "
  } else {
    "PCA extraction (ferropca) with "
  }
  recipes::print_step(x$columns, x$terms, x$trained, title, width, x$case_weights)
  invisible(x)
}

#' @rdname step_ferropca
#' @exportS3Method generics::tidy
tidy.step_ferropca <- function(x, type = "coef", ...) {
  check_choice(type, c("coef", "variance"))
  fit <- x$res
  table <- if (is.null(fit)) {
    tibble::tibble(
      terms = if (x$trained) unname(x$columns) else recipes::sel2char(x$terms),
      value = NA_real_,
      component = NA_character_
    )
  } else if (type == "coef") {
    tibble::tibble(
      terms = rep(rownames(fit$rotation), ncol(fit$rotation)),
      value = as.vector(fit$rotation),
      component = rep(colnames(fit$rotation), each = nrow(fit$rotation))
    )
  } else {
    step_variances(pca_variance(fit))
  }
  table$id <- rep(x$id, nrow(table))
  table
}

step_variances <- function(table) {
  measures <- list(
    "variance" = table$variance,
    "cumulative variance" = cumsum(table$variance),
    "percent variance" = 100 * table$proportion,
    "cumulative percent variance" = 100 * table$cumulative
  )
  tibble::tibble(
    terms = rep(names(measures), each = nrow(table)),
    value = unlist(measures, use.names = FALSE),
    component = rep(table$component, length(measures))
  )
}

#' @exportS3Method generics::tunable
tunable.step_ferropca <- function(x, ...) {
  tibble::tibble(
    name = c("num_comp", "threshold"),
    call_info = list(
      list(pkg = "dials", fun = "num_comp", range = c(1L, 4L)),
      list(pkg = "dials", fun = "threshold")
    ),
    source = "recipe",
    component = "step_ferropca",
    component_id = x$id
  )
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_ferropca <- function(x, ...) {
  "ferropca"
}

# nolint end
