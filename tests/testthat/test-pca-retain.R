by_rule <- function(retention) {
  stats::setNames(retention$rules$k, retention$rules$rule)
}

test_that("USArrests gets each rule's answer, and a recommendation", {
  found <- withr::with_seed(1, pca_retain(USArrests, scale = TRUE))
  expect_named(found, c("k", "rules", "details"))
  expect_named(found$rules, c("rule", "k"))
  expect_identical(
    by_rule(found),
    c(
      cumulative = 2L,
      kaiser = 1L,
      elbow = 1L,
      broken_stick = 1L,
      map = 1L,
      parallel = 1L,
      bartlett = 2L,
      anderson = 3L,
      lawley = 2L,
      likelihood_ratio = 2L,
      gavish_donoho = 1L,
      cross_validation = 1L,
      combined = 1L
    )
  )
  expect_identical(found$k, 1L)
  expect_equal(
    found$details$scree$variance,
    c(2.480241579, 0.9897651525, 0.3565631806, 0.1734300877)
  )
  expect_output(print(found), "broken_stick +1.*k = 1, by parallel analysis \\(200 permutations")
})

test_that("the trees have their reference variances", {
  scree <- function(...) pca_retain(tree_years(), rules = "kaiser", ...)$details$scree$variance
  expect_equal(scree(), c(171.6623931, 124.1732657, 23.52857192))
  expect_equal(scree(scale = TRUE), c(1.749899465, 1.005278966, 0.2448215691))
  expect_identical(pca_retain(tree_years(), rules = "cumulative", variance = 0.9263)$k, 2L)
  expect_identical(pca_retain(tree_years(), rules = "cumulative", variance = 0.9264)$k, 3L)
})

test_that("a subset keeps its order, and only random rules touch the random state", {
  withr::local_seed(1)
  state <- .Random.seed
  found <- pca_retain(USArrests, scale = TRUE, rules = c("cumulative", "kaiser"))
  expect_identical(.Random.seed, state)
  expect_identical(by_rule(found), c(cumulative = 2L, kaiser = 1L))
  expect_output(print(found), "k = 2, by the rule `cumulative`")
})

test_that("a rule that does not apply is NA with its reason, and stops no other", {
  withr::local_seed(1)
  x <- random_matrix(40, 5)
  cases <- list(
    list(random_matrix(10, 30), "bartlett", "more rows than variables"),
    list(cbind(x, x[, 1] + x[, 2]), "lawley", "exact combinations"),
    list(cbind(x, flat = 2), "map", "constant column"),
    list(x[, 1:3], "likelihood_ratio", "at least 4 variables"),
    list(random_matrix(80, 60), "likelihood_ratio", "name it in `rules`"),
    list(x[, 1:2], "elbow", "at least 3"),
    list(x[, 1], "cross_validation", "at least 2 variables"),
    list(x[1:3, ], "cross_validation", "5 rows")
  )
  for (case in cases) {
    found <- pca_retain(case[[1]])
    expect_identical(by_rule(found)[[case[[2]]]], NA_integer_)
    expect_match(found$details$notes[[case[[2]]]], case[[3]])
    expect_true(all(found$rules$rule[is.na(found$rules$k)] %in% names(found$details$notes)))
    expect_false(is.na(found$k))
  }
  expect_output(print(pca_retain(x[, 1], rules = "map")), "No recommendation")
})

test_that("magnitude, offset, omitted rows and other columns change nothing", {
  x <- withr::with_seed(1, factor_model(9)(80))
  retain <- function(...) withr::with_seed(2, suppressMessages(pca_retain(...)))$rules
  expected <- retain(x)
  for (same in list(x * 1e150, x * 1e-150, x + 1e9)) {
    expect_identical(retain(same), expected)
  }
  messy <- data.frame(key = 0:80, kind = "a", rbind(c(-99, 1:8), x), flat = 1)
  expect_identical(
    retain(messy, id = "key", missing = "omit", na_codes = -99, scale = TRUE, constant = "drop"),
    retain(x, scale = TRUE)
  )
})

