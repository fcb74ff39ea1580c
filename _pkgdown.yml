destination: site

template:
  bootstrap: 5

articles:
  - title: Learn
    navbar: ~
    contents:
      - usarrests
      - coming-from
      - diagnostics
      - questionnaire
      - svd
      - chemometrics
      - large-data
      - genomics

reference:
  - title: Twins of the stats functions
    desc: The arguments and results of `prcomp()` and `princomp()`.
    contents:
      - fast_prcomp
      - fast_princomp

  - title: Fit
    desc: From a matrix, a data frame, a covariance matrix, or data too large for memory.
    contents:
      - pca_fit
      - pca_input
      - pca_bed
      - pca_cov
      - pca_streams
      - pca_moments
      - print.ferropca
      - ferropca-package

  - title: Choose the number of components
    contents:
      - pca_suitability
      - pca_retain
      - pca_variance

  - title: Interpret
    contents:
      - pca_variables
      - pca_individuals
      - pca_groups
      - pca_associate
      - pca_rotate
      - pca_table
      - pca_bootstrap
      - pca_align
      - ferropca-verbs

  - title: Score, rebuild and check rows
    contents:
      - predict.ferropca
      - pca_reconstruct
      - pca_impute
      - pca_outliers
      - pca_explain

  - title: Models
    contents:
      - pca_line
      - pca_regress
      - pca_cluster
      - pca_classify
      - pca_validate

  - title: Plots and reports
    contents:
      - starts_with("pca_plot_")
      - starts_with("autoplot")
      - starts_with("plot.")
      - theme_ferropca
      - pca_report

  - title: Other packages
    desc: broom, recipes, factoextra and knitr.
    contents:
      - has_concept("bridges to other packages")

  - title: Data
    contents:
      - tree_growth
