# The `top` option: the variables of largest variance.

# The input with only those of its variables, in the order that they had.
keep_top <- function(input, top, call) {
  table <- input$table
  if (is.null(top) || top >= table$columns) {
    return(input)
  }
  summaries <- column_summaries(table, call)
  counts <- all(table$weights %in% 0:1)
  sds <- summaries["spread", ] / sqrt(pmax(summaries["weight", ] - counts, .Machine$double.xmin))
  # Equal variances stay equal whatever order they were summed in. An infinite value is kept, for
  # the fit to report.
  kept <- sort(order(-signif(sds, 10L), na.last = FALSE)[seq_len(top)])
  offered <- seq_len(table$columns + length(input$left_out))
  input$left_out <- offered[-setdiff(offered, input$left_out)[kept]]
  input$table <- select_columns(table, kept)
  if (any(summaries["whole", kept] == 1)) input else with_empty_rows(input, call)
}
