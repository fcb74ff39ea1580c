# All eigenvalues and vectors of a covariance matrix, by our solver and by faer's.

eigensolver <- function(name) {
  program <- file.path(dirname(Sys.getenv("FERROPCA_LIMITS")), "eigen")
  function(x) timed_elsewhere(program, name, x)
}

lapply(c(100, 500, 2000), function(order) {
  bench_case(
    paste("order", order),
    function() cov(low_rank(2 * order, order)),
    eigensolver("ferropca"),
    list(faer = eigensolver("faer")),
    relative_difference,
    within = 1e-13
  )
})
