# Seeded inputs, and expectations that state the package's promises.

random_matrix <- function(n = 200, p = 30, seed = 1) {
  withr::with_seed(seed, matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("v", seq_len(p)))))
}

# A centred n x p matrix whose singular values are `d`, and zero beyond them.
with_values <- function(d, n = 300, p = length(d), seed = 1) {
  withr::with_seed(seed, {
    u <- qr.Q(qr(cbind(1, matrix(rnorm(n * length(d)), n))))[, -1, drop = FALSE]
    u %*% (d * t(qr.Q(qr(matrix(rnorm(p * length(d)), p)))))
  })
}

# The standard deviations of the data as stored. Centring twice removes the mean's rounding error.
true_sdev <- function(x, center = TRUE, scale = FALSE) {
  for (pass in seq_len(2 * center)) {
    x <- x - rep(colMeans(x), each = nrow(x))
  }
  divisor <- max(1, nrow(x) - 1)
  if (scale) {
    x <- x / rep(apply(abs(x), 2, max), each = nrow(x))
    x <- x / rep(sqrt(colSums(x^2) / divisor), each = nrow(x))
  }
  svd(x, 0, 0)$d / sqrt(divisor)
}

expect_promised_sdev <- function(sdev, truth, top_k = FALSE) {
  allowed <- if (top_k) 1e-8 * truth + 1e-12 * truth[1] else 1e-10 * truth + 1e-13 * truth[1]
  testthat::expect_lte(max(abs(sdev - truth) / pmax(allowed, 1e-320)), 1)
}

expect_orthonormal <- function(loadings) {
  testthat::expect_lte(max(abs(crossprod(unclass(loadings)) - diag(ncol(loadings)))), 1e-12)
}

# `x` with the signs of its columns matched to those of `to`.
signed_like <- function(x, to) {
  x[] <- unclass(x) *
    rep(ifelse(colSums(unclass(x) * unclass(to), na.rm = TRUE) < 0, -1, 1), each = nrow(x))
  x
}

expect_ferropca_error <- function(code, regexp = NULL, ...) {
  # A wide console keeps cli from breaking a message in the middle of what is looked for.
  withr::local_options(cli.condition_width = Inf)
  testthat::expect_error(code, regexp, class = "ferropca_error", ...)
}

# Runs R code in a new process that has the package attached, and returns what it prints. Only
# a limit on the address space, in kilobytes, needs a shell.
run_in_new_process <- function(code, env = NULL, address_space = NULL) {
  script <- withr::local_tempfile(fileext = ".R")
  writeLines(c("library(ferropca)", deparse(substitute(code))), script)
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  withr::local_envvar(c(R_LIBS = libraries, R_TESTS = "", env))
  command <- c(file.path(R.home("bin"), "Rscript"), "--vanilla", script)
  if (!is.null(address_space)) {
    skip_unless_linux()
    command <- c("sh", "-c", sprintf('ulimit -v %.0f && exec "$@"', address_space), "sh", command)
  }
  system2(command[1], shQuote(command[-1]), stdout = TRUE, stderr = TRUE, timeout = 300)
}

skip_unless_linux <- function() {
  testthat::skip_if_not(Sys.info()[["sysname"]] == "Linux", "Linux only")
}
