for (package in c("ggplot2", "htmltools", "knitr")) {
  skip_if_not_installed(package)
}
skip_if_not(capabilities("png"))

read_page <- function(file) {
  paste(readLines(file, encoding = "UTF-8"), collapse = "\n")
}

report_of <- function(...) {
  file <- withr::local_tempfile(fileext = ".html")
  withr::with_seed(1, suppressMessages(pca_report(file = file, ...)))
  read_page(file)
}

matches <- function(page, pattern) {
  regmatches(page, gregexpr(pattern, page, perl = TRUE))[[1]]
}

# Text that would do something as HTML, Markdown, inline R or a message's template.
active_names <- c(
  "<script>alert(1)</script>",
  "`r stop('ran')`",
  "**bold** [a](b) $x$",
  "{stop('ran')} %s \"><b>"
)

test_that("the report is one page, whose findings are those of the data", {
  local_device()
  device <- dev.cur()
  page <- report_of(USArrests, scale = TRUE, k = 2)
  expect_equal(dev.cur(), device)
  expect_length(matches(page, "<img src=\"data:image/png;base64,[^\"]{5000,}\" alt="), 7)
  expect_length(matches(page, "(src|href)=\"(?!data:|#)|<script|<link|Not shown"), 0)
  expect_match(page, "(?s)<meta name=.viewport.*Content-Security-Policy.*</head>", perl = TRUE)
  for (finding in c(
    "The variables are correlated (p &lt; 0.001). The Kaiser-Meyer-Olkin measure is 0.65",
    "with the shape of the scree, recommends 1 component",
    "describes 2 components, with 86.8% of the variance",
    "PC1 (62.0%) rises with Assault, Rape and Murder.",
    "PC2 (24.7%) rises with UrbanPop.",
    "flags 1 of 50 rows, where chance alone would flag about 2.5: Alaska.",
    "<td>0.583</td>"
  )) {
    expect_match(page, finding, fixed = TRUE)
  }
})

test_that("names and labels stay text", {
  x <- iris[c(1:20, 51:70), ]
  names(x) <- c(active_names, "<i>kind</i>")
  x[[5]] <- rep(active_names[c(1, 4)], each = 20)
  x[1, 2] <- 9
  rownames(x) <- paste("<img src=x>\u00e9", 1:40)
  page <- report_of(x, scale = TRUE, title = "</title><script>")
  expect_length(matches(page, "<script|<i>|<b>|<img src=x|<strong>"), 0)
  for (text in c(active_names, rownames(x)[1], "groups of <i>kind</i> differ")) {
    expect_match(page, htmltools::htmlEscape(text), fixed = TRUE)
  }
})

test_that("a file is not overwritten unasked", {
  file <- withr::local_tempfile(lines = "mine")
  fit <- pca_cov(cor(USArrests))
  expect_ferropca_error(pca_report(fit, file), "overwrite = TRUE")
  expect_ferropca_error(pca_report("no data", file, overwrite = TRUE), "`x`")
  expect_equal(readLines(file), "mine")
  expect_equal(expect_invisible(pca_report(fit, file, overwrite = TRUE)), file)
  expect_match(read_page(file), "Not shown. The fit has no scores.")
  expect_ferropca_error(pca_report(fit, tempdir(), overwrite = TRUE), "must name a file")
  expect_ferropca_error(pca_report(fit, file.path(file, "a.html")), "does not exist")
})

test_that("a fit without scores gets them from its data", {
  fit <- pca_fit(~ mpg + log(hp) + wt, mtcars, k = 1, scale = TRUE, scores = FALSE)
  page <- report_of(fit, data = mtcars)
  expect_no_match(page, "Not shown")
  expect_match(page, "of 32 rows, where chance")
})

test_that("wide noise is reported as such, and the checks that cannot run say why", {
  page <- report_of(random_matrix(12, 40))
  expect_match(page, "Not shown. Both checks need more rows than variables")
  expect_match(page, "finds no component that stands out from noise")
})

