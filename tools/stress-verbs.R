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
  genes = `colnames<-`(t(x), paste0("s", seq_len(n))),
  sparse_genes = Matrix::t(sparse),
  delayed = DelayedArray::DelayedArray(x),
  experiment = SingleCellExperiment::SingleCellExperiment(list(logcounts = genes)),
  seurat = SeuratObject::CreateSeuratObject(
    SeuratObject::CreateAssayObject(data = methods::as(genes, "CsparseMatrix"))
  ),
  arrow_rows = arrow::arrow_table(numbers),
  frame = data.frame(x, group = groups),
  mixed = data.frame(frame, level = cut(x[, 1], 8), text = sample(letters, n, TRUE)),
  numbers = data.frame(x, y = x[, 1] + rnorm(n)),
  fit = pca_fit(x, 3),
  incomplete = pca_fit(gaps, 2, missing = "em"),
  robust = pca_fit(x, 2, robust = TRUE),
  weighted = pca_fit(x, 2, weights = weights),
  rotation = pca_rotate(fit, method = "promax"),
  mixed_fit = pca_fit(mixed, 3, categorical = "include"),
  gene_fit = pca_fit(genes, 2, variables = "rows"),
  genotype_fit = pca_fit(genotypes, 2, scale = "binomial", missing = "mean"),
  moments = pca_moments(x),
  tree = pca_cluster(x[seq_len(min(n, 2000)), ]),
  covariance = crossprod(x[seq_len(min(n, 2000)), seq_len(min(p, 1000))]),
  regression = pca_regress(y ~ ., numbers, 3),
  classifier = pca_classify(group ~ ., frame, k = 3),
  simca = pca_classify(group ~ ., frame, k = 2, method = "simca"),
  gappy_numbers = data.frame(gaps, y = numbers$y),
  test_numbers = numbers[-1, ],
  test_frame = frame[-1, ],
  fewer = x[, -1],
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
  pca_fit(x, 2, select = 2:5),
  pca_fit(x, 2, top = 4),
  pca_fit(genes, 2, variables = "rows", top = 4),
  pca_fit(sparse_genes, 2, variables = "rows"),
  pca_fit(mixed, 2, categorical = "include"),
  pca_fit(~ log(v1 + 99) + v2 + v3, frame),
  pca_fit(delayed, 2),
  pca_fit(experiment, 2),
  pca_fit(seurat, 2),
  pca_fit(arrow_rows),
  pca_store(experiment, gene_fit),
  pca_store(seurat, gene_fit),
  BiocSingular::runPCA(x, 2, BSPARAM = FerropcaParam()),
  pca_fit(pca_moments(x)),
  c(moments, moments),
  pca_bed(plink),
  genotypes[-1, ],
  as.matrix(genotypes),
  pca_fit(genotypes, 2, scale = "binomial", missing = "mean"),
  fast_prcomp(x),
  fast_princomp(x, cor = TRUE),
  pca_cov(covariance),
  predict(fit, x),
  predict(incomplete, gaps),
  predict(fit, fewer, absent = "missing"),
  predict(fit, x, unshrink = TRUE),
  predict(fit, delayed),
  predict(rotation, x),
  predict(mixed_fit, mixed),
  predict(gene_fit, genes),
  predict(genotype_fit, genotypes),
  residuals(fit, x),
  summary(fit),
  pca_reconstruct(fit),
  pca_reconstruct(rotation, scores = rotation$x),
  pca_impute(gaps, 2),
  pca_variance(fit),
  pca_variables(fit, supplementary = x),
  pca_variables(rotation),
  pca_variables(mixed_fit),
  pca_individuals(fit),
  pca_individuals(rotation),
  pca_groups(fit, groups),
  pca_associate(fit, groups),
  pca_associate(fit, mixed),
  pca_outliers(fit),
  pca_outliers(robust),
  pca_outliers(weighted),
  pca_outliers(incomplete, newdata = gaps),
  pca_explain(fit, x),
  pca_align(fit, -fit$rotation),
  pca_rotate(fit),
  pca_rotate(fit, method = "oblimin"),
  pca_table(fit),
  pca_table(rotation),
  pca_bootstrap(fit, x, times = 40),
  pca_bootstrap(rotation, x, times = 40),
  as_factominer(fit),
  generics::augment(fit, x),
  generics::tidy(fit),
  pca_retain(x, replicates = 20),
  pca_retain(gaps, missing = "mean", rules = "parallel", replicates = 20),
  pca_suitability(x),
  pca_line(x),
  pca_cluster(x),
  pca_cluster(x, of = "variables"),
  pca_regress(y ~ ., numbers, 3),
  pca_regress(y ~ ., numbers, max_k = 3),
  pca_regress(y ~ ., gappy_numbers, max_k = 2, missing = "mean", folds = 3),
  predict(regression, numbers),
  pca_validate(regression, test_numbers),
  pca_validate(regression, numbers, 3),
  pca_classify(group ~ ., frame, k = 3, method = "qda"),
  pca_classify(group ~ ., frame, k = 2, method = "simca"),
  predict(classifier, frame),
  predict(simca, frame),
  pca_validate(classifier, frame, 3),
  pca_validate(classifier, test_frame),
  pca_validate(simca, frame, 3),
  recipes::prep(recipe),
  pca_plot_scores(fit, colour = groups),
  pca_plot_biplot(fit),
  pca_plot_loadings(fit),
  pca_plot_contributions(fit),
  pca_plot_scree(fit),
  pca_plot_outliers(fit),
  pca_plot_3d(fit),
  pca_plot_pairs(fit),
  pca_plot_explain(fit, x, 1),
  pca_plot_tree(tree),
  pca_report(fit, tempfile(fileext = ".html"))
)
names(verb_calls) <- vapply(verb_calls, deparse1, "")

# All the names in a call, and in the code of its inputs.
names_within <- function(call) {
  names <- all.names(call)
  unique(c(
    names,
    unlist(lapply(input_code[intersect(all.vars(call), names(input_code))], names_within))
  ))
}

local({
  called <- c(unlist(lapply(verb_calls, names_within)), "theme_ferropca")
  absent <- setdiff(getNamespaceExports("ferropca"), called)
  if (length(absent) > 0L) {
    stop("Add a call to tools/stress-verbs.R for ", toString(absent), ".")
  }
})

# Whether the packages that a call needs are here. Only Debian's R has those of Bioconductor.
can_run <- function(call) {
  optional <- c("arrow", "BiocSingular", "DelayedArray", "SeuratObject", "SingleCellExperiment")
  packages <- intersect(names_within(call), optional)
  absent <- packages[!nzchar(vapply(packages, function(name) system.file(package = name), ""))]
  if (length(absent) > 0L) {
    cat("Without", toString(absent), "this is left out:", deparse1(call), "\n")
  }
  length(absent) == 0L
}

# The call as a function, with its inputs already made.
prepare_call <- function(call, inputs) {
  quietly <- function(code) suppressMessages(suppressWarnings(code, "ferropca_warning"))
  quietly(mget(intersect(all.vars(call), names(inputs)), inputs))
  function() quietly(eval(call, inputs))
}
