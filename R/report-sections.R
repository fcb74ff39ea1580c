# The sections of the report. Each takes a `report_study()`, and returns its `body` and `findings`.

no_data_reason <- "This needs the data in memory, and a fit keeps no copy of it."

suitability_section <- function(study) {
  check_no_categories(study$fit, "test the suitability of", "The tests assume numbers.", NULL)
  if (is.null(study$input)) {
    return(list(body = html_absent(no_data_reason)))
  }
  found <- suitability_of_input(study$input, study$options, "data", NULL)
  test <- found$sphericity
  p_value <- if (test$p.value < 0.001) "p < 0.001" else paste("p =", signif(test$p.value, 2L))
  verdict <- if (test$p.value < 0.05) {
    "The variables are correlated"
  } else {
    "There is no evidence that the variables are correlated, so the components may be noise"
  }
  adequacy <- if (!is.na(found$kmo)) {
    paste0(
      "The Kaiser-Meyer-Olkin measure is ",
      format_kmo(found$kmo),
      if (found$kmo < kmo_minimum) ", under" else ", which meets",
      paste0(" the minimum of ", kmo_minimum, ": Kaiser calls it ", kmo_grade(found$kmo), ".")
    )
  }
  list(
    findings = paste(c(paste0(verdict, " (", p_value, ")."), adequacy), collapse = " "),
    body = list(
      html_paragraph(
        "Components summarise only what variables have in common.",
        sprintf(
          "Bartlett's test of no correlation gives a chi-squared of %s on %s of freedom (%s).",
          format_fixed(test$statistic, 1L),
          count_of(test$parameter, "degree"),
          p_value
        ),
        adequacy,
        "A variable with a low measure shares little with the rest."
      ),
      if (!is.na(found$kmo)) {
        html_figure(
          autoplot.ferropca_suitability(found, top = 15),
          "The Kaiser-Meyer-Olkin measure of each variable",
          bars_height(min(length(found$msa), 15L))
        )
      }
    )
  )
}

bars_height <- function(bars) {
  1.3 + 0.23 * bars
}

retention_section <- function(study) {
  fit <- study$fit
  k <- study$k
  ruled <- inherits(study$retention, "ferropca_retention")
  drawn_in <- ruled && identical(study$retention$k, k) && has_same_variances(study$retention, fit)
  known <- !is.na(fit$details$total_sd)
  scree <- pca_plot_scree(fit, kaiser = known, retain = if (drawn_in) study$retention else k)
  table <- utils::head(scree$data, 12L)
  findings <- retention_findings(study, ruled)
  list(
    findings = findings,
    body = list(
      html_paragraph(findings),
      html_figure(scree, "Scree plot", 4.2),
      html_table(
        list(
          Component = component_names(nrow(table)),
          `Standard deviation` = format_column(table$sdev),
          Variance = format_column(table$variance),
          Share = if (known) format_share(table$proportion),
          Cumulative = if (known) format_share(table$cumulative)
        ),
        "Variance of the leading components"
      ),
      if (ruled) {
        rules_table(study$retention)
      } else {
        reason <- if (is.null(study$retention)) no_data_reason else refusal_text(study$retention)
        html_tag("p", class = "absent", paste("The rules of retention were not run.", reason))
      }
    )
  )
}

retention_findings <- function(study, ruled) {
  k <- study$k
  share <- pca_variance(study$fit)$cumulative[k]
  described <- paste0(
    "This report describes ",
    count_of(k, "component"),
    if (!is.na(share)) paste0(", with ", format_share(share), " of the variance"),
    "."
  )
  if (!ruled || is.na(study$retention$k)) {
    return(described)
  }
  retention <- study$retention
  rule <- switch(
    retention$details$recommended,
    combined = "Parallel analysis, with the shape of the scree,",
    rule_titles[[retention$details$recommended]]
  )
  others <- stats::na.omit(retention$rules$k[retention$rules$rule != retention$details$recommended])
  advice <- if (retention$k == 0L) {
    "finds no component that stands out from noise"
  } else {
    paste("recommends", count_of(retention$k, "component"))
  }
  spread <- if (length(others) > 0L) {
    paste("; the other rules give", paste(unique(range(others)), collapse = " to "))
  }
  paste0(rule, " ", advice, spread, ". ", described)
}

rules_table <- function(retention) {
  rules <- retention$rules
  notes <- unname(retention$details$notes[rules$rule])
  html_table(
    list(
      Rule = unname(rule_titles[rules$rule]),
      Keeps = ifelse(is.na(rules$k), "", rules$k),
      Note = if (!all(is.na(notes))) ifelse(is.na(notes), "", as_text(notes))
    ),
    "What each rule would keep",
    text = c(1L, 3L)
  )
}

