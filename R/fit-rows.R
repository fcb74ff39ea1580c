# What the verbs that read a fit share: its rows or new ones, and which components are real.
#
# "Rows" are a list of:
#   scores        a matrix
#   residual_ss   each row's sum of squares off those scores; NULL if there is none, NA if unknown
#   residuals_unknown   TRUE in that last case
#   weights       NULL if they all count alike
#   observed      the number of cells that each row has; NULL if all are complete

own_rows <- function(fit, arg = "newdata", call = caller_env()) {
  scores <- fit_scores(fit, arg, call)
  details <- fit$details
  unknown <- is.null(details$residual_ss) && leaves_variance(fit, ncol(scores))
  list(
    scores = scores,
    residual_ss = if (unknown) rep(NA_real_, nrow(scores)) else details$residual_ss,
    residuals_unknown = unknown,
    weights = if (!is.null(details$weights)) as.double(details$weights),
    observed = details$observed
  )
}

# The fit's own rows, with no weight for those that a robust fit left out.
shaping_rows <- function(fit, arg, call) {
  rows <- own_rows(fit, arg, call)
  retained <- fit$details$robust$retained
  if (!is.null(retained)) {
    rows$weights <- as.double(retained)
  }
  rows
}

new_rows <- function(fit, table, k, call) {
  project_rows(fit, table, k, residuals = k < nrow(fit$rotation), call = call)
}

# New rows for a table of the first `k` components. They have no weight.
supplementary_rows <- function(fit, newdata, k, call) {
  table <- new_rows_table(fit, newdata, call = call)
  rows <- new_rows(fit, table, k, call)
  if (!is.null(rows$observed) && k < ncol(fit$rotation)) {
    # A row's length takes in what all the components put in its gaps, as for the fit's own rows.
    rows <- new_rows(fit, table, ncol(fit$rotation), call)
  }
  rows$weights <- numeric(table$rows)
  rows
}

labels_of_rows <- function(rows) {
  rownames(rows$scores) %||% as.character(seq_len(nrow(rows$scores)))
}

labels_of_variables <- function(fit) {
  names_or_numbers(rownames(fit$rotation), nrow(fit$rotation))
}

# The number of rows to use in tests and limits; NA if it is not known.
fit_sample_size <- function(fit) {
  as.double(fit$details$n_effective %||% fit$details$n)
}

# The share of the first standard deviation under which the solver can't tell another from zero.
solver_resolution <- function(fit) {
  # A decomposed covariance matrix holds only half of the digits.
  if (fit$details$solver %in% c("covariance", "princomp")) 3e-7 else 1e-12
}

# The variables that vary, but by too little beside the others for any component to show it.
swamped_variables <- function(fit) {
  # The fits of stats have only variances rebuilt from the components, rounding and all.
  if (fit$details$solver %in% c("prcomp", "princomp", "fast_princomp")) {
    return(integer())
  }
  which(variable_spreads(fit)$about_center <= solver_resolution(fit) * fit$sdev[1L])
}

# The standard deviation that rounding alone could give to each kept component, then to the rest.
rounding_sdev <- function(fit) {
  relative <- solver_resolution(fit)
  offsets <- abs(fit_center(fit) / fit_scale(fit))
  largest <- max(offsets)
  if (!isTRUE(largest > 0)) {
    return(rep(relative * fit$sdev[1L], ncol(fit$rotation) + 1L))
  }
  squares <- (offsets / largest)^2
  along <- drop(crossprod(fit$rotation^2, squares))
  storage <- .Machine$double.eps * largest * sqrt(c(along, max(sum(squares) - sum(along), 0)))
  unname(relative * fit$sdev[1L] + storage)
}

# How many of the kept components have more variance than rounding gives.
real_components <- function(fit) {
  kept <- seq_len(ncol(fit$rotation))
  sum(cumprod(fit$sdev[kept] > rounding_sdev(fit)[kept]))
}

# Whether the fitted rows vary off the first `k` components.
leaves_variance <- function(fit, k) {
  kept <- ncol(fit$rotation)
  if (k >= length(fit$sdev)) {
    return(FALSE)
  }
  real <- real_components(fit)
  if (k < kept || real < kept) {
    return(k < real)
  }
  following <- fit$sdev[k + 1L]
  if (is.na(following)) {
    following <- residual_sd(fit)
  }
  !isTRUE(following <= rounding_sdev(fit)[kept + 1L])
}

# The root of the variance off the kept components; NA if it is too small to be told by subtraction
# and the fit has no residuals.
residual_sd <- function(fit) {
  share <- 1 - sum(variance_shares(fit)[seq_len(ncol(fit$rotation))])
  if (isTRUE(share > 1e-6)) {
    sqrt(share) * fit$details$total_sd
  } else {
    sqrt(mean(fit$details$residual_ss %||% NA_real_, na.rm = TRUE))
  }
}

# Columns that the fit set aside, by their names.
aside_columns <- function(fit, names, arg, call) {
  aside <- fit$details$aside
  absent <- which(!names %in% names(aside))
  if (length(absent) > 0L) {
    abort_ferropca(
      c(
        "{.arg {arg}} names {quote_names(names, absent)}, which the fit did not set aside.",
        i = if (!is.null(aside)) "It set aside {quote_names(names(aside))}.",
        i = "You can also give the values themselves, one for each row."
      ),
      call = call
    )
  }
  frame_columns(aside, match(names, names(aside)))
}

check_one_per_row <- function(count, rows, arg, call) {
  expected <- nrow(rows$scores)
  if (count != expected) {
    abort_ferropca(
      "{.arg {arg}} must have a value for each of the fit's {expected} row{?s}, not {count}.",
      call = call
    )
  }
}

nan_to_na <- function(x) {
  replace(x, is.na(x), NA_real_)
}
