# Seeded random calls. Each must give a right answer or a `ferropca_error`.

pick <- function(...) {
  ...elt(sample(...length(), 1))
}

# A numeric matrix, as `values`, and the same data in some container, as `x`.
stress_data <- function() {
  n <- pick(0, 1, 2, 3, 5, 9, 17, 30, 30, 40, 40, 70, 70, 130, 400)
  p <- pick(0, 1, 2, 2, 3, 3, 4, 4, 5, 7, 9, 12, 12, 33, 80)
  values <- matrix(rnorm(n * p), n, p) + tcrossprod(rnorm(n), rnorm(p))
  values <- pick(
    values,
    values,
    values + 1e6,
    round(3 * values),
    (values > 0) + 0,
    values * (abs(values) > 1),
    values * 1e-100,
    values * 1e100
  )
  if (length(values) > 0 && runif(1) < 0.4) {
    cells <- sample(length(values), pick(1, ceiling(length(values) / 10)))
    switch(
      sample(7, 1),
      values[cells] <- NA,
      values[cells] <- NA,
      values[cells[1]] <- pick(Inf, -Inf, NaN, 1e9),
      values[, sample(p, 1)] <- pick(0, 7, NA),
      values[sample(n, 1), ] <- pick(0, NA),
      values[, p] <- values[, 1],
      values[sample(n, ceiling(n / 2)), ] <- rep(values[1, ], each = ceiling(n / 2))
    )
  }
  colnames(values) <- pick(
    sprintf("v%d", seq_len(p)),
    sprintf("v%d", seq_len(p)),
    NULL,
    sprintf("%%s {x} `\u00e9 %d", seq_len(p))
  )
  x <- values
  if (all(values == round(values) & abs(values) < 1e9, na.rm = TRUE)) {
    storage.mode(x) <- pick("double", "integer")
  }
  sparse <- function() {
    if (requireNamespace("Matrix", quietly = TRUE)) methods::as(values, "CsparseMatrix") else x
  }
  labelled <- function() cbind(as.data.frame(x), label = rep_len(c("a", "b"), n))
  list(values = values, x = pick(x, x, as.data.frame(x), labelled(), sparse()))
}

junk <- function() {
  pick(
    NULL,
    NA,
    NaN,
    -1,
    0,
    2.5,
    1e10,
    Inf,
    "a",
    "",
    TRUE,
    1:3,
    numeric(),
    list(1),
    mean,
    factor("a"),
    matrix(0, 2, 2),
    NA_character_,
    Sys.Date()
  )
}

# Some of the arguments. Now and then one is junk, and the call is then marked as `spoilt`.
some_of <- function(...) {
  arguments <- list(...)
  spoilt <- if (runif(1) < 0.15) sample(names(arguments), 1)
  arguments <- arguments[runif(length(arguments)) < 0.3]
  if (!is.null(spoilt)) {
    arguments[spoilt] <- list(junk())
  }
  structure(arguments, spoilt = !is.null(spoilt))
}

stress_options <- function(data) {
  n <- nrow(data$values)
  p <- ncol(data$values)
  options <- some_of(
    k = pick(1, 2, 3, 100),
    center = pick(FALSE, rnorm(p)),
    scale = pick(TRUE, TRUE, "pareto", runif(p, 1, 2)),
    weights = runif(n) * (runif(n) > 0.1),
    missing = pick("omit", "mean", "nipals", "em"),
    constant = "drop",
    robust = runif(1) < 0.3,
    scores = runif(1) < 0.6,
    na_codes = -99
  )
  if (is.null(options$k) && runif(1) < 0.5) {
    options$k <- pick(1, 2)
  }
  options
}

# The variances that a classical fit must have, from the covariance of the cleaned data.
stress_variances <- function(values, options) {
  weights <- options$weights %||% rep(1, nrow(values))
  counted <- weights > 0 & (!identical(options$missing, "omit") | stats::complete.cases(values))
  counted <- counted & rowSums(!is.na(values)) > 0
  values <- values[counted, , drop = FALSE]
  weights <- weights[counted] / sum(weights[counted])
  means <- apply(values, 2, stats::weighted.mean, weights, na.rm = TRUE)
  values[is.na(values)] <- rep(means, each = nrow(values))[is.na(values)]
  center <- options$center %||% means
  z <- sqrt(weights / if (nrow(values) > 1) 1 - sum(weights^2) else 1) * sweep(values, 2, center)
  sds <- sqrt(colSums(z^2))
  scale <- if (isTRUE(options$scale)) {
    sds
  } else if (is.character(options$scale)) {
    sqrt(sds)
  } else {
    options$scale %||% 1
  }
  list(values = svd(sweep(z, 2, scale, "/"), 0, 0)$d^2, noise = 1e-24 * sum((means / scale)^2))
}

