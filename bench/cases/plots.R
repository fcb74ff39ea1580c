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

# `values` reads the same numbers from our plot and from the peer's.
ggplot_case <- function(name, size, ours, peer, values) {
  bench_case(
    name,
    function() pca_fit(low_rank(size[1], size[2]), scale = TRUE),
    function(fit) to_png(ours(fit)),
    list(factoextra = function(fit) to_png(peer(fit))),
    function(ours, peer) do.call(relative_difference, values(ours$data, peer$data)),
    needs = c("ggplot2", "factoextra")
  )
}

ggplot_case(
  "Scree plot of 10 components",
  c(1003, 10),
  pca_plot_scree,
  function(fit) factoextra::fviz_eig(fit, addlabels = TRUE),
  function(ours, peer) list(100 * ours$height, peer$eig)
)

ggplot_case(
  "Biplot of 100003 rows",
  c(100003, 11),
  function(fit) pca_plot_biplot(fit, max_labels = 5),
  function(fit) factoextra::fviz_pca_biplot(fit, label = "var"),
  function(ours, peer) list(abs(cor(ours$x, peer$x[ours$row])), 1)
)

ggplot_case(
  "Contributions of 5003 rows",
  c(5003, 11),
  function(fit) pca_plot_contributions(fit, 1, of = "rows"),
  function(fit) factoextra::fviz_contrib(fit, "ind", top = 15),
  function(ours, peer) list(max(ours$contribution) * (1 - 1 / 5003), max(peer$contrib))
)

bench_case(
  "Outlier plot of 100003 rows",
  function() pca_fit(low_rank(100003, 11)),
  function(fit) to_png(pca_plot_outliers(fit, 5)),
  list("ggplot2, points only" = function(fit) {
    rows <- data.frame(x = fit$x[, 1:5]^2 %*% fit$sdev[1:5]^-2, y = rowSums(fit$x[, -(1:5)]^2))
    to_png(ggplot2::ggplot(rows, ggplot2::aes(.data$x, .data$y)) + ggplot2::geom_point())
  }),
  function(ours, peer) relative_difference(ours$data$y, peer$data$y[ours$data$row]),
  needs = "ggplot2"
)

bench_case(
  "`theme_ferropca()`, on a plot of 100 points",
  function() ggplot2::ggplot(mapping = ggplot2::aes(1:100, 1:100)) + ggplot2::geom_point(),
  function(plot) to_png(plot + theme_ferropca()),
  list(theme_minimal = function(plot) to_png(plot + ggplot2::theme_minimal())),
  function(ours, peer) {
    relative_difference(ggplot2::layer_data(ours)$x, ggplot2::layer_data(peer)$x)
  },
  needs = "ggplot2"
)

bench_case(
  "3D plot of 100003 rows, to JSON",
  function() pca_fit(low_rank(100003, 11)),
  function(fit) jsonlite::fromJSON(plotly::plotly_json(pca_plot_3d(fit), FALSE))$data$x[[1]],
  list(plotly = function(fit) {
    x <- unname(fit$x)
    plot <- plotly::plot_ly(
      x = x[, 1],
      y = x[, 2],
      z = x[, 3],
      type = "scatter3d",
      mode = "markers"
    )
    jsonlite::fromJSON(plotly::plotly_json(plot, FALSE))$data$x[[1]]
  }),
  # Ours draws a sample of so many rows.
  function(ours, peer) mean(!ours %in% peer),
  needs = c("plotly", "jsonlite")
)

# Base plots return nothing to compare, so these check the fit that both are given.
base_case <- function(name, size, ours, peer) {
  drawn <- function(draw, part) {
    function(data) {
      png(tempfile(fileext = ".png"), 7, 5, units = "in", res = 96)
      on.exit(dev.off())
      draw(data[[part]])
      data[[part]]
    }
  }
  data <- function() {
    x <- low_rank(size[1], size[2])
    list(fit = pca_fit(x), twin = prcomp(x))
  }
  bench_case(name, data, drawn(ours, "fit"), list(stats = drawn(peer, "twin")), fit_difference)
}

base_case("`biplot()` of 20011 rows", c(20011, 11), biplot, biplot)

# Text, and encoding a PNG in colour, are most of the time of so small a plot, so the peer has both.
labelled_scree <- function(twin) {
  shares <- 100 * twin$sdev^2 / sum(twin$sdev^2)
  at <- barplot(
    shares,
    names.arg = seq_along(shares),
    xlab = "Component",
    ylab = "Share (%)",
    col = "steelblue"
  )
  text(at, shares, sprintf("%.1f%%", shares), pos = 3, cex = 0.75, xpd = NA)
}
base_case(
  "`screeplot()` of 10 components, against a labelled `barplot()`",
  c(1003, 10),
  screeplot,
  labelled_scree
)

