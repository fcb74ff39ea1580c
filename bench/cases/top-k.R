# The first k components of centred data with scores, against irlba and RSpectra at their defaults.

from_svd <- function(found, n) {
  list(sdev = found$d / sqrt(n - 1), x = found$u * rep(found$d, each = n))
}

# The column means, `passes` products of the cross-product with eight vectors, and the long side's
# k vectors.
krylov_work <- function(n, p, k, passes) {
  list(
    operations = n * p * (32 * passes + 2 * k),
    read = (passes + 2) * n * p,
    written = (n + p) * k
  )
}

# The column means, the cross-product, and the long side's k vectors.
cross_product_work <- function(n, p, k) {
  list(operations = n * p * (min(n, p) + 2 * k), read = 3 * n * p, written = (n + p) * k)
}

top_k_case <- function(name, k, data, work = NULL) {
  peers <- list(
    irlba = function(x) from_svd(irlba::irlba(x, k, center = Matrix::colMeans(x)), nrow(x)),
    RSpectra = function(x) from_svd(RSpectra::svds(x, k, opts = list(center = TRUE)), nrow(x))
  )
  # irlba's default tolerance is what limits the agreement.
  differ <- function(ours, peer) relative_difference(ours$sdev[seq_len(k)], peer$sdev)
  bench_case(
    paste0(name, ", k = ", k),
    data,
    function(x) pca_fit(x, k),
    peers,
    differ,
    within = 1e-4,
    needs = c("irlba", "RSpectra"),
    work = work
  )
}

top_k_case(
  "dense 100000 x 100",
  10,
  function() low_rank(1e5, 100),
  cross_product_work(1e5, 100, 10)
)
top_k_case(
  "dense 20000 x 2000",
  20,
  function() low_rank(20000, 2000),
  cross_product_work(20000, 2000, 20)
)
top_k_case("dense 3000 x 3000", 10, function() low_rank(3000, 3000), krylov_work(3000, 3000, 10, 4))
top_k_case("dense 3000 x 3000 of pure noise", 10, function() matrix(rnorm(9e6), 3000))
top_k_case("dense 500 x 50000", 10, function() low_rank(500, 50000), krylov_work(500, 50000, 10, 4))
top_k_case("sparse 50000 x 5000, 5% filled", 50, function() clustered_counts(50000, 5000, 0.05))
top_k_case("sparse 200000 x 30000, 0.2% filled", 30, function() clustered_counts(2e5, 30000, 0.002))

exact_route_case <- function(name, k, data) {
  exact <- function(x) withr::with_options(list(ferropca.solver = "exact"), pca_fit(x, k))
  bench_case(
    paste0(name, ", k = ", k, ", against our exact route"),
    data,
    function(x) pca_fit(x, k),
    list("exact route" = exact),
    fit_difference,
    within = 1e-3
  )
}

exact_route_case("pure noise, 20000 x 2000", 20, function() matrix(rnorm(4e7), 20000))
exact_route_case("pure noise, 50000 x 900", 3, function() matrix(rnorm(4.5e7), 50000))
exact_route_case("pure noise, 1000 x 1000", 50, function() matrix(rnorm(1e6), 1000))

# The route's choice against each solver that it could have picked.
route_case <- function(name, k, data) {
  forced <- function(solver) {
    function(x) withr::with_options(list(ferropca.solver = solver), pca_fit(x, k))
  }
  bench_case(
    paste0(name, ", k = ", k, ", against our other routes"),
    data,
    function(x) pca_fit(x, k),
    list(Krylov = forced("krylov"), "cross-product" = forced("cross_product")),
    fit_difference,
    within = 1e-3,
    needs = "Matrix"
  )
}

route_case("genotypes of 10 populations, 2500 x 25000", 20, function() {
  frequencies <- plogis(rep(qlogis(runif(25000, 0.05, 0.5)), each = 10) + rnorm(250000, sd = 0.3))
  matrix(rbinom(2500 * 25000, 2, rep(frequencies, each = 250)), 2500)
})
route_case("sparse 50000 x 2000, 11% filled", 50, function() clustered_counts(50000, 2000, 0.11))

# Ten times the rows and the stored values should take about ten times the time and memory.
bench_case(
  "sparse 500000 x 5000, 5% filled, k = 50, against a tenth of it",
  function() {
    tenth <- clustered_counts(50000, 5000, 0.05)
    list(tenth = tenth, all = do.call(rbind, rep(list(tenth), 10)))
  },
  function(data) pca_fit(data$all, 50),
  list("our fit of a tenth" = function(data) pca_fit(data$tenth, 50)),
  function(ours, peer) relative_difference(ours$sdev[1:50], peer$sdev[1:50]),
  within = 1e-4,
  needs = "Matrix"
)
