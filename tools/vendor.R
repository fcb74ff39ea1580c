# Packs the crates into src/rust/vendor.tar.xz, and credits them in inst/AUTHORS, for tools/release.

cargo <- function(...) {
  output <- system2("cargo", c(...), stdout = TRUE)
  stopifnot(is.null(attr(output, "status")))
  output
}

# Every crate that is compiled on some platform that R runs on.
built_crates <- function() {
  targets <- c(
    outer(
      c("x86_64", "aarch64"),
      c("unknown-linux-gnu", "apple-darwin", "unknown-freebsd"),
      paste,
      sep = "-"
    ),
    "x86_64-pc-windows-gnu",
    "aarch64-pc-windows-gnullvm"
  )
  lines <- cargo(
    "tree --locked --all-features --edges normal,build --prefix none --no-dedupe",
    paste0("--target=", targets),
    "--format",
    shQuote("{p}|{l}")
  )
  lines <- sort(unique(grep("^(?!ferropca).*[|]", lines, value = TRUE, perl = TRUE)))
  utils::strcapture(
    "^(\\S+) v(\\S+?)(?: .*)?[|](.*)$",
    lines,
    data.frame(name = "", version = "", licence = ""),
    perl = TRUE
  )
}

authors_of <- function(folder, name) {
  manifest <- paste(readLines(file.path(folder, "Cargo.toml"), encoding = "UTF-8"), collapse = " ")
  field <- regmatches(manifest, regexpr("authors = \\[.*?\\]", manifest, perl = TRUE))
  authors <- unlist(regmatches(field, gregexpr('"[^"]+"', field)))
  if (length(authors) == 0L) {
    paste("The", name, "developers")
  } else {
    toString(gsub('"| *<.*>', "", authors))
  }
}

# Cargo needs only the manifest of a crate that it does not build, and no crate's tests or data.
prune <- function(folder, built) {
  files <- list.files(folder, recursive = TRUE, all.files = TRUE)
  always <- grepl(
    "^(Cargo.toml|.cargo-checksum.json)$|^(licen[cs]e|copying|notice|copyright)",
    files,
    ignore.case = TRUE
  )
  unused <- !built |
    grepl("^(tests?|(test_)?data|benches|examples|\\.github)/|^Cargo\\.(lock|toml\\.orig)$", files)
  unlink(file.path(folder, files[unused & !always]))
  if (!built) {
    dir.create(file.path(folder, "src"), showWarnings = FALSE)
    file.create(file.path(folder, "src", "lib.rs"))
  }
  checksums <- file.path(folder, ".cargo-checksum.json")
  text <- paste(readLines(checksums, warn = FALSE), collapse = "")
  writeLines(sub('"files":\\{[^}]*\\}', '"files":{}', text), checksums)
}

root <- setwd("src/rust")
writeLines(cargo("vendor --locked --versioned-dirs vendor"), "vendor-config.toml")
crates <- built_crates()
folders <- file.path("vendor", paste0(crates$name, "-", crates$version))
credits <- sprintf(
  "%s %s (%s): %s",
  crates$name,
  crates$version,
  crates$licence,
  mapply(authors_of, folders, crates$name)
)
for (folder in list.dirs("vendor", recursive = FALSE)) {
  prune(folder, folder %in% folders)
}
stopifnot(system2("tar", "-cJf vendor.tar.xz --no-xattrs vendor", env = "XZ_OPT=-9") == 0L)
unlink("vendor", recursive = TRUE)
setwd(root)

dir.create("inst", showWarnings = FALSE)
heading <- "The Rust crates in src/rust/vendor.tar.xz, which holds their licences:"
writeLines(c(heading, "", credits), "inst/AUTHORS", useBytes = TRUE)
description <- readLines("DESCRIPTION")
writeLines(
  c(description, "Copyright: The bundled Rust crates belong to those named in inst/AUTHORS."),
  "DESCRIPTION"
)
