# Data whose variables are in its rows, as genes by samples are.

# The source with its variables as columns. `variables` says where the data has them, and `id` which
# of its columns hold their names. A turned source also has `turned`: the `id` columns' names, and
# the `positions` of the columns that are the observations.
orient_source <- function(source, variables, id, arg, call, quiet = FALSE) {
  if (!is.null(source$turned) && identical(variables, "columns")) {
    abort_ferropca(
      "{.arg {arg}} has its variables in its rows. Leave {.arg variables} out.",
      call = call
    )
  }
  if (!identical(variables, "rows") || !is.null(source$turned)) {
    return(source)
  }
  if (is.null(source$rows)) {
    abort_ferropca(
      "With {.code variables = \"rows\"}, {.arg {arg}} must be a matrix or a data frame.",
      call = call
    )
  }
  labels <- locate_columns(id, source$names, source$count, "id", call)
  other <- setdiff(which(!source$numeric), labels)
  check_text_columns(source$columns(other), call, "If it describes the variables, remove it.")
  # Subsetting a data frame leaves it the old row numbers as names.
  unnamed <- length(labels) == 0L && all(grepl("^[0-9]+$", source$row_names, useBytes = TRUE))
  naming <- if (unnamed) naming_column(source, other)
  positions <- setdiff(which(source$numeric), labels)
  table <- source$table(positions)
  suspects <- if (table$columns == length(positions)) counter_suspects(table$names, NULL)
  counters <- find_counters(table, suspects, quiet)
  if (!quiet) {
    announce_aside(source$names[setdiff(other, naming)], table$names[counters])
  }
  if (length(counters) > 0L) {
    positions <- positions[-counters]
    table <- source$table(positions)
  }
  if (length(c(labels, naming)) > 0L) {
    table$row_names <- row_labels(source$columns(c(labels, naming)))
  }
  turned <- table_source(transpose_table(table, arg, call))
  turned$turned <- list(id = unshared(source$names[labels]), positions = positions)
  turned
}

# The first of these columns that is text; one without repeats if there is any.
naming_column <- function(source, positions) {
  columns <- source$columns(positions)
  text <- which(vapply(columns, is_category, NA))
  positions[utils::head(text[order(vapply(columns[text], anyDuplicated, 0L) > 0L)], 1L)]
}

# Whether these labels are those of genes, probes or variants, judged from a few thousand of them.
are_gene_names <- function(labels) {
  if (length(labels) < 100L || !is_category(labels)) {
    return(FALSE)
  }
  labels <- as.character(labels[seq.int(1L, length(labels), by = length(labels) %/% 2000L + 1L)])
  accession <- "^(ENS[A-Z]*[GTP]|FBgn|WBGene|AT.G|ILMN_|[NX][MR]_|cg|rs)[0-9]{4}|[0-9a-z]_at$"
  families <- c("RPL", "RPS", "SLC", "ZNF", "ZFP", "TMEM", "CCDC", "FAM", "RAB", "CXCL", "CYP")
  in_family <- function(family) {
    any(grepl(paste0("^", family, "[0-9]"), labels, ignore.case = TRUE, useBytes = TRUE))
  }
  mean(grepl(accession, labels, useBytes = TRUE)) > 0.5 ||
    sum(vapply(families, in_family, NA)) >= 4L
}
