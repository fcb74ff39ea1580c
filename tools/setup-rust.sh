# Sourced after tools/setup.sh, by the scripts that need a particular release of Rust.

oldest_rust=$(sed -n 's/.*rustc >= \([0-9.]*\).*/\1/p' DESCRIPTION)

# Puts conda-forge's Rust of the given version first on the PATH, with a cargo folder of its own.
# Further arguments are targets whose standard libraries it also needs.
use_rust() {
  version=$1
  shift
  rust=$ferropca_cache/rust-$version
  wanted=rust=$version
  for target in "$(rustc -vV | sed -n 's/^host: //p')" "$@"; do
    [ -d "$rust/lib/rustlib/$target" ] || lacking=true
    wanted="$wanted rust-std-$target=$version"
  done
  if [ -n "${lacking:-}" ]; then
    if [ -z "$conda_tool" ]; then
      echo "Rust $version comes from conda-forge. Install micromamba, and run this again." >&2
      return 1
    fi
    echo "Installing Rust $version in $rust ..." >&2
    rm -rf "$rust"
    # Its dependencies are a C compiler, which would hide R's.
    # shellcheck disable=SC2086
    "$conda_tool" create --yes --quiet --no-deps --prefix "$rust" --channel conda-forge $wanted >&2 || return 1
  fi
  unset lacking
  export PATH="$rust/bin:$PATH" CARGO_TARGET_DIR="$ferropca_cache/target-rust-$version"
  rustc --version | grep -F "rustc $version "
}
