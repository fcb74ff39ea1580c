# Judges the recommendation of `pca_retain()` and of its peers on the panel, and prints Markdown.
#   FERROPCA_DATA=folder Rscript bench/retention/run.R [peers.rds]
# The peers take minutes, so their answers are kept in the file, if one is named.

source("bench/retention/tables.R")
options(mc.cores = 1, ferropca.progress = FALSE)

# At their defaults, but for speed: paran would draw 30 tables a variable, and `SMC` only bears on
# the factors, which are not used. Only estim_ncp() can leave the data unscaled.
peers <- list(
  paran = function(x, scale) {
    # It fails when it would keep none.
    none <- function(error) if (grepl("length zero", error$message)) 0 else stop(error)
    tryCatch(paran::paran(x, 50, quietly = TRUE, status = FALSE)$Retained, error = none)
  },
  fa.parallel = function(x, scale) psych::fa.parallel(x, fa = "pc", SMC = TRUE, plot = FALSE)$ncomp,
  estim_ncp = function(x, scale) FactoMineR::estim_ncp(x, scale = scale)$ncp
)

# Inf stands for a table that a peer would take too long over, and counts in its favour.
ask <- function(peer, name, x) {
  too_wide <- peer != "estim_ncp" && ncol(x) > 1000
  if (too_wide || (peer == "fa.parallel" && name == "rainforest trees")) {
    return(Inf)
  }
  quiet <- function(code) suppressMessages(suppressWarnings(code))
  utils::capture.output(k <- quiet(peers[[peer]](x, panel[[name]]$scale)))
  as.double(k)
}

kept <- commandArgs(trailingOnly = TRUE)[1]
answers <- if (isTRUE(file.exists(kept))) readRDS(kept) else list()
for (name in setdiff(names(panel), names(answers))) {
  x <- make_table(panel[[name]], seed = match(name, names(panel)))
  answers[[name]] <- vapply(names(peers), ask, 0, name, x)
  if (!is.na(kept)) saveRDS(answers, kept)
}

recommend <- function(name, seed) {
  x <- make_table(panel[[name]], seed = match(name, names(panel)))
  set.seed(seed)
  ferropca::pca_retain(x, scale = panel[[name]]$scale, rules = c("combined", "parallel"))$rules$k
}
ours <- t(vapply(names(panel), recommend, c(combined = 0, parallel = 0), seed = 1))
found <- cbind(ours, do.call(rbind, answers[names(panel)]))

field <- function(name) sapply(panel, `[[`, name)
ranges <- field("range")
in_range <- found == Inf | (found >= ranges[1, ] & found <= ranges[2, ])

print_table <- function(cells) {
  lines <- rbind(colnames(cells), "---", cells)
  writeLines(c(paste("|", apply(lines, 1L, paste, collapse = " | "), "|"), ""))
}
shown <- ifelse(found %in% Inf, "not run", paste0(found, ifelse(in_range, "", " (out)")))
print_table(cbind(
  table = names(panel),
  kind = paste0(field("kind"), ifelse(field("held_out"), ", held out", "")),
  range = paste(ranges[1, ], "to", ranges[2, ]),
  array(shown, dim(found), dimnames(found))
))
parts <- cbind(
  `Used in design` = !field("held_out"),
  `Held out` = field("held_out"),
  Real = field("kind") == "real",
  Planted = field("kind") == "planted",
  All = TRUE
)
print_table(cbind(part = colnames(parts), tables = colSums(parts), crossprod(parts, in_range)))
