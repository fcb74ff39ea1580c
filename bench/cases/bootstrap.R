# Intervals for loadings and shares. The peer is the loop that users write, without its matching of
# components or its percentiles of loadings.

bootstrap_case <- function(n, p, looped = 1000) {
  bench_case(
    sprintf("1000 resamples of %d x %d, k = 5", n, p),
    function() low_rank(n, p),
    function(x) suppressMessages(pca_bootstrap(pca_fit(x, 5), x)),
    list("a loop of prcomp" = function(x) {
      explained <- function() {
        sdev <- prcomp(x[sample.int(n, replace = TRUE), ], retx = FALSE)$sdev
        sum(sdev[1:5]^2) / sum(sdev^2)
      }
      seconds <- system.time(shares <- replicate(looped, explained()))[["elapsed"]]
      structure(shares, seconds = seconds * 1000 / looped)
    }),
    # The draws differ, so the middles of the intervals agree with the loop only to sampling error.
    function(ours, peer) {
      relative_difference(sum(ours$variance$lower + ours$variance$upper) / 2, mean(peer))
    },
    within = 0.05
  )
}

bootstrap_case(2500, 50)
bootstrap_case(60, 20000, looped = 100)
