# Containers of genomic data: an assay whose variables are in rows, and a table of the samples.

# A list of the `assay`, its `name`, and the `samples`. `assay` is the user's choice, or NULL.
open_container <- function(x, assay, call) {
  UseMethod("open_container")
}

#' @export
open_container.SummarizedExperiment <- function(x, assay, call) {
  check_installed("SummarizedExperiment", "to read this object", call)
  names <- SummarizedExperiment::assayNames(x)
  read <- function(name) SummarizedExperiment::assay(x, name)
  samples <- as.data.frame(SummarizedExperiment::colData(x), optional = TRUE)
  if (is.null(assay) && length(SummarizedExperiment::assays(x)) == 1L && !any(nzchar(names))) {
    check_not_counts(read(1L), "1", call)
    return(list(assay = read(1L), name = 1L, samples = samples))
  }
  if (is_number(assay)) {
    check_count(assay, max = length(SummarizedExperiment::assays(x)), call = call)
    return(list(assay = read(assay), name = assay, samples = samples))
  }
  c(choose_assay(assay, names, read, call), list(samples = samples))
}

#' @export
open_container.ExpressionSet <- function(x, assay, call) {
  check_installed("Biobase", "to read this object", call)
  read <- function(name) Biobase::assayDataElement(x, name)
  found <- choose_assay(assay, Biobase::assayDataElementNames(x), read, call)
  c(found, list(samples = Biobase::pData(x)))
}

# Seurat's assays have layers, of which `data` is on the log scale. `assay` may name either or both.
#' @export
open_container.Seurat <- function(x, assay, call) {
  check_installed("SeuratObject", "to read this object", call)
  assays <- SeuratObject::Assays(x)
  owner <- c(intersect(assay, assays), SeuratObject::DefaultAssay(x))[1L]
  layers <- SeuratObject::Layers(x[[owner]])
  layer <- if (!all(assay %in% assays)) setdiff(assay, assays)
  if (!"data" %in% layers && any(startsWith(layers, "data.")) && is.null(layer)) {
    abort_ferropca(
      c("Assay {.val {owner}} is split into layers.", i = "Join them with {.fn JoinLayers}."),
      call = call
    )
  }
  # `LayerData()` would look up each feature of an older assay among all the others.
  read <- function(name) SeuratObject::GetAssayData(x[[owner]], layer = name)
  found <- choose_assay(layer, layers, read, call)
  samples <- x[[]][colnames(found$assay), , drop = FALSE]
  list(assay = found$assay, name = c(owner, found$name), samples = samples)
}

# What packages call values on the log scale, the likeliest first.
log_assays <- c("logcounts", "lognormcounts", "vst", "rlog", "logcpm", "logCPM", "data", "exprs")

# The `assay` and its `name`. `read` gives the one of a name.
choose_assay <- function(assay, names, read, call) {
  if (!is.null(assay)) {
    check_choice(assay, names, "assay", call)
    return(list(assay = read(assay), name = assay))
  }
  linear <- grepl("count|^(cpm|tpm|fpkm|rpkm|abundance)$", names, ignore.case = TRUE)
  logged <- c(intersect(log_assays, names), grep("^log", names, value = TRUE))
  name <- c(logged, if (length(names) == 1L && !linear) names)[1L]
  if (length(name) == 0L || is.na(name)) {
    abort_unlogged(
      "None of the assays, {quote_names(names)}, is known to be on a log scale.",
      names,
      call
    )
  }
  values <- read(name)
  check_not_counts(values, deparse1(name), call)
  list(assay = values, name = name)
}

# Large whole numbers in the first few samples are counts, whatever the assay is called.
check_not_counts <- function(values, code, call) {
  first <- as.matrix(values[, seq_len(min(ncol(values), 5L)), drop = FALSE])
  first <- first[is.finite(first)]
  if (is.numeric(first) && all(first >= 0 & first == trunc(first)) && max(first, 0) > 25) {
    abort_unlogged("The assay holds raw counts.", NULL, call, code)
  }
}

abort_unlogged <- function(problem, names, call, code = deparse1(names[1L])) {
  abort_ferropca(
    c(
      problem,
      i = "A few abundant genes would dominate a PCA of counts. Normalise them first, as with
           {.fn scuttle::logNormCounts}, {.fn DESeq2::vst} or {.fn Seurat::NormalizeData}.",
      i = "To fit the values as they are, give {.code assay = {code}}."
    ),
    class = "ferropca_counts",
    call = call
  )
}

is_container <- function(x) {
  inherits(x, c("SummarizedExperiment", "ExpressionSet", "Seurat"))
}

# The source of any data in memory. That of a container is turned already, and has the name of its
# `assay`. Its last `sample_columns` columns are the sample data, which are never variables.
open_with_assay <- function(x, assay, arg, call) {
  if (!isS4(x) || !is_container(x)) {
    return(open_source(x, arg, call))
  }
  found <- open_container(x, assay, call)
  genes <- orient_source(open_source(found$assay, arg, call), "rows", NULL, arg, call)
  own <- names_or_numbers(genes$names, genes$count)
  samples <- Filter(
    function(column) is.atomic(column) && is.null(dim(column)),
    as.list(found$samples)
  )
  clashes <- names(samples) %in% own
  names(samples)[clashes] <- paste0(names(samples)[clashes], ".sample")
  source <- genes
  source$names <- c(own, names(samples))
  source$count <- genes$count + length(samples)
  source$numeric <- seq_len(source$count) <= genes$count
  source$table <- function(positions) replace(genes$table(positions), "names", list(own[positions]))
  source$columns <- function(positions) {
    is_gene <- positions <= genes$count
    columns <- vector("list", length(positions))
    columns[is_gene] <- genes$columns(positions[is_gene])
    columns[!is_gene] <- samples[positions[!is_gene] - genes$count]
    stats::setNames(columns, source$names[positions])
  }
  c(source, list(assay = found$name, sample_columns = length(samples)))
}

check_assay <- function(assay, data, call) {
  if (!is_container(data)) {
    abort_ferropca(
      "{.arg assay} is for a SummarizedExperiment, an ExpressionSet or a Seurat object.",
      call = call
    )
  }
  if (!is_number(assay) && !(is.character(assay) && length(assay) %in% 1:2)) {
    abort_argument(assay, "the name of an assay", "assay", call)
  }
}
