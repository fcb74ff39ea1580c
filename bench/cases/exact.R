# All components and scores of scaled data, against stats.

stats_prcomp <- list(prcomp = function(x) prcomp(x, scale. = TRUE))
twin <- function(x) fast_prcomp(x, scale. = TRUE)

twin_case <- function(name, data, work = NULL) {
  bench_case(name, data, twin, stats_prcomp, fit_difference, work = work)
}

twin_case("50 x 4 data frame", function() USArrests)

lapply(exact_shapes, function(shape) {
  name <- sprintf("%.0f x %.0f", shape[1], shape[2])
  twin_case(name, function() low_rank(shape[1], shape[2]), exact_work(shape[1], shape[2]))
  bench_case(
    paste0(name, ", `pca_fit()` on a data frame"),
    function() {
      x <- low_rank(shape[1], shape[2])
      list(matrix = x, frame = as.data.frame(x))
    },
    function(data) pca_fit(data$frame, scale = TRUE),
    list("our twin, on a matrix" = function(data) twin(data$matrix)),
    fit_difference
  )
})

twin_case("100000 x 100, values spanning 1e12", function() ill_conditioned(1e5, 100, 1e12))
twin_case("1000000 x 100 (input and result 763 MB each)", function() low_rank(1e6, 100))

bench_case(
  "100000 x 100, `fast_princomp()`",
  function() low_rank(1e5, 100),
  function(x) fast_princomp(x, cor = TRUE),
  list(princomp = function(x) princomp(x, cor = TRUE)),
  function(ours, peer) relative_difference(ours$sdev, peer$sdev)
)

bench_case(
  "100000 x 100, `predict()`",
  function() {
    x <- low_rank(1e5, 100)
    list(x = x, fit = pca_fit(x, scale = TRUE), twin = twin(x))
  },
  function(data) predict(data$fit, data$x),
  list(predict.prcomp = function(data) predict(data$twin, data$x)),
  relative_difference
)
