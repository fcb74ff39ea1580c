test_that("varimax and promax agree with psych, once that has converged", {
  skip_if_not_installed("psych")
  varimax <- stats::varimax
  for (case in list(list(USArrests, 2), list(mtcars, 3), list(swiss, 4))) {
    for (method in c("varimax", "promax")) {
      ours <- pca_rotate(pca_fit(case[[1]], scale = TRUE), case[[2]], method = method)
      peer <- withr::with_seed(1, {
        # stats::promax() has no way to tighten its varimax.
        local_mocked_bindings(varimax = function(x, ...) varimax(x, eps = 0), .package = "stats")
        psych::principal(case[[1]], case[[2]], rotate = method)
      })
      agrees <- function(ours, peer) {
        expect_equal(ours, unclass(peer), ignore_attr = TRUE, tolerance = 1e-6)
      }
      agrees(signed_like(ours$loadings, peer$loadings), peer$loadings)
      agrees(signed_like(ours$scores, peer$scores), peer$scores)
      agrees(ours$variance$variance, peer$Vaccounted["SS loadings", ])
      agrees(ours$variance$proportion, peer$Vaccounted["Proportion Var", ])
      agrees(abs(ours$correlation), abs(peer$Phi %||% diag(case[[2]])))
    }
  }
})

test_that("oblimin and quartimax agree with psych, and normalised with GPArotation", {
  skip_if_not_installed("psych")
  skip_if_not_installed("GPArotation")
  withr::local_seed(1)
  for (case in list(list(na.omit(psych::bfi[1:25]), 5), list(mtcars, 3))) {
    fit <- pca_fit(case[[1]], case[[2]], scale = TRUE)
    for (method in c("oblimin", "quartimax")) {
      agrees <- function(ours, peer) expect_lt(max(abs(ours - arranged_like(peer, ours))), 2e-4)
      ours <- pca_rotate(fit, method = method)
      peer <- psych::principal(case[[1]], case[[2]], rotate = method)
      agrees(ours$loadings, peer$loadings)
      agrees(ours$structure, peer$Structure)
      expect_equal(ours$structure, cor(case[[1]], ours$scores))
      expect_equal(ours$variance$variance, unname(peer$Vaccounted[1, ]), tolerance = 1e-4)
      rotate <- getExportedValue("GPArotation", method)
      agrees(
        pca_rotate(fit, method = method, normalise = TRUE)$loadings,
        rotate(fit$rotation %*% diag(fit$sdev[seq_len(case[[2]])]), normalize = TRUE)$loadings
      )
    }
  }
})

test_that("oblimin leaves a saddle, at any magnitude, without random numbers", {
  skip_if_not_installed("GPArotation")
  r <- kronecker(matrix(c(1, 0.3, 0.3, 1), 2), matrix(0.64, 4, 4))
  diag(r) <- 1
  withr::local_seed(1)
  seed <- .Random.seed
  for (size in c(1, 1e100, 1e-100)) {
    loadings <- pca_rotate(pca_cov(r * size^2), 2, method = "oblimin")$loadings / size
    expect_lt(max(apply(abs(loadings), 1, min)), 1e-5)
  }
  expect_identical(.Random.seed, seed)
})

test_that("varimax leaves the saddle of two equally strong factors", {
  r <- kronecker(matrix(c(1, 0.3, 0.3, 1), 2), matrix(0.64, 4, 4))
  diag(r) <- 1
  fit <- pca_cov(r)
  sizes <- fit$sdev[1:2] / 4
  expect_equal(sort(abs(unname(pca_rotate(fit, 2)$loadings[1, ]))), sizes[1] + c(-1, 1) * sizes[2])
  expect_lt(min(abs(pca_rotate(fit, 2, method = "promax")$loadings[1, ])), 0.01)
})

test_that("no start gives stats::varimax() a better rotation, in any order of the variables", {
  withr::local_seed(1)
  criterion <- function(loadings) sum(apply(loadings^2 / rowSums(loadings^2), 2, var))
  for (k in 2:7) {
    x <- random_matrix(40, 18, seed = k)
    ours <- pca_rotate(pca_fit(x, k))$loadings
    restart <- function() {
      start <- ours %*% qr.Q(qr(matrix(rnorm(k * k), k)))
      criterion(unclass(varimax(start, eps = 1e-8)$loadings))
    }
    expect_gte(criterion(ours), max(replicate(15, restart())) - 1e-12)
    expect_equal(pca_rotate(pca_fit(x[, 18:1], k))$loadings[18:1, ], ours)
  }
})

test_that("rotation describes the same part of the data, and predicts its own scores", {
  for (method in c("varimax", "promax")) {
    fit <- pca_fit(swiss, 3)
    rotated <- pca_rotate(fit, method = method)
    expect_equal(tcrossprod(rotated$scores, rotated$loadings), tcrossprod(fit$x, fit$rotation))
    expect_equal(cov(rotated$scores), rotated$correlation)
    expect_equal(sum(rotated$variance$variance), sum(fit$sdev[1:3]^2))
    expect_false(is.unsorted(-rotated$variance$variance))
    expect_equal(apply(rotated$loadings, 2, max), apply(abs(rotated$loadings), 2, max))
    expect_equal(predict(rotated, swiss[6:1]), predict(rotated))
  }
})

