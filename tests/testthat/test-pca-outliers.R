test_that("USArrests has its reference distances and limits, from every kind of fit", {
  # fmt: skip
  t2 <- c(
    1.65570309, 2.643089744, 1.779297791, 1.249475591, 4.87427773, 1.872015408,
    1.903431286, 0.1057133866, 3.588615904, 2.681349012, 2.771126168, 1.106533344,
    1.211605003, 0.1236949608, 2.017517764, 0.323179541, 1.132310705, 1.718769962,
    2.410171024, 1.409707685, 2.246079871, 1.78043785, 1.527904938, 6.066081157,
    0.2605085643, 0.8406549147, 0.6701687742, 3.860182102, 2.245827436, 2.093363127,
    1.569281046, 1.7895655, 5.413660454, 3.893100054, 0.5656572928, 0.1204518497,
    0.2916154594, 0.6348013004, 2.498839593, 4.390390656, 2.232434396, 1.127649746,
    0.8940651362, 2.263732881, 5.047898201, 0.04316748809, 0.9504448833, 3.766926321,
    2.078952353, 0.2585715585
  )
  # fmt: skip
  q <- c(
    0.2173582926, 4.266889651, 0.6856535139, 0.04561601558, 0.4657271955, 1.175061609,
    0.4192589959, 1.268431501, 0.3351629558, 1.251234875, 0.8012862537, 0.3102696077,
    0.4644117483, 0.227702967, 0.02684183159, 0.04242787123, 0.441442052, 0.8042066792,
    0.1112475093, 0.3305406053, 0.395668101, 0.15543178, 0.02740287847, 0.5833359664,
    0.1895913191, 0.07474114608, 0.03045720489, 1.423326677, 0.002407275085, 0.6307518829,
    0.1460453629, 0.4054528554, 1.623468587, 0.1521720136, 0.2210546172, 0.0003343236567,
    0.9210291664, 0.2836396856, 2.208154286, 0.1054543231, 0.1602841622, 0.4523748383,
    0.6427155569, 0.09119072669, 0.7141423472, 0.04391850822, 0.430452688, 0.0278101179,
    0.05211412226, 0.08397589565
  )
  for (fit in equivalent_fits(USArrests)) {
    found <- pca_outliers(fit, 2)
    expect_equal(found$t2, t2, tolerance = 1e-9)
    expect_equal(found$q, q, tolerance = 1e-9)
    expect_equal(found$t2_limit, rep(5.747378877, 50))
    expect_equal(found$q_limit, rep(1.964871819, 50))
    expect_identical(found$label[found$t2 > found$t2_limit], "Mississippi")
    by_variances <- pca_outliers(fit, 2, q_method = "jackson_mudholkar")
    expect_equal(by_variances$q_limit[1], 1.651117786)
    expect_identical(found$label[found$q > by_variances$q_limit], c("Alaska", "Rhode Island"))
    new <- pca_outliers(fit, 2, newdata = USArrests[4:1])
    expect_equal(new[c("label", "t2", "q")], found[c("label", "t2", "q")])
    expect_equal(new$t2_limit[1], 6.644689677)
    expect_false(any(new$t2 > new$t2_limit))
  }
})

test_that("the trees have their reference distances and limits", {
  # fmt: skip
  all <- c(
    0.934180539, 6.179987764, 2.218180852, 7.02359229, 1.261009043, 0.8968374067,
    2.46165476, 6.395830003, 1.747058196, 3.965586761, 1.961710461, 0.6562735696,
    0.2980983556
  )
  # fmt: skip
  t2 <- c(
    0.8548250387, 1.17037466, 2.213295389, 6.714209, 0.05770000394, 0.8246578025,
    0.6009258476, 3.452415245, 1.745793181, 3.626316375, 1.846211317, 0.639864416,
    0.2534117243
  )
  # fmt: skip
  q <- c(
    1.867121596, 117.8690422, 0.1149479536, 7.27934701, 28.31214325, 1.698283007,
    43.78029404, 69.25434582, 0.02976399217, 7.982547664, 2.717529916, 0.3860839503,
    1.051412617
  )
  fit <- pca_fit(tree_years())
  found <- pca_outliers(fit, 2)
  expect_equal(found$t2, t2, tolerance = 1e-9)
  expect_equal(found$q, q, tolerance = 1e-9)
  expect_equal(found$mahalanobis^2, all, tolerance = 1e-9)
  expect_equal(found$t2_limit[1], 4.99258776)
  expect_equal(found$mahalanobis_limit[1]^2, 6.234586455)
  whole <- pca_outliers(fit)
  expect_equal(whole$t2, all, tolerance = 1e-9)
  expect_identical(c(whole$q, whole$q_limit), rep(NA_real_, 26))
  expect_identical(which(whole$outlier), c(4L, 8L))
  expect_equal(pca_outliers(fit, level = 1 - 1e-15)$t2_limit[1], 11.07692308, tolerance = 1e-3)
  # The usual F limit leaves out the error of the mean, which is the factor (n + 1) / n.
  expect_equal(pca_outliers(fit, newdata = tree_years())$t2_limit[1], 13.34975335 * 14 / 13)
})

