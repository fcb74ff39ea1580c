# Scores as a query on Arrow data.

#' @export
score_stream.ArrowObject <- function(newdata, map, call) {
  newdata <- as_arrow_rows(newdata, "newdata", call)
  check_installed("dplyr", "to score Arrow data", call)
  fields <- arrow_fields(arrow::infer_schema(newdata), call)
  model <- lazy_model(map, arrow_header(fields), call)
  # Only R knows what the values of a column with a class mean.
  model$classes <- unname(fields$prototypes[fields$names[model$variables]])
  classed <- !all(vapply(model$classes, is.null, NA))
  model$units <- unname(map$blueprint$classes[fields$names[model$variables]])
  if (classed) {
    for (j in seq_along(model$variables)) {
      as_fitted(numeric(), model, j, fields$names[model$variables[j]], call)
    }
  }
  kept <- fields$names[model$kept]
  scored <- with_source_errors(
    {
      query <- dplyr::ungroup(dplyr::select(dplyr::ungroup(newdata), dplyr::everything()))
      if (!is_row_wise(query)) {
        query <- dplyr::collapse(query)
      }
      values <- unname(query$selected_columns[model$variables])
      formats <- fields$formats[model$variables]
      other <- formats != "g"
      values[other] <- Map(
        as_double_expression,
        values[other],
        formats[other],
        list(model$na_codes)
      )
      # Each term of an expression is several R objects, which take milliseconds to make.
      large <- length(model$weights) > 500L
      build <- if (large || classed) scores_by_engine else scores_by_expressions
      build(query, values, model, kept)
    },
    "arrow can't compute the scores.",
    call
  )
  keep_groups(scored, newdata, kept)
}

#' @export
score_stream.arrow_dplyr_query <- score_stream.ArrowObject # nolint: object_name_linter.

as_double_expression <- function(value, format, na_codes) {
  value <- value$cast(arrow::float64(), safe = FALSE)
  if (format == "f") without_codes(value, as_single(inexact_in_single(na_codes))) else value
}

without_codes <- function(value, codes) {
  apply <- arrow::Expression$create
  for (code in codes) {
    value <- apply("if_else", apply("equal", value, code), NA_real_, value)
  }
  value
}

# The numbers stored for variable `j`, as their class reads them and in the units that were fitted.
as_fitted <- function(values, model, j, name, call) {
  if (!is.null(model$classes[[j]])) {
    attributes(values) <- attributes(model$classes[[j]])
    if (!is.null(model$units[[j]])) {
      values <- in_fitted_units(values, model$units[[j]], name, "newdata", call)
    }
  }
  plain_values(values)
}

# The query with its `kept` columns and these new ones.
replace_columns <- function(query, kept, columns) {
  query$selected_columns <- c(query$selected_columns[kept], columns)
  query
}

scores_by_expressions <- function(query, values, model, kept) {
  apply <- arrow::Expression$create
  centre <- function(value, center) {
    apply("subtract", without_codes(value, model$na_codes), center)
  }
  centred <- Map(centre, values, model$center)
  score <- function(component) {
    terms <- unname(Map(apply, list("multiply"), centred, model$weights[, component]))
    sum_in_pairs(terms, function(left, right) unname(Map(apply, list("add"), left, right)))
  }
  scores <- lapply(seq_along(model$scores), score)
  replace_columns(query, kept, stats::setNames(scores, model$scores))
}

# Registers a function with arrow that scores each batch, and unpacks its result in a second step.
scores_by_engine <- function(query, values, model, kept) {
  doubles <- function(names) stats::setNames(rep(list(arrow::float64()), length(names)), names)
  name <- paste0("ferropca_scores_", rlang::hash(model))
  arrow::register_scalar_function(
    name,
    batch_scorer(model),
    arrow::schema(doubles(paste0("v", seq_along(values)))),
    do.call(arrow::struct, doubles(model$scores))
  )
  packed <- make.unique(c(kept, "scores"))[length(kept) + 1L]
  scores <- list(arrow::Expression$create(name, args = values))
  query <- dplyr::collapse(replace_columns(query, kept, stats::setNames(scores, packed)))
  unpack <- function(score) query$selected_columns[[packed]][[score]]
  replace_columns(query, kept, lapply(stats::setNames(nm = model$scores), unpack))
}

batch_scorer <- function(model) {
  projection <- list(
    center = model$center,
    scale = rep(1, length(model$center)),
    rotation = model$weights
  )
  function(context, ...) {
    rows <- context$batch_length
    # arrow passes a column that is the same in every row, such as a partition's, as one value.
    columns <- lapply(list(...), function(column) {
      values <- as.vector(column)
      if (length(values) == rows) values else rep_len(values, rows)
    })
    columns <- Map(as_fitted, columns, list(model), seq_along(columns), "", list(NULL))
    table <- list(values = columns, rows = rows, columns = length(columns))
    table[c("na_codes", "fill_gaps")] <- list(model$na_codes, TRUE)
    scores <- call_engine(engine_project, table, projection, table = table, call = NULL)$scores
    scores[count_gaps(table, NULL)$by_row > 0, ] <- NA_real_
    arrow::as_arrow_array(as.data.frame(scores), type = context$output_type)
  }
}
