# Calling the Rust engine: threads, progress, and its failures as R errors.

# `table` is only for naming rows and columns in a message. `advice` maps a kind of failure to the
# fix that suits the caller. Kinds that `recover` lists are returned instead of raised.
call_engine <- function(routine, ..., table = NULL, advice = NULL, recover = NULL, call) {
  result <- routine(..., engine_session(call))
  if (!is.object(result)) {
    return(result)
  }
  # R's garbage may be what fills memory. A function that supplies data may not do so twice.
  if (is_failure(result, "memory") && !any(rapply(list(...), is.function))) {
    gc()
    result <- routine(..., engine_session(call))
  }
  if (is_failure(result, "jump")) {
    .External(resume_jump, result$jump)
  }
  if (inherits(result, "ferropca_failure") && !is_failure(result, recover)) {
    raise_failure(result, table, advice, call)
  }
  result
}

is_failure <- function(result, kinds) {
  inherits(result, "ferropca_failure") && result$kind %in% kinds
}

engine_session <- function(call) {
  threads <- getOption("ferropca.threads")
  if (!is.null(threads)) {
    check_count(threads, max = 1024, arg = "options(ferropca.threads)", call = call)
  }
  list(threads = threads, progress = show_progress)
}

# The set that the kernels use: "baseline", "avx2" or "avx512".
instruction_set <- function() {
  call_engine(engine_instruction_set, call = NULL)
}

progress_state <- new.env(parent = emptyenv())

# Called about twenty times a second once work has lasted two, and with no arguments when it ends.
# `total` is zero when the number of steps is not known.
show_progress <- function(stage = NULL, done = 0, total = 0) {
  if (!isTRUE(getOption("ferropca.progress", !isTRUE(getOption("knitr.in.progress"))))) {
    return(invisible())
  }
  redraws <- cli::is_dynamic_tty(stderr())
  now <- proc.time()[["elapsed"]]
  if (is.null(stage)) {
    progress_state$due <- NULL
    if (redraws) cat("\r", strrep(" ", 60), "\r", sep = "", file = stderr())
  } else if (redraws || now >= (progress_state$due %||% now)) {
    # A log gets a line now and then, since it cannot redraw one.
    progress_state$due <- now + 10
    extent <- if (total > 0) {
      sprintf(" %d%%", as.integer(100 * min(done / total, 1)))
    } else if (done > 0) {
      sprintf(" step %.0f", done)
    }
    line <- paste0("ferropca: ", stage, "...", extent)
    cat(if (redraws) sprintf("\r%-60s", line) else paste0(line, "\n"), file = stderr())
  }
  invisible()
}

# For a loop in R: a function that takes the arguments of `show_progress()`, and calls it as often
# as the engine would. The line is cleared when `env` exits.
local_progress <- function(env = caller_env()) {
  state <- new.env(parent = emptyenv())
  state$due <- first <- proc.time()[["elapsed"]] + 2
  defer(function() if (state$due > first) show_progress(), env)
  function(...) {
    now <- proc.time()[["elapsed"]]
    if (now > state$due) {
      state$due <- now + 0.05
      show_progress(...)
    }
  }
}
