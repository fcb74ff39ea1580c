test_that("a fit's table holds correlations and communalities, scaled or not", {
  for (scale in c(TRUE, FALSE)) {
    fit <- pca_fit(swiss, scale = scale)
    table <- pca_table(fit, 2, sort = FALSE)
    expect_named(table, c("variable", "PC1", "PC2", "communality"))
    expect_equal(as.matrix(table[2:3]), cor(swiss, fit$x[, 1:2]), ignore_attr = TRUE)
    for (method in c("varimax", "promax")) {
      rotated <- pca_rotate(fit, 2, method = method)
      model <- lm(scale(swiss) ~ rotated$scores)
      found <- pca_table(rotated, sort = FALSE)
      expect_equal(as.matrix(found[2:3]), t(coef(model)[-1, ]), ignore_attr = TRUE)
      expect_equal(found$communality, unname(apply(fitted(model), 2, var)))
      expect_equal(found$communality, table$communality)
    }
  }
})

test_that("variables are sorted as psych sorts them", {
  skip_if_not_installed("psych")
  rotated <- pca_rotate(pca_fit(psych::bfi[1:25], 5, scale = TRUE, missing = "omit"))
  expect_equal(pca_table(rotated)$variable, rownames(psych::fa.sort(rotated$loadings)))
})

test_that("it prints as a paper's table, and says what it leaves out", {
  rotated <- pca_rotate(pca_fit(swiss, 2, scale = TRUE), method = "promax", names = c("A", "B c"))
  table <- pca_table(rotated, cutoff = 0.4)
  expect_snapshot(table)
  expect_output(print(table, n = 4), "2 more variables")
  expect_output(print(head(table, 2)), "Showing\\s2\\sof")
  expect_output(print(table[1:2]), "^ +variable +A")
  expect_identical(attributes(as.data.frame(table))$class, "data.frame")
  expect_output(print(pca_table(pca_fit(cbind(swiss, flat = 1), 1))), "flat +NA +NA")
})

test_that("bad arguments are named", {
  fit <- pca_fit(swiss, 2)
  expect_ferropca_error(pca_table(swiss), "`x` must be a fit")
  expect_ferropca_error(pca_table(fit, 3), "only 2")
  expect_ferropca_error(pca_table(fit, cutoff = 30), "`cutoff`")
  expect_ferropca_error(pca_table(fit, sort = NA), "`sort`")
  expect_ferropca_error(pca_table(pca_rotate(fit), 1), "rotated together")
})

test_that("it knits to HTML, Word and LaTeX, and names stay text", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available("2.11"))
  x <- mtcars[1:9]
  names(x) <- c(
    "*a* _b_",
    "<b>c</b> &amp;",
    "d | e",
    "$f$ 5% #1",
    "\\(g\\) \\bad{h}",
    "[i](j) @k",
    "`r 1`",
    "don't \"l\"",
    "m--n... o^2^"
  )
  rotated <- pca_rotate(pca_fit(x, 2, scale = TRUE), method = "promax", names = c("p|q", "**r**"))
  folder <- withr::local_tempdir()
  source <- file.path(folder, "table.Rmd")
  writeLines(c("---", "title: t", "---", "```{r echo=FALSE}", "pca_table(rotated)", "```"), source)
  render <- function(format) rmarkdown::render(source, format, envir = parent.frame(), quiet = TRUE)
  formats <- list(html = rmarkdown::html_fragment(), docx = rmarkdown::word_document())
  for (format in names(formats)) {
    file <- render(formats[[format]])
    text <- file.path(folder, "read.txt")
    rmarkdown::pandoc_convert(file, "plain", format, text, options = "--columns=1000")
    text <- readLines(text, encoding = "UTF-8")
    for (name in c(names(x), "p|q", "**r**", "Communality", "Promax rotation")) {
      expect_match(text, name, fixed = TRUE, all = FALSE, info = format)
    }
  }
  latex <- paste(readLines(render(rmarkdown::latex_fragment())), collapse = " ")
  expect_match(latex, "\\$f\\$ 5\\% \\#1", fixed = TRUE)
  expect_no_match(latex, "\\\\(bad|emph|textbf|href|texttt|[(])")
})
