# Threads, forks, interrupts and memory: what the bridge promises.

test_that("the same input and threads give the same bits, and other threads the same signs", {
  for (x in list(random_matrix(20000, 40), random_matrix(100, 9000), random_matrix(900, 700))) {
    fits <- lapply(c(1, 2, 2), function(threads) {
      withr::with_options(list(ferropca.threads = threads), pca_fit(x))
    })
    expect_identical(fits[[2]], fits[[3]])
    expect_equal(fits[[1]]$rotation[, 1:30], fits[[2]]$rotation[, 1:30])
  }
  withr::local_options(ferropca.threads = 0)
  expect_ferropca_error(pca_fit(USArrests), "ferropca.threads")
})

test_that("forked children can fit after their parent has", {
  skip_on_os("windows")
  x <- random_matrix(5000, 60)
  sdev <- pca_fit(x)$sdev
  expect_identical(
    parallel::mclapply(1:2, function(i) pca_fit(x)$sdev, mc.cores = 2),
    list(sdev, sdev)
  )
})

test_that("data is read in place", {
  skip_if_not(capabilities("profmem"))
  shared <- random_matrix(1e5, 10)
  renamed <- shared
  colnames(renamed) <- letters[1:10]
  log <- withr::local_tempfile()
  for (x in list(
    renamed,
    as.data.frame(shared),
    shared > 0,
    # The fit keeps a copy of the label, whose codes are under the threshold.
    cbind(as.data.frame(shared), label = factor("a"))
  )) {
    utils::Rprofmem(log, threshold = 7e5)
    suppressMessages(pca_fit(x, scores = FALSE, scale = TRUE))
    fit <- pca_fit(shared)
    utils::Rprofmem(NULL)
    # The one large allocation is the scores of the second fit.
    expect_length(grep("^[0-9]+ :", readLines(log)), 1)
  }
})

test_that("a panic in the engine is an R error", {
  table <- list(values = c(1, 2), rows = 5L, columns = 5L)
  expect_ferropca_error(
    call_engine(engine_fit, table, list(center = TRUE, scale = FALSE), call = NULL),
    "fault in ferropca"
  )
})

test_that("long work shows progress, and an interrupt stops it and leaves R usable", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not_installed("Matrix")
  output <- run_in_new_process({
    x <- Matrix::rsparsematrix(1e6, 3000, 1e-4)
    system(sprintf("(sleep 3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    writeLines(tryCatch(class(fast_prcomp(x, retx = FALSE)), interrupt = function(signal) {
      "interrupted"
    }))
    writeLines(format(pca_fit(USArrests, scale = TRUE)$sdev[1]))
  })
  expect_match(output[1], "^ferropca: .* [0-9]+%")
  expect_identical(tail(output, 2), c("interrupted", "1.574878"))
})

test_that("under a limit on the address space, an oversized request is an error and R lives", {
  skip_on_cran()
  skip_unless_linux()
  skip_if_not_installed("Matrix")
  output <- run_in_new_process(env = c(OPENBLAS_NUM_THREADS = "1"), address_space = 2e6, {
    for (size in list(c(2e6, 200), c(8000, 8000), c(200, 2e6))) {
      x <- Matrix::sparseMatrix(1:200, 1:200, x = 1, dims = size)
      writeLines(tryCatch(class(pca_fit(x)), error = function(error) class(error)[1]))
    }
    writeLines(format(pca_fit(USArrests, scale = TRUE)$sdev[1]))
  })
  expect_identical(output, c(rep("ferropca_memory", 3), "1.574878"))
})

test_that("an interrupt or a time limit reaches the caller's handlers as R raised it", {
  skip_on_cran()
  skip_on_os("windows")
  output <- run_in_new_process({
    options(ferropca.progress = FALSE)
    interrupt_in <- function(seconds) {
      system(sprintf("(sleep %s; kill -INT %d) &", seconds, Sys.getpid()))
    }
    ending <- function(code) {
      writeLines(tryCatch(code, interrupt = function(signal) "interrupt", error = conditionMessage))
    }
    # Most of a thin fit is spent making its results.
    thin <- matrix(runif(4e6), ncol = 2)
    for (seconds in 5:9 / 100) {
      ending({
        interrupt_in(seconds)
        repeat {
          pca_fit(thin)
        }
      })
    }
    square <- matrix(runif(1e6), 1000)
    ending({
      setTimeLimit(elapsed = 0.1)
      pca_retain(square, rules = "parallel", replicates = 1e4)
    })
    ending(withCallingHandlers(
      {
        interrupt_in(0.1)
        repeat {
          if (length(pca_fit(square)$sdev) == 1000 && exists("resumed")) break
        }
        "resumed"
      },
      interrupt = function(signal) {
        resumed <<- pca_fit(USArrests)
        invokeRestart("resume")
      }
    ))
  })
  expect_identical(output, c(rep("interrupt", 5), "reached elapsed time limit", "resumed"))
})

