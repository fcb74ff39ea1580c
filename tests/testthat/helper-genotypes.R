# Simulated genotypes, and PLINK files written from them.

# Counts of an allele in populations whose frequencies have drifted apart by `drift`.
simulate_genotypes <- function(n = 61, p = 300, populations = 3, gaps = 0, drift = 0.1, seed = 1) {
  withr::with_seed(seed, {
    shared <- rep(runif(p, 0.2, 0.8), each = populations)
    size <- 1 / drift - 1
    frequencies <- matrix(rbeta(shared, size * shared, size * (1 - shared)), populations)
    calls <- rbinom(n * p, 2, frequencies[rep_len(seq_len(populations), n), ])
    calls[runif(n * p) < gaps] <- NA
    matrix(as.double(calls), n, dimnames = list(paste0("s", seq_len(n)), paste0("rs", seq_len(p))))
  })
}

# Returns the files' path without its ending. `x` counts the `first` allele.
local_plink <- function(x, first = "A", second = "G", ids = colnames(x), env = parent.frame()) {
  stem <- file.path(withr::local_tempdir(.local_envir = env), "study")
  codes <- matrix(0, 4 * ceiling(nrow(x) / 4), ncol(x))
  codes[seq_len(nrow(x)), ] <- ifelse(is.na(x), 1, c(3, 2, 0)[x + 1])
  bytes <- colSums(matrix(codes, 4) * 4^(0:3))
  writeBin(as.raw(c(0x6c, 0x1b, 1, bytes)), paste0(stem, ".bed"))
  writeLines(paste("f", rownames(x), 0, 0, rep_len(1:2, nrow(x)), -9), paste0(stem, ".fam"))
  places <- sub("rs", "", colnames(x))
  writeLines(paste(1, ids, 0, places, first, second, sep = "\t"), paste0(stem, ".bim"))
  stem
}

as_bed <- function(x, ...) {
  pca_bed(local_plink(x, ...))
}

fit_genotypes <- function(x, k = 2, ...) {
  suppressMessages(pca_fit(x, k, ..., scale = "binomial", missing = "mean"))
}
