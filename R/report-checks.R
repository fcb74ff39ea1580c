# The report's first sections: whether the data suits a PCA, and how many components to keep.

no_data_reason <- "This needs the rows in memory. With a fit, give them as `data`."

report_refusal <- function(error) {
  if (inherits(error, "ferropca_categories")) {
    return("This is for numbers only, and the analysis includes categories.")
  }
  refusal_text(error)
}

suitability_section <- function(study) {
  check_no_categories(study$fit, "test the suitability of", "The tests assume numbers.", NULL)
  if (is.null(study$input)) {
    return(list(body = html_absent(no_data_reason)))
  }
  found <- suitability_of_input(study$input, study$options, "data", NULL)
  test <- found$sphericity
  p_value <- describe_p(test$p.value)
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

retention_section <- function(study) {
  fit <- study$fit
  k <- study$k
  ruled <- inherits(study$retention, "ferropca_retention")
  drawn_in <- ruled && identical(study$retention$k, k) && has_same_variances(study$retention, fit)
  known <- !is.na(fit$details$total_sd)
  scree <- pca_plot_scree(fit, kaiser = known, retain = if (drawn_in) study$retention else k)
  table <- scree$data
  directions <- nrow(fit$rotation) - length(fit$details$blueprint$categories)
  above_mean <- function(variance) exceeds(variance, fit$details$total_sd^2 / directions)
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
          Variance = format_column(table$variance, above_mean),
          Share = if (known) format_share(table$proportion),
          Cumulative = if (known) format_cumulative(table$cumulative)
        ),
        c("Variance of the leading components", if (!is.null(study$rotation)) "before rotation")
      ),
      if (ruled) {
        list(
          html_paragraph("The published rules often disagree, so look at the scree plot too."),
          rules_table(study$retention)
        )
      } else {
        reason <- if (is.null(study$retention)) no_data_reason else report_refusal(study$retention)
        html_tag("p", class = "absent", paste("No rule chose the number of components.", reason))
      }
    )
  )
}

# Never 80% or 100% for a share that falls short of it, since those decide how many are kept.
format_cumulative <- function(shares) {
  reached <- function(percent) findInterval(percent, 100 * c(enough_variance, 1) - 1e-11)
  text <- vapply(100 * shares, format_fixed, "", 1L, reached)
  ifelse(shares < 0.001, format_share(shares), paste0(text, "%"))
}

retention_findings <- function(study, ruled) {
  k <- study$k
  share <- pca_variance(study$fit)$cumulative[k]
  described <- paste0(
    "This report describes ",
    count_of(k, "component"),
    if (!is.na(share)) paste0(", with ", format_cumulative(share), " of the variance"),
    ".",
    study$reason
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
