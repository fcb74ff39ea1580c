# Sourced by the scripts in tools/ and bench/, from the repository's root. Puts R, with the packages
# that they need, on the PATH. Everything it installs lives in one cache folder, except Debian's
# packages, which it uses without conda or with FERROPCA_R=debian. FERROPCA_R=system uses the R that
# is already there, and installs nothing.

ferropca_cache=${FERROPCA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ferropca}
mkdir -p "$ferropca_cache"

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
if ! command -v cargo >/dev/null; then
  echo "cargo was not found. Install Rust 1.84 or later: https://www.rust-lang.org/tools/install" >&2
  exit 1
fi

cargo_features=
rustc --version | grep -Eq '^rustc 1\.8[4-8]\.' || cargo_features='--features avx512'

use_conda() {
  prefix=$ferropca_cache/env
  if ! cmp -s environment.yml "$prefix/environment.yml"; then
    echo "Making an R environment in $prefix ..." >&2
    rm -rf "$prefix"
    if [ "$1" = conda ]; then
      conda env create --quiet --prefix "$prefix" --file environment.yml >&2
    else
      "$1" env create --yes --quiet --prefix "$prefix" --file environment.yml >&2
    fi
    cp environment.yml "$prefix/environment.yml"
  fi
  PATH=$prefix/bin:$PATH
}

need_debian_packages() {
  absent=
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || absent="$absent $package"
  done
  [ -n "$absent" ] || return 0
  # shellcheck disable=SC2086
  install_debian_packages $absent
}

# Releases differ in what they offer; tests of what is absent are skipped and listed.
install_debian_packages() {
  as_root=
  [ "$(id -u)" = 0 ] || as_root=sudo
  $as_root apt-get update -qq >&2 || return 1
  offered=$(for package in "$@"; do
    if apt-cache show "$package" >/dev/null 2>&1; then echo "$package"; fi
  done)
  [ -n "$offered" ] || return 0
  echo "Installing Debian packages ..." >&2
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $offered >&2
}

conda_tool=$(for tool in micromamba mamba conda; do
  if command -v "$tool" >/dev/null; then echo "$tool" && break; fi
done)
if [ "${FERROPCA_R:-}" = system ]; then
  :
elif [ -n "$conda_tool" ] && [ "${FERROPCA_R:-}" != debian ]; then
  use_conda "$conda_tool"
elif command -v apt-get >/dev/null; then
  # shellcheck disable=SC2046
  need_debian_packages $(grep -v '^#' tools/debian-packages.txt)
elif ! command -v Rscript >/dev/null; then
  echo "R was not found. Install R 4.2 or later, or micromamba, and run this again." >&2
  exit 1
fi

# Each R gets a library and a cargo folder of its own. A warm folder saves compiling faer again.
r_release=$(Rscript --vanilla -e 'cat(R.version$major, R.version$minor, sep = ".")')
R_LIBS=${FERROPCA_LIBRARY:-$ferropca_cache/library-$r_release}
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ferropca_cache/target-$r_release}
mkdir -p "$R_LIBS"
export PATH R_LIBS CARGO_TARGET_DIR
case ${LC_ALL:-${LANG:-C}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

# Installs the package from this checkout, and shows the compilers' output only if that fails.
install_package() {
  echo "Installing ferropca (the first build takes about two minutes) ..." >&2
  log=$(R CMD INSTALL --no-multiarch "$@" . 2>&1) || {
    echo "$log" >&2
    return 1
  }
}

# Prints the instruction set that the installed package uses, and fails if FERROPCA_SIMD is unknown.
instruction_set() {
  Rscript --vanilla -e 'cat(ferropca:::instruction_set())'
}