is_close <- function(a, b, noise = 0) {
  length(a) == length(b) && all(abs(a - b) <= 1e-6 * max(abs(b), 0) + noise)
}

check_stress_fit <- function(fit, data, options) {
  k <- ncol(fit$rotation)
  stopifnot(max(abs(crossprod(fit$rotation) - diag(k))) < 1e-12, is.finite(fit$sdev[1:k]))
  stopifnot(pca_variance(fit)$cumulative <= 1)
  iterated <- isTRUE(options$robust) ||
    isTRUE(options$missing %in% c("nipals", "em")) && anyNA(data$values)
  if (!attr(options, "spoilt") && !iterated && nrow(fit$rotation) == ncol(data$values)) {
    truth <- stress_variances(data$values, options)
    stopifnot(is_close(fit$sdev[1:k]^2, truth$values[1:k], truth$noise))
  }
}

# Each makes one call on a fit, and checks what must hold of its answer.
stress_verbs <- list(
  function(fit, data) {
    scores <- predict(fit, data$x)
    complete <- which(stats::complete.cases(data$values))
    stopifnot(
      is.null(fit$x) ||
        fit$details$solver %in% c("nipals", "em") ||
        is_close(
          scores[complete, ],
          fit$x[complete, ],
          1e-6 * fit$sdev[1] + 1e-12 * max(abs(fit$center / ifelse(fit$scale, fit$scale, 1)))
        )
    )
  },
  function(fit, data) utils::capture.output(print(fit), summary(fit)),
  function(fit, data) {
    stopifnot(
      ncol(do.call(pca_reconstruct, c(list(fit), some_of(k = 1, newdata = data$x)))) ==
        nrow(fit$rotation)
    )
  },
  function(fit, data) stopifnot(nrow(residuals(fit, data$x)) == nrow(data$values)),
  function(fit, data) {
    table <- do.call(pca_variables, c(list(fit), some_of(k = 1, supplementary = data$x)))
    stopifnot(!isTRUE(any(table$contribution > 100 + 1e-9, table$cos2 > 1 + 1e-9)))
  },
  function(fit, data) {
    table <- do.call(pca_individuals, c(list(fit), some_of(k = 1, newdata = data$x)))
    stopifnot(!isTRUE(any(table$cos2 < 0, table$cos2 > 1 + 1e-9)))
  },
  function(fit, data) pca_groups(fit, pick(rep_len(1:3, nrow(data$values)), "label", junk())),
  function(fit, data) {
    table <- do.call(pca_outliers, c(list(fit), some_of(k = 1, newdata = data$x, level = 0.99)))
    stopifnot(!isTRUE(any(table$t2 < 0, table$q < 0, table$t2_limit <= 0)))
  },
  function(fit, data) {
    stopifnot(!isTRUE(any(pca_explain(fit, data$x, pick(NULL, 1, junk()))[c("t2", "q")] < 0)))
  },
  function(fit, data) do.call(pca_rotate, c(list(fit), some_of(k = 2, method = "promax"))),
  function(fit, data) {
    stopifnot(is_close(
      pca_align(fit, pick(-fit$rotation, -fit$rotation, junk()))$sdev[1],
      fit$sdev[1]
    ))
  },
  function(fit, data) stopifnot(inherits(pca_cluster(fit), "hclust"))
)

# A data frame for a model of `y` on everything else.
with_response <- function(data, y) {
  cbind(as.data.frame(data$values), y = y)
}

