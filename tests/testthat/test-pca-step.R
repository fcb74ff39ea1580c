skip_if_not_installed("recipes")

car_recipe <- function(..., data = mtcars) {
  step_ferropca(recipes::recipe(mpg ~ ., data), recipes::all_numeric_predictors(), ..., id = "pca")
}

baked <- function(recipe, data = NULL) {
  recipes::bake(recipes::prep(recipe), data)
}

test_that("it gives what step_pca() gives after centring and scaling", {
  for (size in list(list(num_comp = 3), list(num_comp = 50), list(threshold = 0.9))) {
    ours <- recipes::prep(rlang::inject(car_recipe(!!!size, scale = TRUE)))
    theirs <- recipes::prep(rlang::inject(recipes::step_pca(
      recipes::recipe(mpg ~ ., mtcars),
      recipes::all_numeric_predictors(),
      !!!size,
      options = list(center = TRUE, scale. = TRUE),
      id = "pca"
    )))
    rows <- mtcars[5:1, 11:1]
    expect_equal(abs(recipes::bake(ours, rows)), abs(recipes::bake(theirs, rows)))

    k <- ncol(ours$steps[[1]]$res$rotation)
    variances <- recipes::tidy(theirs, 1, type = "variance")
    expect_equal(recipes::tidy(ours, 1, type = "variance"), variances[variances$component <= k, ])
    loadings <- recipes::tidy(ours, 1)
    expected <- recipes::tidy(theirs, 1)[seq_len(10 * k), ]
    expect_equal(loadings[-2], expected[-2])
    expect_equal(abs(loadings$value), abs(expected$value))
  }
})

test_that("it centres by default, and keeps no scores", {
  trained <- recipes::prep(car_recipe(num_comp = 2))
  expected <- pca_fit(mtcars[-1], k = 2)$x
  expect_equal(as.matrix(recipes::bake(trained, NULL)[-1]), expected, ignore_attr = TRUE)
  expect_null(trained$steps[[1]]$res$x)
  expect_gt(mean(baked(car_recipe(center = FALSE))$PC1), 100)
})

test_that("no rows, one row, no components and no columns all bake", {
  trained <- recipes::prep(car_recipe(num_comp = 2))
  whole <- recipes::bake(trained, mtcars)
  expect_equal(recipes::bake(trained, mtcars[0, ]), whole[0, ])
  expect_equal(recipes::bake(trained, mtcars[3, ]), whole[3, ])
  expect_equal(baked(car_recipe(num_comp = 0))[names(mtcars)], tibble::as_tibble(mtcars))

  empty <- recipes::prep(step_ferropca(recipes::recipe(mpg ~ ., mtcars)))
  expect_setequal(names(recipes::bake(empty, mtcars)), names(mtcars))
  expect_identical(nrow(recipes::tidy(empty, 1)), 0L)
})

test_that("new columns are named, and never replace others", {
  kept <- baked(car_recipe(num_comp = 1, prefix = "axis", keep_original_cols = TRUE))
  expect_setequal(names(kept), c(names(mtcars), "axis1"))
  twice <- step_ferropca(car_recipe(), recipes::all_numeric_predictors(), num_comp = 2)
  expect_named(baked(twice), c("mpg", "PC1", "PC2"))
  clash <- step_ferropca(recipes::recipe(~., cbind(mtcars, PC1 = 1)), mpg, wt)
  expect_error(recipes::prep(clash), "PC1")
})

test_that("options reach the fit", {
  gaps <- mtcars
  gaps$hp[c(2, 9)] <- NA
  scores <- baked(car_recipe(num_comp = 2, options = list(missing = "em"), data = gaps))
  expected <- pca_fit(gaps[-1], k = 2, missing = "em")$x
  expect_equal(as.matrix(scores[-1]), expected, ignore_attr = TRUE, tolerance = 1e-6)

  dropped <- car_recipe(
    scale = TRUE,
    options = list(constant = "drop"),
    data = cbind(mtcars, z = 1)
  )
  expect_equal(suppressMessages(baked(dropped)), baked(car_recipe(scale = TRUE)))
})