test_that("bad arguments are named, in the user's call", {
  file <- withr::local_tempfile()
  error <- expect_ferropca_error(pca_report(USArrests, file, scale. = TRUE), "`scale`")
  expect_equal(error$call[[1]], quote(pca_report))
  expect_ferropca_error(pca_report(USArrests), "`file`")
  expect_ferropca_error(pca_report(pca_fit(USArrests), file, scale = TRUE), "already a fit")
  expect_ferropca_error(pca_report(pca_fit(USArrests), file, data = iris), "`data`")
  expect_ferropca_error(pca_report(USArrests, file, colour = "region"), "`colour`")
  expect_false(file.exists(file))
})

skip_without_pandoc <- function() {
  skip_on_cran()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available("2.8"))
}

# What Pandoc finds in a Word document, as HTML.
read_word <- function(file) {
  page <- withr::local_tempfile(fileext = ".html")
  rmarkdown::pandoc_convert(file, "html", "docx", page, options = c("--wrap=none", "--ascii"))
  read_page(page)
}

test_that("the template keeps its tables in every format, and names in its data stay text", {
  skip_without_pandoc()
  file <- file.path(withr::local_tempdir(), "analysis.Rmd")
  rmarkdown::draft(file, "pca", package = "ferropca", edit = FALSE)
  writeLines(sub("<- USArrests", "<- given", readLines(file), fixed = TRUE), file)
  given <- stats::setNames(USArrests, active_names)
  row <- paste(c(active_names, "\n```\n<u>out</u> \\bad{h} a|b"), collapse = " ")
  rownames(given) <- paste(1:50, row)
  render <- function(format) {
    rmarkdown::render(file, format, envir = list2env(list(given = given)), quiet = TRUE)
  }
  page <- read_page(render("html_document"))
  expect_length(matches(page, "<img [^>]*src=\"data:image/png"), 5)
  for (page in c(page, read_word(render("word_document")))) {
    expect_length(matches(page, "<script>alert|<strong>bold|<u>out|<a href=\"b\""), 0)
    expect_match(page, "**bold** [a](b) $x$", fixed = TRUE)
    expect_match(page, "\\bad{h}", fixed = TRUE)
    expect_length(matches(page, "<caption>"), 3)
  }
  latex <- read_page(render(rmarkdown::latex_document()))
  expect_length(matches(latex, "\\\\begin[{]longtable"), 3)
  expect_no_match(latex, "\\bad", fixed = TRUE)
})

test_that("a .docx file is a Word document with the whole report, in which names stay text", {
  skip_without_pandoc()
  x <- stats::setNames(USArrests, active_names)
  file <- withr::local_tempfile(fileext = ".DOCX")
  withr::with_seed(1, pca_report(x, file, scale = TRUE, k = 2, title = "<i>a</i> *b*"))
  page <- read_word(file)
  expect_length(matches(page, "<img "), 7)
  expect_length(matches(page, "<table"), 4)
  expect_length(matches(page, "<script|<i>|<em>|<b>|<strong>|<a "), 0)
  for (text in c(sub("\".*", "", active_names), "86.8% of the variance", "0.583")) {
    expect_match(page, htmltools::htmlEscape(text), fixed = TRUE)
  }
})

test_that("a file is never in another format than its name says", {
  folder <- withr::local_tempdir()
  for (name in c("a.pdf", "a.doc", "a.html.ODT")) {
    expect_ferropca_error(pca_report(USArrests, file.path(folder, name)), "docx")
  }
  skip_if_not_installed("rmarkdown")
  local_mocked_bindings(pandoc_available = function(...) FALSE, .package = "rmarkdown")
  expect_ferropca_error(pca_report(USArrests, file.path(folder, "a.docx")), "Pandoc")
  expect_length(list.files(folder), 0)
})

test_that("every component is named, tabled and plotted", {
  page <- report_of(mtcars, scale = TRUE, k = 9)
  for (j in 1:9) {
    expect_match(page, sprintf("<li>PC%d \\([0-9.]+%%\\) rises with", j))
    expect_length(matches(page, sprintf("<th>PC%d</th>", j)), 1)
  }
  expect_match(page, "The other 3 components are described under Loadings")
  expect_length(matches(page, "alt=.Loadings of (PC1 to PC5|PC6 to PC9)"), 2)
  expect_length(matches(page, "alt=.Scores on (PC1 and PC2|PC3 and PC4|PC8 and PC9)"), 3)
  # A weak component's own variables are in a table that can't hold them all.
  values <- cbind(c(40:2, 0), c(numeric(39), 0.1))
  expect_true(40 %in% tabled_rows(values)$rows)
})

