car_sheet <- transform(
  mtcars[c("qsec", "carb")],
  gears = factor(mtcars$gear),
  manual = mtcars$am == 1
)
car_sheet[cbind(c(2, 5, 9), c(1, 3, 3))] <- NA

test_that("shares and tests are those of a linear model on the rows that have the variable", {
  fit <- pca_fit(mtcars[1:6], 3, scale = TRUE, supplementary = car_sheet[32:1, ])
  found <- pca_associate(fit)
  expect_named(
    found,
    c("variable", "component", "r_squared", "correlation", "p_value", "p_adjusted")
  )
  expect_identical(found$variable, rep(names(car_sheet), 3))
  for (row in seq_len(nrow(found))) {
    model <- lm(fit$x[, found$component[row]] ~ car_sheet[[found$variable[row]]])
    expect_equal(found$r_squared[row], summary(model)$r.squared)
    expect_equal(log(found$p_value[row]), log(anova(model)[1, "Pr(>F)"]))
  }
  expect_equal(found$correlation[1:4], c(cor(car_sheet[1:2], fit$x[, 1], use = "pairwise"), NA, NA))
  expect_equal(found$p_adjusted, p.adjust(found$p_value, "BH"))
  expect_equal(pca_associate(fit, car_sheet), found)
  expect_equal(pca_associate(fit, "gears", k = 1)$r_squared, found$r_squared[3])
  expect_equal(pca_associate(fit, car_sheet$gears, k = 1)$r_squared, found$r_squared[3])
})

test_that("weights count, and their tests keep their size", {
  withr::local_seed(1)
  weights <- rexp(32)
  fit <- pca_fit(mtcars[1:6], 2, scale = TRUE, weights = weights)
  expected <- vapply(
    car_sheet,
    function(x) summary(lm(fit$x[, 2] ~ x, weights = weights))$r.squared,
    0
  )
  expect_equal(pca_associate(fit, car_sheet)$r_squared[5:8], unname(expected))
  fit <- pca_fit(random_matrix(200, 5), weights = rexp(200))
  chance <- data.frame(matrix(rnorm(2e4), 200), matrix(sample(letters[1:3], 2e4, TRUE), 200))
  expect_lt(abs(mean(pca_associate(fit, chance)$p_value < 0.05) - 0.05), 0.025)
})

test_that("the values are those of FactoMineR's dimdesc()", {
  skip_if_not_installed("FactoMineR")
  decathlon <- get(utils::data("decathlon", package = "FactoMineR", envir = environment()))
  peer <- FactoMineR::PCA(decathlon, quanti.sup = 11:12, quali.sup = 13, graph = FALSE)
  peer <- FactoMineR::dimdesc(peer, axes = 1, proba = 1)[[1]]
  found <- pca_associate(pca_fit(decathlon, scale = TRUE, supplementary = 11:13), k = 1)
  expect_equal(abs(found$correlation[1:2]), abs(unname(peer$quanti[c("Rank", "Points"), 1])))
  expect_equal(found$p_value, unname(c(peer$quanti[c("Rank", "Points"), 2], peer$quali[1, 2])))
  expect_equal(found$r_squared[3], unname(peer$quali[1, 1]))
})

test_that("labels are passed over, and what does not vary is NA", {
  data <- cbind(
    X = 1:150,
    iris,
    name = paste0("f", 1:150),
    site = "a",
    day = Sys.Date() + 1:150 %% 7
  )
  found <- pca_associate(suppressMessages(pca_fit(data, 1)))
  expect_identical(found$variable, c("Species", "site", "day"))
  expect_identical(is.na(found$r_squared), c(FALSE, TRUE, FALSE))
  expect_ferropca_error(pca_associate(pca_fit(USArrests)), "`with`")
  expect_ferropca_error(pca_associate(pca_fit(USArrests), 1:3), "50 rows")
  expect_ferropca_error(
    pca_associate(pca_fit(USArrests, scores = FALSE), state.region),
    "no scores"
  )
})

test_that("the heat map has a cell for each variable and component", {
  skip_if_not_installed("ggplot2")
  found <- pca_associate(pca_fit(mtcars[1:6], 3, scale = TRUE), car_sheet)
  plot <- ggplot2::autoplot(found)
  expect_equal(plot$data$r_squared, found$r_squared)
  expect_identical(nrow(ggplot2::ggplot_build(plot)$data[[1]]), 12L)
  expect_match(ggplot2::autoplot(found, top = 2)$labels$caption, "2 of 4 variables")
  withr::local_pdf(NULL)
  expect_identical(plot(found), found)
})

test_that("a fit of summaries is told to use rows in memory, since it can't keep scores", {
  fit <- pca_fit(pca_moments(iris[1:4]))
  expect_ferropca_error(pca_associate(fit, iris$Species), "in memory")
})
