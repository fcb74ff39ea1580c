# Gaps, weights and outliers, against nipals, pcaMethods and rrcov at their defaults.

# pcaMethods is not on CRAN or conda-forge, so it runs in the system's R if only that has it.
other_r <- function(...) {
  clean <- c("-i", "PATH=/usr/bin:/bin", paste0("HOME=", shQuote(Sys.getenv("HOME"))))
  system2("env", c(clean, "Rscript", ...), stdout = FALSE, stderr = FALSE) == 0L
}

has_pca_methods_here <- nzchar(system.file(package = "pcaMethods"))
has_pca_methods <- has_pca_methods_here ||
  file.exists("/usr/bin/Rscript") && other_r("-e", shQuote("loadNamespace('pcaMethods')"))
needs_pca_methods <- if (!has_pca_methods) "pcaMethods"

run_pca_methods <- function(x, method, k) {
  loadNamespace("pcaMethods")
  set.seed(1)
  started <- Sys.time()
  fit <- pcaMethods::pca(x, method = method, nPcs = k, verbose = FALSE)
  structure(
    list(rotation = fit@loadings, filled = fit@completeObs),
    seconds = as.double(Sys.time() - started, units = "secs")
  )
}
environment(run_pca_methods) <- globalenv()

pca_methods <- function(method, k) {
  force(method)
  function(input) {
    if (has_pca_methods_here) {
      return(run_pca_methods(input$x, method, k))
    }
    file <- tempfile(fileext = ".rds")
    on.exit(unlink(file))
    saveRDS(list(run_pca_methods, input$x, method, k), file, compress = FALSE)
    code <- "f <- commandArgs(TRUE); j <- readRDS(f); saveRDS(do.call(j[[1]], j[-1]), f)"
    stopifnot(other_r("-e", shQuote(code), shQuote(file)))
    readRDS(file)
  }
}

gappy <- function(truth, share) {
  list(x = replace(truth, sample(length(truth), share * length(truth)), NA), truth = truth)
}

# The sine of the largest angle between two sets of loadings.
subspace_difference <- function(ours, peer) {
  basis <- qr.Q(qr(peer$rotation))
  norm(basis - ours$rotation %*% crossprod(ours$rotation, basis), "2")
}

tall_gappy <- function() gappy(low_rank(5000, 100), 0.1)
fit_nipals <- function(input) pca_fit(input$x, 5, missing = "nipals")

# The peers' default tolerances limit the agreement; the tests compare converged results.
bench_case(
  "NIPALS 5000 x 100, 10% missing, k = 5",
  tall_gappy,
  fit_nipals,
  list(nipals = function(input) {
    list(rotation = nipals::nipals(input$x, 5, scale = FALSE)$loadings)
  }),
  subspace_difference,
  within = 0.05,
  needs = "nipals"
)

bench_case(
  "NIPALS 5000 x 100, 10% missing, k = 5, against pcaMethods",
  tall_gappy,
  fit_nipals,
  list(`pcaMethods nipals` = pca_methods("nipals", 5)),
  subspace_difference,
  within = 0.05,
  needs = needs_pca_methods
)

# The difference is our root mean square error in the gaps over the best peer's, so at most one.
imputation_case <- function(name, k, data, methods) {
  peers <- stats::setNames(lapply(methods, pca_methods, k), paste("pcaMethods", methods))
  ours <- function(input) list(filled = pca_impute(input$x, k), truth = input$truth)
  error_ratio <- function(ours, peer) {
    sqrt(sum((ours$filled - ours$truth)^2) / sum((peer$filled - ours$truth)^2))
  }
  bench_case(name, data, ours, peers, error_ratio, within = 1, needs = needs_pca_methods)
}

imputation_case("EM 5000 x 100, 10% missing, k = 5 (error ratio)", 5, tall_gappy, "svdImpute")
lapply(c(5, 20, 40), function(percent) {
  imputation_case(
    sprintf("EM 300 x 40, %d%% missing, k = 5 (error ratio)", percent),
    5,
    function() gappy(low_rank(300, 40, rank = 5), percent / 100),
    c("ppca", "bpca", "svdImpute", "nipals")
  )
})

robust_case <- function(n, p, k) {
  bench_case(
    sprintf("robust %d x %d, 20%% outliers, k = %d", n, p, k),
    function() low_rank(n, p, rank = k) + 50 * (seq_len(n) <= n / 5),
    function(x) pca_fit(x, k, robust = TRUE),
    list(PcaHubert = function(x) list(rotation = rrcov::PcaHubert(x, k = k)@loadings)),
    subspace_difference,
    within = sinpi(5 / 180),
    needs = "rrcov"
  )
}

robust_case(10000, 50, 5)
robust_case(200, 5000, 5)

bench_case(
  "weighted 100000 x 100",
  function() list(x = low_rank(1e5, 100), weights = rexp(1e5)),
  function(input) pca_fit(input$x, weights = input$weights),
  list(
    `princomp on cov.wt` = function(input) {
      fit <- princomp(covmat = cov.wt(input$x, input$weights))
      list(sdev = fit$sdev, x = predict(fit, input$x))
    }
  ),
  fit_difference
)
