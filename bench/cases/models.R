# Clustering, discriminants and component regression, against the usual packages.

clusters_differ <- function(ours, peer) {
  if (identical(ours$merge, peer$merge)) relative_difference(ours$height, peer$height) else Inf
}

cluster_case <- function(rows, columns, linkage) {
  bench_case(
    sprintf("`pca_cluster()`, %.0f x %.0f, %s", rows, columns, linkage),
    function() low_rank(rows, columns),
    function(x) pca_cluster(x, linkage = linkage),
    list("dist + fastcluster" = function(x) fastcluster::hclust(dist(x), linkage)),
    clusters_differ,
    needs = "fastcluster"
  )
}

cluster_case(10000, 50, "ward.D2")
cluster_case(10000, 50, "average")
cluster_case(1000, 2000, "ward.D2")
cluster_case(3001, 7, "single")

# Ties leave the order of equal merges open, so the heights that join each pair are compared.
bench_case(
  "`pca_cluster()`, iris, with tied distances",
  function() as.matrix(iris[1:4]),
  pca_cluster,
  list(
    hclust = function(x) stats::hclust(dist(x), "ward.D2"),
    "dist + fastcluster" = function(x) fastcluster::hclust(dist(x), "ward.D2")
  ),
  function(ours, peer) relative_difference(c(cophenetic(ours)), c(cophenetic(peer))),
  needs = "fastcluster"
)

# Classes whose means differ by about the noise, so that some rows are in doubt.
with_classes <- function(rows, columns, classes) {
  class <- sample(classes, rows, replace = TRUE)
  shifts <- matrix(rnorm(classes * columns, sd = 0.15), classes)
  x <- low_rank(rows, columns) + shifts[class, ]
  list(x = x, class = factor(class), frame = data.frame(x, class = factor(class)))
}

# MASS keeps the priors of all rows, so both are given the same ones.
lapply(c("lda", "qda"), function(method) {
  prior <- rep(0.2, 5)
  leave_one_out <- function(data) {
    getExportedValue("MASS", method)(data$x, data$class, prior = prior, CV = TRUE)
  }
  bench_case(
    paste0("Fit and leave-one-out ", toupper(method), ", 100000 x 50, 5 classes"),
    function() with_classes(1e5, 50, 5),
    function(data) {
      pca_validate(pca_classify(class ~ ., data$frame, method = method, prior = prior), data$frame)
    },
    list("MASS, CV = TRUE" = leave_one_out),
    function(ours, peer) max(abs(ours$posterior - peer$posterior)),
    needs = "MASS"
  )
})

regression_case <- function(rows, columns, k) {
  folds <- rep_len(1:10, rows)
  bench_case(
    sprintf("Ten-fold `pca_regress()`, %.0f x %.0f, k up to %.0f", rows, columns, k),
    function() {
      x <- low_rank(rows, columns)
      data.frame(y = drop(x %*% rnorm(columns)) + rnorm(rows), x = I(x))
    },
    function(data) pca_regress(y ~ x, data, max_k = k, folds = folds),
    list("pls::pcr" = function(data) {
      segments <- split(seq_len(rows), folds)
      pls::pcr(y ~ x, k, data = data, validation = "CV", segments = segments)
    }),
    function(ours, peer) {
      relative_difference(ours$rmse$validated[-1], sqrt(drop(peer$validation$PRESS) / rows))
    },
    needs = "pls"
  )
}

regression_case(10000, 200, 20)
regression_case(200, 5000, 20)

bench_case(
  "`pca_regress()` and `predict()`, 61 x 3001 data frame, k = 5",
  function() {
    x <- low_rank(61, 3001)
    y <- x[, 1] + rnorm(61)
    list(x = x, y = y, frame = data.frame(x, y))
  },
  function(data) predict(pca_regress(y ~ ., data$frame, 5), data$frame),
  list("pls::pcr" = function(data) c(predict(pls::pcr(y ~ x, 5, data = data), data$x, 5))),
  relative_difference,
  needs = "pls"
)

lda_case <- function(name, data) {
  bench_case(
    paste("LDA and `predict()`,", name),
    data,
    function(data) predict(pca_classify(class ~ ., data$frame), data$frame),
    list(MASS = function(data) predict(MASS::lda(data$x, data$class), data$x)),
    function(ours, peer) max(abs(ours$posterior - peer$posterior)),
    needs = "MASS"
  )
}

lda_case("150 x 4", function() with_classes(150, 4, 3))
lda_case("20011 x 31, integer", function() {
  data <- with_classes(20011, 31, 3)
  x <- round(10 * data$x)
  storage.mode(x) <- "integer"
  list(x = x, class = data$class, frame = data.frame(x, class = data$class))
})

bench_case(
  "SIMCA, 20011 x 31, 3 classes, k = 5",
  function() with_classes(20011, 31, 3),
  function(data) pca_classify(class ~ ., data$frame, 5, method = "simca")$fitted$q,
  list("prcomp, Q only" = function(data) {
    residual_squares <- function(class) {
      fit <- prcomp(data$x[data$class == class, ], rank. = 5)
      z <- sweep(data$x, 2, fit$center)
      rowSums(z^2) - rowSums((z %*% fit$rotation)^2)
    }
    vapply(levels(data$class), residual_squares, numeric(nrow(data$x)))
  }),
  relative_difference
)

# The peer refits only the first few rows, so its time is far short of a whole leave-one-out.
bench_case(
  "SIMCA, fit and leave-one-out, 50000 x 10, 3 classes, k = 3",
  function() with_classes(50000, 10, 3),
  function(data) {
    found <- pca_validate(pca_classify(class ~ ., data$frame, 3, method = "simca"), data$frame)
    found$t2[cbind(1:500, data$class[1:500])]
  },
  list("prcomp, 500 rows only" = function(data) {
    t2 <- function(row) {
      fit <- prcomp(data$x[setdiff(which(data$class == data$class[row]), row), ], retx = FALSE)
      sum((predict(fit, data$x[row, , drop = FALSE]) / fit$sdev)[1:3]^2)
    }
    vapply(1:500, t2, 0)
  }),
  relative_difference
)

bench_case(
  "Ten-fold `pca_regress()`, 20000 x 100, 300 responses, k up to 100",
  function() {
    x <- low_rank(20000, 100)
    y <- x %*% matrix(rnorm(100 * 300), 100) + rnorm(20000 * 300)
    list(frame = data.frame(y = I(y), x = I(x)), folds = rep_len(1:10, 20000))
  },
  function(data) {
    rmse <- pca_regress(y ~ x, data$frame, folds = data$folds)$rmse
    rmse$validated[rmse$k == 100]
  },
  list("lm.fit, k = 100 only" = function(data) {
    x <- cbind(1, data$frame$x)
    y <- unclass(data$frame$y)
    squares <- function(out) {
      colSums((x[out, ] %*% lm.fit(x[-out, ], y[-out, ])$coefficients - y[out, ])^2)
    }
    sqrt(rowSums(sapply(split(seq_len(20000), data$folds), squares)) / 20000)
  }),
  relative_difference
)
