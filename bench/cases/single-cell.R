# Fifty components of 2000 genes by 100000 cells, 11% filled, from the data as its users hold it.
# The cases that need Bioconductor run under `FERROPCA_R=debian`.

log_counts <- function() {
  genes <- log1p(Matrix::t(clustered_counts(1e5, 2000, 0.11)))
  dimnames(genes) <- list(paste0("gene", seq_len(2000)), paste0("cell", seq_len(1e5)))
  genes
}

in_file <- function(level = 1) {
  HDF5Array::writeHDF5Array(log_counts(), tempfile(fileext = ".h5"), "logcounts", level = level)
}

fit_genes <- function(genes, ...) pca_fit(genes, 50, variables = "rows", ...)

cell_case <- function(name, peers, needs, data = log_counts, ours = fit_genes, within = 1e-3) {
  differ <- function(ours, peer) relative_difference(ours$sdev[1:50], peer$sdev[1:50])
  bench_case(name, data, ours, peers, differ, within, c("Matrix", needs))
}

in_python <- function(method) {
  function(genes) {
    stem <- tempfile()
    files <- paste0(stem, c(".p", ".i", ".x"))
    on.exit(unlink(files))
    Map(writeBin, list(genes@p, genes@i, genes@x), files)
    arguments <- c("bench/single-cell.py", stem, nrow(genes), 50, method)
    printed <- as.numeric(system2(Sys.getenv("FERROPCA_PYTHON"), arguments, stdout = TRUE))
    structure(list(sdev = printed[-1]), seconds = printed[1])
  }
}

if (nzchar(Sys.getenv("FERROPCA_PYTHON"))) {
  cell_case(
    "sparse, against Python in single precision",
    list(
      "scanpy, ARPACK" = in_python("arpack"),
      "scanpy, covariance" = in_python("covariance_eigh"),
      "blocked syrk + partial eigh" = in_python("syrk")
    ),
    NULL
  )
}

seurat <- function(genes) {
  scaled <- Seurat::ScaleData(genes, scale.max = Inf, verbose = FALSE)
  list(sdev = Seurat::RunPCA(scaled, assay = "RNA", npcs = 50, verbose = FALSE)@stdev)
}
cell_case(
  "sparse and scaled, against Seurat",
  list("ScaleData + RunPCA" = seurat),
  "Seurat",
  ours = function(genes) fit_genes(genes, scale = TRUE)
)

scater <- function(genes) {
  scores <- scater::calculatePCA(genes, ncomponents = 50, ntop = nrow(genes))
  list(sdev = sqrt(attr(scores, "varExplained")))
}
cell_case("sparse, against scater", list("scater" = scater), "scater")

bioc_singular <- function(parameter, ...) {
  function(genes) {
    method <- getExportedValue("BiocSingular", parameter)(...)
    BiocSingular::runPCA(BiocGenerics::t(genes), 50, BSPARAM = method)
  }
}
# Both are quicker with their centring deferred. The randomised method limits the agreement.
bioc_methods <- list(
  randomised = bioc_singular("RandomParam", deferred = TRUE),
  "cross-product" = bioc_singular("ExactParam", deferred = TRUE, fold = 1)
)
for (method in names(bioc_methods)) {
  title <- paste("HDF5, against BiocSingular's", method, "method")
  cell_case(title, bioc_methods[method], c("BiocSingular", "HDF5Array"), in_file, within = 0.1)
}

# Blocks that are too small for the tenth to be kept in memory, so that both are read three times.
in_small_blocks <- function(genes) {
  suppressMessages(DelayedArray::setAutoBlockSize(6e7))
  on.exit(suppressMessages(DelayedArray::setAutoBlockSize()))
  fit_genes(genes)
}
cell_case(
  "uncompressed HDF5, 1000000 cells, against a tenth of them",
  list("our fit of a tenth" = in_small_blocks),
  "HDF5Array",
  function() in_file(level = 0),
  function(genes) in_small_blocks(do.call(BiocGenerics::cbind, rep(list(genes), 10)))
)
