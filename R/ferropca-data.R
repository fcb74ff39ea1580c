#' Growth of 13 trees
#'
#' Three years of growth for trees of three classes. It is small enough to check by hand, and too
#' small for some models, which makes it a good first example of classification.
#'
#' @format A data frame with 13 rows:
#' * `y03`, `y04`, `y05`: the growth in each of three years.
#' * `class`: a factor with the three levels `"A"` (7 trees), `"a"` (3) and `"B"` (3).
#' @source A chemometrics exercise of Lund University, 2007.
#' @examples
#' pca_fit(tree_growth)
"tree_growth"
