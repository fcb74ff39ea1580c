#' The orthogonal best-fit line or plane
#'
#' Fits a line or plane to variables that all have measurement error (total least squares). Ordinary
#' regression makes the vertical distances to the line small, as if only the response had error.
#' This makes the distances at right angles small, and returns both fits for comparison.
#'
#' @details
#' The orthogonal fit is spanned by the first `k` components. It treats all variables alike, so it
#' is the same whichever is called the response, but it depends on their units. Dividing each
#' variable by the standard deviation of its measurement error, through `scale`, gives Deming
#' regression.
#'
#' Both fits are written as equations that give the last variables, the responses, from the first
#' `k`.
#'
#' @param x A numeric matrix or data frame of two or more variables, or a formula such as `y ~ x` or
#'   `z ~ x + y`. For `print()`, a result of `pca_line()`.
#' @param k `NULL` for one less than the number of variables, or a whole number of dimensions: 1 for
#'   a line, 2 for a plane.
#' @param ... The [input options][pca_input], such as `select` and `id`. In the methods, empty.
#' @param center `TRUE` for a fit through the means, `FALSE` for one through the origin, or a point.
#' @param scale The units in which distances are measured, as in [pca_fit()].
#' @param data A data frame in which to find the formula's variables.
#' @param object A result of `pca_line()`.
#' @param method `"orthogonal"` or `"least_squares"`.
#' @param digits A whole number of digits to show.
#' @return A list of class `ferropca_line`:
#'   * `orthogonal`, `least_squares`: the two fits. Each is a list of `coefficients`, a matrix with
#'     a column for each response and rows for the intercept and the slopes, and `residuals`, each
#'     row's distance from the fit: at right angles and in the units of `scale`, or along the
#'     responses. With one response they are signed, and positive above the fit. Coefficients are
#'     `NA` for a vertical fit, which has no such equation.
#'   * `center`, `scale`: a point on both fits, and the unit of each variable.
#'   * `directions`, `normals`: unit vectors, as columns, along the orthogonal fit and at right
#'     angles to it, in those units.
#'   * `k`, `points`: the fit's dimensions, and the data as a matrix. `na.action` lists any empty
#'     rows, which have `NA` in `fitted()` and `residuals()`.
#'
#'   `coef()` sets the coefficients of both fits side by side. `fitted()` gives the point that a fit
#'   assigns to each row, as a matrix like `points`, and `residuals()` the distance to it.
#' @seealso [plot.ferropca_line()].
#' @examples
#' line <- pca_line(Petal.Length ~ Sepal.Length, iris)
#' line
#' plot(line)
#'
#' plane <- pca_line(trees, scale = TRUE)
#' coef(plane)
#' plot(plane)
#' @export
pca_line <- function(x, ...) {
  UseMethod("pca_line")
}

#' @rdname pca_line
#' @export
pca_line.default <- function(x, k = NULL, ..., center = TRUE, scale = FALSE) {
  call <- environment()
  input <- with_usable_rows(read_input(x, input_options(..., call = call), call), "error", call)
  preprocessing <- model_preprocessing(input, center, scale, "error", call)
  line <- fit_line(all_cells(input$table), k, preprocessing, call)
  line$na.action <- input$na_action
  line
}

#' @rdname pca_line
#' @export
pca_line.formula <- function(x, data = NULL, ..., center = TRUE, scale = FALSE) {
  call <- environment()
  input <- read_model_input(x, input_options(data = data, ..., call = call), FALSE, "error", call)
  response <- with_advice(
    as_responses(input$response, input$outcome, input$table, call),
    line_advice,
    call
  )
  points <- cbind(all_cells(input$table), response)
  line <- fit_line(points, input$table$columns, list(center = center, scale = scale), call)
  line$na.action <- input$na_action
  line
}

# Unlike the models, a line has no `missing` argument.
line_advice <- c(ferropca_non_finite = "Remove the row. `na.omit()` removes all incomplete ones.")

all_cells <- function(table) {
  cells <- table_cells(table)
  dimnames(cells) <- list(table$row_names, names_or_numbers(table$names, table$columns))
  cells
}

