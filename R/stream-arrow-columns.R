# What the columns of Arrow data are.

# A schema's `names` and type `formats`, and which fields are `numeric`. Those that R gives a class
# have their zero-length `prototypes`, by name, and are what that says. Asking arrow for each field
# in turn would take seconds on a wide table.
arrow_fields <- function(schema, call) {
  fields <- call_engine(engine_arrow_fields, schema$export_to_c, call = call)
  fields$names <- names(schema)
  classed <- which(fields$extensions)
  if (length(classed) > 0L) {
    prototypes <- as.list(as.data.frame(arrow::arrow_table(schema = schema[classed])))
    fields$numeric[classed] <- fields$numeric[classed] & vapply(prototypes, is_variable, NA)
    # Metres and kilometres are two types.
    kinds <- vapply(prototypes, function(column) rlang::hash(attributes(column)), "")
    fields$formats[classed] <- paste(fields$formats[classed], kinds)
    fields$prototypes <- prototypes[fields$numeric[classed]]
  }
  fields
}

arrow_header <- function(fields) {
  text <- grepl("^(dictionary )?v?[uU]$", fields$formats)
  new_header(fields$names, fields$numeric, text, column_prototypes(fields$prototypes))
}

# The table, with plain numbers in place of the `classed` columns.
unclass_columns <- function(table, classed) {
  if (length(classed) == 0L) {
    return(table)
  }
  columns <- stats::setNames(table$columns, names(table))
  columns[classed] <- lapply(columns[classed], function(column) {
    arrow::chunked_array(as.double(unclass(plain_values(as.vector(column), in_r = TRUE))))
  })
  arrow::arrow_table(!!!columns)
}
