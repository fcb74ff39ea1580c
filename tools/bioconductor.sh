# Runs the tests that need Bioconductor on Debian's R, and appends their counts to a file.
set -eu
export FERROPCA_R=debian
. tools/setup.sh

# Without these the tests would be skipped, and so pass.
Rscript -e 'for (name in c("Biobase", "BiocSingular", "HDF5Array", "scater")) loadNamespace(name)' >/dev/null
install_package --preclean --clean
NOT_CRAN=true Rscript tools/testthat.R "$1" 'containers|delayed|store|biocsingular'
