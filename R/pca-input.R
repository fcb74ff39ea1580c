#' How data is read
#'
#' Every function that takes data reads it by the same rules, and takes the options below. So a
#' table gives one result as a matrix, a data frame, a sparse matrix or through a formula.
#'
#' @details
#' # Which columns are variables
#' Numeric and logical columns are. A matrix inside a data frame, such as a set of spectra, gives a
#' variable for each of its columns: `NIR.a`, or `log(NIR).a` for a term of a formula. These are set
#' aside, with a message:
#' * Factor, text and date columns. The fit keeps them, to colour and label plots.
#' * A column that only counts the rows and is named like an index, such as the `X` that
#'   [write.csv()] adds, `...1`, `id` or `row_id`. Name it in `select` to fit it all the same.
#'   After filtering rows, an `X` or `id` may no longer count them. It is then fitted, with a
#'   message that tells you to list it in `id`.
#' * Columns and rows without any value. An empty row keeps its place, with `NA` scores.
#'
#' A text column that is mostly numbers is an error, because it usually means that a file was
#' misread. So is a last row that totals the others, and a correlation matrix: see [pca_cov()].
#'
#' # Categories in the fit
#' With `categorical = "include"`, [pca_fit()] and [pca_report()] fit factor and text columns too.
#' This is factor analysis of mixed data (FAMD; Pages, 2004), or multiple correspondence analysis
#' (MCA) if no column is numeric. Numbers are scaled to unit variance, whatever `scale` says. Each
#' level (category) counts as a column of zeros and ones, centred and divided by the root of its
#' share of the rows, so that rare levels count for more. Those columns take no memory. Text that
#' differs in every row, such as a name, is still set aside.
#'
#' The loadings have a row for each level, such as `colour=red`. [pca_variables()] and
#' [pca_plot_loadings()] show each level as a point, and each variable's eta squared: the share of a
#' component's variance that it accounts for. A level that the fit has not seen is an error in new
#' rows. The variances are those of `FactoMineR::FAMD()`;
#' `FactoMineR::MCA()` divides them by the number of variables, which leaves the shares the same.
#'
#' Weights apply as usual. `missing = "omit"` leaves rows out, and `"mean"` spreads a missing value
#' over the levels by their shares. To make it a level of its own, use [addNA()]. Methods that
#' assume numbers refuse categories: EM, NIPALS, robust fits, rotations, the bootstrap, outlier
#' tests, [as_factominer()], [pca_retain()] and [pca_suitability()]. To cluster or model mixed data,
#' fit it first.
#'
#' # Variables in rows
#' Genomics keeps genes in rows and samples or cells in columns. With `variables = "rows"` such data
#' is read as it is, with no need for `t()`. Help pages and messages still call a variable a column
#' and an observation a row. So `select`, `supplementary` and formulas name genes, and `weights` has
#' a value for each sample.
#'
#' The variables are named by the `id` columns of a data frame, or else by its row names, or else by
#' its first column of text. Remove numeric columns that are not samples, such as gene lengths. New
#' data must have its variables in rows too, and so do [fitted()] and [residuals()].
#'
#' # Data on disk
#' A `DelayedMatrix`, such as a matrix in an HDF5 file, is read in blocks of about
#' `DelayedArray::getAutoBlockSize()` bytes, and sparse blocks stay sparse. If it all fits in the
#' memory of four blocks, it is read once. Otherwise a fit with scores reads it three times. With
#' more than 5,000 of both variables and observations that becomes dozens of times, so use `top`.
#'
#' Robust fits, `missing = "em"` or `"nipals"`, new rows with missing values, and functions other
#' than [pca_fit()] and `predict()` may first copy the chosen variables into memory. They also copy
#' those of a sparse matrix that is stored by observation, such as genes by cells. That copy is
#' sparse too.
#'
#' # Bioconductor and Seurat objects
#' A SummarizedExperiment or SingleCellExperiment, an ExpressionSet and a Seurat object have their
#' variables in rows. Their sample data is kept as supplementary columns, which `id`, `weights` and
#' a model's response may name too. The assay is the one on the log scale, such as `logcounts` or
#' Seurat's `data`. Raw counts are an error unless `assay` names them. See `vignette("genomics")`.
#'
#' # SPSS codes, units and matrix columns
#' Values are read through [is.na()] and [as.double()], so SPSS's user-defined missing values are
#' missing. New rows that have other units than the fitted ones are converted.
#' If all the variables came from one matrix, such as a column of spectra, new rows may be a bare
#' matrix like it, dense or sparse, or genotypes from [pca_bed()].
#'
#' # Names are matched
#' Weights, groups, folds, colours, labels and sample sheets have a value for each row. If their
#' names include all the row names of the data, they are matched by name, in any order. If they have
#' only some of those names, that is an error. Otherwise they go by position. A sheet may hold the
#' names as its row names, in the `id` columns, or in a column of distinct texts, and so may the
#' data. Rows that are empty or omitted need no group, colour or line in a sample sheet.
#'
#' # Formulas
#' `~ a + b` and `~ . - a` pick columns. Other terms, such as `log(a)` or `poly(a, 2)`, are
#' computed, and computed again for new rows. In a model, a factor that the formula names is coded
#' as [lm()] codes it; one that only `.` stands for is set aside.
#'
#' @param data The data frame or matrix in which to find the variables of a formula.
#' @param variables `"columns"` or `"rows"`: where the data has its variables. `NULL` means
#'   columns, unless the kind of data says otherwise.
#' @param top `NULL`, or a whole number: use only that many of the variables, those of largest
#'   variance before scaling. Missing values are skipped, and `weights` apply. It is applied after
#'   `select`, and once for all the folds of a validation.
#' @param assay For a Bioconductor or Seurat object: `NULL` for its values on the log scale, or the
#'   name of an assay. For Seurat it may name an assay, a layer or both.
#' @param select `NULL` for all columns; or the names, positions or logicals of the variables to
#'   use. Negative positions leave columns out. In a formula, it is what `.` stands for.
#' @param supplementary `NULL`; the names or positions of columns that describe the rows and are
#'   not to be fitted; or a data frame of such columns, such as a sample sheet. Plots,
#'   [pca_groups()], [pca_variables()] and a model's response can use them by name.
#' @param id `NULL`, or the names or positions of columns that label the rows and are not variables.
#' @param na_codes `NULL`, or numbers that stand for a missing value, such as `-99`. They apply to
#'   the data before a formula transforms it, and to new rows too.
#' @param categorical `"aside"` or `"include"`: whether factor and text columns are fitted.
#' @examples
#' # Numbers and categories together
#' mixed <- pca_fit(iris, k = 2, categorical = "include")
#' pca_variables(mixed, k = 1)
#'
#' fit <- pca_fit(mtcars, select = 1:7, supplementary = c("cyl", "gear"), scale = TRUE)
#' pca_groups(fit, "gear", k = 1)
#'
#' # A sample sheet is matched by name, whatever its order
#' sheet <- data.frame(state = rev(state.name), region = rev(state.region))
#' pca_groups(pca_fit(USArrests, k = 1, scale = TRUE, supplementary = sheet), "region")
#'
#' # Variables in rows, and only the three that vary most
#' pca_fit(t(mtcars), variables = "rows", top = 3)
#' @name pca_input
NULL
