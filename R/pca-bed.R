#' Read genotypes from PLINK files
#'
#' Reads a `.bed` file with its `.bim` and `.fam`, for [pca_fit()], `predict()` and the other
#' functions that take data. The genotypes take only as much memory as the file does.
#'
#' @details
#' Samples are the rows and variants the columns. A value is the number of copies of the first
#' allele in the `.bim` file: 0, 1, 2, or `NA` for a missing call.
#'
#' The usual PCA of genotypes has `scale = "binomial"` and `missing = "mean"`. Its scores are
#' proportional to the eigenvectors of `plink2 --pca meanimpute`. Every variant is used, so leave
#' out the sex chromosomes, and first prune variants in linkage disequilibrium, as with
#' `plink2 --indep-pairwise`.
#'
#' A file that is cut short, or disagrees with its `.fam` or `.bim`, is an error.
#'
#' # Projecting another file
#' `predict()` finds each of the fit's variants by its ID, or by its chromosome and position if the
#' ID is `"."`. Where the two files list the alleles in opposite order, it counts the fit's allele.
#' These can't be matched, and are an error unless you give `absent = "missing"`:
#' * variants that the new file lacks, or lists twice;
#' * variants with other alleles, or on the other strand;
#' * if any variant is on the other strand, all A/T and C/G variants, whose strand can't be told.
#'
#' Give `unshrink = TRUE` to plot new samples among the fitted ones; see [predict.ferropca()].
#' A matrix has no alleles, so it is matched by its column names alone.
#'
#' @param path A string: the path of the `.bed` file, with or without that ending.
#' @return An object of class `ferropca_bed`. `dim()`, `dimnames()` and `as.matrix()` work on it,
#'   and `x[samples, variants]` chooses by names, positions or logicals, without unpacking. It
#'   holds two data frames:
#'   * `samples`: `family`, `id`, `father`, `mother`, `sex` and `phenotype`.
#'   * `variants`: `chromosome`, `id`, `cm`, `position`, `allele1` and `allele2`.
#'
#'   Rows are named by `id`, with `family` in front if IDs repeat. Columns are named by `id`, with
#'   the alleles after it where it repeats.
#' @examples
#' # Write a small file: 40 samples and 200 variants, with random calls
#' stem <- tempfile()
#' set.seed(1)
#' writeBin(as.raw(c(0x6c, 0x1b, 1, sample(0:255, 10 * 200, TRUE))), paste0(stem, ".bed"))
#' writeLines(sprintf("f s%d 0 0 0 -9", 1:40), paste0(stem, ".fam"))
#' writeLines(sprintf("1 rs%d 0 %d A G", 1:200, 1:200), paste0(stem, ".bim"))
#'
#' genotypes <- pca_bed(stem)
#' genotypes
#' as.matrix(genotypes[1:3, 1:5])
#'
#' autosomal <- genotypes$variants$chromosome %in% 1:22
#' fit <- pca_fit(genotypes[1:36, autosomal], k = 2, scale = "binomial", missing = "mean")
#' predict(fit, genotypes[37:40, ])
#' @export
pca_bed <- function(path) {
  check_present(path)
  check_string(path)
  read_plink(path, environment())
}

#' @export
dim.ferropca_bed <- function(x) {
  c(nrow(x$samples), nrow(x$variants))
}

#' @export
dimnames.ferropca_bed <- function(x) {
  list(sample_names(x$samples), variant_names(x$variants))
}

#' @export
as.matrix.ferropca_bed <- function(x, ...) {
  table <- bed_table(x, environment())
  cells <- nan_to_na(table_cells(table))
  dimnames(cells) <- list(table$row_names, table$names)
  cells
}

#' @export
`[.ferropca_bed` <- function(x, i, j, ..., drop = FALSE) {
  call <- environment()
  if (nargs() + missing(drop) != 4L) {
    abort_ferropca("Choose genotypes with two indices: {.code x[samples, variants]}.")
  }
  table <- bed_table(x, call)
  rows <- if (missing(i)) seq_len(table$rows) else index_positions(i, table$row_names, "i", call)
  columns <- if (missing(j)) seq_len(table$columns) else index_positions(j, table$names, "j", call)
  codes <- select_rows(select_columns(table, columns), rows)$values
  new_bed(codes, frame_rows(x$samples, rows), frame_rows(x$variants, columns))
}

index_positions <- function(index, names, arg, call) {
  positions <- if (is.character(index)) {
    match(index, names)
  } else if (is.logical(index) && length(index) == length(names)) {
    seq_along(names)[index]
  } else if (is.numeric(index) && !anyNA(index) && (all(index >= 0) || all(index <= 0))) {
    seq_along(names)[index]
  }
  if (is.null(positions) || anyNA(positions)) {
    count <- length(names)
    expected <- sprintf("names in the data, positions from 1 to %d, or %d logicals", count, count)
    abort_argument(index, expected, arg, call)
  }
  positions
}

#' @export
print.ferropca_bed <- function(x, ...) {
  size <- dim(x)
  writeLines(c(
    sprintf(
      "Genotypes of %s at %s (%s)",
      count_of(size[1L], "sample"),
      count_of(size[2L], "variant"),
      format_bytes(length(x$codes))
    ),
    strwrap(paste("Chromosomes:", toString(as_text(unique(x$variants$chromosome)), 200L)))
  ))
  invisible(x)
}