loadings_section <- function(study) {
  fit <- shown_fit(study)
  components <- seq_len(min(study$k, 6L))
  leading <- leading_variables(fit, components, 20L)
  cells <- lapply(components, function(j) format_fixed(leading$loadings[, j], 3L))
  names(cells) <- display_text(labels_of_components(fit)[components])
  type <- loadings_type(fit, NULL)
  guide <- c(
    circle = "Variables that point the same way rise together, and those that reach the circle are
      fully described by these two components.",
    levels = "Each level lies at the mean of its rows, so levels that lie close go together.",
    lines = "Peaks show where along the variables each component draws its variation from.",
    bars = "Variables with loadings of the same sign rise together."
  )
  list(
    findings = vapply(utils::head(components, 3L), component_finding, "", fit),
    body = list(
      html_paragraph("Each component is a weighted sum of the variables.", guide[[type]]),
      html_figure(pca_plot_loadings(fit), "Loading plot", 5.2),
      if (type == "levels") {
        html_figure(
          pca_plot_loadings(fit, type = "eta_squared"),
          "Eta squared of each variable",
          5.2
        )
      },
      html_table(
        c(list(Variable = variable_labels(fit, leading$positions)), cells),
        c(paste0("Loadings (", describe_loadings(fit), ")."), leading$note)
      ),
      correlations_table(component_correlations(fit)),
      if (real_components(fit) > 0L) {
        html_figure(
          pca_plot_contributions(fit, components),
          "Contributions of the variables",
          bars_height(min(nrow(fit$rotation), 15L)) + if (study$k > 1L) 0.5 else 0
        )
      }
    )
  )
}

correlations_table <- function(correlations) {
  if (!is.null(correlations)) {
    dimnames(correlations) <- lapply(dimnames(correlations), display_text)
    cells <- labelled_frame(format_fixed(correlations), "Component")
    html_table(as.list(cells), "Correlations of the components.")
  }
}

# Names the variables whose loadings are at least half of the largest.
component_finding <- function(component, fit) {
  title <- axis_titles(fit, component)
  if (component > real_components(fit)) {
    return(paste(title, "has no variance."))
  }
  loadings <- fit$rotation[, component]
  side <- function(sign) {
    strong <- sum(sign * loadings >= max(abs(loadings)) / 2)
    names <- variable_labels(fit, largest(sign * loadings, if (strong > 5L) 4L else strong))
    if (strong > 0L) join_words(c(names, if (strong > 5L) paste(format_count(strong - 4L), "more")))
  }
  sides <- c(
    paste("rises with", side(1), recycle0 = TRUE),
    paste("falls with", side(-1), recycle0 = TRUE)
  )
  paste0(title, " ", paste(sides, collapse = "; it "), ".")
}

scores_section <- function(study) {
  fit <- shown_fit(study)
  fit_scores(fit)
  colour <- study$colour
  grouped <- is.factor(colour$values)
  plane <- ncol(fit$rotation) >= 2L
  ellipse <- plane && grouped && nlevels(colour$values) <= length(group_palette)
  scores <- pca_plot_scores(fit, colour = colour, ellipse = ellipse)
  links <- association_findings(fit, colour, study$k)
  described <- sum(!is.na(links$table$r_squared[links$table$component == 1L]))
  list(
    findings = links$findings,
    body = list(
      html_paragraph("Rows that lie close together are alike on these components."),
      html_figure(scores, "Score plot", 5.2),
      if (plane && !has_smooth_loadings(fit)) {
        list(
          html_paragraph(
            "In the biplot, a row lies far along an arrow if it is high on that variable."
          ),
          html_figure(pca_plot_biplot(fit, colour = colour), "Biplot", 5.8)
        )
      },
      if (described > 1L) {
        html_figure(
          autoplot.ferropca_association(links$table),
          "What the other columns have to do with the components",
          bars_height(1.5 * min(described, 25L))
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
  finding <- function(row) {
    association_finding(found[row, ], columns[[(row - 1L) %% length(columns) + 1L]], fit)
  }
  list(
    table = found,
    findings = vapply(best[largest(found$r_squared[best], 3L)], finding, "")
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
  worst <- found[largest(replace(excess, !found$outlier, NA), 15L), ]
  names <- display_text(worst$label)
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
      if (flagged > 0L) {
        columns <- list(names, format_column(worst$t2), if (has_q) format_column(worst$q))
        html_table(
          stats::setNames(columns, c("Row", "T\u00b2", "Q")),
          paste0(
            if (flagged > 15L) "The worst 15. ",
            "The limit of T\u00b2 is ",
            format_significant(limits$t2),
            if (has_q) paste(", and that of Q is", format_significant(limits$q)),
            "."
          )
        )
      }
    )
  )
}
