//! Entry points for `ferropca_core`: analysis.

use extendr_api::prelude::*;

mod reading;
mod retention;

extendr_module! {
    mod analysis;
    use reading;
    use retention;
}
