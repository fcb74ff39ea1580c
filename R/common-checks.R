# Checks of arguments. Each names the argument, what it must be and what it was.

abort_argument <- function(x, expected, arg, call) {
  abort_ferropca("{.arg {arg}} must be {expected}, not {describe_value(x)}.", call = call)
}

describe_value <- function(x) {
  if (is.null(x)) {
    "`NULL`"
  } else if (is.object(x) || !is.atomic(x)) {
    paste0("an object of class <", class(x)[1], ">")
  } else if (is.matrix(x)) {
    sprintf("a %d x %d %s matrix", nrow(x), ncol(x), mode(x))
  } else if (length(x) != 1L) {
    sprintf("a %s vector of length %.0f", mode(x), as.double(length(x)))
  } else if (is.character(x)) {
    encodeString(as_text(x), quote = '"')
  } else {
    format(x)
  }
}

is_number <- function(x) {
  is.numeric(x) && length(x) == 1L && !is.na(x)
}

is_flag <- function(x) {
  is.logical(x) && length(x) == 1L && !is.na(x)
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_flag(x)) {
    abort_argument(x, "`TRUE` or `FALSE`", arg, call)
  }
}

check_count <- function(
  x,
  min = 1,
  max = Inf,
  null = FALSE,
  arg = caller_arg(x),
  call = caller_env()
) {
  if (null && is.null(x)) {
    return(invisible())
  }
  if (!is_number(x) || !is.finite(x) || x != trunc(x) || x < min || x > max) {
    range <- if (is.finite(max)) paste("from", min, "to", max) else paste("of at least", min)
    abort_argument(x, paste("a whole number", range), arg, call)
  }
}

# A number above 0, and below 1 or, with `one`, at most 1.
check_fraction <- function(x, one = FALSE, null = FALSE, arg = caller_arg(x), call = caller_env()) {
  if (null && is.null(x)) {
    return(invisible())
  }
  if (!is_number(x) || x <= 0 || x > 1 || (x == 1 && !one)) {
    abort_argument(x, paste("a number above 0 and", if (one) "at most 1" else "below 1"), arg, call)
  }
}

check_string <- function(x, null = FALSE, arg = caller_arg(x), call = caller_env()) {
  if (!rlang::is_string(x) && !(null && is.null(x))) {
    abort_argument(x, "a single string", arg, call)
  }
}

check_choice <- function(x, choices, arg = caller_arg(x), call = caller_env()) {
  if (!is.character(x) || length(x) != 1L || is.na(x) || !any(x == choices)) {
    abort_argument(x, paste("one of", toString(encodeString(choices, quote = '"'))), arg, call)
  }
}

check_present <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (missing(x)) {
    abort_ferropca("{.arg {arg}} is absent but must be given.", call = call)
  }
}

bioconductor_packages <- c(
  "Biobase",
  "BiocSingular",
  "DelayedArray",
  "SingleCellExperiment",
  "SummarizedExperiment"
)

check_installed <- function(packages, reason, call = caller_env()) {
  absent <- packages[!vapply(packages, requireNamespace, NA, quietly = TRUE)]
  if (length(absent) > 0L) {
    bioconductor <- any(absent %in% bioconductor_packages)
    abort_ferropca(
      c(
        "The {.pkg {absent}} package{?s} {?is/are} needed {reason}.",
        i = if (bioconductor) {
          "Run {.code BiocManager::install({deparse1(absent)})}."
        } else {
          "Run {.code install.packages({deparse1(absent)})}."
        }
      ),
      class = "ferropca_not_installed",
      call = call
    )
  }
}

# Arguments of other PCA functions, and what they are called here.
renamed_arguments <- c(
  scale. = "scale",
  scale.unit = "scale",
  cor = "scale",
  rank. = "k",
  rank = "k",
  ncp = "k",
  ncomp = "k",
  centre = "center",
  retx = "scores",
  na.action = "missing",
  quali.sup = "supplementary",
  quanti.sup = "supplementary"
)

check_dots_empty <- function(..., call = caller_env()) {
  if (...length() == 0L) {
    return(invisible())
  }
  given <- ...names() %||% character(...length())
  named <- given[!is.na(given) & nzchar(given)]
  if (length(named) == 0L) {
    abort_ferropca(
      c(
        "{length(given)} argument{?s} {?has/have} no name.",
        i = "Options must be given by their full names."
      ),
      call = call
    )
  }
  known <- named[named %in% names(renamed_arguments)]
  abort_ferropca(
    c(
      "Unknown argument{?s}: {.arg {named}}.",
      i = if (length(known) > 0L) "Use {.arg {renamed_arguments[known]}} instead of {.arg {known}}."
    ),
    call = call
  )
}
