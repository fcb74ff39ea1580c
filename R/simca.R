# SIMCA: the parts of a `pca_classify()` model that are its own.

fit_simca <- function(data, classes, counts, k, level, options, call) {
  k <- simca_components(k, names(counts), data$table$columns, call)
  check_class_sizes(counts, counts, k + 2L, "simca", k, "component", call)
  check_complete(data$table, call)
  members <- split(seq_along(classes), classes)
  fit_one <- function(class) {
    fit_class(data, members[[class]], names(counts)[class], k[[class]], options, call)
  }
  fits <- stats::setNames(lapply(seq_along(counts), fit_one), names(counts))
  limits <- lapply(fits, class_limits, level, call)
  limits <- list2DF(list(
    class = new_classes(seq_along(counts), names(counts)),
    t2 = unname(vapply(limits, `[[`, 0, "t2")),
    q = unname(vapply(limits, `[[`, 0, "q"))
  ))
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
  stats::setNames(as.integer(pmin(k, variables)), levels)
}

# The fit of some rows, which weights pick out so that they need not be copied.
fit_class <- function(data, rows, name, k, options, call) {
  table <- data$table
  table$weights <- replace(numeric(table$rows), rows, 1)
  options <- c(options, list(k = k, scores = TRUE, residuals = TRUE))
  found <- withCallingHandlers(
    find_components(table, options, call),
    ferropca_constant = function(error) {
      abort_ferropca(
        "Can't fit class {quote_names(name)}.",
        class = "ferropca_constant",
        parent = error,
        call = call
      )
    }
  )
  found$x <- found$x[rows, , drop = FALSE]
  found$residual_ss <- found$residual_ss[rows]
  data$aside <- if (!is.null(data$aside)) data$aside[rows, , drop = FALSE]
  fit <- new_ferropca(found, options, length(rows), data)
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

class_limits <- function(fit, level, call) {
  k <- ncol(fit$rotation)
  limit_rule(fit, k, new = TRUE, call = call)(deciding_level(fit, k, level))
}

# T2, Q and the distance that combines them, as the columns of a matrix.
class_distances <- function(fit, limits, table, call) {
  found <- new_distances(fit, table, ncol(fit$rotation), call)
  reach <- found$t2 / limits$t2
  if (!is.na(limits$q)) {
    reach <- pmax(reach, found$q / limits$q)
  }
  cbind(t2 = found$t2, q = if (is.na(limits$q)) found$q + NA else found$q, distance = sqrt(reach))
}

predict_simca <- function(fits, limits, table, call) {
  one <- function(class) class_distances(fits[[class]], limits[class, ], table, call)
  simca_verdicts(lapply(seq_along(fits), one), names(fits), table)
}

# `distances` holds the result of `class_distances()` for each class.
simca_verdicts <- function(distances, levels, table) {
  gather <- function(name) {
    values <- unlist(lapply(distances, function(class) class[, name]), use.names = FALSE)
    matrix(values, table$rows, length(levels), dimnames = list(table$row_names, levels))
  }
  distance <- gather("distance")
  member <- distance <= 1
  nearest <- max.col(-distance, ties.method = "first")
  nearest[rowSums(member) == 0] <- NA
  list(
    class = new_classes(nearest, levels),
    posterior = NULL,
    distance = distance,
    member = member,
    t2 = gather("t2"),
    q = gather("q")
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
  rows_of <- function(rows) {
    part <- as_table(table_cells(table, rows, seq_len(table$columns)))
    part[c("names", "row_names")] <- list(table$names, table$row_names[rows])
    part
  }
  one_class <- function(class) {
    judge <- function(data, rows, judged) {
      fit <- fit_class(
        data,
        rows,
        model$levels[class],
        model$k[[class]],
        model$details$options,
        call
      )
      class_distances(fit, class_limits(fit, model$level, call), judged, call)
    }
    rows <- members[[class]]
    distances <- judge(list(table = table), rows, table)
    own <- list(table = rows_of(rows))
    for (fold in unique(folds[rows])) {
      judged <- held_out[[fold]]
      distances[judged, ] <- judge(own, which(folds[rows] != fold), rows_of(judged))
      step()
    }
    distances
  }
  simca_verdicts(lapply(seq_along(members), one_class), model$levels, table)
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
