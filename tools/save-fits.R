# Saves one fit of each kind, with what it answers, as this version's fixture. Run it once for
# each release: tests/testthat/test-saved-fits.R opens the fixtures of every version.

library(ferropca)
source("tests/testthat/helper-saved.R")
set.seed(1)
flowers <- iris[seq(1, 150, by = 5), ]
gaps <- replace(flowers[1:4], cbind(c(3, 8, 20), c(1, 2, 4)), NA)
noise <- matrix(rnorm(70 * 64), 70)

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
  moments = entry(pca_moments(flowers), flowers)
))
answers <- lapply(saved, function(entry) saved_answers(entry$fit, entry$rows))
file <- paste0(packageVersion("ferropca"), ".rds")
stopifnot("This version has its fixture." = !file.exists(file.path("tests/testthat/saved", file)))
saveRDS(saved, file.path("tests/testthat/saved", file), compress = "xz")
saveRDS(answers, file.path("tests/testthat/saved/answers", file), compress = "xz")
