//! Entry points for `ferropca_core`: analysis.

use extendr_api::prelude::*;

mod labels;
mod reading;
mod retention;

extendr_module! {
    mod analysis;
    use labels;
    use reading;
    use retention;
}
