# How much of each component's variance other variables account for.

# The table of `pca_associate()`, for a named list of `columns` and the fit's `rows`.
association_table <- function(fit, rows, columns, k, call) {
  weights <- (rows$weights %||% 1) * !is.na(rows$scores[, 1L])
  found <- lapply(columns, function(column) {
    measure <- if (is_category(column) || is.logical(column)) between_groups else along_number
    if (is_variable(column)) {
      column <- decode_gaps(column, fit$details$blueprint$na_codes)
    }
    own <- weights * !is.na(column)
    if (sum(own > 0) < 3L) {
      unknown <- rep(NA_real_, k)
      return(list(r_squared = unknown, correlation = unknown, p_value = unknown))
    }
    tested(measure(column, list(scores = rows$scores, weights = own), k, call), own)
  })
  component <- rep(seq_len(k), each = length(columns))
  gather <- function(field) {
    values <- as.vector(t(matrix(vapply(found, `[[`, numeric(k), field), k)))
    nan_to_na(replace(values, component > real_components(fit), NA))
  }
  p_value <- gather("p_value")
  new_frame(
    variable = rep(as.character(names(columns)), k),
    component = component,
    r_squared = gather("r_squared"),
    correlation = gather("correlation"),
    p_value = p_value,
    p_adjusted = stats::p.adjust(p_value, "BH")
  )
}

# These give `r_squared` and `correlation`, and the `freedom` that the variable uses up.
along_number <- function(column, rows, k, call) {
  correlation <- correlate(matrix_table(cbind(as.double(column))), rows, k, call)$values[1L, ]
  list(r_squared = correlation^2, correlation = correlation, freedom = 1)
}

between_groups <- function(column, rows, k, call) {
  counted <- rows$weights > 0
  groups <- unique(column[counted])
  codes <- match(column, groups)
  found <- call_engine(engine_describe_groups, rows, codes, length(groups), k, call = call)
  weights <- rows$weights[counted] / max(rows$weights)
  shares <- rowsum(weights, codes[counted])[, 1L] / sum(weights)
  sds <- correlate(select_columns(matrix_table(rows$scores), seq_len(k)), rows, 1L, call)$sds
  centroids <- matrix(found$centroids, ncol = k) / rep(sds, each = length(groups))
  between <- colSums(shares * shift_columns(centroids, -colSums(shares * centroids))^2)
  r_squared <- pmin(between / (1 - 1 / effective_sample_size(weights)), 1)
  list(
    r_squared = if (length(groups) > 1L) r_squared else r_squared * NA,
    correlation = rep(NA_real_, k),
    freedom = length(groups) - 1
  )
}

# Without a link, R squared has a Beta distribution. This is the F test.
tested <- function(found, weights) {
  left <- effective_sample_size(weights) - 1 - found$freedom
  found$p_value <- if (left > 1e-9) {
    stats::pbeta(found$r_squared, found$freedom / 2, left / 2, lower.tail = FALSE)
  } else {
    found$r_squared * NA
  }
  found
}
