# Generated from the Rust entry points by tools/wrappers.R: do not edit by hand.

engine_fit <- function(table, options, session) .Call(wrap__engine_fit, table, options, session)
engine_fit_covariance <- function(covariance, options, session) .Call(wrap__engine_fit_covariance, covariance, options, session)
engine_count_gaps <- function(table, session) .Call(wrap__engine_count_gaps, table, session)
engine_project <- function(table, model, session) .Call(wrap__engine_project, table, model, session)
engine_reconstruct <- function(scores, table, model, session) .Call(wrap__engine_reconstruct, scores, table, model, session)
engine_cells <- function(table, rows) .Call(wrap__engine_cells, table, rows)
engine_unusual_columns <- function(columns, rows) .Call(wrap__engine_unusual_columns, columns, rows)
