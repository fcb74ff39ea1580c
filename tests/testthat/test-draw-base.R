test_that("plot() and screeplot() show shares of all the variance", {
  fit <- pca_fit(random_matrix(), k = 3)
  text <- page_text(table <- plot(fit, npcs = 3, main = "Title"))
  expect_equal(table, pca_variance(fit))
  expect_true(all(c("5.9%", "Title") %in% text))
  expect_true("5.9%" %in% page_text(screeplot(fit, type = "l")))
})

test_that("biplot() has the coordinates of stats::biplot(), and names everything", {
  fit <- pca_fit(USArrests, k = 2, scale = TRUE)
  for (scale in c(0, 0.5, 1)) {
    for (unit_variance in c(FALSE, TRUE)) {
      text <- page_text(found <- biplot(fit, scale = scale, pc.biplot = unit_variance))
      lambda <- (fit$sdev[1:2] * sqrt(50))^scale / if (unit_variance) sqrt(50) else 1
      expect_equal(as.matrix(found$rows[c("x", "y")]), t(t(fit$x) / lambda), ignore_attr = TRUE)
      arrows <- as.matrix(found$variables[c("x", "y")])
      expect_equal(arrows, t(t(fit$rotation) * lambda), ignore_attr = TRUE)
    }
  }
  expect_true(all(c(unlist(dimnames(USArrests)), "PC1 (62.0%)") %in% text))
})

test_that("biplot() takes the usual options", {
  fit <- pca_fit(USArrests, scale = TRUE)
  text <- page_text(expect_silent(biplot(
    fit,
    2:3,
    xlabs = state.abb,
    ylabs = letters[1:4],
    col = c("grey", "red"),
    cex = c(0.6, 0.8),
    expand = 1.1,
    main = "Title",
    xlab = "Across",
    xlim = c(-1, 1)
  )))
  expect_true(all(c("TX", "a", "Title", "Across", "PC3 (8.9%)") %in% text))
})

test_that("scores have a legend, and many of them a density", {
  fit <- quiet_fit(iris)
  text <- page_text(points <- plot(fit, which = "scores"))
  expect_equal(points$y, unname(fit$x[, 2]))
  expect_true(all(levels(iris$Species) %in% text))
  many <- pca_fit(random_matrix(30000, 2))
  expect_match(page_text(plot(many, which = "scores")), "all 30,000 rows", all = FALSE)
})

test_that("a fit without scores has a biplot of its variables", {
  text <- page_text(found <- biplot(pca_cov(cor(USArrests))))
  expected <- cor(USArrests, pca_fit(USArrests, scale = TRUE)$x[, 1])
  expect_equal(found$variables$x, as.vector(expected))
  expect_match(text, "no scores", all = FALSE)
})

test_that("base plots load no optional package and leave par() alone", {
  skip_on_cran()
  output <- run_in_new_process({
    pdf(NULL)
    before <- par("mar", "pty", "las", "cex", "xpd")
    fit <- pca_fit(USArrests, k = 2)
    plot(fit)
    screeplot(fit)
    biplot(fit)
    cat(
      "ggplot2" %in% loadedNamespaces(),
      identical(par("mar", "pty", "las", "cex", "xpd"), before)
    )
  })
  expect_equal(output, "FALSE TRUE")
})

test_that("bad arguments are named", {
  local_device()
  fit <- pca_fit(USArrests, k = 2)
  expect_ferropca_error(plot(fit, which = "pie"), "`which`")
  expect_ferropca_error(screeplot(fit, npcs = 0), "`npcs`")
  expect_ferropca_error(screeplot(fit, type = "pie"), "`type`")
  expect_ferropca_error(biplot(fit, choices = "a"), "`choices`")
  expect_ferropca_error(biplot(fit, scale = 2), "`scale`")
  expect_ferropca_error(biplot(fit, ylabs = 1:2), "`ylabs`")
})

test_that("base plots work on every kind of fit", {
  x <- random_matrix(30, 4)
  gaps <- replace(x, c(3, 50), NA)
  fits <- suppressMessages(list(
    pca_fit(x, k = 1),
    pca_fit(x, k = 1, scores = FALSE),
    pca_fit(x[, 1, drop = FALSE]),
    pca_fit(x[1:2, ]),
    pca_fit(matrix(1, 5, 3)),
    pca_fit(x * 1e-149),
    pca_fit(x, weights = 0:29),
    pca_fit(gaps, missing = "omit"),
    pca_fit(gaps, 1, missing = "nipals"),
    pca_fit(gaps, 2, missing = "em"),
    pca_fit(x, 2, robust = TRUE),
    pca_fit(volcano),
    pca_fit(pca_moments(x)),
    pca_cov(cov(x))
  ))
  for (fit in fits) {
    share <- sprintf("%.1f%%", 100 * pca_variance(fit)$proportion[1])
    title <- paste0("PC1 (", share, ")")
    expect_true(share %in% page_text(expect_silent(plot(fit))))
    expect_true(title %in% page_text(expect_silent(biplot(fit))))
    expect_true(title %in% page_text(expect_silent(plot(fit, which = "loadings"))))
  }
})

test_that("the legend has missing groups, new groups, shapes and new rows", {
  data <- cbind(iris, batch = c("u", "v"))
  data$Species[1] <- NA
  fit <- quiet_fit(data[1:100, ])
  text <- page_text(plot(fit, which = "scores", shape = batch, newdata = data[149:150, ]))
  expect_true(all(c("NA", "virginica", "batch: v", "New rows") %in% text))
  text <- page_text(biplot(fit, shape = "batch", variables = "Petal.Width"))
  expect_equal(intersect(c("batch: u", names(iris)[1:4]), text), c("batch: u", "Petal.Width"))
})

test_that("the confusion plot names every class as itself", {
  class <- paste("Patients of the treatment group", rep(1:14, 10))
  data <- data.frame(random_matrix(140, 3), class)
  validation <- suppressMessages(pca_validate(pca_classify(class ~ ., data, k = 2), data))
  text <- page_text(plot(validation))
  expect_equal(
    sort(as.integer(sub(".*[.]", "", grep("^Pat", text, value = TRUE)))),
    rep(1:14, each = 2)
  )
})

test_that("a large legend has a strip beside the points", {
  local_device()
  groups <- paste("The group of treatment", rep(1:14, 10))
  points <- plot(pca_fit(random_matrix(140, 2)), which = "scores", colour = groups, asp = NA)
  expect_gt(par("usr")[2] - max(points$x), strwidth(groups[14], cex = 0.65))
})

test_that("notes stay on the page when the margin is narrow", {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, compress = FALSE, useKerning = FALSE, code = {
    par(mar = c(3, 3, 1, 1))
    plot(pca_fit(random_matrix()))
  })
  note <- grep("The first 10", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  expect_gt(as.double(sub(".* (\\S+) Tm .*", "\\1", note)), 0)
})

test_that("a biplot whose rows are all drawn as a density gives no warning", {
  withr::local_pdf(NULL)
  expect_silent(biplot(pca_fit(random_matrix(20011, 5))))
})
