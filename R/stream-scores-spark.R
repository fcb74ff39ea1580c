# Scores as a Spark table. They come from one matrix product in the JVM, since Spark cannot compile
# a sum with a term for each loading once there are thousands.

#' @export
score_stream.tbl_spark <- function(newdata, map, call) {
  source <- describe_spark(newdata, "newdata", call)
  model <- lazy_model(map, source$header, call)
  scored <- with_source_errors(
    sparklyr::sdf_register(score_spark_frame(source, model)),
    "Spark can't compute the scores.",
    call
  )
  keep_groups(scored, newdata, source$names[model$kept])
}

score_spark_frame <- function(source, model) {
  connection <- sparklyr::spark_connection(source$frame)
  convert <- function(frame, name, conversion, ...) {
    column <- sparklyr::invoke(frame, "col", name)
    functions <- "org.apache.spark.ml.functions"
    converted <- sparklyr::invoke_static(connection, functions, conversion, column, ...)
    sparklyr::invoke(frame, "withColumn", name, converted)
  }
  kept <- source$columns[model$kept]
  # A vector must not hold nulls, so they pass through the product as NaN.
  centred <- centred_sql(source, model)
  values <- toString(sprintf("COALESCE(%s, DOUBLE('NaN'))", centred))
  frame <- select_expressions(source$frame, c(kept, sprintf("ARRAY(%s) AS centred", values)))
  frame <- convert(frame, "centred", "array_to_vector")
  frame <- sparklyr::invoke(spark_projection(connection, model$weights), "transform", frame)
  frame <- convert(frame, "scores", "vector_to_array", "float64")
  scores <- sprintf("NANVL(scores[%d], DOUBLE(NULL))", seq_along(model$scores) - 1L)
  frame <- select_expressions(frame, c(kept, scores))
  sparklyr::invoke(frame, "toDF", as.list(c(source$names[model$kept], model$scores)))
}

# A transformer that multiplies the column `centred` by these weights, to give `scores`.
spark_projection <- function(connection, weights) {
  make <- function(class, ...) {
    sparklyr::invoke_new(connection, paste0("org.apache.spark.ml.", class), ...)
  }
  matrix <- make("linalg.DenseMatrix", nrow(weights), ncol(weights), as.list(weights))
  shares <- make("linalg.DenseVector", as.list(numeric(ncol(weights))))
  projection <- make("feature.PCAModel", "ferropca", matrix, shares)
  projection <- sparklyr::invoke(projection, "set", "k", ncol(weights))
  projection <- sparklyr::invoke(projection, "setInputCol", "centred")
  sparklyr::invoke(projection, "setOutputCol", "scores")
}
