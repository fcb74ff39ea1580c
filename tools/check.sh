# Runs R CMD check in the current folder, with the given options and tarball.
# Fails on an error, a warning, or a note from the analysis of the R code.
set -eu

if ! command -v checkbashisms >/dev/null; then
  echo "Skipped: the check of configure's portability needs checkbashisms, from Debian's devscripts."
  export _R_CHECK_BASHISMS_=false
fi
_R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=0 \
  R CMD check --no-manual "$@"
! grep -E '^Status:.*(WARNING|ERROR)|^\* checking R code for possible problems.*NOTE' ferropca.Rcheck/00check.log
