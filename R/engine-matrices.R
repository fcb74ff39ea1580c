# Passes over a matrix of loadings or scores.

# The first columns of a matrix, each times its entry of `factors`.
scale_columns <- function(matrix, factors) {
  if (!is.double(matrix)) {
    storage.mode(matrix) <- "double"
  }
  scaled <- call_engine(engine_scale_columns, matrix, as.double(factors), call = NULL)
  dim(scaled) <- c(nrow(matrix), length(factors))
  names <- dimnames(matrix)
  dimnames(scaled) <- if (!is.null(names)) list(names[[1L]], names[[2L]][seq_along(factors)])
  scaled
}

# What each column is to be multiplied by, so that its loading of largest size is positive.
column_signs <- function(loadings) {
  call_engine(engine_signs, loadings, call = NULL)
}

# The correlations of a table's columns with `k` of the `rows`' scores, as the matrix `values`, each
# over the rows in which the column is not missing; and the columns' `sds`.
correlate <- function(table, rows, k, call) {
  found <- call_engine(engine_correlate, table, rows, k, table = table, call = call)
  values <- matrix(nan_to_na(within_one(found$correlations)), ncol = k, byrow = TRUE)
  list(values = values, sds = found$sds)
}
