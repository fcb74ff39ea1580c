# One of the runs of tools/stress, named by the argument. Each stops with an error if it fails.

library(ferropca)
`%||%` <- rlang::`%||%`
source("tests/testthat/helper-stress.R")
options(ferropca.progress = FALSE)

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

resident_megabytes <- function() {
  gc()
  as.numeric(gsub("\\D", "", grep("VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1024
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

long_verbs <- function() {
  x <- noise(60000, 2500)
  frame <- data.frame(x, y = runif(60000), class = c("a", "b"))
  gaps <- replace(x[1:20000, 1:500], sample(1e7, 1e6), NA)
  sparse <- Matrix::rsparsematrix(2e5, 30000, 0.002)
  small <- pca_classify(class ~ ., frame[1:3000, c(1:300, 2502)], k = 50)
  list(
    fast_prcomp = function() fast_prcomp(x),
    fast_princomp = function() fast_princomp(x),
    top_k = function() pca_fit(sparse, 100),
    nipals = function() pca_fit(gaps, 20, missing = "nipals"),
    em = function() pca_impute(gaps, 50),
    robust = function() pca_fit(x, 5, robust = TRUE),
    pca_moments = function() pca_moments(x),
    pca_retain = function() pca_retain(x),
    pca_suitability = function() pca_suitability(x),
    pca_cluster = function() pca_cluster(x[1:15000, 1:1000], distance = "manhattan"),
    pca_regress = function() pca_regress(y ~ ., frame[-2502]),
    pca_classify = function() pca_classify(class ~ ., frame[-2501], method = "qda"),
    pca_validate = function() pca_validate(small, frame[1:3000, c(1:300, 2502)])
  )
}

runs <- list(
  calls = function() {
    report(unlist(parallel::mclapply(1:10000, stress_outcome, mc.cores = 2)))
  },
  torture = function() {
    torture_the_engine()
    report(unlist(parallel::mclapply(1:60, stress_outcome, mc.cores = 2)))
  },
  interrupts = function() {
    verbs <- long_verbs()
    for (name in names(verbs)) {
      delays <- interrupt_delay(verbs[[name]], 0.7)
      before <- resident_megabytes()
      delays <- c(delays, replicate(2, interrupt_delay(verbs[[name]], 0.7)))
      growth <- resident_megabytes() - before
      cat(sprintf("%-16s stopped within %.2f s; grew by %.0f MB\n", name, max(delays), growth))
      stopifnot(delays < 1, growth < 100)
    }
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
    report(vapply(1:120, stress_outcome, ""))
    for (x in list(noise(3000, 70), noise(70, 3000))) {
      pca_fit(x)
    }
    options(ferropca.solver = "krylov")
    pca_fit(Matrix::rsparsematrix(2000, 100, 0.05), 3)
  }
)

set.seed(1)
invisible(runs[[commandArgs(trailingOnly = TRUE)]]())
