# A `ferropca_moments` object is a list of:
#   format                      2
#   n                           the complete rows of positive weight
#   weight                      their total weight
#   concentration, dispersion   the sum of their squared shares of it, and one minus that
#   means, remainders           each mean, and what rounding it to a double lost
#   factor                      F, where F'F is the covariance with the divisor `weight`
#   rows, counted, blank, ledger   what the rows lacked, as the engine's `Ledger` describes it
#   names                       of the variables, or NULL
#   indices, numbered           the names of those that may only count the rows, and of those of
#                               them that repeat the rows' names
#   strict                      whether a missing value is an error
#   weighted, id, na_codes, classes, unused   what a fit records of the data
# and any of the `reading_fields` of a blueprint.

moments_format <- 2L

reading_fields <- c("variables", "naming", "assay", "alleles", "matrix")
ledger_rows <- c("gaps", "first_gap", "lone", "low", "high", "checksum", "consecutive")

# Dispatches on what holds the rows. `options` is as `fit_options()` returns it.
read_moments <- function(x, options, call) {
  UseMethod("read_moments")
}

#' @export
read_moments.default <- function(x, options, call) {
  # Unlike a whole data set, a part of one may have no row that counts.
  options[c("data", "part")] <- list(if (!is.null(options$formula)) x, TRUE)
  input <- read_input(options$formula %||% x, options, call)
  table <- input$table
  blueprint <- input$blueprint
  if (!is.null(blueprint$terms)) {
    abort_computed_formula(call)
  }
  about <- list(
    names = table$names,
    columns = table$columns,
    id = blueprint$id,
    unused = if (is.null(table$names)) setdiff(seq_len(blueprint$width), blueprint$positions),
    weighted = !is.null(options$weights),
    na_codes = options$na_codes,
    classes = blueprint$classes,
    indices = table$names[input$suspects],
    strict = options$missing == "error"
  )
  about[reading_fields] <- blueprint[reading_fields]
  if (table$rows == 0L) {
    return(empty_moments(about))
  }
  names_rows <- function(column) identical(exact_text(table_column(table, column)), table$row_names)
  about$numbered <- if (!is.null(table$row_names)) table$names[Filter(names_rows, input$suspects)]
  rules <- list(weights = table$weights, indices = input$suspects)
  found <- call_engine(
    engine_moments,
    table,
    rules,
    table = table,
    advice = moments_advice(),
    call = call
  )
  moments <- new_moments(found, about)
  check_no_gap(moments, table, call)
  moments
}

# The summary of what `data_and_formula()` found.
summarise_data <- function(given, options, call) {
  if (!is.null(given$formula)) {
    check_one_sided(given$formula, call)
  }
  options$formula <- given$formula
  read_moments(given$data, options, call)
}

abort_computed_formula <- function(call) {
  abort_ferropca(
    c(
      "For data that is read in batches, a formula can only name columns.",
      i = "Compute new ones with {.fn dplyr::mutate} first."
    ),
    call = call
  )
}

moments_advice <- function() {
  list(
    non_finite = value_advice(is_gap = FALSE),
    memory = "A summary grows with the square of the number of columns. Select fewer, or give
      {.fn pca_fit} the data in memory and a small {.arg k}."
  )
}

# `found` is as the engine returns it, and `about` holds the fields that it does not know.
new_moments <- function(found, about) {
  fields <- c("names", "indices", "numbered", "id", "na_codes", "classes", "unused", reading_fields)
  fields <- stats::setNames(about[fields], fields)
  flags <- list(strict = isTRUE(about$strict), weighted = isTRUE(about$weighted))
  structure(c(list(format = moments_format), found, fields, flags), class = "ferropca_moments")
}

empty_moments <- function(about) {
  table <- list(values = numeric(), rows = 0L, columns = about$columns)
  new_moments(call_engine(engine_moments, table, list(indices = integer()), call = NULL), about)
}

# A summary from the user, in today's format.
as_moments <- function(x, arg, call) {
  if (!inherits(x, "ferropca_moments")) {
    abort_argument(x, "a summary from `pca_moments()`", arg, call)
  }
  if (is.list(x) && identical(x$format, 1L) && has_numbers(x, c(n = 1, omitted = 2))) {
    x <- migrate_moments(x)
  }
  if (!is.list(x) || !identical(x$format, moments_format) || !is_sound_summary(x)) {
    abort_ferropca(
      c(
        "{.arg {arg}} was damaged, or saved by a later version of ferropca.",
        i = "Update the package, or summarise the rows again."
      ),
      call = call
    )
  }
  x
}

# Format 1 had only the number of `omitted` rows and of the cells that they lacked. Those are shared
# among the columns, none of which has a first gap.
migrate_moments <- function(old) {
  columns <- length(old$means)
  new <- empty_moments(c(unclass(old), list(columns = columns, strict = old$omitted[1L] == 0)))
  same <- c("n", "weight", "concentration", "dispersion", "means", "remainders", "factor")
  new[same] <- old[same]
  new[c("rows", "counted")] <- old$n + old$omitted[1L]
  new$ledger["gaps", ] <- old$omitted[2L] / columns
  new
}

has_numbers <- function(x, sizes) {
  numbers <- .subset(x, names(sizes))
  all(lengths(numbers) == sizes) &&
    all(vapply(numbers, function(field) is.double(field) && !anyNA(field), NA))
}

