//! Models on data or components: clustering, discriminants and regression.
