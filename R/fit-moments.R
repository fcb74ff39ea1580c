# Fitting a summary, or a stream by way of one.

# `given` is as `data_and_formula()` returns it.
fit_stream <- function(given, options, call) {
  check_single_pass(options, call)
  if (inherits(given$data, "ferropca_moments")) {
    moments <- as_moments(given$data, given$arg, call)
    check_summary_options(given, options, call)
    return(fit_moments(moments, options, call))
  }
  fit_moments(summarise_data(given, options, call), options, call)
}

check_single_pass <- function(options, call) {
  robust <- options$robust
  refused <- c(
    if (!options$missing %in% c("error", "omit")) sprintf("missing = \"%s\"", options$missing),
    if (robust) "robust = TRUE"
  )
  if (length(refused) > 0L) {
    abort_ferropca(
      c(
        "Can't use {.code {refused}} here, because each row is seen only once.",
        i = if (!robust) "Use {.code missing = \"omit\"}, or fit the data in memory.",
        i = if (robust) "Fit the data, or a sample of it, in memory."
      ),
      call = call
    )
  }
  if (isTRUE(options$scores)) {
    abort_ferropca(
      c(
        "Can't use {.code scores = TRUE} here, because the fit does not keep the rows.",
        i = "Use {.code predict(fit, data)}, which leaves the scores where the data is."
      ),
      call = call
    )
  }
}

check_summary_options <- function(given, options, call) {
  of_rows <- c(options[c(names(input_options(call = call)), "weights")], given["formula"])
  earlier <- c(names(Filter(Negate(is.null), of_rows)), if (options$missing != "error") "missing")
  if (length(earlier) > 0L) {
    abort_ferropca(
      c(
        "Can't apply {.arg {earlier}} to a summary, because its rows are gone.",
        i = "Give {cli::qty(earlier)}{?it/them} to {.fn pca_moments}."
      ),
      call = call
    )
  }
}

fit_moments <- function(moments, options, call) {
  found <- read_ledger(moments)
  check_ledger(moments, found, call)
  names <- names_or_numbers(moments$names, length(moments$means))
  announce_likely_indices(names[found$likely_indices])
  aside <- moments$aside
  announce_aside(
    aside$other,
    names[found$counters],
    names[found$empty],
    found$empty_rows,
    aside$advice
  )
  width <- length(names) + length(moments$unused)
  positions <- setdiff(seq_len(width), moments$unused)[found$kept]
  moments <- select_moments(moments, found$kept)
  columns <- length(found$kept)
  left_out <- sort(c(found$counters, found$empty))
  options <- match_preprocessing(
    options,
    list(columns = columns, names = moments$names),
    call,
    left_out
  )
  check_rows_left(moments, found, min(options$k %||% 1, columns), call)
  check_total_weight(moments$weight, call)
  if (rlang::is_string(options$scale, "binomial")) {
    check_dosage_moments(moments$means, colSums(moments$factor^2), moments$names, call)
  }
  blueprint <- new_blueprint(
    moments$names,
    columns,
    positions,
    width,
    moments$id,
    moments$na_codes,
    moments$classes
  )
  blueprint <- c(blueprint, Filter(Negate(is.null), .subset(moments, reading_fields)))
  solve_moments(moments, blueprint, moments_details(moments, found), options, call)
}

check_rows_left <- function(moments, found, k, call) {
  if (found$omitted > 0) {
    before <- moments$n + found$omitted
    # A summary in format 1 does not say which columns had the gaps.
    known <- is.finite(moments$ledger["first_gap", which.max(found$gaps)])
    emptiest <- if (known) emptiest_column(moments$names, found$gaps, before)
    fix <- "Leave out the emptiest columns, or fit the data in memory with
      {.code missing = \"em\"}."
    # A source may hide its files, and with them one that lacks a column.
    check_omission(before, moments$n, k, emptiest, fix, call, always = TRUE)
  } else if (moments$n == 0) {
    abort_ferropca(
      "{.arg x} has no rows{if (moments$weighted) ' of positive weight' else ''}.",
      call = call
    )
  }
}

solve_moments <- function(moments, blueprint, details, options, call) {
  constant <- if (is.numeric(options$scale)) which(options$scale == 0)
  varies <- colSums(moments$factor[, constant, drop = FALSE] != 0) > 0
  check_positive_scale(seq_along(moments$means) %in% constant[varies], moments$names, call)
  if (length(constant) == 0L) {
    found <- run_solver(engine_fit_moments, moments, options, call, list(memory = NULL))
    constant <- if (is.object(found)) found$columns
  }
  if (length(constant) > 0L) {
    announce_constants(moments$names, constant, blueprint$count, call)
    moments <- select_moments(moments, -constant)
    blueprint <- narrow_blueprint(blueprint, constant)
    fit <- solve_moments(moments, blueprint, details, without_constants(options, constant), call)
    fit$details$dropped <- constant
    return(fit)
  }
  found$solver <- "moments"
  n <- if (moments$n > .Machine$integer.max) moments$n else as.integer(moments$n)
  new_ferropca(found, options, n, blueprint, details)
}

moments_details <- function(moments, found) {
  rows <- found$omitted
  cells <- sum(found$gaps)
  share <- cells / (moments$n + rows) / length(moments$means)
  list(
    empty_rows = found$empty_rows,
    n_effective = if (moments$weighted) 1 / moments$concentration,
    missing = if (rows > 0) list(method = "omit", cells = cells, share = share, rows = rows)
  )
}
