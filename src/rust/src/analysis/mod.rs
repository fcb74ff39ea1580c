//! Entry points for `ferropca_core`: analysis.

use extendr_api::prelude::*;

mod reading;

extendr_module! {
    mod analysis;
    use reading;
}
