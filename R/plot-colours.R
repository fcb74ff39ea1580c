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

# For more groups. A group keeps its colour when others are added.
extra_palette <- c(
  "#6A2C91",
  "#8C510A",
  "#E7298A",
  "#76D13F",
  "#A50F15",
  "#19D3C5",
  "#16246E",
  "#FF9C8A",
  "#2B5F1E",
  "#B9A2F5",
  "#FF2A2A",
  "#4A54F0",
  "#8A8A3C",
  "#D53CF0",
  "#0B6268",
  "#6B2545",
  "#DDBE8E"
)

# No legend has room for more groups, and no reader could tell their colours apart.
most_groups <- length(group_palette) + length(extra_palette)

group_colours <- function(count) {
  if (count <= most_groups) {
    return(c(group_palette, extra_palette)[seq_len(count)])
  }
  grDevices::hcl((seq_len(count) * 137.5) %% 360, 60, rep_len(c(40, 58, 75), count))
}

# Solid symbols first. The hollow circle and diamond come last, as they also mark added rows.
group_shapes <- c(16, 17, 15, 3, 4, 8, 2, 0, 6, 18, 7, 9, 10, 11, 12, 13, 14, 1, 5)

# A question mark.
missing_shape <- 63

# Viridis, without the yellow end that is lost on white.
continuous_colours <- function(count = 64L) {
  grDevices::colorRampPalette(grDevices::hcl.colors(20L)[1:18])(count)
}

ramp_colours <- function(values, ramp) {
  values <- as.double(values)
  values[!is.finite(values)] <- NA
  ends <- if (all(is.na(values))) c(0, 0) else range(values, na.rm = TRUE)
  place <- if (diff(ends) > 0) (values - ends[1L]) / diff(ends) else values * 0 + 0.5
  ramp[1L + round(place * (length(ramp) - 1L))]
}

# The `colours` of the values, and the `labels` and `swatches` of their legend.
colour_key <- function(values, fixed, palette = NULL) {
  if (is.null(values)) {
    return(list(colours = fixed))
  }
  if (is.factor(values)) {
    swatches <- palette %||% group_colours(nlevels(values))
    key <- list(colours = swatches[values], labels = levels(values), swatches = swatches)
  } else {
    finite <- sort(values[is.finite(values)])
    marks <- unique(finite[ceiling(c(1e-9, 0.25, 0.5, 0.75, 1) * length(finite))])
    key <- list(
      colours = ramp_colours(values, continuous_colours()),
      labels = if (is.numeric(marks)) format(marks, digits = 3) else format(marks),
      swatches = ramp_colours(marks, continuous_colours())
    )
  }
  key$colours[is.na(key$colours)] <- plot_colours[["guide"]]
  key
}
