# The options of `pca_fit()`, which the functions that take data share.

# Checks what can be checked without the data. The dots are the options of `input_options()`.
fit_options <- function(
  k = NULL,
  ...,
  center = TRUE,
  scale = FALSE,
  variance = NULL,
  weights = NULL,
  missing = "error",
  constant = "error",
  robust = FALSE,
  scores = NULL,
  call
) {
  input <- input_options(..., call = call)
  check_size(k, variance, call)
  check_preprocessing(center, scale, call)
  check_choice(constant, c("error", "drop"), "constant", call)
  if (!is.null(scores)) {
    check_flag(scores, "scores", call)
  }
  check_weights(with_names_in_quotes(weights, call), call)
  check_choice(missing, missing_methods, "missing", call)
  check_flag(robust, "robust", call)
  check_method(k, variance, missing, robust, call)
  if (!is.null(input$categorical)) {
    check_mixed_options(center, scale, missing, robust, call)
    scale <- TRUE
  }
  solver <- getOption("ferropca.solver")
  passes <- getOption("ferropca.max_passes")
  check_solver_options(solver, passes, call)
  fitting <- list(
    k = k,
    variance = variance,
    center = center,
    scale = scale,
    weights = weights,
    missing = missing,
    constant = if (rlang::is_string(scale, "binomial")) "drop" else constant,
    robust = robust,
    scores = scores,
    solver = solver,
    max_passes = passes,
    residuals = TRUE
  )
  c(input, fitting)
}

check_size <- function(k, variance, call) {
  if (inherits(k, "formula")) {
    abort_ferropca(
      c(
        "{.arg k} must be a number, not a formula.",
        i = "The formula goes first: {.code pca_fit(~ a + b, data)}."
      ),
      call = call
    )
  }
  if (is.data.frame(k)) {
    abort_ferropca(
      c(
        "{.arg k} must be a number, not a data frame.",
        i = "For a formula, write {.code data = }."
      ),
      call = call
    )
  }
  if (is_number(k) && k == 0) {
    abort_ferropca(
      c(
        "{.arg k} must be a whole number of at least 1, not 0.",
        i = "From {.fn pca_retain}, 0 means that no component stands out from noise."
      ),
      call = call
    )
  }
  check_count(k, null = TRUE, arg = "k", call = call)
  check_fraction(variance, one = TRUE, null = TRUE, arg = "variance", call = call)
  if (!is.null(k) && !is.null(variance)) {
    abort_ferropca("Give either {.arg k} or {.arg variance}, not both.", call = call)
  }
}

check_method <- function(k, variance, missing, robust, call) {
  if (robust && !missing %in% c("error", "omit")) {
    abort_ferropca(
      c(
        "Can't combine {.code robust = TRUE} with {.code missing = \"{missing}\"}.",
        i = "Outliers would shape the filled values. Use {.code missing = \"omit\"}."
      ),
      call = call
    )
  }
  if (is.null(k) && (robust || is_iterative(missing))) {
    abort_ferropca(
      c(
        "{.arg k} must be given with
         {.code {if (robust) 'robust = TRUE' else paste('missing =', deparse(missing))}}.",
        i = if (!is.null(variance)) {
          "This fit depends on {.arg k}, so {.arg variance} can't choose it."
        }
      ),
      call = call
    )
  }
}

check_mixed_options <- function(center, scale, missing, robust, call) {
  refuse <- function(option, fix) {
    problem <- "Can't combine {.code categorical = \"include\"} with {.code {option}}."
    abort_ferropca(c(problem, i = fix), call = call)
  }
  if (!isTRUE(center) || !is_flag(scale)) {
    option <- if (isTRUE(center)) "scale" else "center"
    refuse(option, "Leave it out: the method centres and scales each variable.")
  }
  if (robust) {
    refuse("robust = TRUE", "Rare levels would count as outliers. Leave {.arg robust} out.")
  }
  if (is_iterative(missing)) {
    refuse(
      paste("missing =", deparse(missing)),
      "Use {.code \"omit\"} or {.code \"mean\"}, or make missing values a level with {.fn addNA}."
    )
  }
}

check_solver_options <- function(solver, passes, call) {
  if (!is.null(solver)) {
    check_choice(solver, c("exact", "cross_product", "krylov"), "options(ferropca.solver)", call)
  }
  check_count(passes, null = TRUE, arg = "options(ferropca.max_passes)", call = call)
}