test_that("the result is a plain table that carries the deciding limits", {
  fit <- pca_fit(USArrests, 2, scale = TRUE)
  found <- pca_outliers(fit, level = 0.8)
  expect_identical(class(found), "data.frame")
  expect_named(
    found,
    c(
      "row",
      "label",
      "t2",
      "t2_limit",
      "q",
      "q_limit",
      "mahalanobis",
      "mahalanobis_limit",
      "p_value",
      "outlier"
    )
  )
  limits <- attr(found, "limits")
  expect_identical(found$outlier, found$t2 > limits$t2 | found$q > limits$q)
  expect_identical(found$outlier, found$p_value < 0.2)
  at_own_level <- pca_outliers(fit, level = sqrt(1 - found$p_value[2]))[2, ]
  expect_equal(
    max(at_own_level$t2 / at_own_level$t2_limit, at_own_level$q / at_own_level$q_limit),
    1
  )
  expect_identical(found$mahalanobis, rep(NA_real_, 50))
  expect_identical(nrow(pca_outliers(fit, newdata = USArrests[0, ])), 0L)
})

by_variances <- function(...) pca_outliers(..., q_method = "jackson_mudholkar")

share_flagged <- function(found) {
  over <- function(name) mean(found[[name]] > found[[paste0(name, "_limit")]])
  c(
    t2 = over("t2"),
    q = over("q"),
    mahalanobis = over("mahalanobis"),
    outlier = mean(found$outlier)
  )
}

expect_calibrated <- function(n, p, judge, repeats = 40) {
  shares <- rowMeans(replicate(repeats, {
    draw <- factor_model(p)
    share_flagged(judge(draw(n), draw(200)))
  }))
  shares <- shares[names(shares) != "mahalanobis" | !is.na(shares)]
  testthat::expect_true(
    all(shares > 0.02 & shares < 0.08),
    info = paste(n, p, toString(round(shares, 3)))
  )
}

test_that("each limit flags 2 to 8% of clean new rows, tall or wide, scaled or not", {
  withr::local_seed(1)
  for (size in list(c(500, 10), c(100, 50), c(30, 500))) {
    for (scale in c(FALSE, TRUE)) {
      expect_calibrated(size[1], size[2], function(x, new) {
        pca_outliers(pca_fit(x, scale = scale), 3, newdata = new)
      })
    }
  }
})

test_that("limits hold for own rows, weights, gaps, robust fits and variances alone", {
  withr::local_seed(2)
  punch <- function(x) replace(x, runif(length(x)) < 0.15, NA)
  judges <- list(
    function(x, new) pca_outliers(pca_fit(x), 3),
    function(x, new) pca_outliers(pca_fit(x, center = FALSE), 3, newdata = new),
    function(x, new) pca_outliers(pca_fit(x, weights = rexp(200)), 3, newdata = new),
    function(x, new) by_variances(pca_fit(x, scores = FALSE), 3, newdata = new),
    function(x, new) pca_outliers(pca_fit(x, 3), newdata = punch(new)),
    function(x, new) pca_outliers(pca_fit(punch(x), 3, missing = "em")),
    function(x, new) pca_outliers(pca_fit(punch(x), 3, missing = "nipals"), newdata = new),
    function(x, new) {
      pca_outliers(pca_fit(x + c(rep(30, 20), numeric(180)), 3, robust = TRUE), newdata = new)
    }
  )
  for (judge in judges) {
    expect_calibrated(200, 24, judge, repeats = 15)
  }
})

