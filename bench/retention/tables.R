# The panel on which the recommendation of `pca_retain()` is judged. Each table has a range of
# sensible `k`. The ranges are model-labelled: for a real table, from its subject and its scree,
# before any rule was run on it; for a planted one, from how it is made. Every third table was
# held out until the rule was final. Add tables at the end, and never change a range.

panel <- list()

add_table <- function(kind, name, range, make, scale = FALSE) {
  panel[[name]] <<- list(
    kind = kind,
    range = range(range),
    make = make,
    scale = scale,
    held_out = length(panel) %% 3L == 2L
  )
}

real <- function(name, range, x, ...) add_table("real", name, range, function() x, ...)

planted <- function(name, range, x, ...) {
  recipe <- substitute(x)
  add_table("planted", name, range, function() eval(recipe), ...)
}

from <- function(package, name, object = name) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[object]]
}

# A public file, in the folder that FERROPCA_DATA names. docs/accuracy.md lists their sources.
public <- function(name) {
  path <- file.path(Sys.getenv("FERROPCA_DATA"), name)
  if (!file.exists(path)) {
    stop(name, " is not in the folder FERROPCA_DATA.", call. = FALSE)
  }
  path
}

varying <- function(x) x[, apply(x, 2L, stats::sd) > 0]
most_varying <- function(x, count) x[, order(-apply(x, 2L, stats::var))[seq_len(count)]]
hellinger <- function(counts) sqrt(varying(counts) / rowSums(counts))

airway <- function() {
  counts <- t(utils::read.csv(public("airway_rawcounts.csv.gz"))[-1L])
  most_varying(log2(counts / rowSums(counts) * 1e6 + 1), 500)
}

single_cells <- function() {
  loadNamespace("Matrix")
  found <- new.env()
  load(public("pbmc_stim.RData"), found)
  counts <- t(as.matrix(found$pbmc.stim))
  most_varying(log1p(counts / rowSums(counts) * 1e4), 500)
}

metabolites <- function() {
  x <- as.matrix(readxl::read_excel(public("GastricCancer_NMR.xlsx"))[-(1:4)])
  x <- log(x[, colMeans(is.na(x)) < 0.05])
  replace(x, is.na(x), apply(x, 2L, stats::median, na.rm = TRUE)[col(x)[is.na(x)]])
}

# Every second person and fourth variant, with the mean for a missing call.
genotypes <- function() {
  x <- unname(as.matrix(ferropca::pca_bed(public("hapmap3.bed"))))
  x <- x[seq(1, nrow(x), 2), seq(1, ncol(x), 4)]
  varying(replace(x, is.na(x), colMeans(x, na.rm = TRUE)[col(x)[is.na(x)]]))
}

# Spectra
real("peach, NIR", 2:6, utils::read.csv(public("peach_spectra_brix.csv"))[-1L])
real("octane, NIR", 2:5, from("rrcov", "octane")[-1L])
real("gasoline, NIR", 3:7, from("pls", "gasoline")$NIR)
real("yarn, NIR", 2:6, from("pls", "yarn")$NIR)
real("meat, NIR", 1:5, from("caret", "tecator", "absorp"))
real("mayonnaise, NIR", 2:7, from("pls", "mayonnaise")$NIR)
real("melons, visible and NIR", 2:7, from("rrcov", "fruit")[-1L])

# Questionnaires
real("personality, 25 items", 5:6, stats::na.omit(psych::bfi[1:25]), scale = TRUE)
real("fear of statistics, 23 items", 2:4, haven::read_sav(public("SAQ.sav")), scale = TRUE)
real("moods, 12 items", 2:4, stats::na.omit(psych::small.msq[1:12]), scale = TRUE)
real("ratings of judges", 1:2, USJudgeRatings, scale = TRUE)
real("hobbies, yes or no", 2:4, data.matrix(from("FactoMineR", "hobbies")[1:17]), scale = TRUE)

# Counts
real("airway, RNA-seq", 1:4, airway())
real("blood, single cells", 5:20, single_cells())
real("soil mites", 2:6, hellinger(from("vegan", "mite")))
real("rainforest trees", 2:8, hellinger(from("vegan", "BCI")))
real("HapMap, genotypes", 2:8, genotypes(), scale = TRUE)
real("dune plants", 2:4, from("vegan", "dune"))

