# Answers to twelve items that measure three correlated traits, of unequal strength.
trait_data <- function(n = 300, seed = 1) {
  pattern <- diag(c(0.8, 0.7, 0.75))[rep(1:3, c(6, 4, 2)), ]
  correlations <- pattern %*% (diag(0.8, 3) + 0.2) %*% t(pattern)
  diag(correlations) <- 1
  `colnames<-`(random_matrix(n, 12, seed) %*% chol(correlations), paste0("q", 1:12))
}

quiet_bootstrap <- function(..., seed = 1) {
  withr::with_seed(seed, suppressMessages(pca_bootstrap(...)))
}

# The weights of the resamples that `quiet_bootstrap()` draws.
resamples_of <- function(x, times, weights = NULL, seed = 1) {
  seed <- withr::with_seed(seed, sample.int(.Machine$integer.max, 1L))
  table <- c(matrix_table(x), list(weights = weights))
  lapply(seq_len(times), function(i) {
    call_engine(engine_resample_weights, table, seed, i, call = NULL)
  })
}

# The order of the columns of `x` that agrees best with those of `to`, by trying them all.
best_order <- function(x, to) {
  unit <- function(m) m / rep(sqrt(colSums(m^2)), each = nrow(m))
  sizes <- abs(crossprod(unit(unclass(to)), unit(unclass(x))))
  orders <- as.matrix(expand.grid(rep(list(seq_len(ncol(x))), ncol(to))))
  orders <- orders[apply(orders, 1, anyDuplicated) == 0, , drop = FALSE]
  orders[which.max(apply(orders, 1, function(order) sum(sizes[cbind(seq_along(order), order)]))), ]
}

arranged_like <- function(x, to) {
  signed_like(unclass(x)[, best_order(x, to), drop = FALSE], to)
}

# `refit` takes a resample's weights to its `loadings` and `shares`, and perhaps other `values`.
expect_intervals <- function(found, target, resamples, refit, tolerance = 1e-7) {
  replicates <- sapply(resamples, function(weights) {
    one <- refit(weights)
    order <- best_order(one$loadings, target)
    signs <- sign(colSums(one$loadings[, order, drop = FALSE] * target))
    c((one$values %||% one$loadings)[, order] * rep(signs, each = nrow(target)), one$shares[order])
  })
  expected <- apply(replicates, 1, quantile, c(0.025, 0.975), type = 6, names = FALSE)
  limits <- rbind(found$loadings[c("lower", "upper")], found$variance[c("lower", "upper")])
  testthat::expect_equal(unname(as.matrix(limits)), unname(t(expected)), tolerance = tolerance)
}
