#' Hierarchical clustering of rows, scores or variables
#'
#' Builds a tree (dendrogram) by joining the most similar rows, and then the most similar groups,
#' until one is left. [cutree()] cuts it into clusters. The result is that of `hclust(dist(x))`, in
#' less time and memory.
#'
#' @details
#' You choose the `distance` between two rows, and the `linkage`, which says how far apart two
#' groups are. Ward's linkage, the default, gives compact clusters. `"single"` uses the groups'
#' nearest rows, `"complete"` their farthest, and `"average"` the mean of all pairs. Trust the
#' clusters that survive a change of method. Where distances tie, more than one tree is right, and
#' programs may differ.
#'
#' Each linkage treats the distances as [stats::hclust()] does. `"ward.D2"` squares them itself, and
#' so refuses `"squared_euclidean"`. `"ward.D"`, `"centroid"` and `"median"` do not, and have their
#' usual meaning only with `"squared_euclidean"`.
#'
#' All distances are held in memory: `4 * nrow(x)^2` bytes, or 10 GB for 50,000 rows. A job that is
#' too large is refused before it starts. After Ctrl-C, linking that has begun finishes in the
#' background before that memory is freed. Distances between near-duplicates stay accurate.
#'
#' @param x A numeric matrix, data frame, sparse matrix or formula; or a fit from [pca_fit()],
#'   [prcomp()] or [princomp()], whose scores are clustered.
#' @param ... For data, the [input options][pca_input], such as `select` and `id`.
#' @param of `"rows"`, or `"variables"` to cluster those instead, as `hclust(dist(t(x)))` does after
#'   any centring and scaling. For a fit, they are clustered as its first `k` components describe
#'   them. `distance = "correlation"` is the usual choice.
#' @param distance One of:
#'   * `"euclidean"`, `"squared_euclidean"` or `"manhattan"`.
#'   * `"correlation"`: one minus the correlation of two rows, as `1 - cor(t(x))`, or of two
#'     variables.
#'   * `"mahalanobis"`: the Euclidean distance once all components have unit variance. Data must
#'     have a covariance matrix that is not singular; otherwise give a fit and `k`.
#' @param linkage `"ward.D2"`, `"ward.D"`, `"single"`, `"complete"`, `"average"`, `"mcquitty"`,
#'   `"centroid"` or `"median"`.
#' @param k For a fit: `NULL` for all of its components, or a whole number of them.
#' @param scale,center How to treat the columns of data, as in [pca_fit()]. Centring changes only
#'   correlations between rows, so by default it is done only together with scaling.
#' @return An object of class [stats::hclust], for [cutree()], `plot()`, [cophenetic()] and the
#'   like.
#' @examples
#' tree <- pca_cluster(USArrests, scale = TRUE)
#' plot(tree, cex = 0.6)
#' table(cutree(tree, 4))
#'
#' fit <- pca_fit(tree_growth)
#' groups <- cutree(pca_cluster(fit, k = 2, linkage = "average"), 3)
#' table(groups, tree_growth$class)
#'
#' plot(pca_cluster(mtcars, of = "variables", distance = "correlation", linkage = "average"))
#' @export
pca_cluster <- function(
  x,
  ...,
  of = "rows",
  distance = "euclidean",
  linkage = "ward.D2",
  k = NULL,
  scale = FALSE,
  center = !isFALSE(scale)
) {
  call <- environment()
  check_present(x)
  check_cluster_method(distance, linkage, call)
  check_cluster_subject(of, distance, is_fit(x), k, call)
  check_preprocessing(center, scale, call)
  options <- with_input_options(list(center = center, scale = scale), ..., call = call)
  rows <- if (is_fit(x)) {
    if (!missing(scale) || !missing(center) || ...length() > 0L) {
      abort_ferropca(c(
        "{.arg center}, {.arg scale} and the input options apply to data, not to a fit.",
        i = "Give them to {.fn pca_fit}."
      ))
    }
    fit <- as_unrotated_fit(x)
    (if (of == "rows") scores_to_cluster else variable_points)(fit, k, distance, call)
  } else {
    (if (of == "rows") data_to_cluster else variables_to_cluster)(x, options, distance, call)
  }
  table <- rows$table
  measured <- rows$distance %||% distance
  check_cluster_size(table, of, measured, call)
  tree <- call_engine(
    engine_cluster,
    table,
    c(rows$options, list(distance = measured, linkage = linkage)),
    table = table,
    advice = cluster_advice,
    call = call
  )
  dim(tree$merge) <- c(table$rows - 1L, 2L)
  about <- list(
    labels = table$row_names,
    method = linkage,
    call = match.call(),
    dist.method = distance
  )
  structure(c(tree, about), class = "hclust")
}

cluster_advice <- list(
  non_finite = "Remove the row, or cluster a fit from {.fn pca_fit} with {.code missing = \"em\"}.",
  constant = "Remove them, or use {.code scale = FALSE}.",
  memory = "That is for all the pairs. Cluster a sample of them, or use {.fn kmeans}."
)

