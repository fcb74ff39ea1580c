//! Entry points for `ferropca_core`: robust.

use extendr_api::prelude::*;

extendr_module! {
    mod robust;
}
