# Settings and number formats that the vignettes share.

knitr::opts_chunk$set(
  collapse = TRUE,
  comment = "#>",
  dpi = 90,
  fig.width = 6.4,
  fig.height = 3.6,
  margins = TRUE
)
knitr::knit_hooks$set(margins = function(before) {
  if (before) {
    graphics::par(mar = c(4, 4, 2, 1), mgp = c(2.7, 0.7, 0), las = 1)
  }
  NULL
})
options(width = 84)

percent <- function(share, digits = 0) sprintf("%.*f%%", digits, 100 * share)
number <- function(x, digits = 2) formatC(x, format = "f", digits = digits, big.mark = ",")
listing <- function(x) knitr::combine_words(x, oxford_comma = FALSE)
