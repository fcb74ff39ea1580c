# Choosing, describing and checking components.

parallel_case <- function(n, p, replicates) {
  bench_case(
    sprintf("parallel analysis, %d x %d, %d replicates", n, p, replicates),
    function() low_rank(n, p, noise = 4),
    function(x) pca_retain(x, scale = TRUE, rules = "parallel", replicates = replicates),
    list(paran = function(x) {
      utils::capture.output(
        found <- paran::paran(x, replicates, centile = 95, quietly = TRUE, status = FALSE)
      )
      found
    }),
    # paran draws normal data where we permute, so the thresholds agree only to sampling error.
    function(ours, peer) {
      relative_difference(ours$details$parallel$threshold, peer$RndEv) + abs(ours$k - peer$Retained)
    },
    within = 0.03,
    needs = "paran"
  )
}

parallel_case(2000, 100, 200)
parallel_case(300, 30, 1000)

tables_case <- function(n, p, k) {
  bench_case(
    sprintf("fit with variable and row tables, %d x %d, k = %d", n, p, k),
    function() as.data.frame(low_rank(n, p)),
    function(x) {
      fit <- pca_fit(x, k, scale = TRUE)
      list(variables = pca_variables(fit), rows = pca_individuals(fit))
    },
    list(FactoMineR = function(x) suppressWarnings(FactoMineR::PCA(x, ncp = k, graph = FALSE))),
    function(ours, peer) {
      max(
        relative_difference(ours$variables$cos2, peer$var$cos2),
        relative_difference(ours$variables$contribution, peer$var$contrib),
        relative_difference(ours$rows$cos2, peer$ind$cos2),
        relative_difference(ours$rows$contribution, peer$ind$contrib)
      )
    },
    within = 1e-4,
    needs = "FactoMineR"
  )
}

tables_case(10000, 50, 5)
tables_case(10000, 50, 50)

# The peer here is the fit itself: a speed-up of 1/3 means that the distances cost three fits.
outliers_case <- function(name, k, new) {
  bench_case(
    paste0("outliers, 1000000 x 20, ", name, ", beside its fit"),
    function() {
      x <- low_rank(1e6, 20)
      list(x = x, fit = pca_fit(x, k))
    },
    function(input) pca_outliers(input$fit, 5, newdata = if (new) input$x),
    list(pca_fit = function(input) pca_fit(input$x, k)),
    function(ours, fit) relative_difference(ours$t2, drop(fit$x[, 1:5]^2 %*% fit$sdev[1:5]^-2))
  )
}

outliers_case("all components", NULL, new = FALSE)
outliers_case("k = 5", 5, new = FALSE)
outliers_case("k = 5, new rows", 5, new = TRUE)

bench_case(
  "suitability, 20000 x 200",
  function() low_rank(20000, 200),
  pca_suitability,
  list(psych = function(x) {
    correlation <- cor(x)
    list(psych::cortest.bartlett(correlation, nrow(x)), adequacy = psych::KMO(correlation))
  }),
  function(ours, peer) relative_difference(ours$msa, peer$adequacy$MSAi),
  needs = "psych"
)

bench_case(
  "fit and varimax, 20000 x 100, k = 5",
  function() low_rank(20000, 100),
  function(x) pca_rotate(pca_fit(x, 5, scale = TRUE)),
  list(psych = function(x) psych::principal(x, 5, eps = 1e-14)),
  function(ours, peer) relative_difference(abs(ours$scores), abs(peer$scores)),
  within = 1e-6,
  needs = "psych"
)
