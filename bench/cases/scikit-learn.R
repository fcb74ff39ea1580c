# All components and scores of scaled data, against scikit-learn in a process of its own.

python <- Sys.getenv("FERROPCA_PYTHON")

scikit_learn <- function(x) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(as.vector(x), file)
  printed <- as.numeric(system2(python, c("bench/scikit-learn.py", file, dim(x)), stdout = TRUE))
  structure(list(sdev = printed[-1]), seconds = printed[1])
}

shapes <- list(c(1e6, 20), c(1e5, 100), c(2e4, 500), c(5000, 1000), c(2000, 2000), c(200, 50000))
lapply(if (nzchar(python)) shapes, function(shape) {
  bench_case(
    sprintf("%.0f x %.0f", shape[1], shape[2]),
    function() low_rank(shape[1], shape[2]),
    function(x) pca_fit(x, scale = TRUE),
    list("scikit-learn" = scikit_learn),
    # Its covariance solver loses the smallest values.
    function(ours, peer) relative_difference(ours$sdev, peer$sdev),
    within = 1e-6,
    work = exact_work(shape[1], shape[2])
  )
})