test_that("each way with missing values flags 2 to 8% of clean rows, its own or new", {
  withr::local_seed(3)
  punch <- function(x, share) replace(x, runif(length(x)) < share, NA)
  for (method in c("omit", "mean", "nipals", "em")) {
    for (share in if (method == "omit") 0.01 else c(0.001, 0.25)) {
      flagged <- replicate(12, {
        draw <- factor_model(24)
        fit <- pca_fit(punch(draw(200), share), 3, missing = method)
        rate <- function(rows) mean(pca_outliers(fit, newdata = rows)$outlier, na.rm = TRUE)
        c(rate(NULL), rate(draw(200)), rate(punch(draw(200), 0.3)))
      })
      expect_lt(max(abs(rowMeans(flagged) - 0.05)), 0.03, label = paste(method, share))
    }
  }
})

test_that("missing values do not hide foreign rows", {
  x <- random_matrix(150, 2000)
  for (method in c("mean", "nipals", "em")) {
    fit <- pca_fit(with_gaps(x[1:100, ], 0.002), 2, missing = method)
    expect_true(all(pca_outliers(fit, newdata = with_gaps(1.15 * x[101:150, ], 0.3))$outlier))
  }
})

test_that("a fit without scores says that its limit has another method", {
  bare <- pca_fit(USArrests, scale = TRUE, scores = FALSE)
  expect_message(found <- pca_outliers(bare, 2, newdata = USArrests), class = "ferropca_q_method")
  expect_identical(expect_silent(by_variances(bare, 2, newdata = USArrests)), found)
  expect_equal(by_variances(pca_fit(USArrests, scale = TRUE), 2, newdata = USArrests), found)
})

test_that("princomp's divisor changes no verdict", {
  ours <- pca_outliers(pca_fit(USArrests), 2, newdata = USArrests)
  theirs <- pca_outliers(princomp(USArrests), 2, newdata = USArrests)
  expect_equal(theirs$t2 / theirs$t2_limit, ours$t2 / ours$t2_limit)
  expect_equal(theirs$q / theirs$q_limit, ours$q / ours$q_limit)
})

test_that("rows of weight zero are judged as new, and omitted ones not at all", {
  x <- replace(random_matrix(40, 5), 2, NA)
  found <- pca_outliers(pca_fit(x, 2, weights = c(0, rep(1, 39)), missing = "omit"))
  rest <- pca_fit(x[-(1:2), ], 2)
  expect_equal(found[1, -(1:2)], pca_outliers(rest, newdata = x[1, ])[-(1:2)], ignore_attr = TRUE)
  expect_equal(found[-(1:2), -(1:2)], pca_outliers(rest)[-(1:2)], ignore_attr = TRUE)
  expect_identical(found$outlier[2], NA)
})

test_that("fits without rows use their variances, or ask for the fitted rows", {
  x <- as.matrix(USArrests)
  from_cov <- function(n) pca_cov(cov(x), 2, center = colMeans(x), scale = TRUE, n = n)
  limits <- function(fit) {
    unlist(by_variances(fit, newdata = x)[1, c("t2_limit", "q_limit")], use.names = FALSE)
  }
  expect_equal(limits(from_cov(NULL)), c(5.991464547, 1.651117786))
  expect_equal(limits(from_cov(50))[1], 6.644689677)
  expect_gt(limits(from_cov(50))[2], 1.651117786)
  expect_equal(limits(from_cov(1e9)), limits(from_cov(NULL)), tolerance = 1e-7)
  expect_ferropca_error(pca_outliers(from_cov(50)), "newdata")

  trimmed <- prcomp(x, rank. = 2)
  expect_ferropca_error(pca_outliers(trimmed), "training = TRUE")
  expect_equal(pca_outliers(trimmed, newdata = x, training = TRUE), pca_outliers(pca_fit(x, 2)))
  expect_ferropca_error(
    pca_outliers(trimmed, newdata = x[1:9, ], training = TRUE),
    "50 rows, not 9"
  )
})

test_that("a top-k fit of sparse data gives the distances of the exact one", {
  skip_if_not_installed("Matrix")
  x <- pmax(random_matrix(300, 80) - 1, 0)
  expected <- pca_outliers(pca_fit(x), 3)[c("t2", "q", "q_limit", "outlier")]
  withr::local_options(ferropca.solver = "krylov")
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_equal(pca_outliers(pca_fit(sparse, 3))[names(expected)], expected, tolerance = 1e-5)
  bare <- pca_fit(sparse, 3, scores = FALSE)
  expect_ferropca_error(pca_outliers(bare, newdata = sparse), "only the leading ones")
  expect_equal(
    pca_outliers(bare, newdata = sparse, training = TRUE)[names(expected)],
    expected,
    tolerance = 1e-5
  )
})

