# Saves one fit of each kind, with what it answers, as this version's fixture. Run it once for
# each release: tests/testthat/test-saved-fits.R opens the fixtures of every version.

library(ferropca)
source("tests/testthat/helper-saved.R")
source("tests/testthat/helper-genotypes.R")
set.seed(1)
flowers <- iris[seq(1, 150, by = 5), ]
gaps <- replace(flowers[1:4], cbind(c(3, 8, 20), c(1, 2, 4)), NA)
noise <- matrix(rnorm(70 * 64), 70)
genes <- t(noise[1:12, 1:20])
dimnames(genes) <- list(paste0("gene", 1:20), paste0("sample", 1:12))
cars <- transform(mtcars[c("mpg", "wt", "hp", "cyl", "am")], cyl = factor(cyl), am = factor(am))
genotypes <- as_bed(simulate_genotypes(12, 30, gaps = 0.02))

entry <- function(fit, rows) {
  list(fit = fit, rows = rows)
}

saved <- suppressMessages(list(
  full = entry(pca_fit(flowers, scale = TRUE), flowers),
  formula = entry(pca_fit(~ log(Sepal.Length) + poly(Petal.Width, 2), flowers, k = 2), flowers),
  top_k = entry(
    withr::with_options(list(ferropca.solver = "krylov"), pca_fit(noise, 2)),
    noise[1:2, ]
  ),
  weighted = entry(pca_fit(gaps, 2, weights = 1:30, missing = "omit"), gaps),
  mean = entry(pca_fit(gaps, 2, missing = "mean"), gaps),
  nipals = entry(pca_fit(gaps, 2, missing = "nipals"), gaps),
  em = entry(pca_fit(gaps, 2, missing = "em"), gaps),
  robust = entry(pca_fit(flowers, 2, robust = TRUE), flowers),
  covariance = entry(pca_cov(cov.wt(flowers[1:4])), flowers),
  rotation = entry(pca_rotate(pca_fit(flowers), 2), flowers),
  regression = entry(pca_regress(Sepal.Length ~ . - Species, flowers, k = 2), flowers),
  lda = entry(pca_classify(Species ~ ., flowers, k = 2), flowers),
  simca = entry(pca_classify(Species ~ ., flowers, k = 1, method = "simca"), flowers),
  moments = entry(pca_moments(flowers), flowers),
  selected = entry(pca_fit(cars, 2, select = 1:3, supplementary = "cyl", scale = TRUE), cars),
  turned = entry(pca_fit(genes, 2, variables = "rows", top = 15), genes),
  genotypes = entry(fit_genotypes(genotypes), genotypes),
  mixed = entry(pca_fit(cars, 2, categorical = "include"), cars),
  categories = entry(pca_fit(cars[c("cyl", "am")], 2, categorical = "include"), cars),
  oblimin = entry(
    pca_rotate(pca_fit(flowers, scale = TRUE), 2, method = "oblimin", names = c("size", "width")),
    flowers
  ),
  coded_regression = entry(pca_regress(mpg ~ wt + hp + cyl, cars, k = 2, scale = TRUE), cars),
  incomplete_regression = entry(pca_regress(Petal.Length ~ ., gaps, k = 2, missing = "em"), gaps),
  qda = entry(pca_classify(Species ~ ., flowers, k = 2, method = "qda"), flowers)
))
answers <- lapply(saved, function(entry) saved_answers(entry$fit, entry$rows))
file <- paste0(packageVersion("ferropca"), ".rds")
stopifnot("This version has its fixture." = !file.exists(file.path("tests/testthat/saved", file)))
saveRDS(saved, file.path("tests/testthat/saved", file), compress = "xz")
saveRDS(answers, file.path("tests/testthat/saved/answers", file), compress = "xz")
