# What the plots of a regression, or of its validation, show.

# The first responses, as a factor for panels.
shown_responses <- function(rmse, most = 12L) {
  names <- unique(rmse$response)
  shown <- utils::head(names, most)
  note <- if (length(names) > most) paste0("The first ", most, " of ", length(names), " responses.")
  labels <- make.unique(display_text(shown), " ")
  list(names = shown, panels = factor(labels, labels), note = note)
}

# The error against the number of components, for each `response` and `kind` of rows.
rmse_view <- function(result) {
  rmse <- result$rmse
  responses <- shown_responses(rmse)
  tested <- inherits(result, "ferropca_validation") && is.null(result$folds)
  kinds <- c(validated = if (tested) "Test set" else "Cross-validated", training = "Fitted rows")
  curve <- function(kind) {
    values <- rmse[[kind]] %||% rep(NA_real_, nrow(rmse))
    panel <- responses$panels[match(rmse$response, responses$names)]
    stats::na.omit(data.frame(response = panel, k = rmse$k, rmse = values, kind = kinds[[kind]]))
  }
  list(
    table = do.call(rbind, lapply(names(kinds), curve)),
    kinds = unname(kinds),
    k = result$k,
    notes = c(
      paste0("Dashed line: the model's ", count_of(result$k, "component"), "."),
      responses$note
    )
  )
}

# Predicted against observed values, for each of the `results`: a model, a validation, or both.
predictions_view <- function(results) {
  responses <- shown_responses(results[[1L]]$rmse)
  shown <- seq_along(responses$names)
  parts <- lapply(results, function(result) {
    fitted <- inherits(result, "ferropca_regress")
    predicted <- as.matrix(if (fitted) result$fitted.values else result$predicted)
    observed <- as.matrix(if (fitted) predicted + result$residuals else result$observed)
    kind <- if (fitted) {
      "Fitted rows"
    } else if (is.null(result$folds)) {
      "Test set"
    } else {
      "Cross-validated"
    }
    used <- which(stats::complete.cases(observed))
    rows <- used[sort(thin_rows(length(used), most_model_points))]
    error <- root_sum_of_squares((predicted - observed)[used, 1L]) / sqrt(length(used))
    table <- new_frame(
      row = rep(rows, length(shown)),
      response = rep(responses$panels, each = length(rows)),
      observed = as.vector(observed[rows, shown]),
      predicted = as.vector(predicted[rows, shown])
    )
    table$kind <- paste0(
      kind,
      if (length(shown) == 1L) paste0(" (RMSE ", format_significant(error), ")")
    )
    list(table = table, count = length(used))
  })
  table <- do.call(rbind, lapply(parts, `[[`, "table"))
  table$kind <- factor(table$kind, unique(table$kind))
  notes <- c(
    paste0("With ", count_of(results[[1L]]$k, "component"), ". The line is a perfect prediction."),
    sample_note(nrow(table) / length(shown), sum(vapply(parts, `[[`, 0L, "count"))),
    responses$note
  )
  list(table = table, notes = notes)
}

coefficients_view <- function(model, top, along, along_code, call) {
  responses <- shown_responses(model$rmse)
  slopes <- regression_coefficients(model, model$k)[-1L, seq_along(responses$names), drop = FALSE]
  titles <- levels(responses$panels)
  view <- profile_view(model$pca, slopes, titles, "coefficient", top, along, along_code, call)
  note <- paste0("With ", count_of(model$k, "component"), ", in the predictors' own units.")
  view$notes <- c(note, view$notes, responses$note)
  view
}
