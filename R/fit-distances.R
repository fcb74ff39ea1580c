# T2, Q and the Mahalanobis distance of a fit's own rows or of new ones. They come as a list of:
#   t2, q, mahalanobis   the last is NULL unless it was asked for on `all` components
#   labels, weights, residuals_unknown   as for the rows
#   coverage             the share of the residual space that each row was observed in; NULL if all
#   sdev                 what T2 divided the scores by

# The number of components on which to measure T2.
distance_components <- function(fit, k, call) {
  fix <- "The limits assume numbers. {.fn pca_individuals} shows which rows weigh most."
  check_no_categories(fit, "test for outliers in", fix, call)
  asked <- resolve_k(fit, k, call = call)
  k <- min(asked, real_components(fit))
  if (k == 0L) {
    abort_ferropca("Can't measure distances, because the data has no variance.", call = call)
  }
  most <- most_distance_components(fit)
  if (k > most) {
    abort_ferropca(
      c(
        "Can't tell rows apart on {k} component{?s}: with so few rows, all have the same T2.",
        i = if (most >= 1) {
          "Give a {.arg k} of at most {most}; {.fn pca_retain} suggests one."
        } else {
          "It takes more rows."
        }
      ),
      call = call
    )
  }
  swamped <- if (k < asked) swamped_variables(fit)
  if (length(swamped) > 0L) {
    warn_ferropca(
      c(
        "The distances leave out {quote_names(rownames(fit$rotation), swamped)}.",
        x = "Beside the other variables, {cli::qty(length(swamped))}{?its/their} variance is lost
             in rounding.",
        i = "Fit the data with {.code scale = TRUE}."
      ),
      class = "ferropca_swamped"
    )
  }
  as.integer(k)
}

# The number of components in the Mahalanobis distance; zero if it does not exist.
mahalanobis_components <- function(fit) {
  real <- real_components(fit)
  whole <- real <= most_distance_components(fit) &&
    !leaves_variance(fit, real) &&
    (real == nrow(fit$rotation) || length(swamped_variables(fit)) == 0L)
  if (whole) as.integer(real) else 0L
}

# The fit with scores and residuals for the rows that it was made from, which `table` holds.
with_training_rows <- function(fit, table, call, arg = "newdata") {
  if (is.null(fit$details$weights) && isTRUE(table$rows > fit$details$n)) {
    # Streams and the fits of stats count the rows that they omit, but do not mark them.
    complete <- count_gaps(table, call)$by_row == 0
    if (sum(complete) == fit$details$n) {
      fit$details[c("weights", "n_effective")] <- list(as.double(complete), fit_sample_size(fit))
    }
  }
  weights <- fit$details$weights
  expected <- if (is.null(weights)) fit$details$n else length(weights)
  if (!is.na(expected) && table$rows != expected) {
    abort_ferropca(
      c(
        "{.arg {arg}} must have the fit's {expected} row{?s}, not {table$rows}.",
        i = if (arg == "newdata") {
          "{.code training = TRUE} says that these are the rows that were fitted."
        }
      ),
      call = call
    )
  }
  if (identical(nrow(fit[["x"]]), table$rows)) {
    positions <- order(match_rows(table$row_names, table$rows, matrix_table(fit$x), arg, call))
    fit$details$weights <- weights[positions]
    fit$details$aside <- if (!is.null(fit$details$aside)) frame_rows(fit$details$aside, positions)
  }
  rows <- new_rows(fit, table, ncol(fit$rotation), call)
  fit["x"] <- list(rows$scores)
  fit$details$residual_ss <- rows$residual_ss
  fit$details$projected <- if (!is.null(rows$observed)) {
    project_own(fit, gap_rule(fit), table, ncol(fit$rotation), call)[c("residual_ss", "observed")]
  }
  fit
}

# With `stretch`, T2 divides by that many times each standard deviation.
own_distances <- function(fit, k, call, all = 0L, stretch = 1) {
  projected <- fit$details$projected
  measure <- function(k, all) {
    rows <- own_rows(fit, call = call)
    used <- seq_len(max(k, all))
    if (is.null(projected) || length(used) > ncol(projected$residual_ss)) {
      sdev <- if (is.null(projected)) distance_sdev(fit) else fit$sdev
      rows$observed <- NULL
      return(row_distances(rows, sdev[used] * stretch, k, all, nrow(fit$rotation), call))
    }
    rows$scores <- projected$scores %||% rows$scores
    sdev <- distance_sdev(fit)[used] * stretch
    found <- row_distances(rows, sdev, k, all, nrow(fit$rotation), call)
    found$q <- replace(projected$residual_ss[, k], is.na(found$t2), NA)
    found
  }
  if (is.null(projected) || all == 0L) {
    return(measure(k, all))
  }
  replace(measure(k, 0L), "mahalanobis", measure(all, all)["mahalanobis"])
}

new_distances <- function(fit, table, k, call, all = 0L) {
  measure <- function(all) {
    sdev <- distance_sdev(fit)[seq_len(max(k, all))]
    row_distances(new_rows(fit, table, max(k, all), call), sdev, k, all, nrow(fit$rotation), call)
  }
  found <- measure(all)
  if (!is.null(found$coverage) && k < all) {
    # The later scores stand for all of a row's cells, but its Q is over the observed ones.
    found$q <- measure(0L)$q
  }
  found
}

row_distances <- function(rows, sdev, k, all, variables, call) {
  found <- call_engine(engine_distances, rows, sdev, k, all > 0L, call = call)
  incomplete <- k < variables && any(rows$observed < variables & rows$observed > 0)
  list(
    t2 = found$t2,
    q = found$q,
    mahalanobis = found$mahalanobis,
    sdev = sdev[seq_len(k)],
    labels = labels_of_rows(rows),
    weights = rows$weights,
    coverage = if (incomplete) pmax(rows$observed - k, 0) / (variables - k),
    residuals_unknown = isTRUE(rows$residuals_unknown)
  )
}
