# What the plots of a classifier, or of its validation, show.

# As `rows_view()`, with the axes' `titles`. It is on a `plane` of two discriminants, along the rows
# for one, or on the `log` axes of SIMCA.
classes_view <- function(model, classes, call) {
  groups <- as_groups(model$observed)
  rows <- thin_rows(length(groups), most_model_points, groups)
  simca <- model$method == "simca"
  if (!simca && !is.null(classes)) {
    abort_ferropca("{.arg classes} applies only to SIMCA.", call = call)
  }
  view <- if (simca) simca_places(model, rows, classes, call) else discriminant_places(model, rows)
  view$points <- view$all <- new_frame(
    row = rows,
    colour = groups[rows],
    role = rep("Fitted rows", length(rows)),
    x = unname(view$places[, 1L]),
    y = unname(view$places[, 2L]),
    wrong = !simca & as.integer(model$observed[rows]) != as.integer(model$fitted$class[rows])
  )
  view$colour <- list(title = "Class")
  if (nlevels(groups) <= length(group_shapes)) {
    view$shape <- view$colour
    view$points$shape <- view$points$colour
  }
  view$notes <- c(view$notes, sample_note(length(rows), length(groups)), colour_notes(view))
  view
}

discriminant_places <- function(model, rows) {
  scores <- model$scores[rows, , drop = FALSE]
  plane <- ncol(scores) > 1L
  shares <- format_share((model$svd / root_sum_of_squares(model$svd))^2)
  list(
    places = if (plane) scores else cbind(rows, scores),
    plane = plane,
    log = FALSE,
    titles = if (plane) {
      paste0("LD", 1:2, " (", shares[1:2], " of the separation)")
    } else {
      c("Row", "LD1")
    },
    notes = paste0(
      "Rings: misclassified rows, ",
      describe_errors(model$observed, model$fitted$class),
      "."
    )
  )
}

# On axes whose limits are at 1.
simca_places <- function(model, rows, classes, call) {
  chosen <- match(classes %||% utils::head(model$levels, 2L), model$levels)
  if (!length(chosen) %in% 1:2 || anyNA(chosen)) {
    abort_ferropca("{.arg classes} must be one or two of {quote_names(model$levels)}.", call = call)
  }
  names <- display_text(model$levels)[chosen]
  fitted <- model$fitted
  if (length(chosen) == 2L) {
    places <- fitted$distance[rows, chosen]
    titles <- paste("Distance to", names)
  } else {
    limits <- model$limits[chosen, ]
    q <- if (is.na(limits$q)) 1 else fitted$q[rows, chosen] / limits$q
    places <- sqrt(cbind(fitted$t2[rows, chosen] / limits$t2, q))
    titles <- paste0("Root of ", c("T2", "Q"), " over its limit, for ", names)
  }
  notes <- c(
    paste0("Dashed lines: ", format_level(model$level), " limits."),
    "Both axes have a log scale.",
    if (is.null(classes)) sample_note(length(chosen), length(model$levels), "class model")
  )
  # Other classes can be many times further away than the limit, so the axes are logarithmic.
  list(places = pmax(places, 0.01), plane = FALSE, log = TRUE, titles = titles, notes = notes)
}

# The `cells` of the confusion table, with their `text` if there is room for it.
confusion_view <- function(validation) {
  confusion <- unclass(validation$confusion)
  axis <- function(names) {
    labels <- make.unique(display_text(names, 24L), " ")
    factor(labels, labels)
  }
  cells <- new_frame(
    observed = axis(rownames(confusion))[row(confusion)],
    predicted = axis(colnames(confusion))[col(confusion)],
    count = as.vector(confusion),
    share = as.vector(confusion / pmax(rowSums(confusion), 1))
  )
  # In a large table, zeros would hide the mistakes.
  blank <- nrow(confusion) > 5L & cells$count == 0L
  cells$text <- if (nrow(confusion) <= most_groups) replace(format_count(cells$count), blank, "")
  list(cells = cells, errors = describe_errors(validation$observed, validation$predicted))
}
