# The options that every function that takes data has. Those functions pass their dots here, so an
# option that is added here and to the reader reaches them all.

input_options <- function(
  data = NULL,
  ...,
  variables = NULL,
  select = NULL,
  top = NULL,
  assay = NULL,
  supplementary = NULL,
  id = NULL,
  na_codes = NULL,
  categorical = "aside",
  call
) {
  check_dots_empty(..., call = call)
  with_names_in_quotes(list(select, supplementary, id), call)
  if (!is.null(variables)) {
    check_choice(variables, c("columns", "rows"), "variables", call)
  }
  check_count(top, null = TRUE, call = call)
  if (!is.null(na_codes) && (!is.numeric(na_codes) || anyNA(na_codes))) {
    abort_argument(na_codes, "numbers, none of them `NA`", "na_codes", call)
  }
  check_choice(categorical, c("aside", "include"), "categorical", call)
  if (categorical == "include" && !is.null(top)) {
    abort_ferropca(
      c(
        "Can't combine {.arg top} with {.code categorical = \"include\"}.",
        i = "Choose the variables with {.arg select}."
      ),
      call = call
    )
  }
  list(
    data = data,
    variables = variables,
    select = select,
    top = top,
    assay = assay,
    supplementary = supplementary,
    id = id,
    categorical = if (categorical == "include") categorical,
    na_codes = if (length(na_codes) > 0L) unique(as.double(na_codes))
  )
}

# Evaluates arguments that name columns, which users of dplyr or `lm()` will leave unquoted.
with_names_in_quotes <- function(arguments, call) {
  withCallingHandlers(arguments, error = function(error) {
    pattern <- sprintf(gettext("object '%s' not found", domain = "R"), "(.+)")
    name <- regmatches(error$message, regexec(paste0("^", pattern, "$"), error$message))[[1L]][2L]
    if (!is.na(name)) {
      abort_ferropca(
        c(
          "Can't find the object {.var {name}}.",
          i = "If it is a column, put its name in quotes: {.code {deparse(name)}}."
        ),
        call = call
      )
    }
  })
}

# The `data` and `formula`, from the first argument of a function and its options, and the name of
# the argument that holds the data.
data_and_formula <- function(x, options, call) {
  check_present(x, "x", call)
  if (!is.null(options$assay)) {
    check_assay(options$assay, options$data %||% x, call)
  }
  check_not_streamed(options$data %||% x, options, call)
  if (inherits(x, "formula")) {
    return(list(data = options$data, formula = x, arg = "data"))
  }
  if (!is.null(options$data)) {
    abort_ferropca(
      c(
        "An argument has no name, or {.arg data} was given without a formula.",
        i = "Options must be given by their full names."
      ),
      call = call
    )
  }
  list(data = x, arg = "x")
}

check_not_streamed <- function(data, options, call) {
  given <- c(
    if (!is.null(options$top)) "top",
    if (identical(options$variables, "rows")) "variables = \"rows\"",
    if (!is.null(options$categorical)) "categorical = \"include\""
  )
  if (length(given) > 0L && is_stream(data)) {
    abort_ferropca(
      c(
        "Can't use {.code {given}} on a table that is read in batches.",
        i = "Use {.fn dplyr::collect} on it first."
      ),
      call = call
    )
  }
}

# `options`, with the input options among the dots of a function that takes no others there.
with_input_options <- function(options, ..., call) {
  input <- input_options(..., call = call)
  options[names(input)] <- input
  options
}
