# One row's parts of T2 and Q, as `pca_explain()` has them, each with the sign of what was squared.
explain_view <- function(fit, newdata, row, k, top, along, along_code, call) {
  k <- distance_components(fit, k, call)
  table <- new_rows_table(fit, newdata, call = call)
  row <- locate_row(table, row, call)
  name <- labels_at(table$row_names, row)
  table <- select_rows(table, row)
  scores <- project_rows(fit, table, k, call = call)$scores
  if (anyNA(scores)) {
    abort_ferropca("Can't explain row {name}, which has too many missing values.", call = call)
  }
  model <- engine_model(fit, k, call)
  whitened <- scores[1L, seq_len(k)] / distance_sdev(fit)[seq_len(k)]
  residuals <- c(rebuild(fit, model, scores, call, table)) / model$scale
  roots <- cbind(leading_columns(fit$rotation, k) %*% whitened, if (k < table$columns) residuals)
  roots[is.na(roots)] <- 0
  totals <- format_significant(colSums(roots^2))
  titles <- paste(c("T\u00b2 =", "Q =")[seq_along(totals)], totals)
  parts <- roots * abs(roots) * sign(model$scale)
  view <- profile_view(fit, parts, titles, "part", top, along, along_code, call)
  view$notes <- c(
    paste0("Row ", trimws(name), ", on ", count_of(k, "component"), "."),
    "Positive: the variable is high. Negative: it is low.",
    view$notes,
    if (anyNA(residuals)) paste0("This row lacks ", count_of(sum(is.na(residuals)), "value"), ".")
  )
  view
}

locate_row <- function(table, row, call) {
  if (is.null(row) && table$rows != 1L) {
    abort_ferropca(
      c(
        "{.arg newdata} has {count_of(table$rows, 'row')}, and the plot explains one.",
        i = "Give its name or number as {.arg row}."
      ),
      call = call
    )
  }
  if (!rlang::is_string(row)) {
    check_count(row, max = table$rows, null = TRUE, call = call)
    return(row %||% 1L)
  }
  found <- which((table$row_names %||% seq_len(table$rows)) == row)
  if (length(found) != 1L) {
    abort_ferropca(
      c(
        "{.arg newdata} has {cli::no(length(found))} row{?s} named {quote_names(row)}.",
        i = "Give the row's number as {.arg row}."
      ),
      call = call
    )
  }
  found
}
