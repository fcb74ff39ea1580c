//! Fits and scores of data with gaps.
