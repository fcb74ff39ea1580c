# tools/config.R, on a mock system whose Rust has the given version and targets.
configure <- function(os, arch = "x86_64", targets = NULL, version = "1.84.0", env = NULL) {
  testthat::skip_if(is.na(source_folder()), "The sources are not at hand")
  sources <- normalizePath(dirname(source_folder()))
  withr::local_dir(withr::local_tempdir())
  withr::local_envvar(c(PATH = Sys.getenv("PATH"), CARGO_TARGET_DIR = NA, DEBUG = NA))
  withr::local_envvar(c(`_R_CHECK_PACKAGE_NAME_` = NA, env))
  for (folder in c("src", targets)) {
    dir.create(folder)
  }
  file.create(file.path(targets, "libstd-1.rlib"))
  file.copy(file.path(sources, "DESCRIPTION"), ".")
  file.copy(file.path(sources, "src", c("Makevars.in", "Makevars.win.in")), "src")
  windows <- os == "mingw32"
  mocks <- list2env(list(
    .Platform = replace(.Platform, "OS.type", if (windows) "windows" else "unix"),
    R.version = list(os = os, arch = arch),
    Sys.which = function(tool) if (is.null(version)) "" else tool,
    system2 = function(tool, arguments, ...) {
      if (identical(arguments, "--version")) {
        paste(tool, version, "(0 2025-01-07)")
      } else {
        arguments[4]
      }
    }
  ))
  suppressMessages(sys.source(file.path(sources, "tools", "config.R"), mocks))
  file <- if (windows) "src/Makevars.win" else "src/Makevars"
  readChar(file, file.size(file), useBytes = TRUE)
}

test_that("Windows and macOS build for R's own target, or say how to add it", {
  for (system in list(
    c("mingw32", "x86_64", "x86_64-pc-windows-gnu", "x86_64-pc-windows-msvc"),
    c("mingw32", "aarch64", "aarch64-pc-windows-gnullvm", "aarch64-pc-windows-msvc"),
    c("darwin20", "aarch64", "aarch64-apple-darwin", "x86_64-apple-darwin"),
    c("darwin20", "x86_64", "x86_64-apple-darwin", "aarch64-apple-darwin")
  )) {
    target <- system[3]
    expect_error(
      configure(system[1], system[2], system[4]),
      paste0("rustup target add ", target, "$")
    )
    makevars <- configure(system[1], system[2], target)
    expect_match(makevars, paste0("--target ", target, " "))
    expect_match(makevars, paste0("/", target, "/release/libferropca.a"))
    expect_no_match(makevars, "@[A-Z_]+@|\r")
  }
})

test_that("a cargo folder on Windows reaches make with forward slashes", {
  kept <- c(CARGO_TARGET_DIR = "C:\\new\\target")
  makevars <- configure("mingw32", targets = "x86_64-pc-windows-gnu", env = kept)
  expect_match(makevars, "TARGET_DIR = C:/new/target\n")
})

test_that("Rust must be there and new enough, and AVX-512 is built where it can be", {
  expect_error(configure("linux-gnu", version = NULL), "`cargo` is neither on the PATH")
  expect_error(configure("linux-gnu", version = "1.83.0"), "needs Rust 1.84.0 or later")
  expect_no_match(configure("linux-gnu", version = "1.88.0"), "avx512|--target |@[A-Z_]+@")
  expect_match(configure("linux-gnu", version = "1.100.0"), "--features avx512")
})
