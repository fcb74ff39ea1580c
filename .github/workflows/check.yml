name: R CMD check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.os }}, R ${{ matrix.r }}, Rust ${{ matrix.rust }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, r: release, rust: stable }
          - { os: macos-latest, r: release, rust: stable }
          - { os: ubuntu-latest, r: release, rust: stable }
          - { os: ubuntu-latest, r: oldrel-1, rust: 1.84.0 }
    env:
      GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
      RUSTUP_TOOLCHAIN: ${{ matrix.rust }}
      # The package is installed twice, for its vignettes and for the check, and compiled once.
      CARGO_TARGET_DIR: ${{ github.workspace }}/../target

    steps:
      - uses: actions/checkout@v4

      - name: Install Rust
        run: rustup toolchain install ${{ matrix.rust }} --profile minimal --no-self-update

      - name: Add the target for Rtools
        if: runner.os == 'Windows'
        run: rustup target add x86_64-pc-windows-gnu

      - uses: r-lib/actions/setup-pandoc@v2

      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true

      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck

      - uses: r-lib/actions/check-r-package@v2
        with:
          args: '"--no-manual"'
