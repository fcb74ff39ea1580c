# The serial share of each headline case, and the speed-up that it projects for 16 cores.
# Needs Linux's perf and an idle machine. An argument is a pattern for the cases' names.

library(ferropca)
source("bench/data.R")
options(ferropca.progress = FALSE)

samples_per_second <- 5000
# Where a thread is while it looks for work, or waits for some.
idle <- paste0(
  "rayon_core::(registry|sleep)|crossbeam|sched|yield|futex|task_switch|pick_|try_to_wake_up|",
  "spin_unlock|syscall|SYSCALL"
)

# When each of some fits began and ended. Freeing their results is left out.
timed_fits <- function(fit, threads, seconds = 0.6) {
  withr::local_options(ferropca.threads = threads)
  times <- NULL
  while (NROW(times) < 3 || sum(times[, 2] - times[, 1]) < seconds) {
    gc()
    began <- as.double(Sys.time())
    fit()
    times <- rbind(times, c(began, as.double(Sys.time())))
  }
  times
}

best_time <- function(times) {
  min(times[, 2] - times[, 1])
}

# For the quickest of some fits, the seconds that passed, and those that its threads spent working.
profile_fits <- function(fit, threads) {
  file <- withr::local_tempfile()
  record <- c("record -q -e cpu-clock -k realtime -F", samples_per_second, "-p", Sys.getpid())
  perf <- processx::process$new("perf", c(unlist(strsplit(record, " ")), "-o", file))
  Sys.sleep(0.4)
  times <- timed_fits(fit, threads)
  perf$interrupt()
  perf$wait()
  samples <- system2("perf", c("script -F time,ip,sym -i", file), stdout = TRUE)
  working <- as.double(sub(":.*", "", grep(idle, samples, value = TRUE, invert = TRUE)))
  quickest <- times[which.min(times[, 2] - times[, 1]), ]
  count <- sum(working >= quickest[1] & working < quickest[2])
  stopifnot(count > 0)
  list(passed = diff(quickest), work = count / samples_per_second)
}

report <- function(name, data, k = NULL) {
  if (!grepl(c(commandArgs(trailingOnly = TRUE), "")[1], name)) {
    return(invisible())
  }
  set.seed(1)
  force(data)
  fit <- function() pca_fit(data, k)
  one <- best_time(timed_fits(fit, 1))
  two <- best_time(timed_fits(fit, 2))
  # While one of two threads is idle, the other works alone.
  profile <- profile_fits(fit, 2)
  serial <- max(0, 2 * profile$passed / profile$work - 1)
  # Sixteen threads cut the work into smaller pieces, which can add to it.
  growth <- max(1, profile_fits(fit, 16)$work / profile$work)
  cat(sprintf(
    "| %s | %.0f ms | %.0f ms | %.1f%% | %.1f%% | %.2f | %.1f |\n",
    name,
    1000 * one,
    1000 * two,
    100 * (2 * two / one - 1),
    100 * serial,
    growth,
    1 / (serial + (growth - serial) / 16)
  ))
}

cat(
  "| Case | One thread | Two | Serial, by times | Serial, by profile | Work of 16 threads |",
  "Projected for 16 cores |\n|---|--:|--:|--:|--:|--:|--:|\n"
)
for (shape in exact_shapes) {
  report(sprintf("%.0f x %.0f", shape[1], shape[2]), low_rank(shape[1], shape[2]))
}
report("dense 100000 x 100, k = 10", low_rank(1e5, 100), 10)
report("dense 20000 x 2000, k = 20", low_rank(20000, 2000), 20)
report("dense 3000 x 3000, k = 10", low_rank(3000, 3000), 10)
report("dense 500 x 50000, k = 10", low_rank(500, 50000), 10)
report("sparse 50000 x 5000, k = 50", clustered_counts(50000, 5000, 0.05), 50)
report("sparse 200000 x 30000, k = 30", clustered_counts(2e5, 30000, 0.002), 30)
