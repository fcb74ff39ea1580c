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
  plain <- plain_twin_table(matched_call, formula, env, call)
  if (!is.null(plain)) {
    return(list(table = plain))
  }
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

# The table of a formula that only picks numeric columns from a complete data frame, or else NULL.
# It is the one that R's terms give, without their cost in the square of the number of columns.
plain_twin_table <- function(matched_call, formula, env, call) {
  simple <- is.name(matched_call$data) &&
    !any(c("subset", "na.action") %in% names(matched_call)) &&
    is_standard_action(getOption("na.action"))
  data <- if (simple) get0(as.character(matched_call$data), env)
  if (!is.data.frame(data) || !identical(names(data), make.names(names(data), unique = TRUE))) {
    return(NULL)
  }
  columns <- frame_columns(data, plain_columns(formula[[2L]], names(data), seq_along(data)))
  bare <- length(engine_unusual_columns(columns, nrow(data))) == 0L
  complete <- is.null(attr(data, "na.action")) && !anyNA(unclass(data), recursive = TRUE)
  if (length(columns) > 0L && bare && complete && !any(vapply(columns, is.logical, NA))) {
    table <- frame_table(columns, "data", call)
    table$row_names <- row.names(data)
    table
  }
}

is_standard_action <- function(action) {
  names <- list("na.omit", "na.exclude", "na.fail")
  any(vapply(c(names, stats::na.omit, stats::na.exclude, stats::na.fail), identical, NA, action))
}

# The standard actions copy the data even when nothing is missing, so they are only run if needed.
twin_model_frame <- function(frame_call, env) {
  action <- if ("na.action" %in% names(frame_call)) {
    eval(frame_call$na.action, env)
  } else {
    getOption("na.action")
  }
  if (is_standard_action(action)) {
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