check_cluster_method <- function(distance, linkage, call) {
  distances <- c("euclidean", "squared_euclidean", "manhattan", "correlation", "mahalanobis")
  check_choice(distance, distances, "distance", call)
  ward <- c("ward.D2", "ward.D")
  others <- c("single", "complete", "average", "mcquitty", "centroid", "median")
  check_choice(linkage, c(ward, others), "linkage", call)
  if (distance == "squared_euclidean" && linkage == "ward.D2") {
    abort_ferropca(
      c(
        "Can't use squared distances with {.val ward.D2}, which would square them again.",
        i = "Use {.code distance = \"euclidean\"}, or {.code linkage = \"ward.D\"}."
      ),
      call = call
    )
  }
}

check_cluster_size <- function(table, of, distance, call) {
  if (table$rows < 2L) {
    abort_ferropca("Clustering needs at least 2 {of}, not {table$rows}.", call = call)
  }
  if (distance == "correlation" && table$columns < 2L) {
    abort_ferropca("Correlations between rows need at least 2 columns.", call = call)
  }
}

check_cluster_subject <- function(of, distance, from_fit, k, call) {
  check_choice(of, c("rows", "variables"), "of", call)
  if (of == "variables" && distance == "mahalanobis") {
    abort_ferropca("The Mahalanobis distance is between rows, not variables.", call = call)
  }
  if (of == "variables" && distance == "manhattan" && from_fit) {
    abort_ferropca("Manhattan distances between variables need the data, not a fit.", call = call)
  }
  if (!from_fit && !is.null(k)) {
    abort_ferropca(
      c(
        "{.arg k} counts the components of a fit, and {.arg x} is data.",
        i = "To cluster scores, use {.code pca_cluster(pca_fit(x, k))}.",
        i = "For a number of clusters, use {.fn cutree} on the result."
      ),
      call = call
    )
  }
}

# These return the `table` to cluster, the `options` that standardise it, and any other `distance`
# to measure in it.
data_to_cluster <- function(x, options, distance, call) {
  input <- without_fixed_variants(read_input(x, options, call), options$scale, call)
  options <- match_preprocessing(options[c("center", "scale")], input$table, call, input$left_out)
  if (distance == "mahalanobis") {
    return(scores_to_cluster(full_rank_fit(input, call), NULL, distance, call))
  }
  list(table = placed_rows(input$table, input$empty_rows), options = options)
}

# The table without the rows that have no place. Labels then tell which the others are.
placed_rows <- function(table, unplaced) {
  if (length(unplaced) == 0L) {
    return(table)
  }
  table$weights <- NULL
  table$row_names <- table$row_names %||% as.character(seq_len(table$rows))
  select_rows(table, seq_len(table$rows)[-unplaced])
}

scores_to_cluster <- function(fit, k, distance, call) {
  scores <- fit_scores(fit, NULL, call)
  unplaced <- if (anyNA(scores)) which(is.na(scores[, 1L]))
  if (length(unplaced) > (fit$details$empty_rows %||% 0)) {
    row <- unplaced[1L]
    abort_ferropca(
      c(
        "The fit has no scores for row {quote_row(matrix_table(scores), row)}.",
        i = "Fit it again without its incomplete rows, or with {.code missing = \"em\"}."
      ),
      row = row,
      call = call
    )
  }
  k <- resolve_k(fit, k, call = call)
  whitened <- distance == "mahalanobis"
  if (whitened && k > real_components(fit)) {
    abort_singular_distance(real_components(fit), call)
  }
  list(
    table = placed_rows(select_columns(matrix_table(scores), seq_len(k)), unplaced),
    options = list(center = FALSE, scale = if (whitened) fit$sdev[seq_len(k)] else FALSE),
    distance = if (whitened) "euclidean"
  )
}

full_rank_fit <- function(input, call) {
  rows <- counted_rows(input$table)
  if (rows <= input$table$columns) {
    abort_singular_distance(rows - 1L, call)
  }
  # The distance does not depend on the units, and scaling keeps its rank from depending on them.
  options <- fit_options(scale = TRUE, call = call)
  options$advice <- c(list(constant = "Remove them."), cluster_advice["non_finite"])
  fit_input(input, options, call)
}

abort_singular_distance <- function(rank, call) {
  abort_ferropca(
    c(
      "Can't measure Mahalanobis distances, because the covariance matrix is singular.",
      i = if (rank > 0L) "Cluster a fit from {.fn pca_fit}, with a {.arg k} of at most {rank}."
    ),
    class = "ferropca_singular",
    call = call
  )
}

#' @export
explain_failure.ferropca_constant_row <- function(failure, table) {
  c(
    paste("Row", quote_row(table, failure$row), "is constant, so it has no correlations."),
    i = "Remove it, or use another distance."
  )
}