test_that("every kind of fit gives the same rotation, at any magnitude", {
  expected <- pca_rotate(pca_fit(swiss, scale = TRUE), 2)
  others <- list(
    princomp(swiss, cor = TRUE),
    pca_cov(cor(swiss)),
    prcomp(swiss, scale. = TRUE, rank. = 2)
  )
  for (fit in c(equivalent_fits(swiss), others)) {
    expect_equal(pca_rotate(fit, 2)[c("loadings", "variance")], expected[c("loadings", "variance")])
  }
  expect_ferropca_error(predict(pca_rotate(pca_cov(cor(swiss)), 2)), "newdata")
  promax_scores <- function(size) pca_rotate(pca_fit(swiss * size, 2), method = "promax")$scores
  expect_equal(promax_scores(1e150), promax_scores(1))
  expect_equal(promax_scores(1e-150), promax_scores(1))
})

test_that("one component, and a constant variable, are left as they are", {
  fit <- pca_fit(swiss, 1)
  expect_equal(c(pca_rotate(fit)$loadings), pca_variables(fit)$coordinate)
  expect_equal(
    pca_rotate(pca_fit(cbind(swiss, flat = 1), 2))$loadings,
    rbind(pca_rotate(pca_fit(swiss, 2))$loadings, flat = 0)
  )
})

test_that("bad arguments are named", {
  fit <- pca_fit(cbind(1:5, 2 * (1:5), c(1, 0, 2, 0, 1)))
  expect_ferropca_error(pca_rotate(fit), "`k` must be given")
  expect_ferropca_error(pca_rotate(fit, 3), "only 2 components have any variance")
  expect_ferropca_error(pca_rotate(fit, 2, method = "geomin"), "`method` must be")
  expect_ferropca_error(pca_rotate(fit, 2, normalise = FALSE), "only for oblimin")
  for (names in list("a", c("a", "a"), c("a", NA), c("a", ""), 1:2)) {
    expect_ferropca_error(pca_rotate(fit, 2, names = names), "2 distinct names")
  }
  expect_ferropca_error(pca_rotate(fit, 2, power = 1), "`power` must be")
  graded <- pca_fit(random_matrix(20, 4) %*% diag(10^c(0, -3, -6, -9)))
  expect_ferropca_error(pca_rotate(graded, 4, method = "promax"), "scale the variables")
})

test_that("it prints the variances and the pattern", {
  expect_output(
    print(pca_rotate(pca_fit(swiss, 2), method = "promax")),
    "Promax rotation of 2.*RC2.*pattern.*Catholic.*Correlations"
  )
  expect_output(
    print(pca_rotate(pca_fit(random_matrix(50, 60), 10))),
    "and 2 more.*covariances.*and 2 more components"
  )
})

test_that("a printout has every item of a questionnaire, and counts what it has no room for", {
  x <- random_matrix(80, 100)
  text <- capture.output(pca_rotate(pca_fit(x[, 1:40], 5, scale = TRUE)))
  expect_match(text, "correlations with the components", all = FALSE)
  expect_length(grep("^v[0-9]", text), 40)
  text <- capture.output(pca_rotate(pca_fit(x, 5)))
  expect_match(text, paste("and", 100 - sum(grepl("^v[0-9]", text)), "more variables"), all = FALSE)
})

test_that("rows with gaps get the fit's scores, rotated, at any k", {
  x <- as.matrix(mtcars[1:7])
  x[cbind(1:14, 1:7)] <- NA
  for (method in c("mean", "nipals", "em")) {
    fit <- pca_fit(x, 3, scale = TRUE, missing = method)
    rotated <- pca_rotate(fit, 2)
    expected <- predict(fit, x, k = 2) %*% qr.solve(fit$x[, 1:2], rotated$scores)
    expect_equal(predict(rotated, x), expected, tolerance = 1e-6)
  }
  fit <- pca_fit(mtcars[1:7], scale = TRUE)
  rotated <- pca_rotate(fit, 2)
  expect_equal(
    predict(rotated, x),
    predict(fit, x, k = 2) %*% qr.solve(fit$x[, 1:2], rotated$scores)
  )
})

test_that("an item that new rows lack can be treated as missing", {
  rotated <- pca_rotate(pca_fit(swiss, 2, scale = TRUE))
  expect_equal(
    suppressMessages(predict(rotated, swiss[-1], absent = "missing")),
    suppressMessages(predict(rotated, replace(swiss, 1, NA_real_)))
  )
  expect_ferropca_error(predict(rotated, swiss[-1]), "Fertility")
})
