# All components and scores of centred data, against scikit-learn in a process of its own.

python <- Sys.getenv("FERROPCA_PYTHON")

scikit_learn <- function(x) {
  timed_elsewhere(python, c("bench/scikit-learn.py", dim(x)), x)
}

lapply(if (nzchar(python)) exact_shapes, function(shape) {
  bench_case(
    sprintf("%.0f x %.0f", shape[1], shape[2]),
    function() low_rank(shape[1], shape[2]),
    pca_fit,
    list("scikit-learn" = scikit_learn),
    # Its covariance solver loses the smallest values.
    function(ours, peer) relative_difference(ours$sdev, peer),
    within = 1e-6,
    work = exact_work(shape[1], shape[2])
  )
})
