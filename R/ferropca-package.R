#' @section Promises:
#' * **Accuracy**, against the true standard deviations `s` of the data as stored, for magnitudes
#'   from 1e-150 to 1e150 and any column offset. An exact fit has each `sdev[j]` within
#'   `1e-10 * s[j] + 1e-13 * s[1]`, at any conditioning. A top-k fit is within
#'   `1e-8 * s[j] + 1e-12 * s[1]`, and finds every copy of a repeated value. Loadings are
#'   orthonormal to 1e-12.
#' * **Signs.** In each component the loading of largest size is positive. Among loadings within
#'   1e-4 of that size, relatively, the first decides.
#' * **Repeatable.** The same input and number of threads give the same bits. Fitting leaves R's
#'   random state alone; functions that resample follow [set.seed()].
#' * **Memory.** A matrix or data frame is read in place, and a sparse matrix is never made dense.
#'   Only parallel analysis of a few leading components, as of data that is large on both sides,
#'   holds a shuffled copy.
#' * **Errors** have the class `ferropca_error`, and name the column, row or argument at fault.
#' * **Too little memory** is such an error, of class `ferropca_memory`. The limits that count are
#'   the machine's, `ulimit`, [mem.maxVSize()] and, on Linux, those of the container, SLURM job or
#'   other control group. Linux can still end a process whose memory is taken by another program, or
#'   by R's own copies of the data, because it grants memory before it has any.
#' * **Ctrl-C** is an ordinary interrupt, and [setTimeLimit()] raises its usual error. Either stops
#'   a pass over the data within a second; one dense decomposition may finish first.
#'
#' @section Options:
#' * `ferropca.threads`: the number of threads. By default, the cores available, but no more than
#'   the environment variables `OMP_NUM_THREADS` and `OMP_THREAD_LIMIT` say, or two under
#'   `R CMD check`.
#' * `ferropca.progress`: whether work that lasts over two seconds shows its progress. By default it
#'   does, except while knitting.
#' * `ferropca.solver`: `"exact"`, `"cross_product"` or `"krylov"`, to compare the routes of
#'   [pca_fit()]. By default the cheapest is chosen. Data with under 64 rows or columns, or under
#'   six times `k`, always takes the exact route.
#' * `ferropca.max_passes`: the passes over the data after which the Krylov solver gives up with an
#'   error; 20000 by default.
#'
#' @section Processors:
#' ferropca uses the widest vector instructions that the processor has, and they affect the last
#' digits of a result. To use narrower ones, set the environment variable `FERROPCA_SIMD` to
#' `"baseline"`, `"avx2"` or `"avx512"` before the session's first fit. It has no effect on ARM
#' processors, nor on the steps that the faer library does: singular value and Cholesky
#' decompositions.
#'
#' @examples
#' old <- options(ferropca.threads = 1)
#' pca_fit(USArrests, scale = TRUE)
#' options(old)
#' @keywords internal
#' @useDynLib ferropca, .registration = TRUE
#' @importFrom rlang %||% caller_arg caller_env
#' @importFrom stats fitted predict residuals
"_PACKAGE"
