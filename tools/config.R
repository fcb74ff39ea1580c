# Checks Rust, and fills in src/Makevars from its template. Run by `configure`.

windows <- .Platform$OS.type == "windows"
home <- Sys.getenv(if (windows) "USERPROFILE" else "HOME")
rustup_bin <- file.path(Sys.getenv("CARGO_HOME", file.path(home, ".cargo")), "bin")
Sys.setenv(PATH = paste(Sys.getenv("PATH"), rustup_bin, sep = .Platform$path.sep))

needed <- sub(".*rustc >= ([0-9.]+).*", "\\1", read.dcf("DESCRIPTION", "SystemRequirements"))
refuse <- function(problem) {
  stop(
    problem,
    "\nferropca needs Rust ",
    needed,
    " or later: see https://www.rust-lang.org/tools/install.",
    call. = FALSE
  )
}

version_of <- function(tool) {
  if (!nzchar(Sys.which(tool))) {
    refuse(paste0("`", tool, "` is neither on the PATH nor in ", rustup_bin, "."))
  }
  line <- suppressWarnings(system2(tool, "--version", stdout = TRUE))[1]
  version <- regmatches(line, regexpr("[0-9]+\\.[0-9]+\\.[0-9]+", line))
  if (length(version) == 0L) {
    refuse(paste0("`", tool, " --version` failed."))
  }
  message("Using ", line)
  numeric_version(version)
}

invisible(version_of("cargo"))
rustc <- version_of("rustc")
if (rustc < needed) {
  refuse(paste0("This is Rust ", rustc, "."))
}

# Rust's default target may not be R's: on Windows it is MSVC, and a Mac runs R for either chip.
target <- if (windows) {
  paste0(R.version$arch, "-pc-windows-", if (R.version$arch == "aarch64") "gnullvm" else "gnu")
} else if (startsWith(R.version$os, "darwin")) {
  paste0(sub("arm64", "aarch64", R.version$arch), "-apple-darwin")
}
if (!is.null(target)) {
  libraries <- system2("rustc", c("--print", "target-libdir", "--target", target), stdout = TRUE)
  if (length(list.files(libraries, "^libstd-")) == 0L) {
    stop(
      "Rust lacks the target that this R needs. Run this in a terminal, and install again:\n",
      "  rustup target add ",
      target,
      call. = FALSE
    )
  }
}

vendored <- file.exists("src/rust/vendor.tar.xz")
checking <- nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))
kept_target <- Sys.getenv("CARGO_TARGET_DIR")
if (windows) {
  kept_target <- chartr("\\", "/", kept_target)
}
# pkgbuild sets DEBUG for `devtools::load_all()` and `devtools::document()`.
developing <- nzchar(Sys.getenv("DEBUG")) && file.exists("tools/wrappers.R")

settings <- c(
  CARGO_BIN = normalizePath(dirname(Sys.which("cargo")), winslash = "/"),
  CARGO_FLAGS = paste(
    c(
      if (vendored) "--offline",
      if (vendored || checking) "-j 2",
      if (rustc >= "1.89.0") "--features avx512",
      if (!is.null(target)) paste("--target", target)
    ),
    collapse = " "
  ),
  TARGET_DIR = if (nzchar(kept_target)) kept_target else "rust/target",
  CLEAN_TARGET = if (nzchar(kept_target) || developing) "" else "rust/target",
  WRITE_WRAPPERS = if (developing) {
    '"$(R_HOME)/bin/Rscript" ../tools/wrappers.R $(SHLIB)'
  } else {
    "true"
  },
  BUILT_IN = paste(c(target, "release"), collapse = "/")
)

makevars <- if (windows) "src/Makevars.win" else "src/Makevars"
text <- readLines(paste0(makevars, ".in"))
for (name in names(settings)) {
  text <- gsub(paste0("@", name, "@"), settings[[name]], text, fixed = TRUE)
}
# Binary mode, because make needs Unix line ends on Windows too.
connection <- file(makevars, "wb")
writeLines(text, connection)
close(connection)
