//! Mergeable summaries of rows that are seen only once.