bench_case(
  "`pca_report()`, 20011 x 11",
  function() low_rank(20011, 11),
  function(x) {
    suppressMessages(pca_report(x, tempfile(fileext = ".html"), scale = TRUE))
    pca_fit(x, scale = TRUE)
  },
  list("rmarkdown + factoextra" = function(x) {
    fit <- prcomp(x, scale. = TRUE)
    rows <- c("pca_ind(fit, geom = 'point')", "pca_biplot(fit, label = 'var')")
    plots <- c("eig(fit)", rows, "pca_var(fit)", "contrib(fit, 'var')")
    chunk <- c("```{r}", "summary(fit)", paste0("factoextra::fviz_", plots), "```")
    source <- tempfile(fileext = ".Rmd")
    writeLines(c("---", "title: PCA", "---", chunk), source)
    rmarkdown::render(source, rmarkdown::html_document(mathjax = NULL), quiet = TRUE)
    fit
  }),
  fit_difference,
  needs = c("ggplot2", "factoextra", "rmarkdown")
)

# The peers below are the least that a user could write for the same picture.
plain_case <- function(name, data, ours, peer, difference) {
  peers <- list("ggplot2, plain" = function(data) to_png(peer(data)))
  bench_case(name, data, function(data) to_png(ours(data)), peers, difference, needs = "ggplot2")
}

plain_plot <- function(table, geom, ...) {
  ggplot2::ggplot(table, ggplot2::aes(!!!rlang::syms(c(x = "x", y = "y")))) + geom + list(...)
}

# Ours may draw only some of the peer's values.
not_among <- function(column) {
  function(ours, peer) mean(!signif(ours$data[[column]], 6) %in% signif(peer$data$y, 6))
}

lapply(c(203, 100003), function(rows) {
  plain_case(
    sprintf("Pairs of 4 components, %d rows", rows),
    function() pca_fit(low_rank(rows, 11)),
    pca_plot_pairs,
    function(fit) {
      pairs <- combn(4, 2)
      table <- data.frame(x = c(fit$x[, pairs[1, ]]), y = c(fit$x[, pairs[2, ]]))
      table[c("across", "up")] <- list(rep(pairs[1, ], each = rows), rep(pairs[2, ], each = rows))
      plain_plot(table, ggplot2::geom_point(), ggplot2::facet_grid(up ~ across, scales = "free"))
    },
    not_among("y")
  )
  plain_case(
    sprintf("T2 and Q along %d times", rows),
    function() pca_fit(low_rank(rows, 11)),
    function(fit) pca_plot_outliers(fit, 5, along = seq_len(rows)),
    function(fit) {
      y <- c(fit$x[, 1:5]^2 %*% fit$sdev[1:5]^-2, rowSums(fit$x[, -(1:5)]^2))
      table <- data.frame(x = seq_len(rows), y = unname(y), panel = rep(1:2, each = rows))
      plain_plot(table, ggplot2::geom_point(), ggplot2::facet_wrap(~panel, 2, scales = "free_y"))
    },
    not_among("y")
  )
})

lapply(c(53, 5003), function(leaves) {
  bench_case(
    sprintf("Tree of %d leaves, in 4 clusters", leaves),
    function() pca_cluster(low_rank(leaves, 11)),
    function(tree) to_png(pca_plot_tree(tree, groups = 4))$data$cluster,
    list(factoextra = function(tree) {
      to_png(factoextra::fviz_dend(tree, k = 4, show_labels = leaves < 70))
      cutree(tree, 4)
    }),
    function(ours, peer) mean(ours != peer),
    needs = c("ggplot2", "factoextra")
  )
})

lapply(c(601, 100003), function(columns) {
  spectra <- function() {
    x <- low_rank(53, columns)
    list(
      x = x,
      fit = pca_fit(x, 3),
      model = pca_regress(y ~ x, list2DF(list(y = sin(1:53))), k = 3)
    )
  }
  line <- function(y) {
    plain_plot(data.frame(x = seq_len(columns), y = unname(y)), ggplot2::geom_line())
  }
  plain_case(
    sprintf("One row explained, along %d variables", columns),
    spectra,
    function(data) pca_plot_explain(data$fit, data$x, 7, along = seq_len(columns)),
    function(data) {
      parts <- pca_explain(data$fit, data$x[7, , drop = FALSE])
      table <- data.frame(
        x = seq_len(columns),
        y = c(parts$t2, parts$q),
        panel = rep(1:2, each = columns)
      )
      plain_plot(table, ggplot2::geom_line(), ggplot2::facet_wrap(~panel, 2, scales = "free_y"))
    },
    function(ours, peer) relative_difference(max(abs(ours$data$part)), max(peer$data$y))
  )
  plain_case(
    sprintf("Coefficients of %d variables", columns),
    spectra,
    function(data) ggplot2::autoplot(data$model, "coefficients", along = seq_len(columns)),
    function(data) line(coef(data$model)[-1]),
    not_among("coefficient")
  )
})

ggplot_case(
  "Log scree of 10 components",
  c(1003, 10),
  function(fit) pca_plot_scree(fit, log = TRUE),
  function(fit) {
    suppressMessages(factoextra::fviz_eig(fit, geom = "line") + ggplot2::scale_y_log10())
  },
  function(ours, peer) list(100 * ours$height, peer$eig)
)
