# Opening what earlier versions saved. Each function takes format 1 to format 2.

migrate_fit <- function(fit) {
  old <- fit$details
  moved <- c(
    "terms",
    "plain_formula",
    "id",
    "unused",
    "na_codes",
    "robust",
    "gap_rule",
    "shares",
    "passes",
    "observed",
    "looseness",
    "refined"
  )
  details <- old[!names(old) %in% moved]
  details$format <- fit_format
  details$blueprint <- migrate_blueprint(fit)
  details$kind <- with_weighting(migrate_kind(fit), old)
  details$projected <- migrate_projected(fit)
  details$resolution <- if (old$solver == "covariance") covariance_resolution else exact_resolution
  fit$details <- details
  fit
}

migrate_blueprint <- function(fit) {
  old <- fit$details
  names <- rownames(fit$rotation)
  count <- nrow(fit$rotation)
  width <- count + length(old$unused)
  blueprint <- new_blueprint(
    if (is.null(old$terms)) names else without_backticks(names),
    count,
    setdiff(seq_len(width), old$unused),
    width,
    old$id,
    old$na_codes
  )
  blueprint$terms <- old$terms
  blueprint
}

migrate_kind <- function(fit) {
  old <- fit$details
  rule <- old$gap_rule
  if (!is.null(old$robust)) {
    retained <- old$robust$retained
    robust_kind(
      old$robust,
      old$robust,
      if (is.null(retained)) 1 else robust_inflation(fit, retained)
    )
  } else if (!is.null(rule$means)) {
    new_kind("filled")
  } else if (!is.null(rule)) {
    if (!is.null(rule$overlaps)) {
      rule <- rule_of_shares(old$shares[seq_len(ncol(fit$rotation))], nrow(fit$rotation))
    }
    new_kind("incomplete", rule = rule, shares = old$shares, passes = old$passes)
  } else {
    new_kind(if (old$solver == "covariance") "covariance" else "classical")
  }
}

# Format 1 has residuals off all components only. The later scores stand for all of a row's cells,
# and NIPALS left a `looseness` that rows no longer have.
migrate_projected <- function(fit) {
  old <- fit$details
  if (is.null(old$observed)) {
    return(NULL)
  }
  later <- unname(fit$x^2) %*% lower.tri(diag(ncol(fit$x))) * (old$observed / nrow(fit$rotation))
  list(residual_ss = old$residual_ss - (old$looseness %||% 0) + later, observed = old$observed)
}

# A model of format 1 has no `format`.
migrate_model <- function(model) {
  design <- model$details$design
  model$details$design <- NULL
  model$details$format <- fit_format
  model$details$options$missing <- "error"
  model$details$blueprint <- migrate_blueprint(design$predictors)
  model$details$outcome <- c(list(formula = design$formula), design$response)
  if (!is.null(model[["pca"]])) {
    model$pca <- migrate_fit(model$pca)
  }
  if (!is.null(model[["fits"]])) {
    model$fits <- lapply(model$fits, migrate_fit)
    model$fitted <- Filter(Negate(is.null), model$fitted)
  }
  model
}
