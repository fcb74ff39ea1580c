noise <- function(n, p) matrix(rnorm(n * p), n)

planted <- function(n, p, strengths, sizes = 1, errors = 1) {
  loadings <- strengths * noise(length(strengths), p) * rep(sizes, each = length(strengths))
  noise(n, length(strengths)) %*% loadings + noise(n, p) * rep(errors, each = n)
}

recommend <- function(x, ...) pca_retain(x, rules = "combined", replicates = 39, ...)$k

test_that("unscaled data gives its rank, however unequal its loadings or its noise", {
  withr::local_seed(1)
  kinds <- list(
    function() planted(500, 10, c(2, 2, 2)),
    function() planted(200, 20, 3:1),
    function() planted(200, 50, c(10, 1, 1)),
    function() planted(100, 50, c(1, 1, 1), sizes = exp(rnorm(50))),
    function() planted(30, 300, c(1, 1, 1), sizes = exp(rnorm(300))),
    function() planted(3000, 12, c(2, 2, 2), errors = runif(12, 0.3, 2)),
    function() planted(300, 60, rep(0.5, 3), errors = c(2, 1.8, 1.6, 1.4, rep(1, 56))),
    function() planted(30, 500, c(1, 1, 1), errors = 0) + noise(30, 500) * exp(rnorm(30) * 0.2)
  )
  for (draw in kinds) {
    expect_gte(mean(replicate(20, recommend(draw())) == 3L), 0.9)
  }
  expect_lte(mean(replicate(100, recommend(planted(100, 8, 0, errors = 3^(1:8)))) > 0L), 0.1)
})

test_that("spectra get a few components, real or under smooth noise", {
  withr::local_seed(1)
  at <- seq(0, 1, length.out = 300)
  smooth <- t(apply(noise(50, 300), 1, stats::filter, dnorm(-15:15, 0, 5), circular = TRUE))
  bands <- noise(50, 2) %*% rbind(dnorm(at, 0.3, 0.1), dnorm(at, 0.7, 0.1))
  expect_identical(recommend(bands + 0.01 * smooth), 2L)
  skip_if_not_installed("rrcov")
  utils::data("octane", package = "rrcov", envir = environment())
  expect_true(recommend(octane[-1]) %in% 2:5)
})

test_that("a cliff adds components, a slope takes them away, and the note says which", {
  withr::local_seed(1)
  both <- function(x) pca_retain(x, rules = c("parallel", "combined"))
  cliff <- both(with_values(c(100, 10, 9, rep(1, 7))))
  expect_identical(cliff$rules$k, c(1L, 3L))
  expect_match(cliff$details$notes[["combined"]], "cliff after component 3")
  slope <- both(with_values(c(3, 2.5, seq(1.9, 0.1, length.out = 78)), n = 800))
  expect_gt(slope$rules$k[1], 5L)
  expect_identical(slope$k, 2L)
  expect_match(slope$details$notes[["combined"]], "slope after component 2")
})

test_that("rounding changes nothing", {
  z <- scale(iris[1:4])
  for (x in list(z, round(z, 4), z * rep(1 + 1e-7 * 1:4, each = 150))) {
    expect_identical(withr::with_seed(1, pca_retain(x))$k, 2L)
  }
})

test_that("outliers can be found with the recommended number", {
  withr::local_seed(1)
  exact <- with_values(c(5, 4, 3), p = 20)
  tables <- list(state.x77, cbind(USArrests, USArrests), exact, cars, planted(5, 40, c(9, 9, 9)))
  for (x in tables) {
    expect_true(all(pca_outliers(pca_fit(x), recommend(x))$q_limit > 0))
  }
  expect_output(print(pca_retain(exact)), "leave\\s+some\\s+variance")
  expect_identical(recommend(outer(1:9, 1:4)), 1L)
})

test_that("uncentred data gets a component for its means, if they are not zero", {
  withr::local_seed(1)
  x <- planted(200, 20, c(1, 1))
  expect_identical(recommend(x, center = FALSE), 2L)
  expect_identical(recommend(x + 0.7, center = FALSE), 3L)
  expect_identical(recommend(x + 0.7, center = colMeans(x) + 0.7), 2L)
  expect_identical(pca_retain(matrix(1, 9, 3), center = FALSE)$k, 1L)
})

test_that("the rank is found through missing values and weights", {
  withr::local_seed(1)
  x <- planted(40, 40, c(1, 1), errors = 0.3)
  diag(x) <- NA
  for (method in c("mean", "nipals", "em")) {
    expect_identical(pca_retain(x, missing = method)$k, 2L)
  }
  thin <- function(x, share) replace(x, runif(length(x)) < share, NA)
  expect_identical(recommend(thin(planted(300, 30, c(1, 1, 1)), 0.6), missing = "em"), 3L)
  expect_identical(recommend(thin(planted(200, 40, c(10, 1, 1)), 0.2), missing = "em"), 3L)
  # Filling with means would split this one component in two.
  halves <- rnorm(400) + noise(400, 20)
  halves[1:250, 1:10] <- NA
  expect_identical(pca_retain(halves, rules = "parallel", missing = "em")$k, 1L)

  # The third component is only in rows that hardly count.
  x <- planted(400, 20, c(1, 1))
  x[1:100, ] <- x[1:100, ] + 2 * planted(100, 20, 1, errors = 0)
  expect_identical(recommend(x), 3L)
  expect_identical(recommend(x, weights = runif(400) * rep(c(1e-3, 1), c(100, 300))), 2L)
})
