# LDA and QDA: the parts of a `pca_classify()` model that are theirs.

fit_discriminant <- function(data, classes, counts, k, method, prior, options, call) {
  check_count(k, null = TRUE, arg = "k", call = call)
  if (length(counts) < 2L) {
    abort_ferropca(
      c("{toupper(method)} needs at least 2 classes.", i = "SIMCA can model a single one."),
      call = call
    )
  }
  if (is.null(k) && fills_gaps(options)) {
    abort_ferropca(
      c(
        "{.arg k} must be given with {.code missing = \"{options$missing}\"}.",
        i = "Rows with missing values are classified by their scores on {.arg k} components."
      ),
      call = call
    )
  }
  given_prior <- as_prior(prior, names(counts), call)
  table <- data$table
  pca <- NULL
  if (!is.null(k)) {
    pca <- model_components(data, k, options, call)
    k <- ncol(pca$rotation)
    table <- matrix_table(pca$x)
  }
  check_discriminant_size(counts, counts, sum(counts), method, k, table$columns, call)
  normal <- run_discriminant(engine_discriminant, table, classes, method, k, NULL, call)
  normal$levels <- names(counts)
  normal$prior <- given_prior %||% (counts / sum(counts))
  means <- t(normal$center + t(normal$means) * normal$scale)
  dimnames(means) <- list(names(counts), names_or_numbers(table$names, table$columns))
  c(
    list(k = k, prior = normal$prior, pca = pca, means = means),
    linear_discriminants(normal, table, pca, call),
    list(
      fitted = predict_discriminant(normal, table, call),
      details = list(normal = normal[names(normal) != "pooled"], given_prior = given_prior)
    )
  )
}

as_prior <- function(prior, levels, call) {
  if (is.null(prior)) {
    return(NULL)
  }
  if (!is.numeric(prior) || !isTRUE(all(prior > 0) && abs(sum(prior) - 1) < 1e-6)) {
    abort_argument(prior, "positive probabilities that add up to 1", "prior", call)
  }
  by_class(prior / sum(prior), levels, "prior", call)
}

# `left` and `rows` are the fewest rows that a fit will have, in each class and in all.
check_discriminant_size <- function(counts, left, rows, method, k, variables, call) {
  size <- k %||% variables
  unit <- if (is.null(k)) "variable" else "component"
  check_class_sizes(counts, left, if (method == "qda") size + 1 else 1, method, size, unit, call)
  most <- rows - length(counts)
  if (size > most) {
    abort_ferropca(
      c(
        "Can't estimate the pooled covariance of {count_of(size, unit)}.",
        x = "With {length(counts)} classes that takes {size + length(counts)} rows, and
             {if (rows < sum(counts)) 'a fold leaves' else 'the data has'} {rows}.",
        i = if (most >= 1) "Fit the model on components, with a {.arg k} of at most {most}."
      ),
      class = "ferropca_singular",
      call = call
    )
  }
}

run_discriminant <- function(routine, table, classes, method, k, options, call) {
  options$classes <- classes
  options$levels <- levels(classes)
  options$quadratic <- method == "qda"
  described <- c(table, list(levels = options$levels, on_components = !is.null(k)))
  call_engine(routine, table, options, table = described, advice = model_advice, call = call)
}

#' @export
explain_failure.ferropca_singular <- function(failure, table) {
  owner <- if (length(failure$class) > 0L) {
    paste("The covariance of class", quote_names(table$levels, failure$class))
  } else {
    "The pooled covariance"
  }
  fold <- if (length(failure$held_out) > 0L) {
    paste(" once the fold with row", quote_row(table, failure$held_out), "is left out")
  }
  column <- if (table$on_components) {
    paste("Component", failure$column)
  } else {
    paste("Column", quote_names(table$names, failure$column))
  }
  within <- if (length(failure$class) > 0L) "that class" else "the classes"
  most <- if (table$on_components) failure$column - 1 else table$columns - 1
  fixes <- c(
    if (!table$on_components) "remove the column",
    if (most >= 1) paste("fit the model on components, with a `k` of at most", most)
  )
  c(
    paste0(owner, " is singular", fold, "."),
    x = paste0(column, " is constant within ", within, ", or follows from those before it."),
    i = if (length(fixes) > 0L) paste0("You can ", paste(fixes, collapse = ", or "), ".")
  )
}

# Fisher's directions: the components of the class means, once the pooled covariance is whitened.
linear_discriminants <- function(normal, table, pca, call) {
  classes <- length(normal$prior)
  count <- min(classes - 1L, table$columns)
  middle <- drop(normal$prior %*% normal$means)
  weights <- sqrt(table$rows * normal$prior / (classes - 1L))
  # Only QDA at the edge of singularity can lack the pooled whitener.
  whitener <- normal$pooled %||% normal$whiteners[[1L]]
  found <- La.svd(weights * (normal$means - rep(middle, each = classes)) %*% whitener, 0L, count)
  scaling <- tcrossprod(whitener, found$vt)
  signs <- column_signs(scaling)
  scaling <- scaling * rep(signs, each = nrow(scaling)) / normal$scale
  dimnames(scaling) <- list(table$names, sprintf("LD%d", seq_len(count)))
  list(
    scaling = if (is.null(pca)) scaling else pca$rotation %*% scaling / fit_scale(pca),
    svd = found$d[seq_len(count)],
    scores = apply_coefficients(table, normal$center + middle * normal$scale, scaling, call)
  )
}

predict_discriminant <- function(normal, table, call) {
  with_best_class(
    call_engine(engine_classify, table, normal, table = table, advice = model_advice, call = call)
  )
}

with_best_class <- function(verdicts) {
  best <- call_engine(engine_best_columns, verdicts$posterior, 1, 0, call = NULL)
  c(list(class = new_classes(best, colnames(verdicts$posterior))), verdicts)
}

validate_discriminant <- function(model, table, classes, sizes, folds, call) {
  k <- model[["k"]]
  rows <- table$rows - max(tabulate(folds))
  check_discriminant_size(sizes$counts, sizes$left, rows, model$method, k, table$columns, call)
  prior <- model$details$given_prior
  if (has_gaps_to_fill(table, model$details$options, call)) {
    return(refit_discriminants(model, table, classes, folds, call))
  }
  options <- if (!is.null(k)) component_options(table, k, model$details$options, call)
  options <- c(options, list(folds = folds, prior = prior))
  with_best_class(
    run_discriminant(engine_validate_discriminant, table, classes, model$method, k, options, call)
  )
}

refit_discriminants <- function(model, table, classes, folds, call) {
  judge <- function(fitted, scores, held_out) {
    others <- classes[-held_out]
    fitted <- matrix_table(fitted)
    normal <- withCallingHandlers(
      run_discriminant(engine_discriminant, fitted, others, model$method, model$k, NULL, call),
      ferropca_singular = function(error) abort_fold(table, held_out, error, call)
    )
    normal$levels <- model$levels
    normal$prior <- model$details$given_prior %||% (class_counts(others) / length(others))
    predict_discriminant(normal, matrix_table(scores), call)
  }
  parts <- refit_each_fold(table, folds, model$k, model$details$options, judge, call)
  gather <- function(name) in_row_order(lapply(parts, `[[`, name), folds)
  with_best_class(list(posterior = gather("posterior"), distance = gather("distance")))
}
