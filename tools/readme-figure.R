# Draws the README's biplot. Run it from the repository's root, with the package installed.

library(ferropca)

plot <- pca_plot_biplot(pca_fit(USArrests, scale = TRUE))
ggplot2::ggsave("man/figures/README-biplot.png", plot, width = 7.6, height = 5.7, dpi = 100)