test_that("a condition in R code that the engine calls keeps its class", {
  export <- function(address) rlang::abort("No.", class = "from_the_export")
  expect_error(call_engine(engine_arrow_fields, export, call = NULL), class = "from_the_export")
})

test_that("with any room left, a job of long vectors is refused or done", {
  skip_on_cran()
  skip_unless_linux()
  skip_if_not(nzchar(Sys.which("prlimit")), "prlimit is not installed")
  output <- run_in_new_process(env = c(OPENBLAS_NUM_THREADS = "1"), {
    data <- data.frame(a = runif(3e6), b = runif(3e6), y = runif(3e6))
    # Whatever a fit or an error loads must be loaded before room is short.
    pca_regress(y ~ ., data[1:50, ], 1)
    try(pca_regress(y ~ ., data, 0), silent = TRUE)
    # Each limit is set in a child, since lifting it again takes memory too.
    with_room <- function(room) {
      size <- grep("VmSize", readLines("/proc/self/status"), value = TRUE)
      limit <- 1024 * as.numeric(gsub("\\D", "", size)) + 1e6 * room
      system(sprintf("prlimit --pid %d --as=%.0f:", Sys.getpid(), limit))
      tryCatch(class(pca_regress(y ~ ., data, 2))[1], error = function(e) class(e)[1])
    }
    for (room in c(5, 45, 90, 135, 180, 270, 360, 2000)) {
      writeLines(c(parallel::mccollect(parallel::mcparallel(with_room(room)))[[1]], "died")[1])
    }
  })
  expect_identical(unique(output), c("ferropca_memory", "ferropca_regress"))
})

test_that("the default number of threads obeys OpenMP's variables", {
  skip_on_cran()
  skip_unless_linux()
  skip_if(length(parallel::mcaffinity()) < 2, "There is one core")
  x <- random_matrix(5000, 60)
  threads <- function(..., option = NULL) {
    withr::local_envvar(
      OMP_THREAD_LIMIT = NA,
      OMP_NUM_THREADS = NA,
      `_R_CHECK_LIMIT_CORES_` = "true"
    )
    withr::local_envvar(...)
    withr::local_options(ferropca.threads = option)
    count <- function() {
      pca_fit(x)
      length(dir("/proc/self/task")) - 1L
    }
    parallel::mccollect(parallel::mcparallel(count()))[[1]]
  }
  expect_identical(threads(OMP_THREAD_LIMIT = "1"), 1L)
  expect_identical(threads(OMP_NUM_THREADS = "1,4", OMP_THREAD_LIMIT = "2"), 1L)
  expect_identical(
    threads(OMP_NUM_THREADS = "0", OMP_THREAD_LIMIT = "many"),
    threads(OMP_NUM_THREADS = NA)
  )
  expect_identical(threads(OMP_NUM_THREADS = "1", option = 2), 2L)
})

test_that("FERROPCA_SIMD caps the instruction set, and an unknown value is an error", {
  output <- run_in_new_process(env = c(FERROPCA_SIMD = "avx%s"), {
    writeLines(tryCatch(class(pca_fit(USArrests)), ferropca_error = conditionMessage))
    Sys.setenv(FERROPCA_SIMD = "baseline")
    writeLines(c(format(pca_fit(USArrests, scale = TRUE)$sdev[1]), ferropca:::instruction_set()))
  })
  expect_identical(output[1], "The environment variable `FERROPCA_SIMD` can't be \"avx%s\".")
  expect_match(output[2], 'Set it to "baseline", "avx2" or "avx512"')
  expect_identical(output[-(1:2)], c("1.574878", "baseline"))
})

test_that("the engine is only called through call_engine(), which raises its failures", {
  functions <- Filter(is.function, as.list(asNamespace("ferropca")))
  routines <- names(Filter(function(f) rlang::is_call(body(f), ".Call"), functions))
  direct <- paste0("\\b(", paste(routines, collapse = "|"), ")\\(")
  expect_gt(length(routines), 20)
  expect_length(Filter(function(f) any(grepl(direct, deparse(f), perl = TRUE)), functions), 0)
})
