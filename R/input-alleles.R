# Finding a fit's variants among new genotypes, so that each counts the allele that it did in the
# fit.
#
# The `alleles` of a source or a blueprint are a data frame with each variant's `name` as a
# variable, its `site`, the allele that is `counted`, and the `other` one.

# The source's variants under the fit's names. Those that can't be matched are left out, which is an
# error unless the blueprint allows for absent variables.
with_fitted_alleles <- function(source, blueprint, arg, call) {
  fitted <- blueprint$alleles
  if (is.null(fitted) || is.null(source$alleles) || identical(fitted, source$alleles)) {
    return(source)
  }
  wanted <- attr(blueprint$terms, "required") %||% blueprint$names
  fitted <- frame_rows(fitted, which(fitted$name %in% wanted))
  found <- match_alleles(fitted, source$alleles)
  matched <- is.na(found$problem)
  if (!all(matched)) {
    report_unmatched(fitted$name, found$problem, blueprint$absent, arg, call)
  }
  table <- source$table(found$position[matched])
  table$names <- fitted$name[matched]
  table$swapped <- seq_len(source$count) %in% found$position[matched & found$swapped]
  table_source(table)
}

# For each fitted variant: its `position` among the `new`, whether its alleles are `swapped` there,
# and any `problem`.
match_alleles <- function(fitted, new) {
  position <- match(fitted$site, new$site)
  problem <- ifelse(is.na(position), "absent", NA)
  # A site with more than two alleles has a variant for each pair.
  crowded <- which(is_repeated(new$site))
  choosing <- which(position %in% crowded)
  pairs <- allele_pairs(new, crowded)
  choice <- match(allele_pairs(fitted, choosing), pairs)
  position[choosing] <- crowded[choice]
  problem[choosing[which(is_repeated(pairs)[choice])]] <- "repeated"

  found <- frame_rows(new, position)
  same <- alleles_agree(fitted, found$counted, found$other)
  swapped <- !same & alleles_agree(fitted, found$other, found$counted)
  problem[is.na(problem) & !same & !swapped] <- "alleles"
  facing <- lapply(found, function(alleles) unname(complements[alleles]))
  turned <- alleles_agree(fitted, facing$counted, facing$other) |
    alleles_agree(fitted, facing$other, facing$counted)
  turned <- turned & problem %in% "alleles"
  problem[turned] <- "strand"
  # These read the same on both strands, so they can be trusted only if all others are on the fit's.
  if (any(turned)) {
    problem[is.na(problem) & fitted$counted == complements[fitted$other]] <- "ambiguous"
  }
  matched <- which(is.na(problem))
  problem[matched[is_repeated(position[matched])]] <- "repeated"
  list(position = position, swapped = swapped, problem = problem)
}

complements <- c(A = "T", C = "G", G = "C", T = "A")

allele_pairs <- function(alleles, rows) {
  first <- alleles$counted[rows]
  second <- alleles$other[rows]
  paste(alleles$site[rows], pmin(first, second), pmax(first, second))
}

# PLINK writes "0" or "." for an allele that no sample has.
alleles_agree <- function(fitted, counted, other) {
  agree <- function(a, b) a == b | a %in% c("0", ".") | b %in% c("0", ".")
  (agree(fitted$counted, counted) & agree(fitted$other, other)) %in% TRUE
}

allele_problems <- c(
  absent = "Not there",
  alleles = "Other alleles",
  strand = "On the other strand",
  ambiguous = "A/T or C/G, whose strand can't be told",
  repeated = "Listed more than once"
)

report_unmatched <- function(names, problem, absent, arg, call) {
  groups <- split(names, factor(problem, names(allele_problems)), drop = TRUE)
  lines <- sprintf(
    "%s (%s): %s.",
    allele_problems[names(groups)],
    format_count(lengths(groups)),
    vapply(groups, quote_names, "")
  )
  details <- stats::setNames(sprintf("{lines[%d]}", seq_along(lines)), rep("x", length(lines)))
  message <- c(
    "Can't match {format_count(sum(lengths(groups)))} of the fit's
     {count_of(length(names), 'variant')} in {.arg {arg}}.",
    details,
    i = if (!is.null(groups$strand)) "Put both files on one strand, with {.code plink --flip}."
  )
  if (!anyNA(problem)) {
    fix <- "Variants are matched by their IDs. {.code plink2 --set-all-var-ids} makes them alike."
    abort_ferropca(c(message, i = fix), class = "ferropca_unmatched", call = call)
  }
  if (!identical(absent, "missing")) {
    fix <- if (is.null(absent)) "Fit only the variants that both files have." else absent_advice
    abort_ferropca(c(message, i = fix), class = "ferropca_unmatched", call = call)
  }
  if (!identical(names(groups), "absent")) {
    inform_ferropca(message, class = "ferropca_unmatched")
  }
}
