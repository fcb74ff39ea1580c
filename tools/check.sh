# Runs CRAN's checks on a tarball, in the current folder, without those that need the internet.
# Fails on an error, a warning, or a note from the analysis of the R code.
set -eu

_R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=0 \
  R CMD check --as-cran --no-manual "$1"
! grep -E '^Status:.*(WARNING|ERROR)|^\* checking R code for possible problems.*NOTE' ferropca.Rcheck/00check.log
