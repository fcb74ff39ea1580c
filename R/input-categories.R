# `categorical = "include"`: factors and text as variables. The reader holds each as one column of
# codes, so that rows, weights and missing values are counted as for numbers. Only the engine sees
# a column for each level, through `indicator_table()`.

# What `find_variables()` found, with its categories among the variables. Text that is different in
# every row only labels them.
include_categories <- function(found, computed, options, arg, call) {
  source <- found$source
  other <- found$chosen[!source$numeric[found$chosen]]
  is_grouping <- function(column) {
    is_category(column) && is.null(dim(column)) && (!are_distinct(column) || all(is.na(column)))
  }
  coded <- other[vapply(source$columns(other), is_grouping, NA)]
  if (length(coded) == 0L) {
    return(found)
  }
  if (computed) {
    abort_ferropca(
      c(
        "With categories, a formula can only name columns of a data frame.",
        i = "Compute the other terms as columns first."
      ),
      call = call
    )
  }
  categories <- source$columns(coded)
  check_text_columns(categories, call)
  match_names(unique(names(categories)), source$names, arg, call)
  found$source <- with_codes(source, coded, lapply(categories, as_category), options$na_codes)
  found$categories <- names(categories)
  found
}

# The levels of text are in the same order in every locale.
as_category <- function(column) {
  if (is.factor(column)) {
    return(column)
  }
  values <- unique(as.vector(column))
  factor(as.vector(column), values[order(as_text(values), method = "radix")])
}

# The source, with these `factors` as variables at their `positions`. The numbers are decoded here,
# since the engine would take `na_codes` to apply to the codes of levels too.
with_codes <- function(source, positions, factors, na_codes) {
  columns <- source$columns(seq_len(source$count))
  numbers <- setdiff(which(source$numeric), positions)
  if (!is.null(na_codes)) {
    columns[numbers] <- lapply(columns[numbers], decode_gaps, na_codes)
  }
  columns[positions] <- factors
  coded <- list_source(columns, source$rows, source$row_names)
  coded$numeric[positions] <- TRUE
  coded
}

# New rows, coded by the levels of each category that was fitted.
with_fitted_levels <- function(source, blueprint, arg, call) {
  levels <- blueprint$categories
  absent <- setdiff(names(levels), source$names)
  if (identical(blueprint$absent, "missing") && any(blueprint$names %in% source$names)) {
    columns <- source$columns(seq_len(source$count))
    columns[absent] <- list(rep(NA, source$rows))
    source <- list_source(columns, source$rows, source$row_names)
  }
  positions <- match_names(names(levels), source$names, arg, call)
  recode <- function(column, known, name) {
    if (!is.atomic(column) || !is.null(dim(column))) {
      abort_ferropca(
        "Column {quote_names(name)} of {.arg {arg}} must be a factor or text, as in the fit.",
        call = call
      )
    }
    if (is.factor(column) && identical(levels(column), known)) {
      return(column)
    }
    values <- as.character(column)
    codes <- match(values, known)
    unseen <- unique(values[is.na(codes) & !is.na(values)])
    if (length(unseen) > 0L) {
      abort_ferropca(
        c(
          "Column {quote_names(name)} of {.arg {arg}} has {count_of(length(unseen), 'level')} that
           the fit has not seen: {quote_names(unseen)}.",
          i = "The fit knows {quote_names(known)}.",
          i = "Use one of those, or {.code NA} to score the row from its other columns."
        ),
        class = "ferropca_new_level",
        call = call
      )
    }
    structure(codes, levels = known, class = "factor")
  }
  factors <- Map(recode, source$columns(positions), levels, names(levels))
  with_codes(source, positions, factors, blueprint$na_codes)
}

# A table of numbers and factors, with a column for each level in the place of each factor. For each
# of its columns, `owner` is the one that it came from, and `level` is the level's number or NA.
# `levels` has those of each of the given table's columns.
indicator_table <- function(table) {
  values <- table$values
  is_coded <- vapply(values, is.factor, NA, USE.NAMES = FALSE)
  widths <- vapply(values, function(value) prod(dim(value)[-1L]), 0)
  levels <- rep(lapply(values, levels), widths)
  coded <- rep(is_coded, widths)
  counts <- lengths(levels, use.names = FALSE)
  # The engine has the numbers first.
  starts <- ifelse(coded, sum(!coded) + cumsum(counts) - counts + 1L, cumsum(!coded))
  used <- table$selection %||% seq_len(table$columns)
  # A number that is absent has no position.
  expands <- coded[used] %in% TRUE
  sizes <- ifelse(expands, counts[used], 1L)
  owner <- rep(seq_along(used), sizes)
  is_level <- expands[owner]
  table$levels <- stats::setNames(levels[used], table$names)
  names <- table$names[owner]
  names[is_level] <- paste0(names[is_level], "=", unlist(levels[used]))
  table[c("values", "codes")] <- list(values[!is_coded], values[is_coded])
  table[c("level_counts", "columns", "names")] <- list(counts[coded], length(owner), names)
  table$selection <- as.integer(starts[used][owner] + sequence(sizes) - 1L)
  table[c("owner", "level")] <- list(owner, replace(sequence(sizes), !is_level, NA))
  table[c("na_codes", "categories")] <- NULL
  table
}

abort_categories <- function(call) {
  abort_ferropca(
    c(
      "Only {.fn pca_fit} and {.fn pca_report} can use {.code categorical = \"include\"}.",
      i = "Make the fit first. Then {.fn pca_cluster} and {.fn pca_plot_scree} take it, and models
           take its scores."
    ),
    call = call
  )
}