test_that("a spectrum's components are described by bands", {
  channels <- 1:100
  peaks <- outer(sin(1:20), dnorm(channels, 30, 5) - dnorm(channels, 70, 5) * 0.9)
  finding <- component_finding(1, pca_fit(peaks), smooth = TRUE)
  expect_match(finding, "rises with V25 to V35; it falls with V65 to V75.", fixed = TRUE)
})

test_that("the rows are coloured by the groups that differ most, unless asked otherwise", {
  x <- cbind(batch = rep(c("a", "b"), 75), iris)
  links <- association_findings(suppressMessages(pca_fit(x)), NULL, 2L)
  expect_identical(links$grouping, "Species")
  expect_null(association_findings(suppressMessages(pca_fit(x[1:5])), NULL, 2L)$grouping)
})

test_that("a rotation whose correlations are unknown shows its loadings", {
  rotated <- as_fit(pca_rotate(prcomp(USArrests, rank. = 2)))
  table <- as.character(suppressMessages(rotated_table(rotated, 1:2)))
  expect_match(table, format_fixed(rotated$rotation[2, 1], 3L), fixed = TRUE)
})

test_that("a container is reported with its sample data", {
  skip_if_not_installed("SeuratObject")
  page <- report_of(SeuratObject::pbmc_small, top = 40, k = 2)
  expect_match(page, "80 rows and 40 variables.*is a sample or cell.*The groups of RNA_snn")
})

test_that("no rounded figure contradicts its threshold", {
  expect_identical(
    format_cumulative(c(0.79996, 0.8, 0.99996, 1)),
    paste0(
      c("79.996", "80.0", "99.996", "100.0"),
      "%"
    )
  )
  worst <- data.frame(label = "a", t2 = 7.12004, q = 1e-12, p_value = 0.049996)
  limits <- list(t2 = 7.12001, q = 1.00001e-12, level = 0.95)
  table <- as.character(outliers_table(worst, limits, 1, FALSE))
  expect_match(table, "is 7.12001,.*<td>7.12004</td>.*<td>0.049996</td>")
})

test_that("a covariance fit without a centre is reported with its data", {
  study <- report_study(pca_cov(cor(USArrests)), USArrests, 2, call = NULL)
  expect_identical(study$input$table$names, names(USArrests))
  expect_null(study$fit$x)
})

test_that("the checks see the rows as the fit weighed them", {
  x <- rbind(random_matrix(100, 8), 20 * factor_data(30, 8, rank = 2, noise = 0))
  weights <- rep(1:0, c(100, 30))
  withr::local_seed(1)
  studies <- list(
    report_study(x, NULL, NULL, scale = TRUE, weights = weights, call = NULL),
    report_study(pca_fit(x, scale = TRUE, weights = weights), x, NULL, call = NULL)
  )
  for (study in studies) {
    expect_identical(study$retention$k, 0L)
    expect_match(suitability_section(study)$findings, "no evidence")
  }
})

test_that("in a crowded table the names give way, and the numbers keep their width", {
  numbers <- c(rep(list(RC = "-0.87"), 5), list(Communality = "0.94"))
  roomy <- column_shares(c(list(Variable = "a"), numbers), 1L)
  crowded <- column_shares(c(list(Variable = strrep("a", 32)), numbers), 1L)
  expect_equal(crowded[-1], roomy[-1])
  expect_equal(sum(crowded), 1)
})

test_that("a device that has no memory is reported as that, and none is left open", {
  before <- grDevices::dev.list()
  expect_error(
    with_png(withr::local_tempfile(), 2, 2, warning("cairo error 'out of memory'")),
    class = "ferropca_memory"
  )
  expect_identical(grDevices::dev.list(), before)
})
