#' Put a fit into a SingleCellExperiment or Seurat object
#'
#' Stores the scores, loadings and variances where the object's own tools look for a PCA, so that
#' `scater::plotPCA()`, or Seurat's `ElbowPlot()` and `FindNeighbors()`, work next.
#'
#' @details
#' Cells are matched by name, or by the fit's `id` columns. If the fit has no scores, or lacks some
#' of the object's cells, all the cells are scored as by [predict.ferropca()].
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

# The fit's own scores if they can be matched to the object's cells, and otherwise new ones.
cell_scores <- function(object, fit, call) {
  scores <- fit[["x"]]
  labels <- rownames(scores)
  cells <- colnames(object)
  id <- fit$details$blueprint$id
  samples <- if (length(id) > 0L) sample_data(object)
  wanted <- if (length(id) > 0L && all(id %in% names(samples))) row_labels(samples[id]) else cells
  positions <- if (is.null(labels) || is.null(wanted) || identical(labels, cells)) {
    if (NROW(scores) == ncol(object)) seq_len(ncol(object))
  } else if (!anyDuplicated(labels) && !anyDuplicated(wanted)) {
    match(wanted, labels)
  }
  scores <- if (is.null(positions) || anyNA(positions)) {
    project_rows(fit, new_rows_table(fit, object, "object", call), call = call)$scores
  } else {
    scores[positions, , drop = FALSE]
  }
  rownames(scores) <- cells
  scores
}

sample_data <- function(object) {
  if (inherits(object, "Seurat")) {
    return(object[[]])
  }
  as.data.frame(SummarizedExperiment::colData(object), optional = TRUE)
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