# Measurements
real("iris", 1:2, iris[1:4], scale = TRUE)
real("arrests", 1:2, USArrests, scale = TRUE)
real("cars", 2:3, mtcars, scale = TRUE)
real("crabs", 1:3, MASS::crabs[4:8])
real("decathlon", 2:4, from("FactoMineR", "decathlon")[1:10], scale = TRUE)
real("Boston housing", 2:4, MASS::Boston, scale = TRUE)
real("river sites", 2:3, utils::read.csv(public("DoubsEnv.csv"))[-1L], scale = TRUE)
real("bus silhouettes", 2:5, from("rrcov", "bus"))
real("urine, metabolites", 2:8, metabolites(), scale = TRUE)
real("wine tasting", 2:4, from("FactoMineR", "wine")[-(1:2)], scale = TRUE)
real("states, in their own units", 1:3, state.x77)
real(
  "plants, trace elements",
  3:6,
  log(na.omit(from("rrcov", "OsloTransect")[14:38])),
  scale = TRUE
)

noise <- function(n, p) matrix(stats::rnorm(n * p), n)
factors <- function(n, p, strengths) {
  noise(n, length(strengths)) %*% (strengths * noise(length(strengths), p))
}
by_column <- function(x, sizes) x * rep(sizes, each = nrow(x))
uneven <- function(count, spread) exp(stats::rnorm(count, sd = spread))
bands <- function(n, p, centres, width) {
  at <- seq(0, 1, length.out = p)
  noise(n, length(centres)) %*% outer(centres, at, function(m, x) stats::dnorm(x, m, width))
}
smooth_noise <- function(n, p, width) {
  kernel <- stats::dnorm(seq(-3 * width, 3 * width), 0, width)
  t(apply(noise(n, p), 1L, stats::filter, kernel, circular = TRUE))
}
# Each factor has `each` items of its own, and the factors share the correlation `among`.
items <- function(n, count, each, loading, among) {
  scores <- sqrt(1 - among) * noise(n, count) + sqrt(among) * stats::rnorm(n)
  loading * scores[, rep(seq_len(count), each)] + sqrt(1 - loading^2) * noise(n, count * each)
}
likert <- function(x) array(findInterval(x, c(-1.5, -0.5, 0.5, 1.5)), dim(x))
poisson <- function(means) array(stats::rpois(length(means), means), dim(means))

planted("none, tall", 0, noise(300, 20))
planted("none, wide", 0, noise(40, 500))
planted("none, columns of unequal noise", 0, by_column(noise(200, 30), uneven(30, 0.5)))
planted("3, tall", 3, factors(500, 30, c(1, 1, 1)) + noise(500, 30))
planted("5, wide", 5, factors(60, 800, rep(0.5, 5)) + noise(60, 800))
planted(
  "12 of falling strength",
  12,
  factors(400, 150, seq(1.5, 0.5, length.out = 12)) + noise(400, 150)
)
planted("2, smooth noise", 2, bands(50, 300, c(0.3, 0.7), 0.1) + 0.01 * smooth_noise(50, 300, 5))
planted(
  "3, rows of unequal noise",
  3,
  factors(30, 2000, c(1, 1, 1)) + noise(30, 2000) * uneven(30, 0.2)
)
planted("4, smooth noise", 4, bands(80, 400, 1:4 / 5, 0.06) + 0.3 * smooth_noise(80, 400, 3))
planted(
  "4, columns of unequal noise",
  4,
  factors(300, 40, rep(1, 4)) + by_column(noise(300, 40), uneven(40, 0.5))
)
planted("4, one ten times the others", 4, factors(200, 50, c(10, 1, 1, 1)) + noise(200, 50))
planted("3, one ten times the others, wide", 3, factors(50, 400, c(10, 1, 1)) + noise(50, 400))
planted("4, Likert items", 4, likert(items(400, 4, 6, 0.7, 0.3)), scale = TRUE)
planted("3, log counts", 3, log1p(poisson(exp(1 + factors(150, 300, rep(0.4, 3))))))
planted(
  "5, rows and columns of unequal noise",
  5,
  factors(150, 100, rep(1, 5)) + by_column(noise(150, 100), uneven(100, 0.4)) * uneven(150, 0.4)
)
planted("2, heavy tails", 2, factors(200, 40, c(1, 1)) + stats::rt(200 * 40, 3))
planted("3, weak", 3, factors(1000, 60, rep(0.2, 3)) + noise(1000, 60))
planted("2, in 8 variables", 2, items(150, 2, 4, 0.75, 0.2), scale = TRUE)

# The table as a plain matrix. Planted ones depend on the seed.
make_table <- function(entry, seed = 1) {
  set.seed(seed)
  x <- as.matrix(entry$make())
  matrix(as.double(x), nrow(x))
}
