# Shapes and types that the kernels were not tuned on, against stats.

shape_case <- function(name, data) {
  bench_case(
    name,
    data,
    function(x) pca_fit(x, scale = TRUE),
    list(prcomp = function(x) prcomp(x, scale. = TRUE)),
    fit_difference
  )
}

shape_case("10 x 3", function() low_rank(10, 3))
shape_case("50 x 4 data frame", function() USArrests)
shape_case("333 x 17", function() low_rank(333, 17))
shape_case("101 x 103", function() low_rank(101, 103))
shape_case("3000001 x 2", function() low_rank(3000001, 2))
shape_case("500003 x 7, integer", function() matrix(rpois(500003 * 7, 4), ncol = 7))
shape_case("30011 x 61, logical", function() low_rank(30011, 61) %% 2 > 1)
shape_case("5 x 300007", function() low_rank(5, 300007))
shape_case("37 x 9001 data frame", function() as.data.frame(low_rank(37, 9001)))
shape_case("997 x 1013", function() low_rank(997, 1013))
shape_case("1024 x 1024 of rank 10", function() low_rank(1024, 1024, noise = 0))
shape_case("1201 x 1111, values spanning 1e12", function() ill_conditioned(1201, 1111, 1e12))
shape_case("150 x 20011, values spanning 1e12", function() t(ill_conditioned(20011, 150, 1e12)))

bench_case(
  "20011 x 12, formula",
  function() as.data.frame(low_rank(20011, 12)),
  function(x) pca_fit(~ . - v1, x, scale = TRUE),
  list(prcomp = function(x) prcomp(reformulate(names(x)[-1]), x, scale. = TRUE)),
  fit_difference
)

bench_case(
  "50 x 4, `predict()`",
  function() list(fit = pca_fit(USArrests), twin = fast_prcomp(USArrests)),
  function(data) predict(data$fit, USArrests),
  list(predict.prcomp = function(data) predict(data$twin, USArrests)),
  relative_difference
)

bench_case(
  "50 x 4, `fast_princomp()`",
  function() USArrests,
  function(x) fast_princomp(x, cor = TRUE),
  list(princomp = function(x) princomp(x, cor = TRUE)),
  function(ours, peer) relative_difference(ours$scores, peer$scores)
)

lapply(c(20, 700), function(p) {
  bench_case(
    sprintf("%d x %d, `pca_cov()`", p, p),
    function() cov(low_rank(1000, p)),
    pca_cov,
    list(princomp = function(x) princomp(covmat = x)),
    function(ours, peer) relative_difference(ours$sdev, peer$sdev)
  )
})

bench_case(
  "30011 x 301, `pca_reconstruct()` from 10",
  function() pca_fit(low_rank(30011, 301), 10, scale = TRUE),
  pca_reconstruct,
  list("base R" = function(fit) t(tcrossprod(fit$rotation, fit$x) * fit$scale + fit$center)),
  relative_difference
)

bench_case(
  "37 x 1501, formula",
  function() {
    list(x = as.data.frame(low_rank(37, 1501)), formula = reformulate(paste0("v", 2:1501)))
  },
  function(data) pca_fit(data$formula, data$x, scale = TRUE),
  list(prcomp = function(data) prcomp(data$formula, data$x, scale. = TRUE)),
  fit_difference
)

bench_case(
  "1003 x 37 and a factor, with its message",
  function() data.frame(low_rank(1003, 37), group = gl(2, 1, 1003)),
  function(x) suppressMessages(pca_fit(x, scale = TRUE)),
  list(prcomp = function(x) prcomp(x[-38], scale. = TRUE)),
  fit_difference
)
