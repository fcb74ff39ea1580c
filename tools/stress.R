# One of the runs of tools/stress, named by the argument. Each stops with an error if it fails.
# A pattern after a colon picks the calls of `interrupts`, `jumps` and `memory`, and the
# seeds of `calls`, `torture` and `valgrind`.

library(ferropca)
`%||%` <- rlang::`%||%`
source("tests/testthat/helper-stress.R")
source("tests/testthat/helper-genotypes.R")
source("tools/stress-verbs.R")
options(ferropca.progress = FALSE)

argument <- commandArgs(trailingOnly = TRUE)[1L]
chosen <- function(x, labels = x) x[grepl(sub("^[^:]*:?", "", argument), labels, perl = TRUE)]

report <- function(outcomes) {
  faults <- setdiff(outcomes, c("answered", "refused"))
  writeLines(faults)
  cat(
    sum(outcomes == "answered"),
    "answered,",
    sum(outcomes == "refused"),
    "refused,",
    length(faults),
    "faults\n"
  )
  stopifnot(length(faults) == 0L)
}

status_kilobytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

resident_megabytes <- function() {
  gc()
  status_kilobytes("VmRSS") / 1024
}

noise <- function(n, p) {
  matrix(runif(n * p), n, dimnames = list(NULL, paste0("v", seq_len(p))))
}

# Collects garbage at every allocation while the engine runs. R's own code would take hours so.
torture_the_engine <- function() {
  namespace <- asNamespace("ferropca")
  for (routine in grep("^engine_", ls(namespace), value = TRUE)) {
    if (rlang::is_call(body(namespace[[routine]]), ".Call")) {
      suppressMessages(trace(
        routine,
        quote({
          mget(ls())
          gctorture(TRUE)
        }),
        exit = quote(gctorture(FALSE)),
        print = FALSE,
        where = namespace
      ))
    }
  }
}

# Seconds from an interrupt, sent `after` seconds into `work`, until R has control again.
interrupt_delay <- function(work, after = 1) {
  system(sprintf("(sleep %s; kill -INT %d)", after, Sys.getpid()), wait = FALSE)
  started <- proc.time()[["elapsed"]]
  finished <- tryCatch(is.list(work()) || TRUE, interrupt = function(signal) FALSE)
  if (finished) {
    stop("The work finished before it could be interrupted.")
  }
  proc.time()[["elapsed"]] - started - after
}

# Calls that take seconds, and their inputs, each made when first used.
long_inputs <- rlang::env(globalenv())
rlang::env_bind_lazy(
  long_inputs,
  x = noise(60000, 2500),
  numbers = data.frame(x, y = runif(60000)),
  frame = data.frame(x, class = c("a", "b")),
  gaps = replace(noise(20000, 500), sample(1e7, 1e6), NA),
  sparse = Matrix::rsparsematrix(2e5, 30000, 0.002),
  genotypes = pca_bed(local_plink(simulate_genotypes(3000, 8000), env = globalenv())),
  some = noise(15000, 1000),
  fit = pca_fit(some, 20),
  rows = data.frame(noise(3000, 300), class = c("a", "b")),
  classifier = pca_classify(class ~ ., rows, k = 50),
  .eval_env = long_inputs
)
long_calls <- rlang::exprs(
  fast_prcomp(x),
  fast_princomp(x),
  pca_fit(sparse, 100),
  pca_fit(gaps, 20, missing = "nipals"),
  pca_impute(gaps, 50),
  pca_fit(x, 5, robust = TRUE),
  pca_fit(x, variables = "rows", top = 50000),
  pca_fit(frame, categorical = "include"),
  pca_fit(genotypes, scale = "binomial"),
  pca_moments(x),
  pca_retain(x),
  pca_suitability(x),
  pca_bootstrap(fit, some),
  pca_cluster(some, distance = "manhattan"),
  pca_cluster(x, of = "variables"),
  pca_regress(y ~ ., numbers),
  pca_classify(class ~ ., frame, method = "qda"),
  pca_validate(classifier, rows)
)
names(long_calls) <- vapply(long_calls, deparse1, "")

# How `work`, run over and over, ends when `stop_soon()` has been called.
ending <- function(work, stop_soon) {
  deadline <- Sys.time() + 5
  tryCatch(
    {
      stop_soon()
      while (Sys.time() < deadline) {
        work()
      }
      "it was swallowed"
    },
    interrupt = function(signal) "interrupt",
    error = function(error) conditionMessage(error),
    finally = setTimeLimit()
  )
}

# Interrupts and time limits, at random moments of a call that is repeated.
jump_faults <- function(work, times) {
  interrupt <- function() {
    system(sprintf("(sleep %.4f; kill -INT %d) &", runif(1, 0.03, 0.08), Sys.getpid()))
  }
  limit_time <- function() setTimeLimit(elapsed = runif(1, 0.001, 0.05))
  interrupted <- replicate(times, ending(work, interrupt))
  timed_out <- replicate(times %/% 2, ending(work, limit_time))
  c(
    sprintf("interrupt: %s", interrupted[interrupted != "interrupt"]),
    sprintf("time limit: %s", grep("elapsed time limit", timed_out, invert = TRUE, value = TRUE))
  )
}

