fit_mixed <- function(x, ...) pca_fit(x, ..., categorical = "include")

factominer_data <- function(name) {
  skip_if_not_installed("FactoMineR")
  get(utils::data(list = name, package = "FactoMineR", envir = environment()))
}

mixed_frame <- function(rows = 60) {
  trait <- rnorm(rows)
  level <- function(count) letters[as.integer(cut(rank(trait + rnorm(rows)), count))]
  data.frame(f = factor(level(3)), a = trait + rnorm(rows), g = level(4), b = 100 * rnorm(rows))
}

# The method as it is defined, on indicators that are stored.
by_definition <- function(data, weights = rep(1, nrow(data))) {
  weights <- weights / sum(weights)
  centred <- function(x) {
    means <- apply(x, 2, stats::weighted.mean, weights, na.rm = TRUE)
    structure(replace(sweep(x, 2, means), is.na(x), 0), means = means)
  }
  standardise <- function(column) {
    if (is.numeric(column)) {
      x <- centred(cbind(column))
      return(x / sqrt(sum(weights * x^2)))
    }
    x <- centred(outer(as.character(column), sort(unique(as.character(column))), "==") + 0)
    sweep(x, 2, sqrt(attr(x, "means")), "/")
  }
  z <- do.call(cbind, lapply(data, standardise))
  found <- svd(z * sqrt(weights), nv = ncol(z))
  list(sdev = found$d, x = z %*% found$v * sqrt(1 - sum(weights^2)))
}

expect_same_size <- function(ours, theirs) {
  expect_equal(abs(c(as.matrix(ours))), abs(c(as.matrix(theirs))), tolerance = 1e-8)
}

test_that("wine gives FactoMineR's FAMD", {
  wine <- factominer_data("wine")
  theirs <- FactoMineR::FAMD(wine, graph = FALSE)
  fit <- fit_mixed(wine, k = 5)
  expect_same_size(
    pca_variance(fit)[c("variance", "proportion")],
    theirs$eig[, 1:2] %*% diag(c(1, 0.01))
  )
  unit <- sqrt(20 / 21)
  expect_same_size(fit$x, theirs$ind$coord * unit)
  found <- pca_variables(fit)
  is_level <- !is.na(found$centroid)
  expect_same_size(found$centroid[is_level], theirs$quali.var$coord * unit)
  expect_same_size(found$contribution[is_level], theirs$quali.var$contrib)
  expect_same_size(found$correlation[!is_level], theirs$quanti.var$coord)
  expect_same_size(found$eta_squared[found$variable == "Soil=Env1"], theirs$var$coord["Soil", ])
})

test_that("tea gives FactoMineR's MCA, with and without weights", {
  tea <- factominer_data("tea")[1:18]
  for (weights in list(NULL, rep(1:3, 100))) {
    theirs <- FactoMineR::MCA(tea, row.w = weights, graph = FALSE)
    fit <- fit_mixed(tea, weights = weights)
    expect_same_size(fit$sdev^2 / 18, theirs$eig[, 1])
    expect_same_size(100 * pca_variance(fit)$proportion, theirs$eig[, 2])
    found <- pca_variables(fit, k = 5)
    expect_same_size(found$cos2, theirs$var$cos2)
    expect_same_size(found$contribution, theirs$var$contrib)
    first <- !duplicated(sub("=.*", "", rownames(fit$rotation)))
    expect_same_size(found$eta_squared[first], theirs$var$eta2)
    expect_same_size(pca_individuals(fit, k = 5)$cos2, theirs$ind$cos2)
  }
})

