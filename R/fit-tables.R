# The numbers behind the tables of a fit.

variance_table <- function(fit, k) {
  sdev <- described_sdev(fit)[seq_len(k)]
  proportion <- variance_shares(fit)[seq_len(k)]
  new_frame(
    component = seq_len(k),
    sdev = sdev,
    variance = sdev^2,
    proportion = proportion,
    cumulative = cumulative_shares(proportion)
  )
}

# The names of the variables, the fit's and then any `supplementary` ones, and the numbers of all of
# them on one component and then on the next.
describe_variables <- function(fit, supplementary, name, k, call) {
  found <- variable_table(fit, k, call)
  variable <- labels_of_variables(fit)
  if (!is.null(supplementary)) {
    further <- supplementary_variables(fit, supplementary, name, k, call)
    variable <- c(variable, further$variable)
    interleave <- function(own, further) c(rbind(matrix(own, ncol = k), nan_to_na(further)))
    found <- Map(interleave, found, further[names(found)])
  }
  c(list(variable = variable), found)
}

# The `score`, `cos2` and `contribution` of all the rows on one component, and then on the next.
describe_rows <- function(fit, rows, k, call) {
  if (isTRUE(rows$residuals_unknown)) {
    inform_ferropca(c(
      "{.field cos2} is {.code NA}, because the fit does not record what its components leave out.",
      i = "Use {.fn pca_fit}, or give the data as {.arg newdata}."
    ))
  }
  count <- nrow(rows$scores)
  found <- call_engine(engine_describe_rows, rows, k, advice = long_table_advice, call = call)
  if (is_rotated(fit)) {
    # A row's length does not divide among axes that are not at right angles.
    found$cos2[] <- NA_real_
  }
  real <- real_components(fit)
  if (real < k && count > 0L) {
    found$contribution[seq(real * count + 1, k * count)] <- NA
  }
  found
}

long_table_advice <- list(memory = "Give a smaller {.arg k}, or fewer rows as {.arg newdata}.")

supplementary_variables <- function(fit, x, name, k, call) {
  rows <- shaping_rows(fit, arg = NULL, call)
  if (is.character(x) && is.null(dim(x)) && length(x) < nrow(rows$scores)) {
    x <- aside_columns(fit, x, "supplementary", call)
  }
  source <- open_source(x, "supplementary", call)
  blueprint <- fit$details$blueprint
  subjects <- own_subjects(fit, call, every = TRUE)
  matched <- match_sheet(source, subjects, blueprint$id, "supplementary", call)
  labels <- c(attr(matched, "key"), which(source$names %in% blueprint$id & !source$numeric))
  table <- numeric_table(source, setdiff(seq_len(source$count), labels), "supplementary", call)
  check_not_empty(table, "supplementary", call)
  table$na_codes <- blueprint$na_codes
  if (!identical(as.vector(matched), seq_len(table$rows))) {
    table <- select_rows(table, matched)
  }
  found <- correlate(table, rows, k, call)
  correlation <- found$values
  correlation[, seq_len(k) > real_components(fit)] <- NA
  sds <- found$sds * shaping_sample(fit)$inflation
  numbered <- if (table$columns == 1L) name else paste0(name, seq_len(table$columns))
  list(
    variable = table$names %||% numbered,
    loading = correlation * NA,
    contribution = correlation * NA,
    coordinate = correlation * switch(fit$details$scaling, unit = 1, pareto = sqrt(sds), sds),
    correlation = correlation,
    cos2 = correlation^2,
    centroid = correlation * NA,
    eta_squared = correlation^2
  )
}

# The variables under the component on which each loads most, largest first, which shows a
# rotation's pattern. Of more than `most`, each component has an equal number at most.
grouped_rows <- function(loadings, most = Inf) {
  sizes <- replace(abs(loadings), is.na(loadings), 0)
  home <- max.col(sizes, ties.method = "first")
  rows <- order(home, -sizes[cbind(seq_along(home), home)])
  if (length(rows) > most) rows[sequence(tabulate(home)) <= most %/% ncol(loadings)] else rows
}