fit_line <- function(points, k, preprocessing, call) {
  variables <- ncol(points)
  if (variables < 2L) {
    abort_ferropca("A line needs at least 2 variables, not {variables}.", call = call)
  }
  check_count(k, max = variables - 1L, null = TRUE, arg = "k", call = call)
  k <- as.integer(k %||% (variables - 1L))
  table <- matrix_table(points)
  check_dosages(table, preprocessing$scale, call)
  options <- component_options(table, NULL, preprocessing, call)
  options$scores <- FALSE
  fit <- with_advice(fit_input(list(table = table, named = TRUE), options, call), line_advice, call)
  check_line_determined(fit, k, call)
  along <- seq_len(k)
  directions <- fit$rotation[, along, drop = FALSE]
  normals <- qr.Q(qr(directions), complete = TRUE)[, -along, drop = FALSE]
  if (ncol(normals) == 1L && normals[variables] < 0) {
    normals <- -normals
  }
  dimnames(normals) <- list(table$names, NULL)
  center <- fit_center(fit)
  scale <- fit_scale(fit)
  names(center) <- names(scale) <- table$names
  line <- list(
    center = center,
    scale = scale,
    directions = directions,
    normals = normals,
    k = k,
    points = points
  )
  # The rows of this factor have the cross-product of the data, so least squares can use them.
  factor <- t(fit$rotation) * (fit$sdev / fit$sdev[1L])
  orthogonal <- line_slopes(t(directions), line)
  least_squares <- line_slopes(factor, line)
  across <- cbind(normals / scale, rbind(-least_squares, diag(variables - k)))
  parts <- apply_coefficients(table, center, across, call)
  one_fit <- function(slopes, columns) {
    intercept <- center[-along] - drop(center[along] %*% slopes)
    own <- parts[, columns, drop = FALSE]
    list(
      coefficients = rbind("(Intercept)" = intercept, slopes),
      residuals = if (length(columns) == 1L) drop_response(own) else sqrt(rowSums(own^2))
    )
  }
  first <- seq_len(variables - k)
  fits <- list(
    orthogonal = one_fit(orthogonal, first),
    least_squares = one_fit(least_squares, first + length(first))
  )
  structure(c(fits, line), class = "ferropca_line")
}

check_line_determined <- function(fit, k, call) {
  real <- real_components(fit)
  if (real < k) {
    abort_ferropca(
      c(
        "Can't fit {k} dimension{?s} to rows that vary along only {real}.",
        i = if (real > 0L) "Use a {.arg k} of at most {real}, or fewer variables."
      ),
      call = call
    )
  }
  if (isTRUE(fit$sdev[k + 1L] > (1 - 1e-8) * fit$sdev[k])) {
    warn_ferropca(
      "Components {k} and {k + 1} have the same variance, so other orthogonal fits are as good."
    )
  }
}

# The slopes, in original units, of the last columns of standardised `rows` on the first `k`.
line_slopes <- function(rows, line) {
  along <- seq_len(line$k)
  solved <- stats::.lm.fit(rows[, along, drop = FALSE], rows[, -along, drop = FALSE], tol = 1e-13)
  slopes <- if (solved$rank < line$k) NA_real_ else solved$coefficients
  units <- tcrossprod(1 / line$scale[along], line$scale[-along])
  dimnames(units) <- list(names(line$scale)[along], names(line$scale)[-along])
  slopes * units
}

line_methods <- c("orthogonal", "least_squares")

#' @rdname pca_line
#' @export
coef.ferropca_line <- function(object, ...) {
  check_dots_empty(...)
  both <- cbind(object$orthogonal$coefficients, object$least_squares$coefficients)
  responses <- colnames(object$orthogonal$coefficients)
  several <- length(responses) > 1L
  colnames(both) <- paste0(
    rep(line_methods, each = length(responses)),
    if (several) paste0(":", responses)
  )
  both
}

#' @rdname pca_line
#' @export
fitted.ferropca_line <- function(object, ..., method = "orthogonal") {
  check_dots_empty(...)
  check_choice(method, line_methods)
  stats::napredict(object$na.action, place_on_line(object, object$points, method))
}

#' @rdname pca_line
#' @export
residuals.ferropca_line <- function(object, ..., method = "orthogonal") {
  check_dots_empty(...)
  check_choice(method, line_methods)
  stats::naresid(object$na.action, object[[method]]$residuals)
}

# Where a fit puts these points: at the nearest place on it, or at that with the same predictors.
place_on_line <- function(line, points, method) {
  map <- if (method == "orthogonal") {
    tcrossprod(line$directions / line$scale, line$directions * line$scale)
  } else {
    along <- cbind(diag(line$k), line$least_squares$coefficients[-1L, , drop = FALSE])
    rbind(along, matrix(0, ncol(points) - line$k, ncol(points)))
  }
  colnames(map) <- colnames(line$points)
  shift_columns(
    apply_coefficients(matrix_table(points), line$center, map, call = NULL),
    line$center
  )
}

line_noun <- function(line) {
  c("line", "plane", "hyperplane")[min(line$k, 3L)]
}

#' @rdname pca_line
#' @export
print.ferropca_line <- function(x, digits = 4, ...) {
  check_count(digits, max = 22)
  spread <- function(method) {
    residuals <- x[[method]]$residuals
    rms <- if (anyNA(residuals)) NA else root_sum_of_squares(residuals) / sqrt(length(residuals))
    format(rms, digits = digits)
  }
  writeLines(c(
    paste(
      "Best-fit",
      line_noun(x),
      "through",
      count_of(nrow(x$points), "row"),
      "of",
      count_of(ncol(x$points), "variable")
    ),
    "",
    cli::format_inline("Coefficients for {quote_names(colnames(x$orthogonal$coefficients))}:")
  ))
  coefficients <- stats::coef(x)
  print_head(coefficients[, seq_len(min(ncol(coefficients), 8L)), drop = FALSE], 12L, digits)
  writeLines(c(
    "",
    "Root mean square residual:",
    paste0(
      "  orthogonal     ",
      spread("orthogonal"),
      ", at right angles",
      if (any(x$scale != 1)) " in scaled units"
    ),
    paste0("  least squares  ", spread("least_squares"), ", along the response")
  ))
  invisible(x)
}