is_sound_summary <- function(x) {
  columns <- length(x$means)
  sizes <- c(n = 1, weight = 1, concentration = 1, dispersion = 1, rows = 1, counted = 1, blank = 1)
  sizes <- c(sizes, means = columns, remainders = columns, factor = NROW(x$factor) * columns)
  has_numbers(x, c(sizes, ledger = length(ledger_rows) * columns)) &&
    is.matrix(x$factor) &&
    identical(rownames(x$ledger), ledger_rows) &&
    rlang::is_bool(x$strict) &&
    length(x$names) %in% c(0L, columns)
}

# The summary of the columns at these positions, in this order.
select_moments <- function(moments, positions) {
  moments$means <- moments$means[positions]
  moments$remainders <- moments$remainders[positions]
  moments$factor <- moments$factor[, positions, drop = FALSE]
  moments$ledger <- moments$ledger[, positions, drop = FALSE]
  moments["names"] <- list(moments$names[positions])
  moments
}

# The summary of the parts' rows, one after another. `numbers` are what messages call the parts.
merge_moments <- function(parts, call, numbers = seq_along(parts)) {
  each <- function(name) lapply(parts, .subset2, name)
  field <- function(name) unlist(each(name), use.names = FALSE)
  na_codes <- unique(field("na_codes"))
  filled <- which(field("rows") > 0)
  if (length(filled) < 2L) {
    return(replace(parts[[c(filled, 1L)[1L]]], "na_codes", list(na_codes)))
  }
  parts <- without_unshared_empty(parts[filled])
  merged <- parts[[1L]]
  parts <- Map(
    function(part, number) align_moments(part, merged, c(number, numbers[filled[1L]]), call),
    parts,
    numbers[filled]
  )
  merged[c("assay", "alleles")] <- list(
    shared_assay(each("assay"), call),
    shared_alleles(each("alleles"), call)
  )
  height <- sum(vapply(each("factor"), nrow, 0) + 1)
  check_total_weight(sum(field("weight")), call)
  columns <- as.double(length(merged$means))
  found <- call_engine(engine_merge_moments, parts, columns, height, table = merged, call = call)
  merged[names(found)] <- found
  merged[c("strict", "weighted", "na_codes", "classes", "indices", "numbered")] <- list(
    all(field("strict")),
    any(field("weighted")),
    na_codes,
    merge_classes(each("classes"), call),
    Reduce(intersect, each("indices")),
    Reduce(intersect, each("numbered"))
  )
  merged
}

# A column of text that is empty in one block is read there as logical, and so as a variable.
without_unshared_empty <- function(parts) {
  shared <- Reduce(intersect, lapply(parts, .subset2, "names"))
  lapply(parts, function(part) {
    unshared <- which(!part$names %in% shared & empty_in(part))
    if (length(shared) > 0L && length(unshared) > 0L) select_moments(part, -unshared) else part
  })
}

merge_classes <- function(classes, call) {
  all <- do.call(c, unname(classes))
  first <- all[!duplicated(names(all))]
  differs <- !as.logical(Map(identical, all, first[names(all)]))
  if (any(differs)) {
    abort_ferropca(
      c(
        "Can't merge summaries with other units for {quote_names(unique(names(all)[differs]))}.",
        i = "Convert the rows to the same units before you summarise them."
      ),
      call = call
    )
  }
  first
}

shared_assay <- function(assays, call) {
  assays <- unique(Filter(Negate(is.null), assays))
  if (length(assays) > 1L) {
    abort_ferropca(
      c("Can't merge summaries of different assays.", i = "Give each the same {.arg assay}."),
      call = call
    )
  }
  unlist(assays)
}

shared_alleles <- function(alleles, call) {
  alleles <- Filter(Negate(is.null), alleles)
  for (other in alleles[-1L]) {
    other <- frame_rows(other, match(alleles[[1L]]$name, other$name, 0L))
    first <- frame_rows(alleles[[1L]], match(other$name, alleles[[1L]]$name))
    differs <- which(!alleles_agree(first, other$counted, other$other))
    if (length(differs) > 0L) {
      abort_ferropca(
        c(
          "Can't merge summaries that count other alleles of {quote_names(first$name, differs)}.",
          i = "Give the files the same first alleles, with {.code plink2 --alt1-allele}."
        ),
        call = call
      )
    }
  }
  if (length(alleles) > 0L) alleles[[1L]]
}

check_total_weight <- function(weight, call) {
  if (!is.finite(weight)) {
    abort_ferropca(
      c("{.arg weights} are too large to add up.", i = "Divide them all by one number."),
      call = call
    )
  }
}

# `part` with its columns in the order of those of `first`.
align_moments <- function(part, first, numbers, call) {
  if (identical(part$names, first$names) && length(part$means) == length(first$means)) {
    return(part)
  }
  lacking <- setdiff(first$names, part$names)
  extra <- setdiff(part$names, first$names)
  named <- !is.null(part$names) && !is.null(first$names)
  if (named && length(c(lacking, extra)) == 0L && length(part$means) == length(first$means)) {
    positions <- match_names(first$names, part$names, paste0("..", numbers[1L]), call)
    return(select_moments(part, positions))
  }
  abort_ferropca(
    c(
      "Can't merge summary {numbers[1L]} with summary {numbers[2L]}, because their columns differ.",
      x = if (named && length(lacking) > 0L) "It lacks {quote_names(lacking)}.",
      x = if (named && length(extra) > 0L) "It also has {quote_names(extra)}.",
      x = if (is.null(part$names) != is.null(first$names)) "Only one of them has column names.",
      x = if (length(part$means) != length(first$means)) {
        "It has {length(part$means)} column{?s}, not {length(first$means)}."
      }
    ),
    call = call
  )
}
