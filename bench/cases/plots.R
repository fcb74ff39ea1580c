# From a fit to a finished PNG file, against factoextra. The difference is in the plotted values.

to_png <- function(plot) {
  png(tempfile(fileext = ".png"), 7, 5, units = "in", res = 96)
  on.exit(dev.off())
  print(plot)
  plot
}

bench_case(
  "Score plot of 1000000 rows",
  function() pca_fit(low_rank(1e6, 5)),
  function(fit) to_png(pca_plot_scores(fit, max_labels = 5)),
  list(factoextra = function(fit) to_png(factoextra::fviz_pca_ind(fit, geom = "point"))),
  function(ours, peer) relative_difference(ours$data$x, peer$data$x[ours$data$row]),
  needs = c("ggplot2", "factoextra")
)

bench_case(
  "Correlation circle of 20000 variables",
  function() pca_fit(low_rank(50, 20000), scale = TRUE),
  function(fit) to_png(pca_plot_loadings(fit)),
  list(factoextra = function(fit) to_png(factoextra::fviz_pca_var(fit))),
  function(ours, peer) max(abs(ours$data$x - peer$data$x)),
  needs = c("ggplot2", "factoextra")
)
