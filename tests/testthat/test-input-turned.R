in_rows <- function(as) function(x) list(as(t(x)), variables = "rows")

test_that("every layout in memory gives one fit", {
  skip_if_not_installed("Matrix")
  expect_layouts_agree(list(
    in_rows(identity),
    in_rows(as.data.frame),
    in_rows(as_sparse),
    in_rows(function(x) as_sparse(x, "RsparseMatrix")),
    function(x) list(as_sparse(x)),
    function(x) list(as_sparse(x, "RsparseMatrix"))
  ))
})

test_that("sparse rows that fill many parts give the dense fit, on any number of threads", {
  skip_if_not_installed("Matrix")
  x <- skewed_counts(12000, 330)
  x[, 1:20] <- x[, 1:20] + 1
  for (threads in 1:2) {
    withr::local_options(ferropca.threads = threads)
    expect_same_in_layouts(x, list(in_rows(as_sparse), function(x) list(as_sparse(x))), k = 4)
  }
})

test_that("small components of sparse data keep the promised accuracy", {
  skip_if_not_installed("Matrix")
  x <- skewed_counts(3000, 200) * rep(10^-seq(0, 9, length.out = 200), each = 3000)
  x[, 2] <- x[, 1] + 1e-7 * x[, 2]
  truth <- svd(scale(x, scale = FALSE), 0, 0)$d / sqrt(2999)
  for (fit in list(pca_fit(as_sparse(x)), pca_fit(as_sparse(t(x)), variables = "rows"))) {
    expect_true(all(abs(fit$sdev - truth) <= 1e-10 * truth + 1e-13 * truth[1]))
  }
})

test_that("integers and a mix of types are read by rows", {
  counts <- round(expm1(skewed_counts(21, 50)))
  storage.mode(counts) <- "integer"
  mixed <- as.data.frame(t(counts))
  mixed[[3]] <- as.double(mixed[[3]])
  expect_same_fit(pca_fit(t(counts), 3, variables = "rows"), pca_fit(counts, 3))
  expect_same_fit(pca_fit(mixed, 3, variables = "rows"), pca_fit(counts, 3))
})

test_that("a data frame names its variables in a column", {
  x <- skewed_counts(12, 30)
  frame <- data.frame(X = 1:30, kind = "coding", gene = colnames(x), t(x), row.names = NULL)
  expect_message(fit <- pca_fit(frame, 2, variables = "rows"), "`kind`")
  expect_same_fit(fit, pca_fit(x, 2))
  expect_equal(predict(fit, frame[30:1, -1]), fit$x)
  numbered <- data.frame(entrez = 30:1 * 7, t(x))
  fit <- pca_fit(numbered, 2, variables = "rows", id = "entrez")
  expect_identical(rownames(fit$rotation), as.character(numbered$entrez))
  expect_equal(predict(fit, numbered[30:1, ]), fit$x)
  numbered$cell2 <- replace(as.character(numbered$cell2), 4, "n.d.")
  expect_error(pca_fit(numbered, variables = "rows"), "cell2", class = "ferropca_error")
})

test_that("new data and rebuilt data lie as the fit's did", {
  x <- t(skewed_counts(12, 30))
  fit <- pca_fit(x, 2, variables = "rows")
  expect_equal(predict(fit, x[30:1, 2:3]), fit$x[2:3, ])
  expect_equal(drop(predict(fit, x[, 4])), fit$x[4, ])
  expect_equal(predict(pca_fit(pca_moments(x, variables = "rows"), 2), x), fit$x)
  expect_equal(fitted(fit) + residuals(fit, x), x)
  expect_error(predict(fit, t(x)), "in its columns, not in its rows", class = "ferropca_error")
  expect_error(predict(fit, unname(x)), "no row names", class = "ferropca_error")
  skip_if_not_installed("generics")
  expect_equal(generics::augment(fit, x), generics::augment(fit))
  expect_identical(generics::augment(fit, data.frame(dose = 1:12))$dose, 1:12)
})

test_that("every function that takes data takes it in rows", {
  skip_if_not_installed("Matrix")
  x <- skewed_counts(150, 8) + as.matrix(iris[, c(1:4, 4:1)])
  x[x < 2] <- 0
  gappy <- replace(x, c(3, 200, 777), NA)
  verbs <- list(
    function(x, ...) pca_fit(x, 2, missing = "em", ...)$x,
    function(x, ...) pca_fit(x, 2, missing = "omit", robust = TRUE, ...)$sdev,
    function(x, ...) pca_suitability(x, missing = "omit", ...)$msa,
    function(x, ...) pca_fit(~ log1p(gene1) + gene2, x, missing = "omit", ...)$sdev,
    function(x, ...) pca_fit(pca_moments(x, missing = "omit", ...))$sdev
  )
  for (turned in list(t(gappy), as.data.frame(t(gappy)), as_sparse(t(gappy)))) {
    for (verb in verbs) {
      expect_equal(verb(turned, variables = "rows"), verb(gappy), tolerance = 1e-6)
    }
    filled <- pca_impute(turned, 2, variables = "rows")
    expect_identical(class(filled), class(turned))
    expect_equal(as.matrix(filled), t(pca_impute(gappy, 2)), tolerance = 1e-6)
  }
  expect_equal(pca_cluster(t(x), variables = "rows")$height, pca_cluster(x)$height)
  expect_equal(
    predict(pca_regress(gene1 ~ ., as_sparse(t(x)), k = 2, variables = "rows"), t(x)),
    predict(pca_regress(gene1 ~ ., x, k = 2), x)
  )
})

test_that("a value that is not finite is found in sparse rows", {
  skip_if_not_installed("Matrix")
  x <- skewed_counts(50, 20)
  x[7, 4] <- Inf
  expect_error(pca_fit(as_sparse(t(x)), variables = "rows"), "cell7.*gene4")
})

test_that("the orientation is checked", {
  expect_error(pca_fit(USArrests, variables = "genes"), class = "ferropca_error")
  expect_error(pca_fit(~a, list(a = 1:3), variables = "rows"), class = "ferropca_error")
  skip_if_not_installed("arrow")
  expect_error(pca_fit(arrow::as_arrow_table(USArrests), variables = "rows"), "in batches")
})

test_that("printing hints at genes that were fitted as observations", {
  x <- t(skewed_counts(6, 200))
  hinted <- function(...) any(grepl("named like genes", utils::capture.output(pca_fit(...))))
  expect_false(hinted(x))
  rownames(x) <- sprintf("ENSG%011d", 1:200)
  expect_true(hinted(x))
  expect_false(hinted(x, variables = "rows"))
  symbols <- paste0(c("Rpl", "Slc", "Tmem", "Zfp"), 1:200)
  expect_true(suppressMessages(hinted(data.frame(symbols, unname(x)))))
})
