//! Entry points for `ferropca_core`: analysis.

use extendr_api::prelude::*;

mod columns;
mod labels;
mod reading;
mod retention;

extendr_module! {
    mod analysis;
    use columns;
    use labels;
    use reading;
    use retention;
}
