//! Entry points for `ferropca_core`: stream.

use extendr_api::prelude::*;

extendr_module! {
    mod stream;
}