test_that("wide data asks for k, and has no Mahalanobis distance", {
  fit <- pca_fit(random_matrix(10, 30))
  expect_ferropca_error(pca_outliers(fit), "`k` of at most 8")
  expect_true(all(is.na(pca_outliers(fit, 2)$mahalanobis)))
  expect_ferropca_error(pca_outliers(pca_fit(matrix(1, 5, 2))), "no variance")
})

test_that("components without variance are not used, and a new row may break the constraint", {
  x <- random_matrix(50, 3) + 1e6
  whole <- cbind(x, total = rowSums(x))
  for (fit in list(pca_fit(whole), pca_fit(whole, 3), prcomp(whole))) {
    found <- pca_outliers(fit)
    expect_equal(found$t2, mahalanobis(x, colMeans(x), cov(x)))
    expect_equal(found$mahalanobis^2, found$t2)
    expect_true(all(is.na(found$q)))
    typical <- colMeans(whole)
    expect_identical(
      pca_outliers(fit, newdata = rbind(typical, typical + c(0, 0, 0, 0.01)))$outlier,
      c(FALSE, TRUE)
    )
  }
})

test_that("verdicts do not depend on magnitude or threads", {
  x <- random_matrix(50000, 5)
  expected <- withr::with_options(list(ferropca.threads = 1), pca_outliers(pca_fit(x), 2))
  for (size in c(1e-150, 1e150)) {
    found <- pca_outliers(pca_fit(x * size), 2)
    expect_identical(found$outlier, expected$outlier)
    expect_equal(found$q_limit / size^2, expected$q_limit)
  }
})

test_that("bad arguments are named", {
  fit <- pca_fit(USArrests, 2)
  expect_ferropca_error(pca_outliers(fit, 3), "only 2 components")
  expect_ferropca_error(pca_outliers(fit, level = 95), "`level` must be")
  expect_ferropca_error(pca_outliers(fit, q_method = "jm"), "`q_method` must be")
  expect_ferropca_error(pca_outliers(fit, 2, USArrests), "no name")
  expect_ferropca_error(pca_outliers(USArrests), "must be a fit")
})

test_that("rows with many gaps are not singled out when k is below the fit's", {
  withr::local_seed(1)
  x <- factor_model(10)(6000)
  x[runif(length(x)) < 0.25] <- NA
  found <- pca_outliers(pca_fit(x, 3, missing = "em"), 2)
  sparse <- rowSums(!is.na(x)) %in% 4:5
  expect_lt(mean((found$q > found$q_limit)[sparse]), 0.09)
})

test_that("princomp() on a covmat has the limits of the divisor n - 1", {
  fit <- princomp(USArrests, covmat = cov.wt(USArrests))
  columns <- c("t2", "t2_limit", "mahalanobis_limit")
  expect_equal(pca_outliers(fit, 2)[columns], pca_outliers(prcomp(USArrests), 2)[columns])
})

test_that("a variable that dwarfs the others never gives a wrong Mahalanobis distance", {
  x <- as.matrix(USArrests)
  expected <- unname(mahalanobis(x, colMeans(x), cov(x)))
  x[, "Assault"] <- x[, "Assault"] * 1e7
  expect_equal(pca_outliers(fast_princomp(x))$mahalanobis^2, expected * 50 / 49, tolerance = 1e-4)

  fit <- pca_cov(cov(x), center = colMeans(x), n = 50)
  expect_warning(found <- pca_outliers(fit, newdata = x), "Murder", class = "ferropca_swamped")
  expect_true(all(is.na(found$mahalanobis)))

  found <- expect_silent(pca_outliers(pca_fit(cbind(USArrests, dose = c(0.3, 0.1 + 0.2)))))
  expect_equal(found$mahalanobis^2, expected)
})

test_that("a robust fit refuses another limit for Q", {
  fit <- pca_fit(USArrests, 2, robust = TRUE)
  expect_ferropca_error(pca_outliers(fit, q_method = "jackson_mudholkar"), "robust")
})

test_that("training rows may include those that a summary or prcomp() omitted", {
  x <- airquality[1:4]
  complete <- complete.cases(x)
  columns <- c("t2", "t2_limit", "q", "q_limit", "outlier")
  expected <- pca_outliers(pca_fit(x, 2, missing = "omit"))[complete, columns]
  for (fit in list(pca_fit(pca_moments(x, missing = "omit"), 2), prcomp(~., x, rank. = 2))) {
    expect_equal(pca_outliers(fit, newdata = x, training = TRUE)[complete, columns], expected)
  }
})