test_that("max_k limits the search, and says when that mattered", {
  withr::local_seed(1)
  x <- factor_model(200)(400)
  withr::local_options(ferropca.solver = "krylov")
  found <- pca_retain(x, max_k = 8, replicates = 5)
  expect_identical(
    unname(by_rule(found)[c("parallel", "cross_validation", "elbow")]),
    c(3L, 3L, NA)
  )
  short <- pca_retain(x, max_k = 2, replicates = 5)
  expect_identical(short$k, 2L)
  expect_match(short$details$notes[c("parallel", "cross_validation")], "At least")
})

test_that("bad input is named", {
  expect_ferropca_error(pca_retain(USArrests, rules = "horn"), "`rules` must be one of")
  expect_ferropca_error(pca_retain(USArrests, replicates = 1), "`replicates` must be")
  expect_ferropca_error(pca_retain(USArrests, scale. = TRUE), "Use `scale`")
  expect_ferropca_error(pca_retain(pca_fit(USArrests)), "not a fit")
  expect_ferropca_error(pca_retain(USArrests[1:2, ]), "at least 3 rows")
  expect_ferropca_error(pca_retain(matrix(1, 5, 3)), "no variance")
  expect_ferropca_error(pca_retain(airquality), "is missing")
})

test_that("the print says when the rules disagree widely", {
  printed <- function(x) {
    paste(capture.output(print(withr::with_seed(1, pca_retain(x, scale = TRUE)))), collapse = " ")
  }
  expect_match(printed(with_values(0.7^(1:30))), "disagree widely, from \\d to \\d\\d")
  expect_false(grepl("disagree", printed(USArrests)))
})

test_that("one missing value changes no rule that still applies, and the others say why", {
  x <- withr::with_seed(1, factor_model(9)(200))
  expected <- by_rule(withr::with_seed(1, pca_retain(x)))
  x[1, 1] <- NA
  complete <- c("bartlett", "anderson", "lawley", "likelihood_ratio", "cross_validation")
  for (method in c("mean", "nipals", "em")) {
    found <- withr::with_seed(1, pca_retain(x, missing = method))
    expect_identical(by_rule(found), replace(expected, complete, NA))
    expect_match(found$details$notes[complete], "complete rows")
  }
  skip_if_not_installed("ggplot2")
  expect_s3_class(pca_plot_scree(pca_fit(x, 3, missing = "em"), retain = found), "ggplot")
})

test_that("weights count as the effective number of rows", {
  withr::local_seed(1)
  x <- factor_model(9)(200)
  details <- function(x, ...) {
    found <- withr::with_seed(1, pca_retain(x, ...))$details
    found[c("parallel", "lawley", "likelihood_ratio", "map", "cross_validation")]
  }
  expect_equal(details(x, weights = rep(c(0, 7), 100)), details(x[c(FALSE, TRUE), ]))
  faint <- details(x, weights = rep(c(1e-12, 7), 100))
  expect_equal(faint[2:4], details(x[c(FALSE, TRUE), ])[2:4], tolerance = 1e-4)
  wide <- pca_retain(random_matrix(30, 25), weights = (1:30)^2)
  expect_match(wide$details$notes[c("bartlett", "gavish_donoho")], "weight")
})

test_that("too little memory and an interrupt stop the call, and are not a rule's note", {
  raising <- function(answer) {
    local_mocked_bindings(engine_prediction_errors = function(...) answer())
    pca_retain(USArrests)
  }
  failure <- list(kind = "memory", needed = 1e12, available = 1e9)
  error <- expect_ferropca_error(raising(function() structure(failure, class = "ferropca_failure")))
  expect_s3_class(error, "ferropca_memory")
  expect_match(conditionMessage(error), "of memory.*max_k")
  expect_true(tryCatch(raising(rlang::interrupt), interrupt = function(condition) TRUE))
  local_mocked_bindings(
    factanal = function(...) stop(gettext("reached elapsed time limit", domain = "R")),
    .package = "stats"
  )
  expect_error(pca_retain(USArrests), gettext("reached elapsed time limit", domain = "R"))
})

test_that("a rule's note gives the cause, without an error's advice", {
  found <- pca_retain(cbind(USArrests, one = 1), rules = "map")
  expect_identical(found$details$notes[["map"]], "Can't scale 1 constant column: `one`.")
})
