# How often the 95% intervals of pca_bootstrap() hold the true value, by simulation.
#
#   Rscript bench/coverage.R [samples] [pattern]
#
# The population has twelve items that measure three traits, which correlate at 0.2. Its components
# have variances of 4.4, 2.3 and 1.4, and then 0.5. Likert answers are the same items cut into five
# skewed levels. Unrotated fits are quick, and get five times the samples. Standard errors are in
# brackets. Exits with an error if a coverage is over two of them outside 92 to 97%.

library(ferropca)
options(ferropca.progress = FALSE)
arguments <- commandArgs(trailingOnly = TRUE)
samples <- as.integer(c(arguments, 100)[1])
pattern <- c(arguments[-1], "")[1]
rows <- 300
times <- 199

weights <- diag(c(0.8, 0.7, 0.75))[rep(1:3, c(6, 4, 2)), ]
normal <- weights %*% (diag(0.8, 3) + 0.2) %*% t(weights)
diag(normal) <- 1
cuts <- qnorm(c(0.05, 0.15, 0.35, 0.7))

# The covariance of two cut items, whose uncut values have the correlation `r`.
likert_covariance <- function(r) {
  passed <- function(z) vapply(z, function(z) sum(pnorm((r * z - cuts) / sqrt(1 - r^2))), 0)
  above <- function(cut) integrate(function(z) passed(z) * dnorm(z), cut, Inf)$value
  sum(vapply(cuts, above, 0)) - sum(pnorm(-cuts))^2
}
shares <- diff(c(0, pnorm(cuts), 1))
likert <- normal
likert[normal < 1] <- vapply(normal[normal < 1], likert_covariance, 0) /
  (sum(shares * (1:5)^2) - sum(shares * 1:5)^2)

draw_normal <- function() matrix(rnorm(rows * 12), rows) %*% chol(normal)
populations <- list(
  normal = list(correlations = normal, draw = draw_normal),
  Likert = list(
    correlations = likert,
    draw = function() matrix(findInterval(draw_normal(), cuts) + 1, rows)
  )
)

rotated <- function(method) list(finish = function(fit) pca_rotate(fit, method = method))
analyses <- list(
  "unrotated" = list(finish = identity),
  "unrotated, correlations" = list(finish = identity, type = "correlation"),
  "varimax" = rotated("varimax"),
  "quartimax" = rotated("quartimax"),
  "promax" = rotated("promax"),
  "oblimin" = rotated("oblimin")
)

# How many of one sample's intervals hold the truth: for its loadings, and for its shares.
covered <- function(population, analysis, truth) {
  x <- population$draw()
  fit <- pca_align(analysis$finish(pca_fit(x, 3, scale = TRUE)), truth)
  type <- c(analysis$type, "loading")[1]
  found <- suppressMessages(pca_bootstrap(fit, x, times = times, type = type))
  holds <- function(limits, value) mean(limits$lower <= value & value <= limits$upper)
  c(
    holds(found$loadings, pca_variables(truth)[[type]]),
    holds(found$variance, pca_variance(truth)$proportion)
  )
}

cat("| Data | Analysis | Loadings | Shares of variance |\n|---|---|--:|--:|\n")
outside <- 0
for (data in names(populations)) {
  for (name in names(analyses)[grepl(pattern, paste0(data, "/", names(analyses)))]) {
    set.seed(1)
    truth <- analyses[[name]]$finish(pca_cov(populations[[data]]$correlations, 3))
    count <- samples * if (startsWith(name, "unrotated")) 5 else 1
    hits <- 100 * replicate(count, covered(populations[[data]], analyses[[name]], truth))
    errors <- apply(hits, 1, sd) / sqrt(count)
    cells <- sprintf("%.1f (%.1f)", rowMeans(hits), errors)
    cat("|", paste(c(data, name, cells), collapse = " | "), "|\n")
    outside <- outside + sum(abs(rowMeans(hits) - 94.5) > 2.5 + 2 * errors)
  }
}
if (outside > 0) {
  stop(outside, " coverages are outside 92 to 97%.", call. = FALSE)
}
