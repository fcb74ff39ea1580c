//! Entry points for `ferropca_core`: missing.

use extendr_api::prelude::*;

extendr_module! {
    mod missing;
}
