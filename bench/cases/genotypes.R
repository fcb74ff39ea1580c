# From a PLINK file to scores, against plink2 and bigsnpr. Reading the file is timed too.

# Populations of equal size whose frequencies have drifted apart by 1%, with 0.2% of calls missing.
# For speed, runs of whole bytes are cut from a pool for each frequency, so a population's size must
# be a multiple of four.
write_populations <- function(n, p, populations, stem = tempfile()) {
  bed <- file(paste0(stem, ".bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(0x6c, 0x1b, 1)), bed)
  draw <- function(f) {
    two <- c(tcrossprod(c(f^2, 0.002, 2 * f * (1 - f), (1 - f)^2)))
    as.raw(sample.int(256L, 2e5, TRUE, tcrossprod(two)) - 1L)
  }
  pools <- unlist(lapply((1:200 - 0.5) / 200, draw))
  run <- n / populations / 4
  for (f in runif(p, 0.05, 0.5)) {
    pool <- floor(199.99 * rbeta(populations, 99 * f, 99 * (1 - f)))
    starts <- 2e5 * pool + sample.int(2e5 - run, populations, TRUE)
    writeBin(pools[sequence(rep(run, populations), starts)], bed)
  }
  writeLines(sprintf("f s%d 0 0 0 -9", seq_len(n)), paste0(stem, ".fam"))
  writeLines(sprintf("1 rs%d 0 %d A G", seq_len(p), seq_len(p)), paste0(stem, ".bim"))
  stem
}

# Each of these gives the singular `values` of the standardised genotypes, and their left `vectors`.
fit_bed <- function(k) {
  function(stem) {
    fit <- suppressMessages(pca_fit(pca_bed(stem), k, scale = "binomial", missing = "mean"))
    values <- fit$sdev[seq_len(k)] * sqrt(nrow(fit$x) - 1)
    list(values = values, vectors = sweep(fit$x, 2, values, "/"))
  }
}

plink2 <- function(k, mode) {
  function(stem) {
    out <- tempfile()
    arguments <- c("--bfile", shQuote(stem), "--pca", k, mode, "--seed 1 --out", shQuote(out))
    seconds <- system.time(status <- system2("plink2", arguments, stdout = FALSE))[["elapsed"]]
    stopifnot(status == 0L)
    variants <- length(readLines(paste0(stem, ".bim")))
    found <- list(
      values = sqrt(scan(paste0(out, ".eigenval"), quiet = TRUE) * variants),
      vectors = as.matrix(read.table(paste0(out, ".eigenvec"))[-(1:2)])
    )
    structure(found, seconds = seconds)
  }
}

bigsnpr <- function(k) {
  function(stem) {
    bed <- bigsnpr::bed(paste0(stem, ".bed"))
    # It starts one process more than `ncores`, and by default refuses to, or to run beside BLAS.
    cores <- parallel::detectCores()
    withr::local_options(bigstatsr.ncores.max = cores + 1, bigstatsr.check.parallel.blas = FALSE)
    found <- bigsnpr::bed_randomSVD(bed, k = k, ncores = cores)
    list(values = found$d, vectors = found$u)
  }
}

# Over the first `k` components: the values, and the entries of the vectors up to sign.
genotype_difference <- function(k) {
  function(ours, peer) {
    vectors <- function(found) abs(found$vectors[, seq_len(k)])
    max(
      relative_difference(ours$values[seq_len(k)], peer$values[seq_len(k)]),
      relative_difference(vectors(ours), vectors(peer))
    )
  }
}

no_plink2 <- if (!nzchar(Sys.which("plink2"))) "plink2"
study <- function() write_populations(5000, 50000, 10)
title <- "5000 x 50000, 10 populations, k = 20"

bench_case(
  paste0(title, ", plink2"),
  study,
  fit_bed(20),
  list("plink2 --pca" = plink2(20, "meanimpute")),
  genotype_difference(20),
  within = 1e-4,
  needs = no_plink2
)

# These two stop early, so only the nine components of the populations can agree.
bench_case(
  paste0(title, ", plink2 approx"),
  study,
  fit_bed(20),
  list("plink2 --pca approx" = plink2(20, "approx")),
  genotype_difference(9),
  within = 1e-4,
  needs = no_plink2
)

bench_case(
  paste0(title, ", bigsnpr"),
  study,
  fit_bed(20),
  list(bed_randomSVD = bigsnpr(20)),
  genotype_difference(9),
  within = 1e-4,
  needs = "bigsnpr"
)

# The two files hold different people, so what is checked is that both fits find the populations:
# the difference is the larger share of the vectors' variance that lies within them.
within_populations <- function(found, populations = 25) {
  size <- nrow(found$vectors) / populations
  1 -
    sum(rowsum(found$vectors, rep(seq_len(populations), each = size))^2) /
      size /
      sum(found$vectors^2)
}
bench_case(
  "50000 x 100000 (1192 MB), 25 populations, k = 20, against a tenth of the rows",
  function() lapply(c(50000, 5000), write_populations, 1e5, 25),
  function(stems) fit_bed(20)(stems[[1]]),
  list("our fit of a tenth" = function(stems) fit_bed(20)(stems[[2]])),
  function(ours, tenth) max(within_populations(ours), within_populations(tenth)),
  within = 0.05
)

# The folder that holds flashpca's hapmap3.bed, .bim and .fam.
hapmap3 <- file.path(Sys.getenv("FERROPCA_DATA"), "hapmap3")
if (file.exists(paste0(hapmap3, ".bed"))) {
  bench_case(
    "hapmap3, 957 x 14079, k = 10",
    function() hapmap3,
    fit_bed(10),
    list("plink2 --pca" = plink2(10, "meanimpute")),
    genotype_difference(10),
    within = 1e-4,
    needs = no_plink2
  )
}
