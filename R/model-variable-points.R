# Variables as points to cluster. A fit's coordinates keep the angles and distances between its
# variables, so they stand in for the data, however long, sparse or incomplete it is.

# The `table` to cluster, the `options` that standardise it, and the `distance` to measure in it.
variable_points <- function(fit, k, distance, call) {
  points <- component_coordinates(fit, resolve_k(fit, k, call = call))
  rownames(points) <- labels_of_variables(fit)
  if (distance == "correlation") {
    lengths <- apply(points, 1L, root_sum_of_squares)
    constant <- which(lengths <= rounding_bound(fit))
    if (length(constant) > 0L) {
      abort_ferropca(
        c(
          "Can't correlate {quote_names(rownames(points), constant)}, for lack of variance.",
          i = "Leave {cli::qty(length(constant))}{?it/them} out, or use another distance."
        ),
        class = "ferropca_constant",
        call = call
      )
    }
    # Between points at the length one, one minus the cosine is half the squared distance.
    points <- points / lengths / sqrt(2)
    distance <- "squared_euclidean"
  } else {
    n <- fit_sample_size(fit)
    points <- points * if (is.na(n)) 1 else sqrt(max(n - 1, 1) / divisor_ratio(fit))
  }
  list(
    table = matrix_table(points),
    options = list(center = FALSE, scale = FALSE),
    distance = distance
  )
}

# The same for data. `options` hold `center`, `scale` and the input options.
variables_to_cluster <- function(x, options, distance, call) {
  fitting <- fit_options(
    center = options$center,
    scale = options$scale,
    scores = FALSE,
    call = call
  )
  fitting[names(options)] <- options
  fitting$advice <- list(constant = "Leave them out with {.arg select}.")
  fix <- "Remove the row, or cluster the variables of a fit: `pca_fit()` takes `missing`."
  advised <- function(code) with_advice(code, c(ferropca_non_finite = fix), call)
  if (!is.null(fitting$categorical)) {
    abort_categories(call)
  }
  if (distance == "correlation") {
    fitting[c("center", "scale")] <- TRUE
  }
  if (distance != "manhattan") {
    return(variable_points(advised(fit_data(x, fitting, call)), NULL, distance, call))
  }
  input <- with_usable_rows(read_input(x, fitting, call), "error", call)
  fitting$k <- 1L
  fit <- advised(fit_input(input, fitting, call))
  table <- fitted_columns(input$table, fit)
  points <- (t(table_cells(table)) - fit_center(fit)) / fit_scale(fit)
  rownames(points) <- labels_of_variables(fit)
  list(table = matrix_table(points), options = list(center = FALSE, scale = FALSE))
}
