# Bioconductor's DelayedMatrix, which is read a block at a time.

#' @export
open_source.DelayedMatrix <- function(x, arg, call) {
  check_installed(c("DelayedArray", "Matrix"), "to read a DelayedMatrix", call)
  type <- from_delayed_array("type")(x)
  if (!type %in% c("double", "integer", "logical")) {
    abort_ferropca("{.arg {arg}} must hold numbers, not values of type {type}.", call = call)
  }
  names <- dimnames(x)
  dimnames(x) <- NULL
  held <- if (DelayedArray::isPristine(x, ignore.dimnames = TRUE)) DelayedArray::seed(x)
  table <- if (is.matrix(held) || inherits(held, "sparseMatrix")) {
    as_table(held, arg, call)
  } else {
    delayed_table(x)
  }
  table[c("row_names", "names")] <- list(names[[1L]], names[[2L]])
  table_source(table)
}

# Later versions of DelayedArray import some of the functions that earlier ones export.
from_delayed_array <- function(name) {
  get(name, asNamespace("DelayedArray"), mode = "function")
}

delayed_table <- function(x) {
  sparse <- from_delayed_array("is_sparse")(x)
  read <- function(rows, columns) {
    part <- x[rows, columns, drop = FALSE]
    whole <- from_delayed_array("ArrayViewport")(dim(part))
    block <- from_delayed_array("read_block")(part, whole, as.sparse = sparse)
    if (sparse) sparse_table(methods::as(block, "CsparseMatrix")) else matrix_table(block)
  }
  chunk <- DelayedArray::chunkdim(x) %||% c(1L, 1L)
  block_bytes <- DelayedArray::getAutoBlockSize()
  list(
    supply = remembering(read, 4 * block_bytes),
    by_columns = by_columns,
    sparse = sparse,
    rows = nrow(x),
    columns = ncol(x),
    # Sparse blocks are small, and larger ones cut fewer chunks.
    part_cells = block_bytes / 8 * if (sparse) 3 else 1,
    chunk_rows = chunk[1L],
    chunk_columns = chunk[2L]
  )
}

# Reading is most of a fit's time, so blocks are kept for the next pass if all of them fit in `room`
# bytes.
remembering <- function(read, room) {
  kept <- list()
  used <- 0
  shape <- NULL
  function(rows, columns) {
    key <- list(as.integer(rows), as.integer(columns))
    for (entry in kept) {
      if (identical(entry$key, key)) {
        return(entry$table)
      }
    }
    # The blocks of a pass have their rows or their columns in common.
    if (!any(mapply(identical, key, shape %||% list(NULL, NULL)))) {
      kept <<- list()
      used <<- 0
    }
    shape <<- key
    table <- read(rows, columns)
    used <<- used + as.double(utils::object.size(list(table, key)))
    kept <<- if (used <= room) c(kept, list(list(key = key, table = table)))
    table
  }
}
