# The remaining functions, against a package that has them or else against plain R.

fitted_rows <- function(n, p, k) {
  function() {
    x <- low_rank(n, p)
    list(x = x, fit = pca_fit(x, k), group = factor(sample(letters, n, replace = TRUE)))
  }
}

bench_case(
  "`pca_groups()`, 500009 rows, k = 7",
  fitted_rows(500009, 19, 7),
  function(data) pca_groups(data$fit, data$group)$centroid,
  list("rowsum, centroids only" = function(data) {
    c(rowsum(data$fit$x, data$group) / tabulate(data$group))
  }),
  relative_difference
)

bench_case(
  "`residuals()`, 30011 x 301, k = 10",
  fitted_rows(30011, 301, 10),
  function(data) residuals(data$fit, data$x),
  list("base R" = function(data) {
    z <- sweep(data$x, 2, data$fit$center)
    z - tcrossprod(z %*% data$fit$rotation, data$fit$rotation)
  }),
  relative_difference
)

bench_case(
  "`pca_explain()`, 5003 x 201, k = 5",
  fitted_rows(5003, 201, 5),
  function(data) pca_explain(data$fit, data$x),
  list("base R" = function(data) {
    fit <- data$fit
    z <- sweep(data$x, 2, fit$center)
    scores <- z %*% fit$rotation
    data.frame(
      row = rep(seq_len(nrow(z)), each = ncol(z)),
      variable = colnames(z),
      t2 = c(tcrossprod(fit$rotation, sweep(scores, 2, fit$sdev[1:5], "/"))^2),
      q = c((t(z) - tcrossprod(fit$rotation, scores))^2)
    )
  }),
  function(ours, peer) relative_difference(sort(ours$q), sort(peer$q))
)

bench_case(
  "`pca_line()`, 300007 x 3",
  function() low_rank(300007, 3),
  function(x) pca_line(x, 2)$normals,
  list("prcomp + lm.fit" = function(x) {
    lm.fit(cbind(1, x[, 1:2]), x[, 3])
    prcomp(x)$rotation[, 3]
  }),
  function(ours, peer) relative_difference(abs(c(ours)), abs(peer))
)

bench_case(
  "`pca_moments()`, 200003 x 41",
  function() low_rank(200003, 41),
  function(x) pca_fit(pca_moments(x))$sdev,
  list("cov + eigen" = function(x) sqrt(eigen(cov(x), symmetric = TRUE)$values)),
  relative_difference
)

bench_case(
  "`pca_cluster()`, 150 x 4",
  function() low_rank(150, 4),
  function(x) pca_cluster(x)$height,
  list(hclust = function(x) hclust(dist(x), "ward.D2")$height),
  relative_difference
)

bench_case(
  "`tidy()`, 100003 x 11",
  function() {
    x <- low_rank(100003, 11)
    list(fit = pca_fit(x), twin = fast_prcomp(x))
  },
  function(data) broom::tidy(data$fit),
  list(broom = function(data) broom::tidy(data$twin)),
  function(ours, peer) relative_difference(sort(ours$value), sort(peer$value)),
  needs = "broom"
)

bench_case(
  "`step_ferropca()`, 50021 x 101, k = 5",
  function() recipes::recipe(~., as.data.frame(low_rank(50021, 101))),
  function(recipe) recipes::juice(recipes::prep(step_ferropca(recipe, recipes::all_predictors()))),
  list(step_pca = function(recipe) {
    step <- recipes::step_pca(recipe, recipes::all_predictors(), options = list(center = TRUE))
    recipes::juice(recipes::prep(step))
  }),
  # `step_pca()` centres when it fits, but not when it scores.
  function(ours, peer) relative_difference(sd(ours$PC1), sd(peer$PC1)),
  needs = "recipes"
)
