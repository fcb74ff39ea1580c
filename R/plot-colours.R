# The colours of the plots, whatever draws them.

# Okabe and Ito's colours, which readers with any common colour deficiency can tell apart.
group_palette <- c(
  "#0072B2",
  "#D55E00",
  "#009E73",
  "#CC79A7",
  "#E69F00",
  "#56B4E9",
  "#333333",
  "#C9BC1F"
)

plot_colours <- c(
  main = "#0072B2",
  accent = "#B8480A",
  faint = "#A9C9DE",
  ink = "#22272E",
  muted = "#5B6470",
  guide = "#A5ADB8",
  grid = "#ECEEF1"
)

density_palette <- c("#BFD9EC", "#7DB6DB", "#2F8BC2", "#005C93")

group_colours <- function(count) {
  if (count <= length(group_palette)) {
    return(group_palette[seq_len(count)])
  }
  # Neighbouring groups come from opposite halves of the ramp.
  ramp <- continuous_colours(count)
  ramp[order((seq_len(count) - 1L) %% ceiling(count / 2))]
}

# Viridis, without the yellow end that is lost on white.
continuous_colours <- function(count = 64L) {
  grDevices::colorRampPalette(grDevices::hcl.colors(20L)[1:18])(count)
}
