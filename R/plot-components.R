# The components of a plot, and the text of its axes and captions.

# Checked component numbers. `NULL` means the first `default`, or as many as the fit has.
resolve_components <- function(fit, components, default = 2L, most = default, call = caller_env()) {
  kept <- ncol(fit$rotation)
  if (kept == 0L) {
    abort_ferropca("The fit has no components to plot.", call = call)
  }
  if (is.null(components)) {
    return(seq_len(min(default, kept)))
  }
  valid <- is.numeric(components) &&
    length(components) >= 1L &&
    length(components) <= most &&
    isTRUE(all(components >= 1 & components == trunc(components))) &&
    !anyDuplicated(components)
  arg <- caller_arg(components)
  if (!valid) {
    limit <- if (is.finite(most)) paste("at most", most) else "some"
    abort_argument(components, paste(limit, "distinct component numbers"), arg, call)
  }
  if (max(components) > kept) {
    abort_ferropca(
      c(
        "Can't plot component {max(components)}, because the fit has only {kept}.",
        i = if (max(components) <= length(fit$sdev)) "Fit it again with a larger {.arg k}."
      ),
      call = call
    )
  }
  as.integer(components)
}

check_plane <- function(fit, components, what, count = 2L, call = caller_env()) {
  if (length(components) < count) {
    abort_ferropca(
      c(
        "{what} needs {count} components, not {length(components)}.",
        i = if (ncol(fit$rotation) < count && length(fit$sdev) >= count) {
          "Fit it again with a larger {.arg k}."
        }
      ),
      call = call
    )
  }
}

# "PC1 (62.0%)". The share is of all the variance, whatever the fit kept.
axis_titles <- function(fit, components) {
  shares <- variance_shares(fit)[components]
  shares <- ifelse(is.na(shares), "", paste0(" (", format_share(shares), ")"))
  paste0(display_text(labels_of_components(fit), 40L)[components], shares)
}

# The labels at some positions, or the positions themselves where there are no labels.
labels_at <- function(labels, positions) {
  if (is.null(labels)) {
    return(sprintf("%.0f", positions))
  }
  display_text(labels[positions], among = labels)
}

variable_labels <- function(fit, positions = seq_len(nrow(fit$rotation))) {
  labels_at(labels_of_variables(fit), positions)
}

sample_note <- function(drawn, count, noun = "row") {
  if (drawn < count) sprintf("Showing %s of %s.", format_count(drawn), count_of(count, noun))
}

# Each of a rotation's components counts alike, so a plot says when it lacks some.
components_note <- function(fit, components) {
  if (is_rotated(fit)) sample_note(length(components), ncol(fit$rotation), "component")
}

left_out_note <- function(count, noun, why) {
  if (count > 0L) paste0("Left out: ", count_of(count, noun), " ", why, ".")
}

# As `labels_at()`, but shorter if many long names would bury the plot. The `named` ones are drawn.
crowd_labels <- function(labels, positions, named = TRUE) {
  text <- labels_at(labels, positions)
  drawn <- text[named]
  if (length(drawn) > 4L && mean(nchar(drawn)) > 24L) {
    text[named] <- display_text(labels[positions[named]], 20L, labels)
  }
  text
}

# Sentences share a line where they fit on it whole.
caption_text <- function(notes, width = 85L) {
  lines <- character()
  for (note in strwrap(notes, width)) {
    last <- length(lines)
    if (last > 0L && nchar(lines[last]) + nchar(note) < width) {
      lines[last] <- paste(lines[last], note)
    } else {
      lines[last + 1L] <- note
    }
  }
  if (length(lines) > 0L) paste(lines, collapse = "\n")
}
