# Seeded random calls. Each must give a right answer, or a `ferropca_error` if `may_refuse()` has
# been given a reason for one.

stress_state <- new.env()

may_refuse <- function(when = TRUE) {
  stress_state$excused <- stress_state$excused || isTRUE(when)
}

pick <- function(...) {
  ...elt(sample(...length(), 1))
}

# Few rows with ties may have a column that is constant, or that follows from others.
tied <- function(values) {
  may_refuse(nrow(values) < 10 * ncol(values) + 60)
  stress_state$tied <- TRUE
  values
}

# A numeric matrix, as `values`, and the same data in some container, as `x`.
stress_data <- function() {
  n <- pick(0, 1, 2, 3, 5, 9, 17, 30, 30, 40, 40, 70, 70, 130, 400)
  p <- pick(0, 1, 2, 2, 3, 3, 4, 4, 5, 7, 9, 12, 12, 33, 80)
  values <- matrix(rnorm(n * p), n, p) + tcrossprod(rnorm(n), rnorm(p))
  may_refuse(n < 17 || p < 2)
  values <- pick(
    values,
    values,
    values + 1e6,
    tied(round(3 * values)),
    tied((values > 0) + 0),
    tied(values * (abs(values) > 1)),
    values * 1e-100,
    values * 1e100
  )
  if (length(values) > 0 && runif(1) < 0.4) {
    cells <- sample(length(values), pick(1, ceiling(length(values) / 10)))
    damage <- sample(7, 1)
    may_refuse(damage > 2)
    switch(
      damage,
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
  may_refuse()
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

is_one_of <- function(x, choices) {
  is.atomic(x) && isTRUE(x %in% choices)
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
  robust <- isTRUE(options$robust)
  fills <- is_one_of(options$missing, c("mean", "nipals", "em"))
  iterates <- robust || fills && !identical(options$missing, "mean")
  may_refuse(iterates && !is_one_of(options$k, 1:3))
  may_refuse(robust && (fills || !is.null(options$weights) || stress_state$tied))
  if (anyNA(data$values)) {
    may_refuse(
      !fills && (is.null(options$missing) || sum(stats::complete.cases(data$values)) < p + 20)
    )
    may_refuse(identical(options$missing, "nipals"))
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

needs_scores <- function(fit) {
  may_refuse(is.null(fit$x))
}

needs_spare_rows <- function(fit) {
  may_refuse(ncol(fit$rotation) > fit$details$n / 2)
}

# With gaps, or with few rows for its columns, data does not suit every analysis.
needs_complete <- function(data, rows_a_column = 0) {
  may_refuse(anyNA(data$values) || nrow(data$values) <= rows_a_column * (ncol(data$values) + 2))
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
    needs_scores(fit)
    stopifnot(
      ncol(do.call(pca_reconstruct, c(list(fit), some_of(k = 1, newdata = data$x)))) ==
        nrow(fit$rotation)
    )
  },
  function(fit, data) stopifnot(nrow(residuals(fit, data$x)) == nrow(data$values)),
  function(fit, data) {
    needs_scores(fit)
    table <- do.call(pca_variables, c(list(fit), some_of(k = 1, supplementary = data$values)))
    stopifnot(!isTRUE(any(table$contribution > 100 + 1e-9, table$cos2 > 1 + 1e-9)))
  },
  function(fit, data) {
    needs_scores(fit)
    table <- do.call(pca_individuals, c(list(fit), some_of(k = 1, newdata = data$x)))
    stopifnot(!isTRUE(any(table$cos2 < 0, table$cos2 > 1 + 1e-9)))
  },
  function(fit, data) {
    needs_scores(fit)
    pca_groups(
      fit,
      pick(rep_len(1:3, nrow(data$values)), if ("label" %in% names(data$x)) "label" else junk())
    )
  },
  function(fit, data) {
    needs_scores(fit)
    needs_spare_rows(fit)
    table <- do.call(pca_outliers, c(list(fit), some_of(k = 1, newdata = data$x, level = 0.99)))
    stopifnot(!isTRUE(any(table$t2 < 0, table$q < 0, table$t2_limit <= 0)))
  },
  function(fit, data) {
    needs_spare_rows(fit)
    stopifnot(!isTRUE(any(pca_explain(fit, data$x, pick(NULL, 1, junk()))[c("t2", "q")] < 0)))
  },
  function(fit, data) {
    options <- some_of(k = 2, method = "promax")
    kept <- ncol(fit$rotation)
    may_refuse(if (is.null(options$k)) kept == length(fit$sdev) || kept > 3 else kept < 2)
    may_refuse(!is.null(options$method))
    do.call(pca_rotate, c(list(fit), options))
  },
  function(fit, data) {
    stopifnot(is_close(
      pca_align(fit, pick(-fit$rotation, -fit$rotation, junk()))$sdev[1],
      fit$sdev[1]
    ))
  },
  function(fit, data) {
    may_refuse(is.null(fit$x) || anyNA(fit$x))
    stopifnot(inherits(pca_cluster(fit), "hclust"))
  }
)

# A data frame for a model of `y` on everything else.
stress_frame <- function(data, y) {
  # The checks of a model's predictions have no place for empty rows.
  cbind(as.data.frame(data$values), y = y)[rowSums(!is.na(data$values)) > 0, , drop = FALSE]
}

# Each makes one call on data.
stress_analyses <- list(
  function(data) {
    needs_complete(data)
    may_refuse("label" %in% names(data$x))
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
    needs_complete(data, 1)
    may_refuse("label" %in% names(data$x))
    do.call(
      fast_princomp,
      c(
        list(data$x),
        some_of(cor = TRUE, scores = FALSE, fix_sign = FALSE, covmat = crossprod(data$values))
      )
    )
  },
  function(data) {
    needs_complete(data)
    may_refuse(ncol(data$values) > 50)
    do.call(
      pca_cov,
      c(
        list(crossprod(data$values)),
        some_of(k = 2, scale = TRUE, n = 50, center = colMeans(data$values))
      )
    )
  },
  function(data) {
    needs_complete(data)
    fit <- pca_fit(c(
      pca_moments(data$x),
      do.call(pca_moments, c(list(data$x), some_of(missing = "omit", na_codes = -99)))
    ))
    if (!anyNA(data$values)) {
      truth <- stress_variances(rbind(data$values, data$values), list())
      stopifnot(is_close(fit$sdev^2, truth$values, truth$noise))
    }
  },
  function(data) {
    needs_complete(data)
    options <- some_of(scale = TRUE, replicates = 20, rules = "map", level = 0.9)
    stopifnot(do.call(pca_retain, c(list(data$x), options))$k %in% c(NA, 0:ncol(data$values)))
  },
  function(data) {
    needs_complete(data, 1)
    do.call(pca_suitability, c(list(data$x), some_of(scale = TRUE, missing = "omit")))
  },
  function(data) {
    filled <- do.call(pca_impute, c(list(data$x, 1), some_of(missing = "nipals", scale = TRUE)))
    seen <- !is.na(data$values)
    lines <- list(rowSums(seen) > 0, colSums(seen) > 0)
    stopifnot(!anyNA(filled[lines[[1]], which(lines[[2]])]), identical(dim(filled), dim(data$x)))
  },
  function(data) {
    needs_complete(data, 1)
    do.call(pca_line, c(list(data$x), some_of(k = 1, scale = TRUE)))
  },
  function(data) {
    needs_complete(data)
    options <- some_of(linkage = "single", distance = "euclidean")
    tree <- do.call(pca_cluster, c(list(data$x), options))
    stopifnot(
      !identical(options$linkage, "single") ||
        anyNA(data$values) ||
        is_close(tree$height, hclust(dist(data$values), "single")$height)
    )
  },
  function(data) {
    needs_complete(data, 1)
    may_refuse(stress_state$tied)
    do.call(
      pca_cluster,
      c(
        list(data$x),
        some_of(scale = TRUE, distance = pick("manhattan", "correlation", "mahalanobis"))
      )
    )
  },
  function(data) {
    needs_complete(data)
    frame <- stress_frame(data, rnorm(nrow(data$values)))
    options <- some_of(k = pick(1, 3), scale = TRUE, folds = 3)
    may_refuse(!is.null(options$k) && !is.null(options$folds))
    model <- do.call(pca_regress, c(list(y ~ ., frame), options))
    stopifnot(
      is.finite(predict(model, frame)),
      is.finite(unlist(pca_validate(model, frame, pick("loo", 3, junk()))$error))
    )
  },
  function(data) {
    needs_complete(data, 4)
    frame <- stress_frame(data, rep_len(c("a", "b"), nrow(data$values)))
    options <- some_of(
      k = pick(1, 2),
      method = pick("qda", "simca"),
      scale = TRUE,
      prior = c(0.3, 0.7)
    )
    may_refuse(
      identical(options$method, "simca") && (is.null(options$k) || !is.null(options$prior))
    )
    model <- do.call(
      pca_classify,
      c(
        list(y ~ ., frame),
        options
      )
    )
    stopifnot(
      is.finite(predict(model, frame)$distance),
      pca_validate(model, frame, pick("loo", 3, junk()))$error <= 1
    )
  }
)

stress_once <- function() {
  stress_state$excused <- stress_state$tied <- FALSE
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

# "answered", "refused" with a reason, or what went wrong.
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
    ferropca_error = function(error) if (stress_state$excused) "refused" else fault(error),
    error = fault,
    warning = fault
  )
}
