# The files in saved/ were written by tools/save-fits.R at each release, and must never be replaced.
# Those in saved/answers/ hold what the releases themselves answered.

test_that("what every release saved still opens, and gives the values that it gave", {
  files <- list.files(test_path("saved"), "[.]rds$")
  expect_gte(length(files), 3)
  for (file in files) {
    saved <- readRDS(test_path("saved", file))
    answers <- readRDS(test_path("saved", "answers", file))
    expect_named(answers, names(saved))
    for (name in names(saved)) {
      expect_output(print(saved[[name]]$fit))
      found <- saved_answers(saved[[name]]$fit, saved[[name]]$rows)
      if (name %in% c("nipals", "aligned")) {
        # These corrected the scores of new rows for each other, which no fit does now.
        fit <- saved[[name]]$fit
        rows <- stats::na.omit(saved[[name]]$rows)[rownames(fit$rotation)]
        expect_equal(found$predicted, scale(rows, fit$center, fit$scale) %*% fit$rotation)
        changed <- c("predicted", "rebuilt", "distances", "explained")
        found[changed] <- answers[[name]][changed] <- NULL
      }
      expect_equal(found, answers[[name]], ignore_attr = "dimnames", info = paste(file, name))
    }
  }
})

test_that("old fits of incomplete data score and judge incomplete rows", {
  saved <- readRDS(test_path("saved", "0.1.1.rds"))
  expect_equal(suppressMessages(predict(saved$em$fit, saved$em$rows)), saved$em$predicted)
  for (old in saved[c("mean", "nipals", "em")]) {
    expect_equal(suppressMessages(predict(old$fit, old$rows)), saved$em$predicted, tolerance = 0.1)
    for (newdata in list(NULL, old$rows)) {
      expect_false(anyNA(pca_outliers(old$fit, 1, newdata = newdata)$p_value))
    }
  }
})

test_that("an old fit still reads codes, and takes the verbs that change or draw it", {
  saved <- readRDS(test_path("saved", "0.1.1-inputs.rds"))
  rows <- saved$coded_formula$rows
  fit <- saved$coded_formula$fit
  expect_equal(
    suppressMessages(predict(fit, replace(rows, is.na(rows), -99))),
    suppressMessages(predict(fit, rows))
  )
  fit <- saved$aligned$fit
  complete <- stats::na.omit(saved$aligned$rows)
  expect_equal(predict(pca_align(fit, -fit$rotation), complete), -predict(fit, complete))
  expect_equal(as.data.frame(summary(fit)), pca_variance(fit))
  withr::local_pdf(NULL)
  expect_equal(plot(fit, which = "scores")$x, unname(fit$x[, 1]))
})

test_that("a later format is refused", {
  fit <- pca_fit(USArrests)
  model <- pca_regress(mpg ~ ., mtcars, 2)
  fit$details$format <- model$details$format <- 99L
  expect_ferropca_error(predict(fit), "later version")
  expect_ferropca_error(predict(model), "later version")
})
