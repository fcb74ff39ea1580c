# Errors, warnings and messages.

# `message` is a cli template. Text from users must enter through `{}`, never be pasted in.
abort_ferropca <- function(message, ..., class = NULL, call = caller_env(), env = caller_env()) {
  # A lack of memory is still that when it is the cause of another error.
  if (inherits(list(...)$parent, "ferropca_memory")) {
    class <- c(class, "ferropca_memory")
  }
  cli::cli_abort(message, ..., class = c(class, "ferropca_error"), call = call, .envir = env)
}

inform_ferropca <- function(message, class = NULL, env = caller_env()) {
  cli::cli_inform(message, class = c(class, "ferropca_message"), .envir = env)
}

warn_ferropca <- function(message, class = NULL, env = caller_env()) {
  cli::cli_warn(message, class = c(class, "ferropca_warning"), .envir = env)
}

# The first line of an error, without its advice on arguments, to show in place of a result.
refusal_text <- function(error) {
  gsub("\\s+", " ", cli::ansi_strip((error$problem %||% error$message)[[1L]]))
}

# Reports the errors of a verb that `code` calls as those of the function that the user called.
with_user_call <- function(code, call = caller_env()) {
  withCallingHandlers(code, ferropca_error = function(error) {
    error$call <- rlang::error_call(call)
    stop(error)
  })
}

# Calls `action()` when the function whose frame is `env` exits, before anything deferred earlier.
defer <- function(action, env) {
  do.call(on.exit, list(as.call(list(action)), add = TRUE, after = FALSE), envir = env)
}

# Gives the errors of `code` the `advice` that is named after their class, in place of their own.
with_advice <- function(code, advice, call) {
  withCallingHandlers(code, ferropca_error = function(error) {
    class <- intersect(class(error), names(advice))
    if (length(class) > 0L) {
      rlang::abort(
        c(refusal_text(error), i = advice[[class[1L]]]),
        class = c(class(error)[1L], "ferropca_error"),
        failure = error$failure,
        call = call
      )
    }
  })
}
