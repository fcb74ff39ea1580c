# Inputs for the tests of the verbs that read a fit.

# Three years of one measurement on 13 trees.
tree_years <- function() {
  cbind(
    y03 = c(31.3, 34.8, 54.5, 13.5, 40.25, 47.3, 47, 51.4, 28.8, 32.3, 45.5, 33.3, 35),
    y04 = c(32, 43.8, 27.4, 37.9, 21.9, 30.3, 32.5, 30.9, 18.8, 9.4, 17.4, 21.8, 22.5),
    y05 = c(30.4, 25.8, 25, 37.4, 25.6, 26.1, 20.4, 42.3, 12, 5.9, 10, 15.4, 19)
  )
}

# A function that draws rows of `rank` strong factors plus unit noise, from R's random state. Each
# variable belongs mostly to one factor.
factor_model <- function(p, rank = 3) {
  loadings <- matrix(rnorm(rank * p, sd = 0.3), rank)
  loadings[cbind(rep_len(seq_len(rank), p), seq_len(p))] <- sample(c(-2, 2), p, replace = TRUE)
  function(n) matrix(rnorm(n * rank), n) %*% loadings + rnorm(n * p)
}

# The same two components of scaled data, from every kind of fit that has scores.
equivalent_fits <- function(x) {
  list(
    all = pca_fit(x, scale = TRUE),
    trimmed = pca_fit(x, 2, scale = TRUE),
    weighted = pca_fit(x, 2, scale = TRUE, weights = rep(3, nrow(x))),
    prcomp = prcomp(x, scale. = TRUE)
  )
}
