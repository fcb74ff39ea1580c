# Timing, peak memory and reporting for bench/run.R.

# A file of cases calls `bench_case()` once for each, with:
#   data    a function that makes the input; it is seeded and not timed
#   ours    a function of that input
#   peers   a named list of such functions; the fastest is reported
#   differ  a function of our result and a peer's: how far apart they are, at most `within`
#   needs   packages without which the case is skipped
#   work    for a case with a speed goal: its `operations`, and the numbers `read` and `written`
# A result with a `seconds` attribute was timed by its own process, and that time is used.
read_cases <- function(file) {
  scope <- new.env()
  scope$cases <- list()
  scope$bench_case <- function(
    name,
    data,
    ours,
    peers,
    differ,
    within = 1e-8,
    needs = NULL,
    work = NULL
  ) {
    scope$cases[[name]] <- as.list(environment())
  }
  sys.source(file, scope)
  unname(scope$cases)
}

describe_machine <- function() {
  processor <- if (file.exists("/proc/cpuinfo")) {
    grep("model name", readLines("/proc/cpuinfo"), value = TRUE)[1]
  }
  cat(
    R.version.string,
    "; ",
    sub(".*: ", "", processor),
    ", ",
    parallel::detectCores(),
    " cores; ",
    basename(extSoftVersion()[["BLAS"]]),
    "; ",
    ferropca:::instruction_set(),
    if (nzchar(Sys.getenv("FERROPCA_SIMD"))) " for ferropca's kernels and OpenBLAS, but not faer",
    "\n",
    do.call(
      sprintf,
      c("%.0f GFLOP/s; %.0f GB/s read; %.0f GB/s written\n", lapply(measure_limits(), `/`, 1e9))
    ),
    sep = ""
  )
}

# OpenBLAS's threads spin for a while after a call, which would slow whoever runs next.
let_blas_rest <- function() {
  Sys.sleep(0.3)
}

# Operations per second, and bytes per second read and written to fresh pages, on all cores.
measure_limits <- function() {
  let_blas_rest()
  limits <- as.numeric(system2(Sys.getenv("FERROPCA_LIMITS"), stdout = TRUE))
  stats::setNames(as.list(limits), c("operations", "read", "written"))
}

# The time that a case's arithmetic and its memory traffic would each take at those limits. They
# drift on a shared machine, so they are measured beside the case.
format_least_times <- function(work) {
  if (is.null(work)) {
    return("")
  }
  limits <- measure_limits()
  memory <- 8 * (work$read / limits$read + work$written / limits$written)
  paste(signif(1000 * work$operations / limits$operations, 3), "+", signif(1000 * memory, 2))
}

print_heading <- function(group, has_work) {
  cat(
    "\n### ",
    group,
    "\n\n",
    "| Case | ferropca | Fastest peer | Its time | Speed-up | ",
    "Peak MB, ours / peer | Difference |",
    if (has_work) " Limit, ms |",
    "\n|---|--:|---|--:|--:|--:|--:|",
    if (has_work) "--:|",
    "\n",
    sep = ""
  )
}

status_megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

time_calls <- function(run, input, calls = 1L) {
  started <- Sys.time()
  for (call in seq_len(calls)) {
    result <- run(input)
  }
  elapsed <- as.double(Sys.time() - started, units = "secs") / calls
  list(result = result, seconds = attr(result, "seconds") %||% elapsed)
}

# The numbers that a program prints after its own time. Its last argument is a file of doubles.
timed_elsewhere <- function(program, arguments, doubles) {
  file <- withr::local_tempfile()
  writeBin(as.vector(doubles), file)
  printed <- as.numeric(system2(program, c(arguments, file), stdout = TRUE))
  structure(printed[-1], seconds = printed[1])
}

`%||%` <- rlang::`%||%`

# The median of up to nine runs, and the rise in resident memory during the first (on Linux).
measure <- function(run, input) {
  let_blas_rest()
  gc()
  linux <- file.exists("/proc/self/clear_refs")
  if (linux) {
    cat("5", file = "/proc/self/clear_refs")
  }
  before <- if (linux) status_megabytes("VmRSS")
  first <- time_calls(run, input)
  peak <- if (linux) status_megabytes("VmHWM") - before else NA
  seconds <- first$seconds
  if (!is.null(attr(first$result, "seconds"))) {
    return(list(result = first$result, seconds = seconds, peak = NA))
  }
  calls <- if (seconds < 0.05) ceiling(0.01 / time_calls(run, input, 3L)$seconds) else 1L
  for (repetition in seq_len(if (seconds > 5) 0 else min(8, ceiling(3 / seconds)))) {
    if (calls == 1L) {
      gc()
    }
    seconds <- c(seconds, time_calls(run, input, calls)$seconds)
  }
  list(
    result = first$result,
    seconds = if (length(seconds) == 2L) min(seconds) else median(seconds),
    peak = peak
  )
}

format_seconds <- function(seconds) {
  if (seconds < 1) paste(signif(1000 * seconds, 3), "ms") else paste(signif(seconds, 3), "s")
}

# Prints the case's row, and returns whether every peer agreed.
run_case <- function(case, has_work) {
  absent <- Filter(function(package) !requireNamespace(package, quietly = TRUE), case$needs)
  if (length(absent) > 0L) {
    cat("| ", case$name, " | skipped: needs ", toString(absent), " | | | | | |\n", sep = "")
    return(TRUE)
  }
  set.seed(1)
  input <- case$data()
  ours <- measure(case$ours, input)
  peers <- lapply(case$peers, measure, input)
  difference <- max(vapply(peers, function(peer) case$differ(ours$result, peer$result), 0))
  best <- which.min(vapply(peers, `[[`, 0, "seconds"))
  agrees <- isTRUE(difference <= case$within)
  cat(sprintf(
    "| %s | %s | %s | %s | %.3g | %.0f / %.0f | %.3g%s |%s\n",
    case$name,
    format_seconds(ours$seconds),
    names(peers)[best],
    format_seconds(peers[[best]]$seconds),
    peers[[best]]$seconds / ours$seconds,
    ours$peak,
    peers[[best]]$peak,
    signif(difference, if (difference > 0.01) 3 else 1),
    if (agrees) "" else " DISAGREES",
    if (has_work) paste0(" ", format_least_times(case$work), " |") else ""
  ))
  agrees
}
