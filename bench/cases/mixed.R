# Numbers and categories together, with scores.

# Each variable follows five hidden traits, and a factor is a number cut into eight levels.
survey <- function(rows, numbers, factors) {
  traits <- matrix(rnorm(rows * 5), rows)
  number <- function(j) drop(traits %*% rnorm(5)) / 2 + rnorm(rows)
  category <- function(j) {
    structure(findInterval(number(j), -3:3 / 2) + 1L, levels = letters[1:8], class = "factor")
  }
  columns <- c(lapply(seq_len(numbers), number), lapply(seq_len(factors), category))
  list2DF(stats::setNames(columns, paste0("v", seq_along(columns))))
}

fit_mixed <- function(x) pca_fit(x, k = 5, categorical = "include")$sdev[1:5]^2

python <- Sys.getenv("FERROPCA_PYTHON")

prince <- function(x) {
  file <- tempfile()
  on.exit(unlink(file))
  utils::write.csv(x, file, row.names = FALSE)
  printed <- as.numeric(system2(python, c("bench/mixed.py", file, 5), stdout = TRUE))
  structure(printed[-1], seconds = printed[1])
}

title <- "1e5 rows, 10 numbers and 20 factors of 8 levels, k = 5"

bench_case(
  paste0(title, ", FactoMineR"),
  function() survey(1e5, 10, 20),
  fit_mixed,
  list(FAMD = function(x) FactoMineR::FAMD(x, ncp = 5, graph = FALSE)$eig[1:5, 1]),
  relative_difference,
  needs = "FactoMineR"
)

if (nzchar(python)) {
  bench_case(
    paste0(title, ", prince"),
    function() survey(1e5, 10, 20),
    fit_mixed,
    list(prince = prince),
    relative_difference,
    # Its default of three iterations leaves the fifth value about 2% too small.
    within = 0.03
  )
}

# No peer holds this in memory, so the cross-product is counted in base R, without scores.
burt_eigenvalues <- function(x) {
  codes <- lapply(x, as.integer)
  pairs <- function(a, b) matrix(tabulate(a + 8L * (b - 1L), 64L), 8L)
  burt <- do.call(rbind, lapply(codes, function(a) do.call(cbind, lapply(codes, pairs, a = a))))
  shares <- diag(burt) / nrow(x)
  eigen((burt / nrow(x) - tcrossprod(shares)) / sqrt(tcrossprod(shares)), TRUE, TRUE)$values[1:5]
}

bench_case(
  "1e6 rows, 40 factors of 8 levels, k = 5",
  function() survey(1e6, 0, 40),
  fit_mixed,
  list("tabulate + eigen, no scores" = burt_eigenvalues),
  relative_difference
)
