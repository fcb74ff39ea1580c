tree_growth <- data.frame(
  y03 = c(31.3, 34.8, 54.5, 13.5, 40.25, 47.3, 47, 51.4, 28.8, 32.3, 45.5, 33.3, 35),
  y04 = c(32, 43.8, 27.4, 37.9, 21.9, 30.3, 32.5, 30.9, 18.8, 9.4, 17.4, 21.8, 22.5),
  y05 = c(30.4, 25.8, 25, 37.4, 25.6, 26.1, 20.4, 42.3, 12, 5.9, 10, 15.4, 19),
  # The levels are given because the order of "A" and "a" depends on the locale.
  class = factor(
    c("A", "A", "A", "A", "a", "A", "A", "A", "B", "a", "a", "B", "B"),
    levels = c("A", "a", "B")
  )
)
