test_that("every function and method that users call turns R's lack of memory into our error", {
  path <- getNamespaceInfo("ferropca", "path")
  methods <- parseNamespaceFile(basename(path), dirname(path))$S3methods
  shared <- methods[, 3]
  methods <- ifelse(is.na(shared), paste(methods[, 1], methods[, 2], sep = "."), shared)
  names <- c(getNamespaceExports("ferropca"), methods)
  is_covered <- function(verb) {
    !is.function(verb) || is_guarded(verb) || "UseMethod" %in% all.names(body(verb))
  }
  expect_length(Filter(Negate(is_covered), mget(names, asNamespace("ferropca"))), 0)
})

test_that("R's own failure to allocate names the verb, in any language", {
  skip_if(.Machine$sizeof.pointer < 8)
  withr::defer(bindtextdomain(NULL))
  for (language in c("en", "de", "ja")) {
    withr::local_envvar(LANGUAGE = language)
    bindtextdomain(NULL)
    error <- expect_error(pca_variance(numeric(2^51)), class = "ferropca_memory")
    expect_s3_class(error, "ferropca_error")
    expect_identical(error$call[[1]], quote(pca_variance))
  }
  expect_error(pca_variance(stop("cannot allocate the blame")), class = "simpleError")
})

test_that("R's limit on its vectors is a memory error, in the engine too", {
  skip_on_cran()
  output <- run_in_new_process({
    x <- matrix(1:2e7, ncol = 10) + 0L
    invisible(mem.maxVSize(gc()[2, 4] + 1))
    writeLines(tryCatch(class(pca_fit(x)), error = function(error) class(error)[1]))
    writeLines(format(pca_fit(USArrests, scale = TRUE)$sdev[1]))
  })
  expect_identical(output, c("ferropca_memory", "1.574878"))
})

test_that("a fallback is for the code's own errors, and not for limits", {
  fallback <- function(error) "fell back"
  expect_identical(try_or(stop("singular"), fallback), "fell back")
  skip_if(.Machine$sizeof.pointer < 8)
  expect_error(try_or(numeric(2^51), fallback))
  expect_error(try_or(pca_variance(numeric(2^51)), fallback), class = "ferropca_memory")
  timed_out <- simpleError(gettext("reached elapsed time limit", domain = "R"))
  expect_error(try_or(rlang::abort("Wrapped.", parent = timed_out), fallback), "Wrapped")
})

test_that("a lack of memory in a fold keeps its class", {
  local_mocked_bindings(
    fold_scores = function(...) abort_ferropca("No room.", class = "ferropca_memory")
  )
  expect_error(
    pca_regress(Temp ~ ., airquality, missing = "mean", folds = 3),
    "without the fold",
    class = "ferropca_memory",
    inherit = FALSE
  )
})
