# SIMCA: the parts of a `pca_classify()` model that are its own.

fit_simca <- function(data, classes, counts, k, level, options, call) {
  k <- simca_components(k, names(counts), data$table$columns, call)
  check_class_sizes(counts, counts, k + 2L, "simca", k, "component", call)
  check_complete(data$table, options, call)
  members <- split(seq_along(classes), classes)
  fit_one <- function(class) {
    fit_class(data, members[[class]], names(counts)[class], k[[class]], options, call)
  }
  fits <- lapply(seq_along(counts), fit_one)
  limits <- vapply(fits, class_limits, c(0, 0), level, call)
  names(fits) <- names(counts)
  limits <- new_frame(
    class = new_classes(seq_along(counts), names(counts)),
    t2 = limits[1L, ],
    q = limits[2L, ]
  )
  model <- list(k = k, level = level, fits = fits, limits = limits)
  c(model, list(fitted = predict_simca(model, data$table, call)))
}

simca_components <- function(k, levels, variables, call) {
  if (is.null(k)) {
    abort_ferropca(
      c(
        "SIMCA needs {.arg k}, the number of components for each class.",
        i = "{.fn pca_retain} on a class's rows suggests one."
      ),
      call = call
    )
  }
  for (count in if (is.numeric(k) && length(k) > 0L) k else list(k)) {
    check_count(count, arg = "k", call = call)
  }
  k <- by_class(if (length(k) == 1L) rep(unname(k), length(levels)) else k, levels, "k", call)
  if (any(k > variables)) {
    inform_ferropca("There are only {variables} predictor{?s}, so {.arg k} is at most {variables}.")
  }
  stats::setNames(as.integer(pmin.int(k, variables)), levels)
}

# The fit of some rows, which weights pick out so that they need not be copied.
fit_class <- function(data, rows, name, k, options, call) {
  data$table$weights <- replace(numeric(data$table$rows), rows, 1)
  data[c("named", "left_out")] <- list(TRUE, NULL)
  refuse <- function(error) {
    abort_ferropca(
      "Can't fit class {quote_names(name)}.",
      class = class(error)[1L],
      parent = error,
      call = call
    )
  }
  fit <- withCallingHandlers(
    with_rows(fit_input(data, model_options(k, options, call), call), rows),
    ferropca_constant = refuse,
    ferropca_too_few_observed = refuse
  )
  real <- real_components(fit)
  if (real < k) {
    abort_ferropca(
      c(
        "The rows of class {quote_names(name)} vary along only {real} component{?s}, not {k}.",
        i = if (real > 0L) "Give it a {.arg k} of at most {real}."
      ),
      class = "ferropca_singular",
      call = call
    )
  }
  fit
}

# The limits of T2 and Q that decide, for a complete row.
class_limits <- function(fit, level, call) {
  limits <- joint_limits(fit, ncol(fit$rotation), level, call = call)
  c(limits$t2, limits$q)
}

# The `t2`, `q` and `distance` of a table's rows from one class, which has these `limits`.
class_distances <- function(fit, limits, level, table, call) {
  k <- ncol(fit$rotation)
  rows <- new_distances(fit, table, k, call)
  limits <- list(t2 = limits[1L], q = limits[2L])
  if (!is.null(rows$coverage)) {
    # A row with no more cells than components is fitted exactly, so its Q says nothing.
    limits$q <- joint_limits(fit, k, level, coverage = rows$coverage, call = call)$q +
      ifelse(rows$coverage > 0, 0, Inf)
  }
  over_limits(rows, limits)
}

# Without a residual space Q has no limit, and is NA.
over_limits <- function(rows, limits) {
  q <- replace(rows$q %||% rows$t2, is.na(limits$q), NA_real_)
  reach <- pmax.int(rows$t2 / limits$t2, q / limits$q, na.rm = TRUE)
  list(distance = sqrt(reach), t2 = rows$t2, q = q)
}

predict_simca <- function(model, table, call) {
  judge <- function(fit, t2, q) class_distances(fit, c(t2, q), model$level, table, call)
  simca_verdicts(Map(judge, model$fits, model$limits$t2, model$limits$q), table)
}

# `classes` has the distances from each class, under its name.
simca_verdicts <- function(classes, table) {
  gather <- function(name) {
    values <- unlist(lapply(classes, `[[`, name), use.names = FALSE)
    structure(
      values,
      dim = c(table$rows, length(classes)),
      dimnames = list(table$row_names, names(classes))
    )
  }
  distance <- gather("distance")
  list(
    class = new_classes(
      call_engine(engine_best_columns, distance, -1, -1, call = NULL),
      names(classes)
    ),
    distance = distance,
    member = distance <= 1,
    t2 = gather("t2"),
    q = gather("q")
  )
}

# A class's model depends on its own rows alone, so only folds that hold some of them refit it.
validate_simca <- function(model, table, classes, sizes, folds, call) {
  known <- seq_along(model$levels)
  sizes <- lapply(sizes, `[`, known)
  check_class_sizes(sizes$counts, sizes$left, model$k + 2L, "simca", model$k, "component", call)
  options <- model$details$options
  check_complete(table, options, call)
  members <- split(seq_along(classes), classes)[known]
  held_out <- if (max(folds) < table$rows) split(seq_along(folds), folds)
  by_update <- is.null(held_out) &
    lengths(members) > most_limit_refits &
    !has_gaps_to_fill(table, options, call)
  refits <- vapply(members, function(rows) length(unique(folds[rows])), 0L)
  total <- sum(replace(refits, by_update, most_limit_refits) + 1L)
  progress <- local_progress()
  state <- new.env(parent = emptyenv())
  state$done <- 0
  validate_class <- function(rows, name, k, by_update) {
    own <- select_rows(table, rows)
    refit <- function(kept) {
      state$done <- state$done + 1
      progress("Validating", state$done, total)
      fit_class(list(table = own), which(kept), name, k, options, call)
    }
    judge <- function(fit, part) {
      class_distances(fit, class_limits(fit, model$level, call), model$level, part, call)
    }
    found <- judge(refit(rep(TRUE, own$rows)), table)
    if (by_update) {
      alone <- leave_one_out(own, refit, name, k, model, call)
      return(Map(replace, found, list(rows), alone))
    }
    for (fold in unique(folds[rows])) {
      judged <- held_out[[fold]] %||% rows[folds[rows] == fold]
      part <- judge(refit(folds[rows] != fold), select_rows(table, judged))
      for (field in names(part)) {
        found[[field]][judged] <- part[[field]]
      }
    }
    found
  }
  simca_verdicts(Map(validate_class, members, model$levels, model$k, by_update), table)
}

most_limit_refits <- 200L

# The distances of each row of a large class from the others. Limits take a pass over all the rows
# and hardly depend on any one, so rows share them: those of a fit that has none of the sharers.
leave_one_out <- function(table, refit, name, k, model, call) {
  parts <- rep_len(seq_len(most_limit_refits), table$rows)
  without <- function(part) class_limits(refit(parts != part), model$level, call)
  limits <- vapply(seq_len(most_limit_refits), without, c(0, 0))
  rows <- call_engine(
    engine_leave_one_out,
    table,
    model_options(k, model$details$options, call),
    table = c(table, list(levels = name, on_components = TRUE)),
    advice = model_advice,
    call = call
  )
  over_limits(rows, list(t2 = limits[1L, parts], q = limits[2L, parts]))
}
