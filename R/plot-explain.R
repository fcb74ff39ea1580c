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
  totals <- colSums(roots^2)
  usual <- usual_distances(fit, k, call)[seq_along(totals)]
  titles <- paste0(
    paste(c("T\u00b2 =", "Q =")[seq_along(totals)], format_significant(totals)),
    ifelse(is.na(usual), "", paste0(" (usual\u00a0", format_significant(usual), ")"))
  )
  parts <- roots * abs(roots) * sign(model$scale)
  lead <- c(which.max(totals / usual), 1L)[1L]
  view <- profile_view(fit, parts, titles, "part", top, along, along_code, call, lead)
  view$notes <- c(
    paste0("Row ", trimws(name), ", on ", count_of(k, "component"), "."),
    if (!all(is.na(usual))) "Usual: the median of the fitted rows.",
    "T\u00b2: positive if the row lies out in a direction in which the variable rises.",
    if (length(totals) > 1L) "Q: positive if the value is higher than the components predict.",
    view$notes,
    if (anyNA(residuals)) paste0("This row lacks ", count_of(sum(is.na(residuals)), "value"), ".")
  )
  view
}

# The median T2 and Q of the fit's own rows, or NA. Each panel fills its width whatever its total,
# so without these a harmless distance looks as grave as the other.
usual_distances <- function(fit, k, call) {
  found <- if (!is.null(fit[["x"]])) own_distances(fit, k, call)
  middle <- function(name) {
    distances <- as.double(found[[name]])
    stats::median(distances[(found$weights %||% 1) > 0], na.rm = TRUE)
  }
  c(middle("t2"), middle("q"))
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
