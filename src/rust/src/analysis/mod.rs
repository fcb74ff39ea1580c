//! Entry points for `ferropca_core`: analysis.

use extendr_api::prelude::*;

extendr_module! {
    mod analysis;
}
