# Reading what a plot draws.

quiet_fit <- function(...) {
  suppressMessages(pca_fit(...))
}

# The computed data of each layer with this geom, such as "GeomPoint".
drawn <- function(plot, geom) {
  layers <- which(vapply(plot$layers, function(layer) class(layer$geom)[1] == geom, NA))
  ggplot2::ggplot_build(plot)$data[layers]
}

drawn_labels <- function(plot) {
  labels <- unlist(lapply(drawn(plot, "GeomText"), `[[`, "label"), use.names = FALSE)
  as.character(labels[nzchar(labels)])
}

caption <- function(plot) {
  gsub("\n", " ", plot$labels$caption %||% "")
}

panel_ranges <- function(plot) {
  panel <- ggplot2::ggplot_build(plot)$layout$panel_params[[1]]
  list(x = panel$x.range, y = panel$y.range)
}

local_device <- function(width = 7, height = 5, env = parent.frame()) {
  withr::local_pdf(NULL, width = width, height = height, .local_envir = env)
}

expect_draws <- function(plot) {
  local_device()
  testthat::expect_silent(print(plot))
}

# The strings that base graphics code writes on the page.
page_text <- function(code) {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, code, compress = FALSE, useKerning = FALSE)
  lines <- grep("[)] Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  gsub("\\\\([()])", "\\1", sub("^[^(]*[(](.*)[)] Tj$", "\\1", lines))
}

`%||%` <- rlang::`%||%`
