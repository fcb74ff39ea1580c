# What a scree plot shows.

# `table` holds the components to draw, with their `height`: the share, if `shares` are known.
scree_view <- function(fit, k, default = 10L, call = caller_env(), log = FALSE) {
  check_count(k, null = TRUE, arg = caller_arg(k), call = call)
  known <- sum(cumsum(is.na(fit$sdev)) == 0L)
  # Rounding noise would stretch a log axis over thirty powers of ten.
  empty <- if (log) sum(fit$sdev[seq_len(known)] <= 1e-13 * fit$sdev[1L]) else 0L
  if (empty == known) {
    abort_ferropca("Can't draw a log scale, because the data has no variance.", call = call)
  }
  known <- known - empty
  table <- variance_table(fit, min(k %||% if (known <= 12L) known else default, known))
  shares <- !anyNA(table$proportion)
  table$height <- if (shares) table$proportion else table$variance
  shown <- nrow(table)
  note <- if (shown < length(fit$sdev)) {
    paste0(
      "The first ",
      format_count(shown),
      " of ",
      count_of(length(fit$sdev), "component"),
      if (shares) {
        paste(", with", format_share(table$cumulative[shown], "over "), "of the variance")
      },
      "."
    )
  }
  if (empty > 0L && shown == known) {
    note <- c(note, "The others have no variance, which a log scale cannot show.")
  }
  # Only shares that are in proportion to the variances can have an axis of those beside them.
  total <- fit$details$total_sd^2
  total <- if (isTRUE(all.equal(table$variance, table$proportion * total))) total
  list(table = table, shares = shares, total = total, log = log, notes = note)
}

# `k`, with the `threshold` of parallel analysis as shares, if there is one.
retention_choice <- function(retain, fit, call) {
  if (is.null(retain) || is.numeric(retain)) {
    check_count(retain, min = 0, max = length(fit$sdev), null = TRUE, arg = "retain", call = call)
    return(list(k = retain))
  }
  if (!inherits(retain, "ferropca_retention")) {
    abort_argument(retain, "a result of `pca_retain()`, or a whole number", "retain", call)
  }
  if (!has_same_variances(retain, fit)) {
    abort_ferropca(
      c(
        "{.arg retain} has other variances than the fit.",
        i = "Give {.fn pca_retain} the same data, {.arg center} and {.arg scale}.",
        i = "Or mark the number alone, with {.code retain = {retain$k}}."
      ),
      call = call
    )
  }
  threshold <- retain$details$scree$threshold * divisor_ratio(fit) / fit$details$total_sd^2
  list(k = if (!is.na(retain$k)) retain$k, threshold = threshold)
}

# Thresholds mean nothing beside the variances of other data, or of another scaling.
has_same_variances <- function(retention, fit) {
  variances <- retention$details$scree$variance
  shared <- seq_len(min(length(variances), ncol(fit$rotation)))
  expected <- fit$sdev[shared]^2 / divisor_ratio(fit)
  # Estimates from incomplete data depend on the number of components.
  tolerance <- if (isTRUE(retention$details$estimated)) 0.25 else 1e-6
  isTRUE(all(abs(variances[shared] - expected) <= tolerance * expected[1L]))
}

# As `scree_view()`, for a result of `pca_retain()`, with its `choice`.
retention_scree <- function(retention, log) {
  scree <- retention$details$scree
  k <- if (!is.na(retention$k)) retention$k
  table <- utils::head(scree, if (nrow(scree) <= 12L) 12L else max(if (log) 20L else 10L, k + 3L))
  table <- frame_rows(table, !log | table$variance > 1e-26 * table$variance[1L])
  table$height <- table$variance
  list(
    table = table,
    shares = FALSE,
    log = log,
    choice = list(k = k, threshold = scree$threshold),
    notes = if (nrow(table) < nrow(scree)) paste0("The first ", nrow(table), " components.")
  )
}
