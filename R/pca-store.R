#' Put a fit into a SingleCellExperiment or Seurat object
#'
#' Stores the scores, loadings and variances where the object's own tools look for a PCA, so that
#' `scater::plotPCA()`, or Seurat's `ElbowPlot()` and `FindNeighbors()`, work next.
#'
#' @details
#' Cells are matched by name. If the fit has no scores, or lacks some of the object's cells, all the
#' cells are scored as by [predict.ferropca()].
#'
#' @param object A SingleCellExperiment or a Seurat object.
#' @inheritParams pca_variance
#' @param name `NULL`, or a string to store the reduction under. The default is `"PCA"` for a
#'   SingleCellExperiment and `"pca"` for Seurat. A reduction of that name is replaced.
#' @return `object`, with the reduction.
#' @family bridges to other packages
#' @seealso `vignette("genomics")`.
#' @examplesIf rlang::is_installed("SeuratObject", version = "5.0.0")
#' cells <- SeuratObject::pbmc_small
#' fit <- pca_fit(cells, k = 5, top = 50, scale = TRUE)
#' pca_store(cells, fit)[["pca"]]
#' @export
pca_store <- function(object, fit, name = NULL) {
  call <- environment()
  check_present(object)
  if (!inherits(object, c("SingleCellExperiment", "Seurat"))) {
    abort_argument(object, "a SingleCellExperiment or a Seurat object", "object", call)
  }
  fit <- as_fit(fit)
  check_string(name, null = TRUE)
  store <- if (inherits(object, "Seurat")) store_in_seurat else store_in_experiment
  store(object, fit, cell_scores(object, fit, call), name, call)
}

cell_scores <- function(object, fit, call) {
  scores <- fit[["x"]]
  cells <- colnames(object)
  unnamed <- is.null(cells) || is.null(rownames(scores)) || length(fit$details$blueprint$id) > 0L
  if (if (unnamed) NROW(scores) == ncol(object) else all(cells %in% rownames(scores))) {
    rows <- list(rows = ncol(object), row_names = if (!unnamed) cells)
    scores <- by_row(scores, rows, "fit", call)
  } else {
    scores <- project_rows(fit, new_rows_table(fit, object, "object", call), call = call)$scores
  }
  rownames(scores) <- cells
  scores
}

store_in_experiment <- function(object, fit, scores, name, call) {
  check_installed("SingleCellExperiment", "to store a fit", call)
  variance <- variance_table(fit, ncol(scores))
  scores <- structure(
    scores,
    varExplained = variance$variance,
    percentVar = 100 * variance$proportion,
    rotation = fit$rotation
  )
  SingleCellExperiment::`reducedDim<-`(object, name %||% "PCA", value = scores)
}

store_in_seurat <- function(object, fit, scores, name, call) {
  check_installed("SeuratObject", "to store a fit", call)
  name <- name %||% "pca"
  # No two reductions of an object may have the same key.
  key <- paste0(if (name == "pca") "PC" else gsub("[^[:alnum:]]", "", name), "_")
  loadings <- fit$rotation
  colnames(scores) <- colnames(loadings) <- paste0(key, seq_len(ncol(scores)))
  assays <- intersect(fit$details$blueprint$assay, SeuratObject::Assays(object))
  object[[name]] <- SeuratObject::CreateDimReducObject(
    scores,
    loadings,
    assay = c(assays, SeuratObject::DefaultAssay(object))[1L],
    stdev = variance_table(fit, ncol(scores))$sdev,
    key = key,
    misc = list(total.variance = fit$details$total_sd^2)
  )
  object
}
