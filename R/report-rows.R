# The report's sections on the rows: their scores, what goes with those, and outliers.

scores_section <- function(study) {
  fit <- shown_fit(study)
  fit_scores(fit)
  colour <- study$colour
  links <- association_findings(fit, colour, study$k)
  if (study$any_colour && !is.null(links$grouping)) {
    colour <- resolve_colour(own_subjects(fit), links$grouping, NULL, NULL)
    class(colour) <- "ferropca_colour"
  }
  grouped <- is.factor(colour$values)
  plane <- ncol(fit$rotation) >= 2L
  ellipse <- plane && grouped && nlevels(colour$values) <= length(group_palette)
  plane_of <- function(components) {
    title <- paste("Scores on", name_block(fit, components))
    html_figure(pca_plot_scores(fit, components, colour = colour, ellipse = ellipse), title, 5.2)
  }
  # An odd component at the end is drawn against the one before.
  ends <- pmin(2L * seq_len(ceiling(study$k / 2))[-1L], study$k)
  described <- sum(!is.na(links$table$r_squared[links$table$component == 1L]))
  list(
    findings = links$findings,
    body = list(
      html_paragraph("Rows that lie close together are alike on these components."),
      plane_of(if (plane) 1:2 else 1L),
      if (plane && !has_smooth_loadings(fit)) {
        list(
          html_paragraph(
            "In the biplot, a row lies far along an arrow if it is high on that variable."
          ),
          html_figure(pca_plot_biplot(fit, colour = colour), "Biplot", 5.8)
        )
      },
      lapply(ends, function(end) plane_of(end - 1:0)),
      if (described > 1L) {
        html_figure(
          autoplot.ferropca_association(links$table),
          "What the other columns have to do with the components",
          bars_height(1.5 * min(max(described, 4L), 25L))
        )
      }
    )
  )
}

# What the columns that describe the rows have to do with the components.
association_findings <- function(fit, colour, k) {
  columns <- as.list(fit$details$aside)
  # The components were made from these, so a test would prove nothing.
  columns <- columns[!names(columns) %in% level_owners(fit)]
  if (!is.null(colour$values) && is.null(colour$column)) {
    columns[[colour$title]] <- colour$values
  }
  columns <- columns[!names(columns) %in% fit$details$blueprint$id & !only_labels(columns)]
  found <- association_table(fit, shaping_rows(fit, NULL, NULL), columns, k, NULL)
  strongest <- function(position) {
    own <- seq(position, by = length(columns), length.out = k)
    own[which.max(found$r_squared[own])]
  }
  best <- unlist(lapply(seq_along(columns), strongest))
  best <- best[largest(found$r_squared[best], length(best))]
  column_of <- function(row) columns[[(row - 1L) %% length(columns) + 1L]]
  finding <- function(row) association_finding(found[row, ], column_of(row), fit)
  can_colour <- function(row) {
    column <- column_of(row)
    is_category(column) && length(unique(column)) <= most_groups && found$p_adjusted[row] < 0.05
  }
  grouping <- Find(function(row) isTRUE(can_colour(row)), best)
  list(
    table = found,
    findings = vapply(utils::head(best, 3L), finding, ""),
    grouping = if (!is.null(grouping)) found$variable[grouping]
  )
}

association_finding <- function(link, column, fit) {
  name <- display_text(link$variable)
  grouped <- is.na(link$correlation)
  if (!isTRUE(link$p_adjusted < 0.05)) {
    template <- if (grouped) {
      "The groups of %s do not differ clearly on"
    } else {
      "%s has no clear link to"
    }
    return(paste(sprintf(template, name), "these components."))
  }
  component <- display_text(labels_of_components(fit)[link$component])
  share <- sprintf("%s accounts for %s of its variance.", name, format_percent(link$r_squared))
  if (!grouped) {
    return(paste0(
      component,
      if (link$correlation > 0) " rises" else " falls",
      " with ",
      name,
      "; ",
      share
    ))
  }
  groups <- pca_groups(fit, column, k = link$component)
  groups <- groups[groups$component == link$component, ]
  ends <- display_text(groups$group[c(which.max(groups$centroid), which.min(groups$centroid))])
  ends <- name_numbers(ends, "group")
  sprintf(
    "The groups of %s differ most on %s, where %s lies highest and %s lowest; %s",
    name,
    component,
    ends[1L],
    ends[2L],
    share
  )
}

# "row 4": a bare number would be read as a count.
name_numbers <- function(labels, noun) {
  ifelse(grepl("^[0-9.-]+$", labels), paste(noun, labels), labels)
}

outliers_section <- function(study) {
  fit <- study$fit
  found <- pca_outliers(fit, study$k, level = study$level)
  limits <- attr(found, "limits")
  excess <- pmax(found$t2 / limits$t2, found$q / limits$q, na.rm = TRUE)
  flagged <- sum(found$outlier, na.rm = TRUE)
  rows <- sum(!is.na(found$outlier))
  worst <- found[utils::head(worst_rows(which(found$outlier), excess, found$p_value), 15L), ]
  names <- trimws(display_text(worst$label))
  listed <- utils::head(name_numbers(names, "row"), 3L)
  finding <- paste0(
    "The test of outliers flags ",
    if (flagged == 0L) "none" else format_count(flagged),
    " of ",
    count_of(rows, "row"),
    ", where chance alone would flag about ",
    format_significant(signif(rows * (1 - study$level), 2L)),
    if (flagged > 3L) {
      ". The farthest out are "
    } else if (flagged > 0L) {
      ": "
    },
    if (flagged > 0L) join_words(listed),
    "."
  )
  has_q <- !is.na(limits$q)
  list(
    findings = finding,
    body = list(
      html_paragraph(
        "T\u00b2 measures how extreme a row is along the components.",
        if (has_q) {
          "Q measures how far it lies off them, by breaking the usual relations between variables."
        },
        finding
      ),
      html_figure(pca_plot_outliers(fit, study$k, level = study$level), "Outlier plot"),
      if (flagged > 0L) outliers_table(worst, limits, flagged, has_own_limits(found))
    )
  )
}

has_own_limits <- function(outliers) {
  differ <- function(limits) length(unique(stats::na.omit(limits))) > 1L
  differ(outliers$t2_limit) || differ(outliers$q_limit)
}

outliers_table <- function(worst, limits, flagged, own_limits) {
  # The limit comes first, and is rounded with the distances, so that none seems to cross it.
  beside_limit <- function(name) {
    if (!is.na(limits[[name]])) format_column(c(limits[[name]], worst[[name]]), \(x) x > x[1L])
  }
  t2 <- beside_limit("t2")
  q <- beside_limit("q")
  size <- signif(1 - limits$level, 10L)
  columns <- list(display_text(worst$label), t2[-1L], q[-1L], format_p(worst$p_value, size))
  html_table(
    stats::setNames(columns, c("Row", "T\u00b2", "Q", "p")),
    c(
      if (flagged > nrow(worst)) paste("The worst", nrow(worst), "of the") else "The",
      paste0("rows whose p is under ", format(size, digits = 10L), "."),
      paste0(
        "The limit of T\u00b2 is ",
        t2[1L],
        paste0(", and of Q ", q[1L], recycle0 = TRUE),
        "."
      ),
      if (own_limits) "A row with missing values or another weight has limits of its own."
    )
  )
}
