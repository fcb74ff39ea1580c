# PLINK's binary genotypes: reading the three files, and showing them as a source.

# `codes` has a column of whole bytes for each variant, with four samples in a byte.
new_bed <- function(codes, samples, variants) {
  structure(list(codes = codes, samples = samples, variants = variants), class = "ferropca_bed")
}

read_plink <- function(path, call) {
  stem <- sub("[.](bed|bim|fam)$", "", path)
  files <- lapply(c(bed = ".bed", bim = ".bim", fam = ".fam"), function(end) paste0(stem, end))
  for (file in files) {
    if (dir.exists(file) || file.access(file, 4L) != 0L) {
      abort_plink(
        c(
          "Can't read {.file {file}}.",
          i = "PLINK keeps genotypes in three files with one name: .bed, .bim and .fam."
        ),
        call
      )
    }
  }
  connection <- file(files$bed, "rb", raw = TRUE)
  on.exit(close(connection))
  check_bed_start(readBin(connection, "raw", 3L), files$bed, call)
  samples <- read_samples(files$fam, call)
  variants <- read_variants(files$bim, call)
  size <- file.size(files$bed) - 3
  check_bed_size(size, nrow(samples), nrow(variants), files, call)
  call_engine(engine_reserve_bytes, size, advice = bed_memory_advice, call = call)
  codes <- readBin(connection, "raw", size)
  check_bed_size(length(codes), nrow(samples), nrow(variants), files, call)
  check_last_sample(codes, samples, files, call)
  new_bed(codes, samples, variants)
}

bed_memory_advice <- list(memory = "Keep fewer variants, with {.code plink2 --indep-pairwise}.")

abort_plink <- function(message, call, env = caller_env()) {
  abort_ferropca(message, class = "ferropca_bad_file", call = call, env = env)
}

check_bed_start <- function(start, file, call) {
  if (length(start) < 3L) {
    abort_plink(
      c("{.file {file}} is cut short: it holds no genotypes.", i = "Copy it again."),
      call
    )
  }
  if (!identical(start, as.raw(c(0x6c, 0x1b, 0x01)))) {
    abort_plink(
      c(
        "{.file {file}} is not a PLINK .bed file that is stored by variant.",
        i = "If it holds genotypes in another format, convert it with {.code plink2 --make-bed}."
      ),
      call
    )
  }
}

read_samples <- function(file, call) {
  fields <- list(family = "", id = "", father = "", mother = "", sex = "", phenotype = "")
  samples <- read_fields(file, fields, "sample", call)
  samples$sex <- factor(samples$sex, c("1", "2"), c("male", "female"))
  samples$phenotype <- utils::type.convert(samples$phenotype, c("-9", "NA"), as.is = TRUE)
  samples
}

read_variants <- function(file, call) {
  fields <- list(chromosome = "", id = "", cm = 0, position = 0, allele1 = "", allele2 = "")
  read_fields(file, fields, "variant", call)
}

read_fields <- function(file, fields, noun, call) {
  refuse <- function(condition) {
    abort_plink(
      c(
        "Can't read {.file {file}}: {conditionMessage(condition)}.",
        i = "It must have no header, and a line for each {noun} with its {names(fields)}."
      ),
      call
    )
  }
  read <- function() {
    scan(file, fields, quote = "", na.strings = character(), multi.line = FALSE, quiet = TRUE)
  }
  columns <- try_or(tryCatch(read(), warning = identity), identity)
  if (inherits(columns, "condition")) {
    refuse(columns)
  }
  if (length(columns$id) == 0L) {
    refuse(simpleCondition("it is empty"))
  }
  as_frame(columns)
}

same_run_advice <- "Use three whole files that PLINK wrote together, and choose samples and variants
  after reading them."

check_bed_size <- function(size, samples, variants, files, call) {
  height <- ceiling(samples / 4)
  if (size == height * variants) {
    return(invisible())
  }
  cause <- if (size > 0 && size %% height == 0) {
    "It has room for {count_of(size / height, 'variant')} of that many samples."
  } else if (size > 0 && size %% variants == 0) {
    "It has room for about {count_of(4 * size / variants, 'sample')} of that many variants."
  }
  abort_plink(
    c(
      "{.file {files$bed}} {if (size < height * variants) 'is cut short, or '}disagrees with its
       .fam or .bim file.",
      x = "It has {format_count(size + 3)} bytes, but the {count_of(samples, 'sample')} in
           {.file {files$fam}} and the {count_of(variants, 'variant')} in {.file {files$bim}} take
           {format_count(height * variants + 3)}.",
      x = cause,
      i = same_run_advice
    ),
    call
  )
}

# Up to three samples more or fewer leave the size as it is. But the bits after the last sample are
# the same in every variant, and PLINK makes them zero, which no real sample is throughout.
check_last_sample <- function(codes, samples, files, call) {
  count <- nrow(samples)
  height <- ceiling(count / 4)
  last <- as.integer(codes[seq(height, length(codes), by = height)])
  slot <- function(index) bitwAnd(bitwShiftR(last, 2L * index), 3L)
  used <- (count - 1L) %% 4L + 1L
  listed <- if (used < 4L && length(unique(slot(used))) > 1L) {
    "fewer"
  } else if (used > 1L && length(last) >= 100L && all(slot(used - 1L) == 0L)) {
    "more"
  }
  if (!is.null(listed)) {
    abort_plink(
      c(
        "{.file {files$fam}} lists {listed} samples than {.file {files$bed}} holds.",
        x = if (listed == "more") {
          "The last, {quote_names(samples$id, count)}, would have two copies of every first allele."
        },
        i = same_run_advice
      ),
      call
    )
  }
}

#' @export
open_source.ferropca_bed <- function(x, arg, call) {
  source <- table_source(bed_table(x, call))
  source$variables <- "columns"
  source$alleles <- new_frame(
    name = source$names,
    site = variant_sites(x$variants),
    counted = x$variants$allele1,
    other = x$variants$allele2
  )
  source
}

bed_table <- function(bed, call) {
  size <- c(nrow(bed$samples), nrow(bed$variants))
  if (!is.raw(bed$codes) || !isTRUE(length(bed$codes) == ceiling(size[1L] / 4) * size[2L])) {
    abort_ferropca(
      c(
        "The genotypes no longer agree with their {.field samples} and {.field variants}.",
        i = "Read them again, and choose among them with {.code x[samples, variants]}."
      ),
      call = call
    )
  }
  list(
    values = bed$codes,
    rows = size[1L],
    columns = size[2L],
    names = variant_names(bed$variants),
    row_names = sample_names(bed$samples)
  )
}

sample_names <- function(samples) {
  if (anyDuplicated(samples$id)) paste(samples$family, samples$id, sep = "_") else samples$id
}

# A variant's ID, or its place if it has none.
variant_sites <- function(variants) {
  sites <- variants$id
  unnamed <- which(sites == ".")
  chromosomes <- sub("^chr", "", variants$chromosome[unnamed])
  sites[unnamed] <- sprintf("%s:%.0f", chromosomes, variants$position[unnamed])
  sites
}

# The alleles tell apart the variants of one site.
variant_names <- function(variants) {
  names <- variant_sites(variants)
  shared <- which(is_repeated(names))
  names[shared] <- paste(
    names[shared],
    variants$allele2[shared],
    variants$allele1[shared],
    sep = ":"
  )
  make.unique(names)
}
