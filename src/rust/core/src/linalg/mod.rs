//! Matrix types, products and decompositions. No other module names faer.

mod decompose;
mod eigen;
mod instructions;
mod kernels;
pub mod lines;
mod orthonormal;
mod panels;
mod product;
mod qr;
mod storage;
pub mod strips;
pub mod thin;
mod threads;
mod triangular;
pub mod two_bit;
mod upcoming;
pub mod vector;

pub use decompose::{cholesky, right_singular, root_factor, Spectrum};
pub use eigen::{symmetric_eigen, tridiagonal_form, Tridiagonal};
pub use faer::reborrow::{Reborrow, ReborrowMut};
pub use instructions::{arch, instruction_set};
pub use orthonormal::{fill_random, is_orthonormal, orthonormalise};
pub use product::{add_cross_product, longest_block, mirror_lower, multiply, product, Update};
pub use qr::triangular_factor;
pub use storage::{
    clear, column, column_mut, map_columns, prefer_huge_pages, split_rows, to_matrix, view,
    view_mut, zeros, zeros_on, Buffer, Matrix, View, ViewMut, Whole,
};
use threads::parallelism;
pub use threads::prepare_threads;
pub(crate) use threads::thread_buffer_bytes;
pub use upcoming::announce;
