# Runs last as the package is built. R's own failure to allocate, anywhere below a function that
# NAMESPACE gives to users, becomes a `ferropca_error`. A generic leaves that to its methods.

local({
  namespace <- topenv()
  path <- getNamespaceInfo(namespace, "path")
  directives <- parseNamespaceFile(basename(path), dirname(path))
  methods <- paste(directives$S3methods[, 1L], directives$S3methods[, 2L], sep = ".")
  for (name in intersect(c(directives$exports, methods), names(namespace))) {
    verb <- namespace[[name]]
    if (is.function(verb) && !"UseMethod" %in% all.names(body(verb))) {
      namespace[[name]] <- with_memory_errors(verb)
    }
  }
})
