//! Entry points for `ferropca_core`: models.

use extendr_api::prelude::*;

extendr_module! {
    mod models;
}
