# On wide data the components follow the noise of the fitted rows, which new rows do not share. So
# new rows score nearer to zero, by a factor that Lee, Zou and Wright (2010) estimate.

#' @export
score_shrinkage.default <- function(fit, k, call) {
  check_no_categories(fit, "unshrink the scores of", "The correction assumes numbers.", call)
  rows <- fit_sample_size(fit) - has_mean_center(fit)
  total_sd <- fit$details$total_sd
  if (is.na(rows) || is.null(total_sd) || is.na(total_sd)) {
    abort_ferropca(
      c(
        "Can't unshrink the scores without the fit's number of rows and total variance.",
        i = "Give {.arg n} to {.fn pca_cov}, or fit the data with {.fn pca_fit}."
      ),
      call = call
    )
  }
  shares <- variance_shares(fit)[seq_len(ncol(fit$rotation))]
  ratio <- nrow(fit$rotation) / max(rows, 1)
  spikes <- population_spikes(shares, nrow(fit$rotation), ratio)[seq_len(k)]
  noise <- which(is.na(spikes))
  if (length(noise) > 0L) {
    inform_ferropca(
      "{quote_names(labels_of_components(fit), noise)} {cli::qty(length(noise))}{?does/do} not stand
       out from noise, so {?its/their} scores were not unshrunk.",
      class = "ferropca_not_unshrunk"
    )
  }
  replace(1 - ratio / (spikes + ratio - 1), noise, 1)
}

#' @export
score_shrinkage.rotated_kind <- function(fit, k, call) {
  abort_ferropca(
    c(
      "Can't unshrink rotated scores, because each mixes components that shrink differently.",
      i = "Use the fit that was rotated."
    ),
    call = call
  )
}

# The population variances, in units of the noise's, of components with these `shares` of a sample's
# variance; NA for those that noise alone could give. `ratio` is the variables over the rows.
population_spikes <- function(shares, variables, ratio) {
  total <- variables
  # The total variance, in the same units, rises to its fixed point.
  for (step in seq_len(1000L)) {
    values <- total * shares
    values[values <= (1 + sqrt(ratio))^2] <- NA
    middle <- (values + 1 - ratio) / 2
    spikes <- middle + sqrt(pmax(middle^2 - values, 0))
    # Each sample variance takes this much from the directions of noise.
    taken <- 1 + ratio * spikes / (spikes - 1)
    left <- max(1 - sum(shares[!is.na(values)]), .Machine$double.eps)
    before <- total
    total <- (variables - sum(taken, na.rm = TRUE)) / left
    if (total - before <= 1e-13 * before) {
      break
    }
  }
  spikes
}
