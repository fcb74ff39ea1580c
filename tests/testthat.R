library(testthat)
library(ferropca)

test_check("ferropca")
