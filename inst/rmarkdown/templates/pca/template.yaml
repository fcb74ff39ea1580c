name: Principal Component Analysis
description: >
  An analysis with ferropca to edit: suitability, the number of components, loadings, scores and
  outliers.
create_dir: false