# What comes of `work` in a child process that has so many bytes of address space left.
outcome_with_room <- function(work, room, threads) {
  child <- parallel::mcparallel({
    options(ferropca.threads = threads)
    size <- 1024 * status_kilobytes("VmSize")
    stopifnot(system(sprintf("prlimit --pid %d --as=%.0f", Sys.getpid(), size + room)) == 0L)
    tryCatch(
      {
        work()
        "answered"
      },
      ferropca_memory = function(error) "refused",
      ferropca_internal = conditionMessage,
      ferropca_error = function(error) paste("unsuitable:", conditionMessage(error)),
      # recipes puts its own error around that of a step.
      error = function(error) {
        if (rlang::cnd_inherits(error, "ferropca_memory")) "refused" else conditionMessage(error)
      }
    )
  })
  outcome <- suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = 120))
  if (is.null(outcome)) {
    tools::pskill(child$pid, tools::SIGKILL)
    parallel::mccollect(child)
    return("it hung")
  }
  as.character(outcome[[1]] %||% "R ended")
}

# Raises the room, by random steps, until the call has enough or it is 4 GB.
sweep_room <- function(work, name) {
  # The children must inherit the inputs, and no garbage.
  force(work)
  gc()
  outcomes <- character()
  room <- runif(1, 2e6, 30e6)
  # These leave out a part that does not fit, and say so.
  least <- if (grepl("pca_report", name)) 500e6 else 0
  repeat {
    outcome <- outcome_with_room(work, room, sample(2, 1))
    line <- sprintf("%s with %.0f MB: %s", name, room / 1e6, gsub("\\s+", " ", outcome))
    # Data that does not suit a call is refused in the same words with plenty of room.
    if (startsWith(outcome, "unsuitable") && outcome == outcome_with_room(work, 4e9, 1)) {
      break
    }
    outcomes <- c(outcomes, if (outcome %in% c("answered", "refused")) outcome else line)
    if (outcome == "answered" && room > least || outcome == "it hung" || room > 4e9) {
      break
    }
    room <- room + runif(1, 0.5, 1.5) * max(50e6, room / 4)
  }
  writeLines(line)
  outcomes
}

runs <- list(
  calls = function() {
    report(unlist(parallel::mclapply(chosen(1:10000), stress_outcome)))
  },
  torture = function() {
    torture_the_engine()
    report(unlist(parallel::mclapply(chosen(1:60), stress_outcome)))
  },
  interrupts = function() {
    for (name in chosen(names(long_calls))) {
      work <- prepare_call(long_calls[[name]], long_inputs)
      delays <- interrupt_delay(work, 0.7)
      before <- resident_megabytes()
      delays <- c(delays, replicate(2, interrupt_delay(work, 0.7)))
      growth <- resident_megabytes() - before
      cat(sprintf("%-50s stopped within %.2f s; grew by %.0f MB\n", name, max(delays), growth))
      stopifnot(delays < 1, growth < 100)
    }
  },
  jumps = function() {
    calls <- Filter(can_run, chosen(verb_calls, names(verb_calls)))
    faults <- character()
    for (inputs in list(stress_inputs(60, 5), stress_inputs(4000, 30))) {
      for (name in names(calls)) {
        work <- prepare_call(calls[[name]], inputs)
        work()
        faults <- c(faults, sprintf("%s: %s", name, jump_faults(work, 6)))
      }
    }
    writeLines(faults)
    cat(18 * length(calls), "interrupts and time limits,", length(faults), "faults\n")
    stopifnot(length(faults) == 0L)
  },
  memory = function() {
    shapes <- list(tall = c(3e6, 6), wide = c(30, 2e5), square = c(1500, 1200))
    outcomes <- lapply(names(shapes), function(shape) {
      calls <- stats::setNames(verb_calls, paste(shape, names(verb_calls)))
      # recipes, GPArotation and Seurat themselves take too long at these sizes.
      calls <- calls[!grepl("^wide.*(recipe|oblimin)|^tall.*seurat", names(calls))]
      calls <- Filter(can_run, chosen(calls, names(calls)))
      small <- stress_inputs(300, 6)
      inputs <- stress_inputs(shapes[[shape]][1], shapes[[shape]][2])
      lapply(names(calls), function(name) {
        # Packages are loaded, and BLAS takes its buffers, before there is a limit.
        # A report is not drawn here: a child would wait for ever on Pango's thread, which it lacks.
        if (grepl("pca_report", name)) {
          lapply(c("ggplot2", "htmltools", "knitr"), loadNamespace)
        } else {
          prepare_call(calls[[name]], small)()
        }
        tryCatch(
          sweep_room(prepare_call(calls[[name]], inputs), name),
          ferropca_error = function(error) {
            cat(name, "has no input of that shape\n")
          }
        )
      })
    })
    report(unlist(outcomes))
  },
  growth = function() {
    x <- noise(5000, 100)
    fit_many <- function(count) {
      for (i in seq_len(count)) {
        pca_fit(x, if (i %% 2 == 0) 3, scale = TRUE)
      }
      resident_megabytes()
    }
    before <- fit_many(100)
    growth <- fit_many(1000) - before
    cat(sprintf("1000 fits grew the process by %.1f MB\n", growth))
    stopifnot(growth < 10)
  },
  large = function() {
    block <- matrix(sample(100L, 1000 * 22, TRUE), 1000)
    x <- block[rep_len(1:1000, 1e8), ]
    stopifnot(length(x) > 2^31)
    expected <- prcomp(block)$sdev * sqrt(999 / 1000 * 1e8 / (1e8 - 1))
    error <- max(abs(pca_fit(x, scores = FALSE)$sdev / expected - 1))
    cat("Relative error on", length(x), "cells:", error, "\n")
    stopifnot(error < 1e-10)
  },
  valgrind = function() {
    report(vapply(chosen(1:120), stress_outcome, ""))
    for (x in list(noise(3000, 70), noise(70, 3000))) {
      pca_fit(x)
    }
    options(ferropca.solver = "krylov")
    pca_fit(Matrix::rsparsematrix(2000, 100, 0.05), 3)
  }
)

set.seed(1)
invisible(runs[[sub(":.*", "", argument)]]())