test_that("frequency weights count, and importance weights do not", {
  counts <- rep(1:4, 8)
  loadings <- function(weights) {
    data <- mtcars
    data$weights <- weights
    recipes::prep(car_recipe(num_comp = 3, data = data))$steps[[1]]$res$rotation
  }
  repeated <- mtcars[rep(1:32, counts), -1]
  expect_equal(loadings(recipes::frequency_weights(counts)), pca_fit(repeated, 3)$rotation)
  expect_equal(loadings(recipes::importance_weights(counts)), pca_fit(mtcars[-1], 3)$rotation)
})

test_that("it can be tuned, and says what it needs", {
  skip_if_not_installed("dials")
  recipe <- car_recipe(num_comp = quote(tune()))
  expect_identical(generics::tunable(recipe)$name, c("num_comp", "threshold"))
  expect_identical(recipes::extract_parameter_set_dials(recipe)$name, "num_comp")
  expect_true("ferropca" %in% generics::required_pkgs(recipe))
  recipe$steps[[1]] <- update(recipe$steps[[1]], num_comp = 3)
  expect_named(baked(recipe), c("mpg", "PC1", "PC2", "PC3"))
})

test_that("it survives tuning on the default grid, whose threshold starts at zero", {
  for (package in c("dials", "parsnip", "rsample", "tune", "workflows")) {
    skip_if_not_installed(package)
  }
  withr::local_seed(1)
  recipe <- car_recipe(threshold = tune::tune(), scale = TRUE)
  grid <- dials::grid_regular(recipes::extract_parameter_set_dials(recipe), levels = 2)
  workflow <- workflows::workflow(recipe, parsnip::linear_reg())
  tuned <- tune::tune_grid(workflow, rsample::vfold_cv(mtcars, 2), grid = grid)
  expect_identical(nrow(tune::collect_notes(tuned)), 0L)
  expect_setequal(tune::collect_metrics(tuned)$threshold, c(0, 1))
  expect_named(baked(car_recipe(threshold = 0)), c("mpg", "PC1"))
})

test_that("it prints and tidies before and after training, and survives saving", {
  recipe <- car_recipe()
  expect_identical(recipes::tidy(recipe, 1)$value, NA_real_)
  trained <- recipes::prep(recipe)
  expect_match(cli::cli_fmt(print(recipe)), "PCA extraction", all = FALSE)
  expect_match(cli::cli_fmt(print(trained)), "cyl", all = FALSE)
  restored <- unserialize(suppressWarnings(serialize(trained, NULL)))
  expect_identical(recipes::bake(restored, mtcars), recipes::bake(trained, mtcars))
})

test_that("bad input names its cause", {
  expect_ferropca_error(step_ferropca(mtcars), "must be a recipe")
  expect_ferropca_error(car_recipe(k = 2), "Unknown argument: `k`")
  expect_ferropca_error(car_recipe(num_comp = 1.5), "`num_comp` must be a whole number")
  expect_ferropca_error(car_recipe(threshold = 90), "`threshold` must be a number")
  expect_ferropca_error(car_recipe(scale = "yes"), "`scale` must be")
  expect_ferropca_error(car_recipe(options = list(scale. = TRUE)), "`options` must be a list")
  expect_error(recipes::prep(step_ferropca(recipes::recipe(~., iris), Species)), "Species")
  expect_error(recipes::prep(car_recipe(scale = TRUE, data = cbind(mtcars, z = 1))), "`z`")
  expect_error(recipes::prep(step_ferropca(recipes::recipe(~., airquality), 1:3)), "`options`")
  expect_error(recipes::bake(recipes::prep(car_recipe()), mtcars[-4]), "hp")
})
