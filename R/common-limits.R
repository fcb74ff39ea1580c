# R's own errors for running out of memory or time. They have no class, so their text must tell.

# As R 4.2 and later word them, before translation.
memory_messages <- c(
  outer(
    c("cannot allocate vector of size", "cannot allocate memory block of size"),
    outer(c("%0.1f", "%0.f"), c("%s", "Tb", "Gb", "Mb", "Kb"), paste),
    paste
  ),
  outer(
    c("memory exhausted", "vector memory exhausted", "cons memory exhausted"),
    c("", " (limit reached?)"),
    paste0
  ),
  "vector memory limit of %0.1f %s reached, see mem.maxVSize()",
  "cons memory limit of %llu nodes reached, see mem.maxNSize()",
  "'R_Calloc' could not allocate memory (%llu of %llu bytes)",
  "'R_Realloc' could not re-allocate memory (%llu bytes)",
  "could not allocate memory (%u %s) in C function 'R_AllocStringBuffer'",
  "could not allocate memory (%u Mb) in C function 'R_AllocStringBuffer'",
  # Radix sorts, and packages in C++.
  "Failed to allocate working memory for %s",
  "Couldn't allocate %s in do_radixsort, %s",
  "std::bad_alloc"
)

time_messages <- paste(
  "reached",
  c("elapsed", "CPU", "session elapsed", "session CPU"),
  "time limit"
)

memory_advice <- "Use fewer rows, columns or components, or remove large objects with `rm()`."

# This runs when memory is gone, and R crashes if it then has to compile a regular expression.
has_message <- function(error, templates) {
  text <- as_text(error$message)[1L]
  matches <- function(pieces) {
    # Each piece after a percent sign starts with a format, which ends at its f, s, u or d.
    ends <- c(0L, regexpr("f", chartr("sud", "fff", pieces[-1L]), fixed = TRUE))
    literals <- substring(pieces, ends + 1L)
    if (length(literals) == 1L) {
      return(identical(text, literals))
    }
    isTRUE(startsWith(text, literals[1L]) && endsWith(text, literals[length(literals)])) &&
      all(vapply(literals, grepl, NA, x = text, fixed = TRUE))
  }
  any(vapply(strsplit(gettext(templates, domain = "R"), "%", fixed = TRUE), matches, NA))
}

# Packages such as dplyr and ggplot2 wrap the error that they meet.
cause_among <- function(error, templates) {
  while (inherits(error, "condition") && !has_message(error, templates)) {
    error <- error$parent
  }
  error
}

# As `tryCatch(code, error = fallback)`, but a limit says nothing about `code`, and is passed on.
try_or <- function(code, fallback) {
  tryCatch(code, error = function(error) {
    limit <- cause_among(error, c(memory_messages, time_messages))
    if (inherits(error, "ferropca_memory") || !is.null(limit)) {
      stop(error)
    }
    fallback(error)
  })
}

# A calling handler, which `with_memory_errors()` puts around a verb.
raise_if_memory <- function(error) {
  cause <- if (!inherits(error, "ferropca_error")) cause_among(error, memory_messages)
  if (!is.null(cause)) {
    is_verb <- function(frame) is_guarded(sys.function(frame))
    rlang::abort(
      c(
        "There is not enough memory.",
        x = paste0("R says: ", cause$message, "."),
        i = memory_advice
      ),
      class = c("ferropca_memory", "ferropca_error"),
      call = sys.frame(Find(is_verb, seq_len(sys.nframe())))
    )
  }
}

# The body stays in the verb's own frame, so that `missing()` and `parent.frame()` mean the same.
with_memory_errors <- function(verb) {
  body(verb) <- call("withCallingHandlers", body(verb), error = quote(raise_if_memory))
  verb
}

is_guarded <- function(verb) {
  rlang::is_call(body(verb), "withCallingHandlers") &&
    identical(body(verb)$error, quote(raise_if_memory))
}
