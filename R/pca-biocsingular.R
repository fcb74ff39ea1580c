#' Use ferropca inside Bioconductor's functions
#'
#' Give the result as `BSPARAM` to scater, scran, BiocSingular and other packages that take one, and
#' their singular value decomposition is done by [pca_fit()]. Centring and scaling never make a
#' sparse matrix dense. Threads follow `options(ferropca.threads)`, not `BPPARAM`.
#'
#' @return An object of the class `FerropcaParam`, which extends `BiocSingularParam`.
#' @family bridges to other packages
#' @seealso [pca_store()], which also saves the copies that those packages make of the data.
#' @examplesIf rlang::is_installed("BiocSingular")
#' BiocSingular::runPCA(as.matrix(USArrests), rank = 2, BSPARAM = FerropcaParam())$sdev
#' @export
# nolint next: object_name_linter. Bioconductor's names have this form.
FerropcaParam <- function() {
  check_installed("BiocSingular", "to make a `BSPARAM`")
  if (is.null(biocsingular$make)) {
    register_biocsingular()
  }
  biocsingular$make(deferred = FALSE, fold = Inf)
}

# BiocSingular is only suggested, so its class is extended when first needed, and not in the sealed
# namespace.
biocsingular <- new.env()

register_biocsingular <- function() {
  parent <- methods::getClass("BiocSingularParam", where = asNamespace("BiocSingular"))
  methods::setPackageName("ferropca", biocsingular)
  make <- methods::setClass("FerropcaParam", contains = parent@className, where = biocsingular)
  method <- BiocSingular::runSVD@.Data
  body(method) <- quote(run_svd(x, k, nu, nv, center, scale, environment()))
  environment(method) <- topenv()
  methods::setMethod(BiocSingular::runSVD, "FerropcaParam", method, where = biocsingular)
  biocsingular$make <- make
}

# The leading singular values `d` and vectors `u` and `v`, as `BiocSingular::runSVD()` gives them.
run_svd <- function(x, k, nu, nv, center, scale, call) {
  most <- min(dim(x))
  count <- min(max(k, nu, nv, 1L), most)
  options <- fit_options(
    count,
    center = unname(center %||% FALSE),
    scale = unname(scale %||% FALSE),
    scores = nu > 0L,
    call = call
  )
  options$advice <- list(non_finite = "Remove it.", constant = "Remove them.")
  table <- as_table(x, "x", call)
  fit <- solve_classical(table, match_preprocessing(options, table, call), call)
  d <- fit$sdev[seq_len(count)] * sqrt(max(table$rows - 1, 1))
  left <- seq_len(min(nu, most))
  u <- if (nu > 0L) {
    scale_columns(fit$x, ifelse(d[left] > 0, 1 / d[left], 0))
  } else {
    matrix(0, table$rows, 0L)
  }
  v <- fit$rotation[, seq_len(min(nv, most)), drop = FALSE]
  dimnames(u) <- list(table$row_names, NULL)
  dimnames(v) <- list(table$names, NULL)
  list(d = d[seq_len(min(k, most))], u = u, v = v)
}
