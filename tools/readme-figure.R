# Draws the README's biplot. Run it from the repository's root, with the package installed.

library(ferropca)

plot <- pca_plot_biplot(pca_fit(USArrests, scale = TRUE))
ggplot2::ggsave("man/figures/README-biplot.png", plot, width = 6.4, height = 5.8, dpi = 110)
