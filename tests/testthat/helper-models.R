# Inputs for the models, and brute-force refits made with stats alone.

class_frame <- function(n = 60, p = 5, classes = 3, shift = 1, seed = 1) {
  class <- factor(make.unique(rep_len(letters, classes))[rep_len(c(1L, seq_len(classes)), n)])
  x <- random_matrix(n, p, seed) +
    shift * random_matrix(classes, p, seed + 1)[class, , drop = FALSE]
  data.frame(x, class)
}

regression_frame <- function(x, seed = 2) {
  noise <- random_matrix(nrow(x), 1, seed)[, 1]
  data.frame(x, y = drop(scale(x[, 1:2]) %*% c(2, -1)) + noise)
}

# Calls `predict_fold(training scores, held-out scores, is the row held out)` for each fold.
refit_folds <- function(x, folds, k, center, scale, predict_fold) {
  x <- as.matrix(x)
  parts <- lapply(split(seq_len(nrow(x)), folds), function(rows) {
    out <- seq_len(nrow(x)) %in% rows
    if (!is.null(k)) {
      if (isTRUE(scale)) {
        x <- x[, apply(x[!out, ], 2, stats::sd) > 0]
      } else if (identical(scale, "pareto")) {
        scale <- sqrt(apply(x[!out, ], 2, stats::sd))
      }
      x <- predict(stats::prcomp(x[!out, ], center = center, scale. = scale, rank. = k), x)
    }
    predict_fold(x[!out, , drop = FALSE], x[out, , drop = FALSE], out)
  })
  unname(do.call(rbind, parts)[order(order(folds)), , drop = FALSE])
}

# The posteriors, and then the distances.
normal_verdicts <- function(x, class, new, method, prior = NULL) {
  groups <- split.data.frame(x, class)
  scatters <- lapply(groups, function(rows) crossprod(scale(rows, scale = FALSE)))
  pooled <- Reduce(`+`, scatters) / (nrow(x) - length(groups))
  covariances <- lapply(groups, function(rows) if (method == "lda") pooled else stats::cov(rows))
  square <- function(rows, cov) stats::mahalanobis(new, colMeans(rows), cov, tol = 1e-40)
  squares <- matrix(mapply(square, groups, covariances), nrow(new))
  peaks <- log(prior %||% c(table(class))) - vapply(covariances, \(s) determinant(s)$modulus, 0) / 2
  logs <- rep(peaks, each = nrow(new)) - squares / 2
  density <- exp(logs - apply(logs, 1, max))
  unname(cbind(density / rowSums(density), sqrt(squares)))
}

expect_refit_classes <- function(data, folds, method, k = NULL, scale = FALSE, prior = NULL) {
  model <- pca_classify(class ~ ., data, k, method = method, scale = scale, prior = prior)
  found <- pca_validate(model, data, folds)
  judge <- function(x, new, out) normal_verdicts(x, data$class[!out], new, method, prior)
  expected <- refit_folds(data[names(data) != "class"], found$folds, k, TRUE, scale, judge)
  actual <- unname(cbind(found$posterior, found$distance))
  testthat::expect_lt(max(abs(actual - expected) / pmax(abs(expected), 1)), 1e-8)
}

expect_refit_regression <- function(data, folds, k, center = TRUE, scale = FALSE) {
  found <- pca_validate(pca_regress(y ~ ., data, k, center = center, scale = scale), data, folds)
  judge <- function(x, new, out) {
    one <- function(j) {
      fit <- stats::lm.fit(cbind(1, x[, 1:j]), data$y[!out])
      cbind(1, new[, 1:j, drop = FALSE]) %*% fit$coefficients
    }
    do.call(cbind, lapply(seq_len(k), one))
  }
  expected <- refit_folds(data[names(data) != "y"], found$folds, k, center, scale, judge)
  testthat::expect_equal(unname(found$predicted_by_k[, 1, ]), expected, tolerance = 1e-8)
  testthat::expect_equal(unname(found$error), sqrt(colMeans((expected - data$y)^2)))
}