# Each makes one call on data.
stress_analyses <- list(
  function(data) {
    options <- some_of(center = FALSE, scale. = TRUE, rank. = 2, tol = 0.1, retx = FALSE)
    fit <- do.call(fast_prcomp, c(list(data$x), options))
    stopifnot(
      attr(options, "spoilt") ||
        is_close(
          fit$sdev,
          do.call(prcomp, c(list(data$values), options[names(options) != "tol"]))$sdev,
          1e-12 * max(abs(fit$center))
        )
    )
  },
  function(data) {
    do.call(
      fast_princomp,
      c(
        list(data$x),
        some_of(cor = TRUE, scores = FALSE, fix_sign = FALSE, covmat = crossprod(data$values))
      )
    )
  },
  function(data) {
    do.call(
      pca_cov,
      c(
        list(crossprod(data$values)),
        some_of(k = 2, scale = TRUE, n = 50, center = colMeans(data$values))
      )
    )
  },
  function(data) {
    fit <- pca_fit(c(
      pca_moments(data$x),
      do.call(pca_moments, c(list(data$x), some_of(missing = "omit", na_codes = -99)))
    ))
    truth <- stress_variances(rbind(data$values, data$values), list())
    stopifnot(anyNA(data$values) || is_close(fit$sdev^2, truth$values, truth$noise))
  },
  function(data) {
    options <- some_of(scale = TRUE, replicates = 20, rules = "map", level = 0.9)
    stopifnot(do.call(pca_retain, c(list(data$x), options))$k %in% c(NA, 0:ncol(data$values)))
  },
  function(data) do.call(pca_suitability, c(list(data$x), some_of(scale = TRUE, missing = "omit"))),
  function(data) {
    filled <- do.call(pca_impute, c(list(data$x, 1), some_of(missing = "nipals", scale = TRUE)))
    stopifnot(!anyNA(filled), identical(dim(filled), dim(data$x)))
  },
  function(data) do.call(pca_line, c(list(data$x), some_of(k = 1, scale = TRUE))),
  function(data) {
    options <- some_of(linkage = "single", distance = "euclidean")
    tree <- do.call(pca_cluster, c(list(data$x), options))
    stopifnot(
      !identical(options$linkage, "single") ||
        is_close(tree$height, hclust(dist(data$values), "single")$height)
    )
  },
  function(data) {
    do.call(
      pca_cluster,
      c(
        list(data$x),
        some_of(scale = TRUE, distance = pick("manhattan", "correlation", "mahalanobis"))
      )
    )
  },
  function(data) {
    frame <- with_response(data, rnorm(nrow(data$values)))
    model <- do.call(
      pca_regress,
      c(list(y ~ ., frame), some_of(k = pick(1, 3), scale = TRUE, folds = 3))
    )
    stopifnot(
      is.finite(predict(model, frame)),
      is.finite(unlist(pca_validate(model, frame, pick("loo", 3, junk()))$error))
    )
  },
  function(data) {
    frame <- with_response(data, rep_len(c("a", "b"), nrow(data$values)))
    model <- do.call(
      pca_classify,
      c(
        list(y ~ ., frame),
        some_of(k = pick(1, 2), method = pick("qda", "simca"), scale = TRUE, prior = c(0.3, 0.7))
      )
    )
    stopifnot(
      is.finite(predict(model, frame)$distance),
      pca_validate(model, frame, pick("loo", 3, junk()))$error <= 1
    )
  }
)

stress_once <- function() {
  data <- stress_data()
  if (runif(1) < 0.02) {
    return(pick(
      pca_fit,
      fast_prcomp,
      pca_retain,
      pca_cluster,
      pca_variance,
      pca_moments,
      pca_line
    )(junk()))
  }
  if (runif(1) < 0.4) {
    return(sample(stress_analyses, 1)[[1]](data))
  }
  options <- stress_options(data)
  fit <- do.call(pca_fit, c(list(data$x), options))
  check_stress_fit(fit, data, options)
  sample(stress_verbs, 1)[[1]](fit, data)
}

# "answered", "refused", or what went wrong.
stress_outcome <- function(seed) {
  fault <- function(condition) {
    paste0(
      "seed ",
      seed,
      ": ",
      substr(deparse(conditionCall(condition))[1], 1, 60),
      ": ",
      conditionMessage(condition)
    )
  }
  tryCatch(
    {
      suppressWarnings(suppressMessages(withr::with_seed(seed, stress_once())), "ferropca_warning")
      "answered"
    },
    ferropca_internal = fault,
    ferropca_error = function(error) "refused",
    error = fault,
    warning = fault
  )
}
