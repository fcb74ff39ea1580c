# Where held-out populations of hapmap3 land, as a share of where the fitted ones lie.
# FERROPCA_DATA names a folder with hapmap3.bed, .bim and .fam, and hapmap3_populations.csv.

library(ferropca)

stem <- file.path(Sys.getenv("FERROPCA_DATA"), "hapmap3")
genotypes <- pca_bed(stem)
sheet <- read.csv(paste0(stem, "_populations.csv"))

centres <- function(scores) {
  population <- sheet$population[match(rownames(scores), sheet$sample)]
  rowsum(scores, population) / c(table(population))
}

# The slope of the new rows' centres on the fitted rows', for each component.
reach <- function(seed) {
  set.seed(seed)
  half <- sample(nrow(genotypes), nrow(genotypes) %/% 2)
  fit <- pca_fit(genotypes[half, ], 10, scale = "binomial", missing = "mean")
  slope <- function(unshrink) {
    new <- centres(predict(fit, genotypes[-half, ], k = 7, unshrink = unshrink))
    fitted <- centres(fit$x[, 1:7])
    colSums(new * fitted) / colSums(fitted^2)
  }
  rbind(plain = slope(FALSE), unshrunk = slope(TRUE))
}

found <- suppressMessages(vapply(1:10, reach, matrix(0, 2, 7)))
worst <- apply(found[2, , ], 1, function(slopes) slopes[which.max(abs(slopes - 1))])
print(round(rbind(apply(found, 1:2, mean), worst), 2))