test_that("any shape, weights and missing values give the method as it is defined", {
  withr::local_seed(1)
  for (rows in c(8, 60, 5000)) {
    for (weights in list(NULL, c(0, runif(rows - 1)))) {
      for (gaps in c(FALSE, TRUE)[c(TRUE, rows > 8)]) {
        data <- mixed_frame(rows)
        if (gaps) {
          data[cbind(2:9, 1:4)] <- NA
        }
        fit <- fit_mixed(data, k = 3, weights = weights, missing = "mean")
        expected <- by_definition(data, weights %||% rep(1, rows))
        expect_same_size(fit$sdev[1:3], expected$sdev[1:3])
        expect_same_size(fit$x, expected$x[, 1:3])
        if (!gaps) {
          expect_equal(predict(fit, data), fit$x)
          expect_same_size(fit$details$residual_ss, rowSums(expected$x[, -(1:3)]^2))
        }
      }
    }
  }
})

test_that("every solver gives the same fit", {
  withr::local_seed(2)
  data <- do.call(cbind, replicate(10, mixed_frame(400), simplify = FALSE))
  names(data) <- make.unique(names(data))
  expected <- by_definition(data)
  for (solver in c("exact", "cross_product", "krylov")) {
    fit <- withr::with_options(list(ferropca.solver = solver), fit_mixed(data, k = 2))
    expect_identical(fit$details$solver, solver)
    expect_same_size(fit$sdev[1:2], expected$sdev[1:2])
  }
})

test_that("a level lies at the mean of its rows, and eta squared is that of its variable", {
  withr::local_seed(3)
  fit <- fit_mixed(mixed_frame(), weights = runif(60))
  expect_length(fit$sdev, 7)
  found <- pca_variables(fit)
  expect_equal(found$centroid[startsWith(found$variable, "f=")], pca_groups(fit, "f")$centroid)
  expect_equal(found$eta_squared[found$variable == "g=a"], pca_associate(fit, "g")$r_squared)
  expect_identical(nrow(pca_variables(fit, rnorm(60), k = 1)), 10L)
})

test_that("the reader's rules hold for categories", {
  withr::local_seed(4)
  data <- mixed_frame()
  fit <- fit_mixed(data)
  same <- function(other) expect_equal(other$sdev, fit$sdev)
  same(pca_fit(~ f + a + g + b, data, categorical = "include"))
  same(fit_mixed(transform(data, f = factor(f, c("z", levels(f))))))
  same(fit_mixed(data, na_codes = 0:2))
  same(fit_mixed(data, variance = 1))
  same(fit_mixed(data, scores = FALSE))
  same(fit_mixed(data.frame(data[c("f", "g")], both = I(as.matrix(data[c("a", "b")])))))
  expect_message(same(fit_mixed(cbind(data, name = paste0("row", 1:60)))), "name")
  expect_message(same(fit_mixed(cbind(data, none = NA_character_))), "empty")
  expect_message(same(fit_mixed(rbind(data, NA))), "empty row")
  expect_message(same(fit_mixed(cbind(data, one = "x"), constant = "drop")), "one")
  expect_error(fit_mixed(cbind(data, one = "x")), "one", class = "ferropca_constant")
  expect_equal(fit_mixed(data[c("a", "b")])$x, pca_fit(data[c("a", "b")], scale = TRUE)$x)

  extra <- rbind(data, data.frame(f = NA, a = 1, g = "only here", b = 1))
  expect_error(fit_mixed(extra), "`f`", class = "ferropca_error")
  omitted <- fit_mixed(extra, missing = "omit")
  same(omitted)
  expect_identical(rownames(omitted$rotation), rownames(fit$rotation))
  expect_equal(omitted$details$missing$cells, 1)
})

