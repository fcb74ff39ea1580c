# The verbs and methods that read a fit, on data frames, against a package or else plain R.

# The same fit as ours and as a `prcomp` object, with its data.
fit_and_twin <- function(n, p, k = NULL) {
  function() {
    x <- as.data.frame(low_rank(n, p))
    fit <- pca_fit(x, k, scale = TRUE)
    list(x = x, fit = fit, twin = fast_prcomp(x, scale. = TRUE, rank. = k))
  }
}

printed <- function(x) {
  sink(nullfile())
  on.exit(sink())
  print(x)
}

bench_case(
  "`pca_variance()`, 61 components",
  fit_and_twin(1003, 61),
  function(data) pca_variance(data$fit)$variance,
  list(factoextra = function(data) factoextra::get_eig(data$twin)$eigenvalue),
  relative_difference,
  needs = "factoextra"
)

bench_case(
  "`summary()`, 61 components",
  fit_and_twin(1003, 61),
  function(data) summary(data$fit)$importance,
  list(summary.prcomp = function(data) summary(data$twin)$importance),
  relative_difference
)

bench_case(
  "`print()`, 61 components",
  fit_and_twin(1003, 61),
  function(data) printed(data$fit)$sdev,
  list(print.prcomp = function(data) printed(data$twin)$sdev),
  relative_difference
)

bench_case(
  "`pca_variables()`, 5003 variables, 41 components",
  fit_and_twin(41, 5003),
  function(data) pca_variables(data$fit)$coordinate,
  list(factoextra = function(data) c(factoextra::get_pca_var(data$twin)$coord)),
  relative_difference,
  needs = "factoextra"
)

bench_case(
  "`pca_variables()`, 31 supplementary, 100003 rows, k = 7",
  fit_and_twin(100003, 31, 7),
  function(data) matrix(pca_variables(data$fit, data$x)$correlation, ncol = 7)[-(1:31), ],
  list(cor = function(data) cor(data$x, data$twin$x)),
  relative_difference
)

bench_case(
  "`pca_outliers()`, 100003 x 31, k = 7, new rows",
  fit_and_twin(100003, 31, 7),
  function(data) pca_outliers(data$fit, newdata = data$x),
  list("base R, distances only" = function(data) {
    z <- scale(data$x, data$twin$center, data$twin$scale)
    squares <- (z %*% data$twin$rotation)^2
    list(t2 = squares %*% data$twin$sdev[1:7]^-2, q = rowSums(z^2) - rowSums(squares))
  }),
  function(ours, peer) relative_difference(ours$q, peer$q)
)

bench_case(
  "`pca_align()`, 100003 x 31",
  fit_and_twin(100003, 31),
  function(data) pca_align(data$fit, -data$fit$rotation)$x,
  list("base R" = function(data) {
    signs <- sign(colSums(data$twin$rotation * -data$twin$rotation))
    data$twin$x * rep(signs, each = nrow(data$x))
  }),
  relative_difference
)

bench_case(
  "`fitted()`, 100003 x 31, k = 7",
  fit_and_twin(100003, 31, 7),
  function(data) fitted(data$fit),
  list("base R" = function(data) with(data$twin, t(tcrossprod(rotation, x) * scale + center))),
  relative_difference
)

bench_case(
  "`predict()` of a rotation, 100003 x 31, k = 7",
  function() {
    data <- fit_and_twin(100003, 31, 7)()
    c(data, list(rotation = pca_rotate(data$fit)))
  },
  function(data) predict(data$rotation, data$x),
  list("base R" = function(data) {
    predict(data$twin, data$x) %*% (data$rotation$rotmat / data$twin$sdev[1:7])
  }),
  relative_difference
)

bench_case(
  "`augment()` of new rows, 100003 x 31, k = 7",
  fit_and_twin(100003, 31, 7),
  function(data) broom::augment(data$fit, newdata = data$x)$.fittedPC7,
  list(broom = function(data) broom::augment(data$twin, newdata = data$x)$.fittedPC7),
  relative_difference,
  needs = "broom"
)

bench_case(
  "`glance()`, k = 7",
  fit_and_twin(1003, 61, 7),
  function(data) broom::glance(data$fit)$explained,
  list("summary + tibble" = function(data) {
    tibble::tibble(k = 7, explained = summary(data$twin)$importance[3, 7])$explained
  }),
  relative_difference,
  within = 1e-4,
  needs = "broom"
)

bench_case(
  "fit and `as_factominer()`, 30011 x 31, k = 5",
  function() as.data.frame(low_rank(30011, 31)),
  function(x) as_factominer(pca_fit(x, 5, scale = TRUE)),
  list(FactoMineR = function(x) suppressWarnings(FactoMineR::PCA(x, graph = FALSE))),
  function(ours, peer) relative_difference(ours$ind$cos2, peer$ind$cos2),
  within = 1e-4,
  needs = "FactoMineR"
)

bench_case(
  "`pca_impute()` by means, 100003 x 31, 5% missing",
  function() as.data.frame(replace(low_rank(100003, 31), runif(100003 * 31) < 0.05, NA)),
  function(x) pca_impute(x, missing = "mean"),
  list("base R" = function(x) {
    x[] <- lapply(x, function(column) replace(column, is.na(column), mean(column, na.rm = TRUE)))
    x
  }),
  function(ours, peer) relative_difference(as.matrix(ours), as.matrix(peer))
)

bench_case(
  "`pca_retain()`, all rules, 2003 x 61",
  function() low_rank(2003, 61, noise = 4),
  function(x) pca_retain(x, scale = TRUE)$k,
  list("paran, one rule" = function(x) {
    utils::capture.output(
      found <- paran::paran(x, 200, centile = 95, quietly = TRUE, status = FALSE)
    )
    found$Retained
  }),
  relative_difference,
  needs = "paran"
)

bench_case(
  "`bake()` of `step_ferropca()`, 50021 x 101, k = 5",
  function() {
    x <- as.data.frame(scale(low_rank(50021, 101)))
    add <- function(step) recipes::prep(step(recipes::recipe(~., x), recipes::all_predictors()))
    list(x = x, ours = add(step_ferropca), peer = add(recipes::step_pca))
  },
  function(data) recipes::bake(data$ours, data$x),
  list(step_pca = function(data) recipes::bake(data$peer, data$x)),
  function(ours, peer) relative_difference(abs(ours$PC1), abs(peer$PC1)),
  needs = "recipes"
)
