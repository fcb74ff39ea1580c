//! What a fit means: how many components to keep, and how far rows lie from them.
