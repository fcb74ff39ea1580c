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
    cbind(as.data.frame(shared), label = "a")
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
  skip_on_os(c("windows", "mac", "solaris"))
  skip_if_not_installed("Matrix")
  output <- run_in_new_process(before = "ulimit -v 2000000; OPENBLAS_NUM_THREADS=1", {
    for (size in list(c(2e6, 200), c(8000, 8000), c(200, 2e6))) {
      x <- Matrix::sparseMatrix(1:200, 1:200, x = 1, dims = size)
      writeLines(tryCatch(class(pca_fit(x)), error = function(error) class(error)[1]))
    }
    writeLines(format(pca_fit(USArrests, scale = TRUE)$sdev[1]))
  })
  expect_identical(output, c(rep("ferropca_memory", 3), "1.574878"))
})
