# The bootstrap's resamples. The engine runs a classical fit's side by side. Any other kind of fit
# is repeated from here, on the same resamples, and the engine matches and summarises the results.
#
# A plan is a list of the `input` and `options` that repeat the fit, its `scores` in the input's
# order, and the number `k` of components. The verb adds `times`, `tail`, `type` and `seed`.

bootstrap_plan <- function(fit, data, k, call) {
  options <- refit_options(fit, call)
  parent <- unrotated_fit(fit)
  input <- refit_input(parent, data, call)
  k <- resampled_components(fit, k, counted_rows(input$table), call)
  if (!is_iterative(options$missing)) {
    # Two spare components may take the place of the last.
    options$k <- min(k + 2L, input$table$columns, counted_rows(input$table))
  }
  refit <- suppressMessages(fit_input(input, options, call))
  check_same_fit(parent, refit, k, call)
  input$table$weights <- refit$details$weights
  if (options$missing == "omit") {
    options$missing <- "error"
  }
  options$scores <- FALSE
  scores <- refit$x %*% crossprod(refit$rotation, leading_columns(parent$rotation, k))
  list(
    input = input,
    options = match_preprocessing(options, input$table, call),
    scores = scores,
    k = k
  )
}

# A resample has about 63% of the rows, and fewer components than that.
resampled_components <- function(fit, k, rows, call) {
  most <- min(real_components(fit), rows %/% 2L - 1L)
  asked <- if (is_rotated(fit)) {
    all_rotated(fit, k, call)
  } else if (!is.null(k)) {
    resolve_k(fit, k, call = call)
  }
  if (most < (asked %||% 1L)) {
    abort_ferropca(
      c(
        "Can't resample {count_of(asked %||% 1L, 'component')} of this fit.",
        x = if (most == real_components(fit)) {
          "Only {most} {?has/have} any variance."
        } else {
          "That takes at least {2 * (asked %||% 1L) + 2} rows, and there are {rows}."
        },
        i = if (most >= 1L) "Use a {.arg k} of at most {most}."
      ),
      call = call
    )
  }
  as.integer(asked %||% most)
}

bootstrap_intervals <- function(fit, plan, call) {
  correlations <- plan$type == "correlation"
  classical <- !is_rotated(fit) && plan$options$missing == "error"
  target <- leading_columns(fit$rotation, plan$k)
  advice <- list(memory = "Give a smaller {.arg k}, or fewer {.arg times}.")
  found <- if (classical && (!correlations || isTRUE(plan$options$center))) {
    options <- c(plan[c("times", "tail", "seed")], list(correlations = correlations), plan$options)
    table <- plan$input$table
    call_engine(
      engine_bootstrap,
      table,
      options,
      target,
      plan$scores,
      table = table,
      advice = advice,
      call = call
    )
  } else {
    refits <- resampled_fits(fit, plan, call)
    call_engine(engine_summarise_refits, refits, target, plan$tail, advice = advice, call = call)
  }
  if (found$used < 0.9 * plan$times) {
    abort_failed_resamples(fit, plan, found$used, call)
  }
  found
}

reported_loadings <- function(fit, k, type, call) {
  if (type == "loading") {
    c(leading_columns(fit$rotation, k))
  } else {
    variable_table(fit, k, call)[[type]]
  }
}

# One resample's fit, or the condition that stopped it.
resampled_fit <- function(fit, plan, index, call) {
  input <- plan$input
  input$table$weights <- call_engine(
    engine_resample_weights,
    input$table,
    plan$seed,
    index,
    call = call
  )
  tryCatch(
    suppressMessages({
      refit <- fit_input(input, plan$options, call)
      if (real_components(refit) < plan$k) {
        abort_ferropca("It has fewer than {plan$k} component{?s} with any variance.", call = call)
      }
      rotated_alike(fit, refit, call)
    }),
    ferropca_error = function(error) if (inherits(error, "ferropca_memory")) stop(error) else error,
    ferropca_warning = identity
  )
}

# The `loadings`, reported `values` and `shares` of those that can be fitted, side by side.
resampled_fits <- function(fit, plan, call) {
  width <- if (is_rotated(fit)) plan$k else plan$options$k
  progress <- local_progress()
  found <- lapply(seq_len(plan$times), function(index) {
    progress("Resampling", index, plan$times)
    refit <- resampled_fit(fit, plan, index, call)
    if (!inherits(refit, "condition")) {
      # A small resample may lack the spare components. Zeros match nothing.
      kept <- ncol(refit$rotation)
      spare <- numeric((width - kept) * nrow(fit$rotation))
      list(
        loadings = c(refit$rotation, spare),
        values = if (plan$type != "loading") {
          c(reported_loadings(refit, kept, plan$type, call), spare)
        },
        shares = variance_shares(refit)[seq_len(width)]
      )
    }
  })
  gather <- function(field, rows) {
    values <- as.double(unlist(lapply(found, `[[`, field), use.names = FALSE))
    dim(values) <- c(rows, length(values) %/% rows)
    values
  }
  loadings <- gather("loadings", nrow(fit$rotation))
  values <- if (plan$type == "loading") loadings else gather("values", nrow(loadings))
  list(loadings = loadings, values = values, shares = gather("shares", width))
}

abort_failed_resamples <- function(fit, plan, used, call) {
  abort_ferropca(
    c(
      "{format_count(plan$times - used)} of {count_of(plan$times, 'resample')} can't be fitted.",
      x = "{failure_of_resamples(fit, plan, call)}",
      i = "Leave out variables in which only a few rows differ from the rest, or use a smaller
           {.arg k}."
    ),
    call = call
  )
}

failure_of_resamples <- function(fit, plan, call) {
  for (index in seq_len(min(plan$times, 50L))) {
    refit <- resampled_fit(fit, plan, index, call)
    if (inherits(refit, "condition")) {
      return(paste("In one of them:", refusal_text(refit)))
    }
  }
  "They have too few components that stand above rounding error."
}
