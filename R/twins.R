# What `fast_prcomp()` and `fast_princomp()` share.

twin_advice <- list(
  non_finite = "Remove such rows, or use {.fn pca_fit} with its {.arg missing} argument.",
  constant = "Remove constant columns, or use {.fn pca_fit} with {.code constant = \"drop\"}.",
  memory = "Ask for fewer components or no scores, or use {.fn pca_fit} with {.arg k}."
)

# stats takes any value that `if` would.
as_twin_flag <- function(x, arg, call) {
  if (is_number(x)) {
    return(x != 0)
  }
  check_flag(x, arg, call)
  x
}

# The variables and the `na.action` record for a call of a formula method, made in `env`.
twin_formula_data <- function(matched_call, formula, env, call) {
  check_one_sided(formula, call)
  frame_call <- matched_call[c(
    1L,
    match(c("data", "subset", "na.action"), names(matched_call), 0L)
  )]
  frame_call[[1L]] <- quote(stats::model.frame)
  frame_call$formula <- formula
  frame <- with_formula_errors(twin_model_frame(frame_call, env), call)
  factors <- attr(attr(frame, "terms"), "factors")
  used <- if (length(factors) > 0L) which(rowSums(factors) > 0) else integer()
  refused <- used[!vapply(.subset(frame, used), is.numeric, NA)]
  if (length(refused) > 0L) {
    abort_ferropca(
      "PCA applies only to numerical variables, unlike {quote_names(names(frame), refused)}.",
      call = call
    )
  }
  table <- frame_table(term_columns(frame), "data", call)
  table$row_names <- row.names(frame)
  list(table = table, na_action = attr(frame, "na.action"))
}

# The standard actions copy the data even when nothing is missing, so they are only run if needed.
twin_model_frame <- function(frame_call, env) {
  action <- if ("na.action" %in% names(frame_call)) {
    eval(frame_call$na.action, env)
  } else {
    getOption("na.action")
  }
  standard <- list(
    "na.omit",
    "na.exclude",
    "na.fail",
    stats::na.omit,
    stats::na.exclude,
    stats::na.fail
  )
  if (any(vapply(standard, identical, NA, action))) {
    passing <- frame_call
    passing$na.action <- quote(stats::na.pass)
    frame <- eval(passing, env)
    if (!anyNA(frame, recursive = TRUE)) {
      return(frame)
    }
  }
  eval(frame_call, env)
}

# Records dropped rows, and pads the scores in `field` for `na.exclude`.
add_na_action <- function(result, na_action, field) {
  if (!is.null(na_action)) {
    result$na.action <- na_action
    if (!is.null(result[[field]])) {
      result[[field]] <- stats::napredict(na_action, result[[field]])
    }
  }
  result
}

# A product with a contingency table keeps the title of its rows.
keep_row_title <- function(scores, x) {
  title <- if (is.matrix(x) || isS4(x)) names(dimnames(x))[1L]
  if (!is.null(title) && !is.null(scores)) {
    names(dimnames(scores)) <- c(title, "")
  }
  scores
}
