# What `fast_prcomp()` and `fast_princomp()` share. As in stats, they set nothing aside.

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

is_standard_action <- function(action) {
  names <- list("na.omit", "na.exclude", "na.fail")
  any(vapply(c(names, stats::na.omit, stats::na.exclude, stats::na.fail), identical, NA, action))
}

solve_twin <- function(table, options, call) {
  options$advice <- twin_advice
  withCallingHandlers(solve_classical(table, options, call), ferropca_non_finite = function(error) {
    empty <- empty_lines(table, call)$columns
    if (length(empty) > 0L) {
      abort_ferropca(
        c(
          "{length(empty)} column{?s} {?is/are} wholly missing: {quote_names(table$names, empty)}.",
          i = "Remove {cli::qty(length(empty))}{?it/them}, or use {.fn pca_fit}, which does."
        ),
        class = "ferropca_non_finite",
        call = call
      )
    }
  })
}

# The `table` and the `na_action` record for a call of a formula method, made in `env`.
twin_formula_data <- function(matched_call, formula, env, call) {
  check_one_sided(formula, call)
  frame <- with_formula_errors(twin_frame(matched_call, formula, env, call), call)
  terms <- attr(frame, "terms")
  used <- if (is.null(terms)) seq_along(frame) else which(rowSums(attr(terms, "factors")) > 0)
  refused <- used[!vapply(.subset(frame, used), is.numeric, NA)]
  if (length(refused) > 0L) {
    abort_ferropca(
      "PCA applies only to numerical variables, unlike {quote_names(names(frame), refused)}.",
      call = call
    )
  }
  columns <- if (is.null(terms)) frame else term_columns(frame)
  source <- list_source(columns, nrow(frame), row.names(frame), separator = "")
  list(table = source$table(seq_len(source$count)), na_action = attr(frame, "na.action"))
}

# The model frame; or just the columns, if the formula only picks some from complete data.
twin_frame <- function(matched_call, formula, env, call) {
  data <- eval(matched_call$data, env)
  given <- "na.action" %in% names(matched_call)
  action <- if (given) eval(matched_call$na.action, env) else getOption("na.action")
  passive <- is_standard_action(action) && (given || is.null(attr(data, "na.action")))
  if (is.data.frame(data)) {
    source <- open_source(data, "data", call)
    odd <- which(source$numeric & vapply(data, is.object, NA))
    columns <- replace(
      source$columns(seq_along(data)),
      odd,
      lapply(.subset(data, odd), plain_values, TRUE)
    )
    attributes(columns) <- attributes(data)
    class(columns) <- "data.frame"
    data <- columns
    plain <- plain_columns(formula[[2L]], names(data), seq_along(data))
    if (length(plain) > 0L && passive && is.null(matched_call$subset) && !anyNA(data, TRUE)) {
      return(frame_columns(data, plain))
    }
  }
  frame_call <- matched_call[c(1L, match(c("subset", "na.action"), names(matched_call), 0L))]
  frame_call[[1L]] <- quote(stats::model.frame)
  frame_call[c("formula", "data")] <- list(formula, quote(.data))
  env <- rlang::env(env, .data = data)
  # The standard actions copy the data even when nothing is missing, so they are only run if needed.
  frame <- if (passive) eval(rlang::call_modify(frame_call, na.action = stats::na.pass), env)
  frame <- if (is.null(frame) || anyNA(frame, TRUE)) eval(frame_call, env) else frame
  check_terms_usable(attr(frame, "terms"), model = FALSE, call)
  frame
}
