# What a report is about: a list of
#   fit, k       the fit, and the number of its components to describe
#   reason       a sentence on where `k` came from, if neither the user nor the rules gave it
#   rotation     a result of `pca_rotate()`, of which `fit` is the unrotated one; or NULL
#   input        its variables, weighted as they shaped it; NULL if the data is not in memory
#   options      with which the checks read them as the fit did
#   retention    the result of the rules, or the error that stopped them

report_study <- function(x, data, k, ..., call) {
  study <- if (is_fit(x)) {
    study_of_fit(x, data, k, ..., call = call)
  } else {
    study_of_data(x, data, k, ..., call = call)
  }
  fit <- study$fit
  if (!is.null(study$input)) {
    placeable <- fit$details$centering != "unknown"
    if (placeable && (is.null(fit[["x"]]) || own_rows(fit)$residuals_unknown)) {
      fit <- study$fit <- with_training_rows(fit, study$input$table, call, "data")
    }
    study$input$table$weights <- shaping_sample(fit)$weights
    study$options <- options_of_fit(fit, 1L, constant = "drop", scores = FALSE, call = call)
    study$retention <- tryCatch(
      {
        check_no_categories(fit, "apply them to", "Judge by the scree plot.", call)
        suppressMessages(retention_of(study$input, study$options, call = call))
      },
      ferropca_error = identity
    )
  }
  chosen <- if (is.null(study$k)) report_k(fit, study$retention)
  k <- study$k %||% chosen$k
  study$reason <- chosen$reason
  if (k > ncol(fit$rotation) && !is.null(study$refit)) {
    study$fit <- suppressMessages(study$refit(k))
  }
  study$k <- min(k, ncol(study$fit$rotation))
  study
}

study_of_fit <- function(x, data, k, ..., call) {
  if (...length() > 0L) {
    abort_ferropca("Options of {.fn pca_fit} can't be used, because {.arg x} is already a fit.")
  }
  given <- as_fit(x)
  fit <- unrotated_fit(given)
  study <- list(fit = fit, k = if (!is.null(k) || !has_all_components(fit)) resolve_k(fit, k))
  if (is_rotated(given)) {
    study[c("rotation", "k")] <- list(x, all_rotated(given, k, call))
  }
  if (!is.null(data) && !is_stream(data)) {
    table <- new_rows_table(fit, data, "data", call)
    if (!is.null(fit[["x"]]) && (!is.null(fit$details$weights) || table$rows == nrow(fit$x))) {
      positions <- match_rows(table$row_names, table$rows, matrix_table(fit$x), "data", call)
      table <- if (identical(positions, seq_len(table$rows))) {
        table
      } else {
        select_rows(table, positions)
      }
    }
    study$input <- list(table = table, blueprint = fit$details$blueprint, named = TRUE)
  }
  study
}

# The fit whose loadings and scores are shown.
shown_fit <- function(study) {
  if (is.null(study$rotation)) study$fit else rotated_fit(study$rotation, study$fit)
}

study_of_data <- function(x, data, k, ..., call) {
  if (!inherits(x, "formula") && !is.null(data)) {
    abort_ferropca("{.arg data} is only for a formula or a fit, but {.arg x} is the data.")
  }
  # For these, the number of components changes the components themselves.
  given <- list(...)
  fixed <- !is.null(given[["variance"]]) ||
    isTRUE(given[["robust"]]) ||
    is_iterative(given[["missing"]])
  options <- fit_options(if (fixed) k, data = data, ..., call = call)
  if (is_summarised(data %||% x)) {
    fit <- fit_data(x, options, call)
    return(list(fit = fit, k = if (fixed) ncol(fit$rotation) else k))
  }
  input <- read_input(x, options, call, categories = TRUE)
  options$scores <- TRUE
  refit <- function(k) fit_input(input, replace(options, "k", list(k)), call)
  large <- min(input$table$rows, input$table$columns) > 200L
  fit <- refit(
    if (fixed) {
      k
    } else if (large) {
      max(k, 12L)
    }
  )
  table <- fitted_columns(input$table, fit)
  list(
    fit = fit,
    k = if (fixed || !is.null(k)) as.integer(min(k, ncol(fit$rotation))),
    input = list(table = table, blueprint = fit$details$blueprint, named = TRUE),
    refit = refit
  )
}

enough_variance <- 0.8

report_k <- function(fit, retention, most = 12L) {
  if (inherits(retention, "ferropca_retention") && !is.na(retention$k)) {
    return(list(k = max(retention$k, 1L)))
  }
  reached <- pca_variance(fit)$cumulative >= enough_variance - 1e-13
  k <- min(sum(!reached, na.rm = TRUE) + 1L, most, ncol(fit$rotation))
  reason <- if (isTRUE(reached[k])) "It takes that many to reach" else "It takes more to reach"
  list(
    k = k,
    reason = if (!is.na(reached[k])) paste0(" ", reason, " ", format_level(enough_variance), ".")
  )
}