test_that("predict() takes one row, and names a level that it has not seen", {
  withr::local_seed(5)
  data <- mixed_frame()
  fit <- fit_mixed(data, k = 2)
  row <- list(b = data$b[7], g = factor(data$g[7]), f = as.character(data$f[7]), a = data$a[7])
  expect_equal(c(predict(fit, row)), unname(fit$x[7, ]))
  expect_equal(c(predict(fit, data[7, 4:1])), unname(fit$x[7, ]))
  expect_error(predict(fit, replace(row, "g", "new")), "`g`.*`new`", class = "ferropca_new_level")
  expect_error(predict(fit, data[-1]), "lacks 1 column: `f`")
  expect_message(scores <- predict(fit, replace(row, "g", NA)), "incomplete")
  expect_true(all(is.finite(scores)))
  for (name in c("g", "a")) {
    expect_equal(
      suppressMessages(predict(fit, data[names(data) != name], absent = "missing")),
      suppressMessages(predict(fit, replace(data, name, NA)))
    )
  }

  data$f <- addNA(replace(data$f, 1:5, NA))
  fit <- fit_mixed(data, k = 2)
  expect_equal(c(predict(fit, transform(data[1, ], f = NA))), unname(fit$x[1, ]))
})

test_that("messages point to the option", {
  expect_message(pca_fit(warpbreaks), 'categorical = "include"')
  expect_error(pca_fit(warpbreaks[-1]), 'categorical = "include"')
  shown <- capture_output(print(fit_mixed(iris)))
  expect_match(shown, "5 variables.*1 variable with 3 levels.*FAMD")
  expect_no_match(shown, "Set aside")
})

test_that("what assumes numbers refuses by name", {
  fit <- fit_mixed(iris, k = 2)
  refuses <- function(code) expect_error(code, "categorical", class = "ferropca_error")
  refuses(pca_outliers(fit))
  refuses(pca_explain(fit, iris))
  refuses(pca_rotate(fit))
  refuses(pca_bootstrap(fit, iris))
  refuses(predict(fit, iris, unshrink = TRUE))
  refuses(as_factominer(fit))
  refuses(fit_mixed(iris, k = 2, robust = TRUE))
  refuses(fit_mixed(iris, k = 2, missing = "em"))
  refuses(fit_mixed(iris, center = FALSE))
  refuses(fit_mixed(iris, scale = "pareto"))
  refuses(fit_mixed(iris, top = 2))
  for (verb in list(pca_retain, pca_suitability, pca_cluster, pca_moments, pca_line)) {
    refuses(verb(iris, categorical = "include"))
  }
  refuses(pca_cluster(iris, of = "variables", categorical = "include"))
  refuses(pca_impute(iris, k = 2, categorical = "include"))
  refuses(pca_regress(Sepal.Length ~ ., iris, k = 2, categorical = "include"))
  expect_error(pca_fit(~ log(breaks) + wool, warpbreaks, categorical = "include"), "Compute")
})

test_that("fitted values give back the indicators", {
  fit <- fit_mixed(iris)
  expect_equal(unname(fitted(fit)[, "Species=setosa"]), as.double(iris$Species == "setosa"))
  expect_lt(max(abs(residuals(fit, newdata = iris))), 1e-10)
})

test_that("plots and the report show levels and eta squared", {
  skip_if_not_installed("ggplot2")
  fit <- fit_mixed(iris, k = 2)
  levels <- pca_plot_loadings(fit)$data
  expect_identical(levels$label, paste0("Species=", levels(iris$Species)))
  expect_equal(levels$y, as.vector(tapply(fit$x[, 2], iris$Species, mean)))
  squares <- pca_plot_loadings(fit, type = "eta_squared")$data
  expect_identical(squares$label, names(iris))
  expect_equal(squares$x[5], summary(lm(fit$x[, 1] ~ iris$Species))$r.squared)
  expect_error(pca_plot_loadings(pca_fit(USArrests), type = "levels"), "categorical")
  expect_error(pca_plot_scores(fit, t2 = TRUE), "categorical")

  skip_if_not_installed("htmltools")
  skip_if_not_installed("knitr")
  file <- withr::local_tempfile(fileext = ".html")
  pca_report(iris, file, categorical = "include")
  page <- paste(readLines(file), collapse = " ")
  expect_match(page, "Eta squared of each variable")
  expect_match(page, "Outliers</h2>\\s*<p class=.absent.>Not shown. This is for numbers only")
})
