# What a formula asks for. One that only picks columns is parsed here, because R's terms take time
# and memory in the square of their number.

# Gives an error from R's formula machinery our class and the user's call.
with_formula_errors <- function(expression, call) {
  withCallingHandlers(expression, error = function(error) {
    if (!inherits(error, "ferropca_error")) {
      abort_ferropca("Can't evaluate the formula.", parent = error, call = call)
    }
  })
}

check_one_sided <- function(formula, call) {
  if (length(formula) != 2L) {
    abort_ferropca(
      c("The formula must have no response.", i = "Write it as {.code ~ a + b}."),
      call = call
    )
  }
}

# The positions in `names` that a sum such as `a + . - b` stands for; NULL if it is anything more.
plain_columns <- function(sum, names, dot) {
  words <- all.names(sum)
  # A sum with no brackets lists its signs first, from the last, and then its terms.
  count <- length(words) %/% 2L
  signs <- c("+", rev(words[seq_len(count)]))
  terms <- words[seq.int(count + 1L, length.out = count + 1L)]
  positions <- match(terms, c(".", names)) - 1L
  ambiguous <- any(terms %in% names[duplicated(names)])
  if (anyNA(positions) || ambiguous || !all(signs %in% c("+", "-")) || !is_chain(sum, count)) {
    return(NULL)
  }
  added <- rep.int(signs == "+", ifelse(positions == 0L, length(dot), 1L))
  positions <- unlist(replace(as.list(positions), positions == 0L, list(dot)))
  last_removed <- integer(max(positions, 0L))
  last_removed[positions[!added]] <- which(!added)
  unique(positions[seq_along(positions) > last_removed[positions]])
}

# Whether `count` binary operators join bare names, from left to right.
is_chain <- function(sum, count) {
  for (link in seq_len(count)) {
    if (length(sum) != 3L || !is.name(sum[[3L]])) {
      return(FALSE)
    }
    sum <- sum[[2L]]
  }
  is.name(sum)
}