test_that("training rows with gaps have their exact Q below the fit's k", {
  x <- as.matrix(mtcars[1:7])
  x[cbind(1:14, 1:7)] <- NA
  for (method in c("nipals", "em")) {
    fit <- pca_fit(x, 3, scale = TRUE, missing = method)
    scaled <- t(residuals(fit, x, k = 2)) / fit$scale
    found <- pca_outliers(fit, 2, newdata = x, training = TRUE)
    expect_equal(found$q, unname(colSums(scaled^2, na.rm = TRUE)))
  }
})

test_that("princomp's small components come from its scores, or their loss is reported", {
  x <- as.matrix(USArrests)
  expected <- unname(mahalanobis(x, colMeans(x), cov(x))) * 50 / 49
  for (factor in c(1e5, 1e7, 1e9)) {
    apart <- x * rep(c(1, factor, 1, 1), each = 50)
    for (newdata in list(NULL, apart)) {
      found <- pca_outliers(princomp(apart), newdata = newdata)
      expect_equal(found$mahalanobis^2, expected, tolerance = 1e-4)
    }
  }
  padded <- princomp(~., data.frame(rbind(apart, NA), flat = 2), na.action = na.exclude)
  expect_equal(expect_silent(pca_outliers(padded))$t2, c(expected, NA), tolerance = 1e-4)

  lost <- list(
    princomp(x * rep(c(1, 1e7, 1, 1), each = 50), scores = FALSE),
    prcomp(x * rep(c(1, 1e12, 1, 1), each = 50))
  )
  for (fit in lost) {
    expect_warning(found <- pca_outliers(fit, newdata = x), class = "ferropca_swamped")
    expect_true(all(is.na(found$mahalanobis)))
  }
  found <- expect_silent(pca_outliers(prcomp(cbind(flat = 2, x))))
  expect_equal(found$mahalanobis^2, expected * 49 / 50)
})

test_that("limits hold for a fit's own rows under very uneven weights", {
  withr::local_seed(1)
  for (size in list(c(200, 10), c(200, 60))) {
    expect_calibrated(size[1], size[2], function(x, new) {
      pca_outliers(pca_fit(x, 3, weights = exp(rnorm(nrow(x), sd = 2))))
    })
  }
  expect_calibrated(200, 10, function(x, new) {
    pca_outliers(pca_fit(x, weights = exp(rnorm(nrow(x), sd = 1.5))), 3)
  })
})

test_that("nearly equal weights give the T2 limit of equal ones", {
  x <- random_matrix(30, 5)
  for (center in c(TRUE, FALSE)) {
    limit <- function(...) pca_outliers(pca_fit(x, 2, center = center, ...))$t2_limit
    expect_equal(limit(weights = 1 + 1e-4 * (-1)^(1:30)), limit(), tolerance = 1e-4)
  }
})

test_that("NIPALS does not single out rows with many gaps, its own or new", {
  withr::local_seed(1)
  punch <- function(x, share) replace(x, runif(length(x)) < share & col(x) > 1, NA)
  sparse <- 1:400 <= 80
  expect_calibrated(400, 14, repeats = 20, function(x, new) {
    pca_outliers(pca_fit(punch(x, ifelse(sparse, 0.55, 0.05)), 3, missing = "nipals"))[sparse, ]
  })
  expect_calibrated(400, 14, repeats = 20, function(x, new) {
    pca_outliers(pca_fit(punch(x, 0.05), 3, missing = "nipals"), newdata = punch(new, 0.55))
  })
  expect_calibrated(100, 100, repeats = 10, function(x, new) {
    pca_outliers(pca_fit(punch(x, 0.55), 3, missing = "nipals"), newdata = new)
  })
})

test_that("limits from the variances alone hold for new rows after a small fit", {
  withr::local_seed(1)
  for (size in list(c(20, 10), c(30, 24), c(30, 500))) {
    expect_calibrated(size[1], size[2], repeats = 60, function(x, new) {
      by_variances(pca_fit(x, scale = TRUE, scores = FALSE), 3, newdata = new)
    })
  }
})

test_that("new rows are flagged at the level when k takes in noise of wide data", {
  withr::local_seed(1)
  flagged <- replicate(40, {
    draw <- factor_model(300)
    found <- pca_outliers(pca_fit(draw(30), 6), newdata = draw(100))
    expect_true(all((found$t2 > found$t2_limit | found$q > found$q_limit)[found$outlier]))
    mean(found$outlier)
  })
  expect_lt(abs(mean(flagged) - 0.05), 0.03)
})
