# A call of every verb, for the runs of tools/stress.R that must cover them all.

# Three factors plus noise, as each kind of input, and fits of it.
input_code <- rlang::exprs(
  x = noise(n, p) + tcrossprod(matrix(rnorm(3 * n), n), matrix(rnorm(3 * p), p)),
  weights = runif(n),
  groups = factor(rep_len(c("a", "b", "c"), n)),
  gaps = replace(x, sample(n * p, n * p / 50), NA),
  sparse = Matrix::rsparsematrix(n, p, 0.3),
  plink = local_plink(simulate_genotypes(n, p, gaps = 0.02), env = globalenv()),
  genotypes = pca_bed(plink),
  frame = data.frame(x, group = groups),
  numbers = data.frame(x, y = x[, 1] + rnorm(n)),
  fit = pca_fit(x, 3),
  incomplete = pca_fit(gaps, 2, missing = "em"),
  covariance = crossprod(x[seq_len(min(n, 2000)), seq_len(min(p, 1000))]),
  regression = pca_regress(y ~ ., numbers, 3),
  classifier = pca_classify(group ~ ., frame, k = 3),
  recipe = step_ferropca(recipes::recipe(frame), recipes::all_numeric(), num_comp = 2)
)

# Each input is made when first used.
stress_inputs <- function(n, p) {
  inputs <- rlang::env(globalenv(), n = n, p = p)
  rlang::env_bind_lazy(inputs, !!!input_code, .eval_env = inputs)
  inputs
}

verb_calls <- rlang::exprs(
  pca_fit(x, scale = TRUE),
  pca_fit(frame, 2, scores = FALSE),
  pca_fit(x, 2, weights = weights),
  pca_fit(sparse, 2),
  pca_fit(gaps, 2, missing = "omit"),
  pca_fit(gaps, 2, missing = "mean"),
  pca_fit(gaps, 2, missing = "nipals"),
  pca_fit(gaps, 2, missing = "em"),
  pca_fit(x, 2, robust = TRUE),
  pca_fit(pca_moments(x)),
  pca_bed(plink),
  genotypes[-1, ],
  pca_fit(genotypes, 2, scale = "binomial", missing = "mean"),
  fast_prcomp(x),
  fast_princomp(x, cor = TRUE),
  pca_cov(covariance),
  predict(fit, x),
  predict(incomplete, gaps),
  residuals(fit, x),
  summary(fit),
  pca_reconstruct(fit),
  pca_impute(gaps, 2),
  pca_variance(fit),
  pca_variables(fit, supplementary = x),
  pca_individuals(fit),
  pca_groups(fit, groups),
  pca_associate(fit, groups),
  pca_outliers(fit),
  pca_outliers(incomplete, newdata = gaps),
  pca_explain(fit, x),
  pca_align(fit, -fit$rotation),
  pca_rotate(fit),
  pca_table(fit),
  pca_bootstrap(fit, x, times = 40),
  as_factominer(fit),
  generics::augment(fit, x),
  generics::tidy(fit),
  pca_retain(x, replicates = 20),
  pca_suitability(x),
  pca_line(x),
  pca_cluster(x),
  pca_regress(y ~ ., numbers, 3),
  pca_regress(y ~ ., numbers, max_k = 3),
  predict(regression, numbers),
  pca_validate(regression, numbers, 3),
  pca_classify(group ~ ., frame, k = 3, method = "qda"),
  pca_classify(group ~ ., frame, k = 2, method = "simca"),
  predict(classifier, frame),
  pca_validate(classifier, frame, 3),
  recipes::prep(recipe),
  pca_plot_scores(fit, colour = groups),
  pca_plot_biplot(fit),
  pca_plot_loadings(fit),
  pca_plot_contributions(fit),
  pca_plot_scree(fit),
  pca_plot_outliers(fit),
  pca_plot_3d(fit),
  pca_report(fit, tempfile(fileext = ".html"))
)
names(verb_calls) <- vapply(verb_calls, deparse1, "")

local({
  called <- c(
    unlist(lapply(c(input_code, verb_calls), all.names)),
    "step_ferropca",
    "theme_ferropca",
    "pca_store",
    "FerropcaParam"
  )
  absent <- setdiff(getNamespaceExports("ferropca"), called)
  if (length(absent) > 0L) {
    stop("Add a call to tools/stress-verbs.R for ", toString(absent), ".")
  }
})

# The call as a function, with its inputs already made.
prepare_call <- function(call, inputs) {
  mget(intersect(all.vars(call), names(inputs)), inputs)
  function() suppressMessages(suppressWarnings(eval(call, inputs), "ferropca_warning"))
}
