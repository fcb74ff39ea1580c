//! Fits that resist outliers.
