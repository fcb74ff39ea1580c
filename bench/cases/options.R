# The options for reading and projecting data, and the verbs that interpret a fit, each on a small
# and a large input, against a package or else plain R.

# `data` is a function of the number of observations and of variables.
at_two_sizes <- function(name, small, large, data, ours, peers, differ, ...) {
  lapply(list(small, large), function(size) {
    title <- sprintf("%s, %.0f x %.0f", name, size[1], size[2])
    bench_case(title, function() data(size[1], size[2]), ours, peers, differ, ...)
  })
}

genes <- function(n, p) t(low_rank(n, p))

at_two_sizes(
  "`variables = \"rows\"`",
  c(9, 1003),
  c(211, 30011),
  genes,
  function(x) pca_fit(x, variables = "rows"),
  list(prcomp = function(x) prcomp(t(x))),
  fit_difference
)

at_two_sizes(
  "`top = 500` of variables in rows",
  c(9, 1003),
  c(1009, 20011),
  genes,
  function(x) pca_fit(x, variables = "rows", top = 500),
  list(prcomp = function(x) {
    prcomp(t(x[order(-rowSums((x - rowMeans(x))^2))[1:500], ]))
  }),
  fit_difference
)

at_two_sizes(
  "`select` and `supplementary`",
  c(101, 13),
  c(200003, 41),
  function(n, p) as.data.frame(low_rank(n, p)),
  function(x) pca_fit(x, select = -(1:3), supplementary = "v1", scale = TRUE),
  list(prcomp = function(x) prcomp(x[-(1:3)], scale. = TRUE)),
  fit_difference
)

at_two_sizes(
  "`scale = \"binomial\"` on integers, k = 5",
  c(61, 503),
  c(1009, 20011),
  function(n, p) matrix(rbinom(n * p, 2, plogis(scale(low_rank(n, p, 5)) / 2)), n),
  function(x) pca_fit(x, 5, scale = "binomial"),
  list(irlba = function(x) {
    means <- colMeans(x)
    irlba::prcomp_irlba(x, 5, center = means, scale. = sqrt(means * (1 - means / 2)))
  }),
  fit_difference,
  within = 1e-4,
  needs = "irlba"
)

described <- function(n, p) {
  x <- low_rank(n, p)
  sheet <- data.frame(batch = gl(7, 1, n), sex = gl(2, 3, n), age = x[, 1] + rnorm(n))
  list(x = x, fit = pca_fit(x, 5, scale = TRUE), sheet = sheet)
}

at_two_sizes(
  "`predict(absent = \"missing\")`",
  c(101, 23),
  c(50021, 211),
  function(n, p) {
    data <- described(n, p)
    c(data, list(new = data$x[, -(1:3)]))
  },
  function(data) suppressMessages(predict(data$fit, data$new, absent = "missing")),
  list("least squares in base R" = function(data) {
    kept <- colnames(data$new)
    z <- scale(data$new, data$fit$center[kept], data$fit$scale[kept])
    z %*% t(qr.solve(data$fit$rotation[kept, ], diag(length(kept))))
  }),
  # Ours also allows for the noise.
  relative_difference,
  within = 0.1
)

at_two_sizes(
  "`pca_reconstruct(scores = )`",
  c(101, 23),
  c(50021, 211),
  described,
  function(data) pca_reconstruct(data$fit, scores = data$fit$x),
  list("base R" = function(data) {
    with(data$fit, t(tcrossprod(rotation, x) * scale + center))
  }),
  relative_difference
)

at_two_sizes(
  "`pca_associate()` with three columns",
  c(101, 23),
  c(200003, 23),
  described,
  function(data) sort(pca_associate(data$fit, data$sheet)$r_squared),
  list(lm = function(data) {
    fits <- lapply(data$sheet, function(column) summary(lm(data$fit$x ~ column)))
    sort(unname(unlist(lapply(fits, vapply, `[[`, 0, "r.squared"))))
  }),
  relative_difference
)

at_two_sizes(
  "fit, oblimin and `pca_table()`",
  c(301, 23),
  c(20011, 211),
  low_rank,
  function(x) pca_table(pca_rotate(pca_fit(x, 4, scale = TRUE), method = "oblimin"))$communality,
  list(psych = function(x) psych::principal(x, 4, rotate = "oblimin")$communality),
  function(ours, peer) relative_difference(sort(ours), sort(unname(peer))),
  # A top-k fit iterates until its residuals are under this share of their values.
  within = 1e-6,
  needs = c("psych", "GPArotation")
)

at_two_sizes(
  "`pca_cluster(of = \"variables\")`",
  c(101, 23),
  c(5003, 701),
  low_rank,
  function(x) {
    pca_cluster(x, of = "variables", distance = "correlation", linkage = "average")$height
  },
  list("cor + hclust" = function(x) hclust(as.dist(1 - cor(x)), "average")$height),
  relative_difference
)

at_two_sizes(
  "`pca_regress()` and a test set, k = 10",
  c(61, 101),
  c(20011, 301),
  function(n, p) {
    x <- as.data.frame(low_rank(n, p))
    split(x, seq_len(n) %% 3 == 0)
  },
  function(data) pca_validate(pca_regress(v1 ~ ., data[[1]], 10), data[[2]])$rmsep,
  list(pls = function(data) {
    model <- pls::pcr(v1 ~ ., 10, data = data[[1]])
    pls::RMSEP(model, newdata = data[[2]])$val[11]
  }),
  relative_difference,
  needs = "pls"
)
