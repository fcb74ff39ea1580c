# How well EM recovers complete data, and how often clean rows are flagged when values are missing.
#   Rscript bench/missing-values.R [planted|real|flags|ancestry]
# FERROPCA_DATA names a folder with the public files that docs/accuracy.md lists.

suppressMessages(library(ferropca))
options(ferropca.progress = FALSE, width = 120)
set.seed(2027)
part <- c(commandArgs(TRUE), "")[1]
folder <- Sys.getenv("FERROPCA_DATA")
noise <- function(n, p) matrix(rnorm(n * p), n)
hide <- function(x, share) replace(x, runif(length(x)) < share, NA)
quietly <- function(code) suppressWarnings(suppressMessages(code))
show <- function(rows) print(do.call(rbind, rows), digits = 3, row.names = FALSE)

read_genotypes <- function() {
  unname(as.matrix(pca_bed(file.path(folder, "hapmap3.bed"))))
}

read_populations <- function() read.csv(file.path(folder, "hapmap3_populations.csv"))$population

real_tables <- function() {
  tables <- list(
    state.x77 = list(x = state.x77, k = 3, scale = TRUE),
    bfi = list(x = as.matrix(psych::bfi[1:25]), k = 5, scale = TRUE)
  )
  if (!nzchar(folder)) {
    return(tables)
  }
  gastric <- readxl::read_excel(file.path(folder, "GastricCancer_NMR.xlsx"))
  gastric <- log(as.matrix(gastric[grep("^M[0-9]", names(gastric))]))
  peach <- as.matrix(read.csv(file.path(folder, "peach_spectra_brix.csv"))[-1])
  c(
    tables,
    list(
      gastric = list(x = replace(gastric, !is.finite(gastric), NA), k = 4, scale = TRUE),
      peach = list(x = peach, k = 3, scale = FALSE),
      hapmap3 = list(x = read_genotypes()[, seq(1, 14079, 7)], k = 3, scale = FALSE)
    )
  )
}

# The worst ratio of `sdev` to the complete data's, and the error of the filled cells: as a share of
# that of column means or, given the `best` filling, as the share of the way from those to it.
recovery <- function(complete, share, k, scale = FALSE, best = NULL) {
  x <- hide(complete, share)
  hidden <- is.na(x) & !is.na(complete) & rowSums(!is.na(x)) > 0
  unit <- if (scale) rep(apply(complete, 2, sd, na.rm = TRUE), each = nrow(x)) else 1
  error <- function(filled) sqrt(mean(((filled - complete) / unit)[hidden]^2))
  sdev <- function(x) quietly(pca_fit(x, k, scale = scale, missing = "em"))$sdev[seq_len(k)]
  ratios <- sdev(x) / sdev(complete)
  ours <- error(quietly(pca_impute(x, k, scale = scale)))
  means <- error(rep(colMeans(x, na.rm = TRUE), each = nrow(x)))
  c(
    sdev = ratios[which.max(abs(ratios - 1))],
    filled = if (is.null(best)) ours / means else (means - ours) / (means - error(best(x)))
  )
}

if (grepl(part, "planted")) {
  shapes <- list(c(5000, 100, 1), c(5000, 100, 0.1), c(500, 1000, 1), c(5000, 10, 1), c(300, 40, 1))
  show(lapply(shapes, function(shape) {
    loadings <- noise(3, shape[2])
    complete <- noise(shape[1], 3) %*% loadings + shape[3] * noise(shape[1], shape[2])
    best <- function(x) {
      t(apply(x, 1, function(row) {
        seen <- loadings[, !is.na(row), drop = FALSE]
        factors <- solve(tcrossprod(seen) + diag(shape[3]^2, 3), seen %*% row[!is.na(row)])
        crossprod(loadings, factors)
      }))
    }
    # Each pair of lines on the short side must be seen together more than twice.
    shares <- Filter(
      function(share) (1 - share)^2 * max(shape[1:2]) > 2,
      c(0.1, 0.5, 0.8, 0.9, 0.95)
    )
    found <- t(vapply(shares, function(share) recovery(complete, share, 3, best = best), c(0, 0)))
    data.frame(table = sprintf("%d x %d, noise %g", shape[1], shape[2], shape[3]), shares, found)
  }))
}

if (grepl(part, "real")) {
  tables <- real_tables()
  show(lapply(names(tables), function(name) {
    table <- tables[[name]]
    repeats <- if (length(table$x) < 5e4) 9 else 1
    found <- t(sapply(c(0.1, 0.3, 0.5, 0.7), function(share) {
      apply(replicate(repeats, recovery(table$x, share, table$k, table$scale)), 1, median)
    }))
    data.frame(table = name, share = c(0.1, 0.3, 0.5, 0.7), found)
  }))
}

# Percentages flagged: of the fitted rows, and of held-out ones as they are and with more hidden.
flag_rates <- function(name, draw, k, scale, share, repeats) {
  rates <- function(method) {
    each <- replicate(repeats, {
      x <- draw()
      fitted <- sample(nrow(x), 0.75 * nrow(x))
      # Only a few rows may be incomplete if the rest are to be omitted.
      own <- hide(x[fitted, ], if (method == "omit") 0.2 / ncol(x) else share)
      fit <- quietly(pca_fit(own, k, scale = scale, missing = method))
      sets <- list(own = NULL, new = x[-fitted, ], incomplete = hide(x[-fitted, ], 0.3))
      sapply(sets, function(rows) mean(pca_outliers(fit, newdata = rows)$outlier, na.rm = TRUE))
    })
    data.frame(table = name, share, method, t(round(100 * rowMeans(each), 1)))
  }
  methods <- c(
    if (share == 0.1 && mean(complete.cases(draw())) > 0.5) "omit",
    "mean",
    "nipals",
    "em"
  )
  do.call(rbind, lapply(methods, rates))
}

if (grepl(part, "flags")) {
  planted <- function(n, p) {
    list(draw = function() noise(n, 3) %*% noise(3, p) * 1.5 + noise(n, p), k = 3, scale = FALSE)
  }
  tables <- c(
    list(
      `600 x 10` = planted(600, 10),
      `270 x 24` = planted(270, 24),
      `80 x 500` = planted(80, 500)
    ),
    real_tables()
  )
  show(lapply(names(tables), function(name) {
    table <- tables[[name]]
    draw <- table$draw %||% function() table$x
    repeats <- if (length(draw()) < 5e4) 20 else 2
    rbind(
      flag_rates(name, draw, table$k, table$scale, 0.1, repeats),
      flag_rates(name, draw, table$k, table$scale, 0.3, repeats)
    )
  }))
}

if (grepl(part, "ancestry") && nzchar(folder)) {
  genotypes <- read_genotypes()
  populations <- read_populations()
  european <- which(populations %in% c("CEU", "TSI"))
  held_out <- sample(european, 40)
  show(lapply(c("mean", "nipals", "em"), function(method) {
    fit <- quietly(pca_fit(genotypes[setdiff(european, held_out), ], 2, missing = method))
    flagged <- function(share, rows) {
      100 * mean(pca_outliers(fit, newdata = hide(genotypes[rows, ], share))$outlier)
    }
    share <- c(0, 0.1, 0.3, 0.6)
    gih <- sapply(share, flagged, populations == "GIH")
    data.frame(method, share, gih, european = sapply(share, flagged, held_out))
  }))
}
