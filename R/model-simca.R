# SIMCA: the parts of a `pca_classify()` model that are its own.

fit_simca <- function(data, classes, counts, k, level, options, call) {
  k <- simca_components(k, names(counts), data$table$columns, call)
  check_class_sizes(counts, counts, k + 2L, "simca", k, "component", call)
  check_complete(data$table, call)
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
  fitted <- predict_simca(fits, limits, data$table, call)
  list(k = k, level = level, fits = fits, limits = limits, fitted = fitted)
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
  options <- fit_options(k, center = options$center, scale = options$scale, call = call)
  options$advice <- model_advice
  fit <- withCallingHandlers(
    with_rows(fit_input(data, options, call), rows),
    ferropca_constant = function(error) {
      abort_ferropca(
        "Can't fit class {quote_names(name)}.",
        class = "ferropca_constant",
        parent = error,
        call = call
      )
    }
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

# The limits of T2 and Q that decide.
class_limits <- function(fit, level, call) {
  limits <- joint_limits(fit, ncol(fit$rotation), level, call = call)
  c(limits$t2, limits$q)
}

class_model <- function(fit, limits) {
  c(engine_model(fit), list(sdev = fit$sdev, limits = limits))
}

# The matrices `distance`, `t2` and `q`, with a column for each of these results of `class_model()`.
class_distances <- function(models, levels, table, call) {
  call_engine(
    engine_simca,
    table,
    models,
    levels,
    table = table,
    advice = model_advice,
    call = call
  )
}

predict_simca <- function(fits, limits, table, call) {
  limits <- rbind(limits$t2, limits$q)
  models <- lapply(seq_along(fits), function(class) class_model(fits[[class]], limits[, class]))
  simca_verdicts(class_distances(models, names(fits), table, call))
}

simca_verdicts <- function(found) {
  nearest <- call_engine(engine_best_columns, found$distance, -1, -1, call = NULL)
  list(
    class = new_classes(nearest, dimnames(found$distance)[[2L]]),
    posterior = NULL,
    distance = found$distance,
    member = found$distance <= 1,
    t2 = found$t2,
    q = found$q
  )
}

# A class's model depends on its own rows alone, so only folds that hold some of them refit it.
validate_simca <- function(model, table, classes, sizes, folds, call) {
  check_class_sizes(sizes$counts, sizes$left, model$k + 2L, "simca", model$k, "component", call)
  check_complete(table, call)
  held_out <- split(seq_along(folds), folds)
  members <- split(seq_along(classes), classes)
  step <- progress_counter("Validating", sum(lengths(lapply(split(folds, classes), unique))))
  on.exit(step(finished = TRUE))
  refit <- function(class, data, rows) {
    fit <- fit_class(data, rows, model$levels[class], model$k[[class]], model$details$options, call)
    class_model(fit, class_limits(fit, model$level, call))
  }
  whole <- function(class) refit(class, list(table = table), members[[class]])
  found <- class_distances(lapply(seq_along(members), whole), model$levels, table, call)
  for (class in seq_along(members)) {
    own <- list(table = select_rows(table, members[[class]]))
    own_folds <- folds[members[[class]]]
    for (fold in unique(own_folds)) {
      judged <- held_out[[fold]]
      models <- list(refit(class, own, which(own_folds != fold)))
      part <- class_distances(models, NULL, select_rows(table, judged), call)
      for (name in names(part)) {
        found[[name]][judged, class] <- part[[name]]
      }
      step()
    }
  }
  simca_verdicts(found)
}

# A function to call after each of `total` steps. It shows progress as the engine does.
progress_counter <- function(stage, total) {
  state <- new.env()
  state$done <- 0
  state$due <- proc.time()[["elapsed"]] + 2
  state$shown <- FALSE
  function(finished = FALSE) {
    state$done <- state$done + 1
    now <- proc.time()[["elapsed"]]
    if (finished && state$shown) {
      show_progress()
    } else if (!finished && now > state$due) {
      show_progress(stage, state$done, total)
      state$due <- now + 0.1
      state$shown <- TRUE
    }
  }
}
