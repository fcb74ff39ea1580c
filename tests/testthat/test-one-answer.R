# The same table gives one result through every kind of input, in any order of its rows and columns.

# Each takes a data frame whose row names are also in `name`. It returns the first argument of a
# call, and the options that go with it.
in_memory_forms <- list(
  frame = function(d) list(d, id = "name"),
  matrix = function(d) list(as.matrix(d[names(d) != "name"])),
  formula = function(d) list(reformulate(setdiff(names(d), "name")), data = d),
  terms = function(d) list(~ (. - name), data = d),
  selected = function(d) {
    list(cbind(d, more = sqrt(seq_len(nrow(d)))), select = setdiff(names(d), "name"))
  },
  tibble = function(d) list(tibble::as_tibble(d), id = "name"),
  data.table = function(d) list(data.table::as.data.table(d), id = "name"),
  sparse = function(d) list(Matrix::Matrix(as.matrix(d[names(d) != "name"]), sparse = TRUE))
)

stream_forms <- list(
  arrow = function(d) list(arrow::arrow_table(d), id = "name"),
  duckdb = function(d) {
    connection <- local_duckdb(parent.frame())
    DBI::dbWriteTable(connection, "t", d)
    list(dplyr::tbl(connection, "t"), id = "name")
  }
)

form_needs <- list(
  tibble = "tibble",
  data.table = "data.table",
  sparse = "Matrix",
  arrow = c("arrow", "dplyr"),
  duckdb = c("duckdb", "dbplyr", "dplyr")
)

by_name <- function(x) {
  if (is.matrix(x)) x[order(rownames(x)), , drop = FALSE] else x[order(names(x))]
}

with_form <- function(verb, form, ...) {
  suppressMessages(do.call(verb, c(form, list(...))))
}

# The model of `y` on the other columns, and the data that it was given.
model_of_form <- function(verb, form, ...) {
  is_formula <- inherits(form[[1]], "formula")
  formula <- if (is_formula) eval(bquote(y ~ .(form[[1]][[2]]) - y)) else y ~ .
  data <- form$data %||% form[[1]]
  options <- form[names(form) %in% c("id", "select")]
  list(model = with_form(verb, c(list(formula, data), options), ...), data = data)
}

summary_answers <- function(form, case, summarised = form) {
  fit <- with_form(pca_fit, form, k = 2, scale = case$scale)
  newdata <- form$data %||% form[[1]]
  scores <- predict(fit, newdata)
  if (!is.matrix(scores)) {
    scores <- as.matrix(data.frame(dplyr::collect(scores), row.names = "name"))
  }
  list(
    variance = pca_variance(fit),
    loadings = by_name(fit$rotation),
    scores = by_name(scores),
    rotated = by_name(pca_rotate(fit)$loadings),
    merged = pca_fit(with_form(pca_moments, summarised), scale = case$scale)$sdev,
    adequacy = by_name(with_form(pca_suitability, form)$msa)
  )
}

row_answers <- function(form, gappy, case) {
  fit <- with_form(pca_fit, form, k = 2, scale = case$scale, weights = case$weights)
  outliers <- pca_outliers(fit)
  tree <- as.matrix(cophenetic(with_form(pca_cluster, form, scale = case$scale)))
  filled <- with_form(pca_impute, gappy, k = 2, na_codes = -99)
  filled <- data.frame(
    as.list(as.data.frame(if (isS4(filled)) as.matrix(filled) else filled)),
    row.names = if (is.data.frame(filled)) filled$name else rownames(filled)
  )
  regression <- model_of_form(pca_regress, form, k = 2, scale = case$scale)
  classifier <- model_of_form(pca_classify, form, k = 2)
  list(
    scores = by_name(fit$x),
    distances = by_name(as.matrix(data.frame(outliers[2:6], row.names = "label"))),
    groups = pca_groups(fit, case$groups),
    incomplete = by_name(with_form(pca_fit, gappy, k = 2, missing = "mean", na_codes = -99)$x),
    rules = with_form(
      pca_retain,
      form,
      scale = case$scale,
      rules = c("kaiser", "map", "bartlett")
    )$rules,
    tree = by_name(t(by_name(tree))),
    line = by_name(abs(residuals(with_form(
      pca_line,
      if (is.null(form$data)) form else list(form$data, id = "name")
    )))),
    filled = by_name(as.matrix(filled[case$variables])),
    slopes = by_name(coef(regression$model)),
    errors = pca_validate(regression$model, regression$data, case$groups)$error,
    posterior = by_name(predict(classifier$model, classifier$data)$posterior)
  )
}

one_answer_case <- function() {
  n <- sample(30:60, 1)
  x <- factor_data(n, sample(4:7, 1), rank = 2, noise = 0.5, seed = sample(1000, 1))
  x[sample(length(x), n)] <- 0
  rows <- paste0("r", seq_len(n))
  table <- data.frame(unname(x), y = rep_len(1:2, n), name = rows, row.names = rows)
  names(table)[seq_len(ncol(x))] <- letters[seq_len(ncol(x))]
  list(
    table = table,
    gappy = replace(table, cbind(1:6, 1:3), -99),
    variables = setdiff(names(table), "name"),
    scale = sample(c(TRUE, FALSE), 1),
    weights = stats::setNames(runif(n), rows),
    groups = stats::setNames(factor(sample(rep_len(1:3, n))), rows)
  )
}

test_that("every kind of input, in any order, gives one answer from every function", {
  withr::local_seed(13)
  shuffled <- function(d) d[sample(nrow(d)), sample(ncol(d))]
  usable <- function(forms) {
    Filter(function(name) rlang::is_installed(form_needs[[name]] %||% "stats"), names(forms))
  }
  for (round in 1:3) {
    case <- one_answer_case()
    reference <- in_memory_forms$frame
    summaries <- summary_answers(reference(case$table), case)
    rows <- row_answers(reference(case$table), reference(case$gappy), case)
    forms <- c(in_memory_forms, stream_forms)
    for (name in usable(forms)) {
      form <- forms[[name]](shuffled(case$table))
      # Summaries and imputation take only formulas that pick columns.
      picking <- forms[[if (name == "terms") "formula" else name]]
      expect_equal(
        summary_answers(form, case, picking(shuffled(case$table))),
        summaries,
        info = name
      )
      if (name %in% names(in_memory_forms)) {
        gappy <- picking(shuffled(case$gappy))
        expect_equal(row_answers(form, gappy, case), rows, tolerance = 1e-5, info = name)
      }
    }
  }
})
