library(ferropca)

show <- function(expression) {
  cat("\n> ", deparse1(substitute(expression)), "\n", sep = "")
  print(expression)
}

show(summary(fast_prcomp(USArrests, scale = TRUE)))
show(fit <- pca_fit(USArrests, scale = TRUE))
show(predict(fit, USArrests[c("Alabama", "Alaska"), ]))
