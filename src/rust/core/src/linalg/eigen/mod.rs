//! The symmetric eigenproblem: reduce to tridiagonal form, divide and conquer, transform back.
//!
//! This is most of the time of a fit of square data. `bench/run eigensolver` times it beside faer's.

mod cauchy;
mod divide;
mod iterate;
mod secular;
mod tridiagonal;

pub use tridiagonal::Tridiagonal;

use super::vector::{largest_by, unit_for, update};
use super::{
    column, map_columns, zeros_on, Buffer, Reborrow, ReborrowMut, Spectrum, View, ViewMut, Whole,
};
use crate::{Context, Error, Result};

/// A tridiagonal matrix with the eigenvalues of a column-major symmetric one, times its `unit`.
pub fn tridiagonal_form(context: Context, matrix: View) -> Result<Tridiagonal> {
    Ok(reduce(context, matrix, &mut Buffer::default())?.0)
}

/// The tridiagonal form, and the reflections that lead to it, held in `storage`.
fn reduce<'a>(
    context: Context,
    matrix: View,
    storage: &'a mut Buffer,
) -> Result<(Tridiagonal, ViewMut<'a>)> {
    let order = matrix.nrows();
    let unit = unit_for(
        (0..order).map(|j| largest_by(&column(matrix, j)[j..], f64::abs)).fold(0.0, f64::max),
    );
    let padded = order.next_multiple_of(tridiagonal::BLOCK);
    let mut reflectors = storage.shaped_on(context, padded, padded);
    map_columns(context, reflectors.rb_mut().subcols_mut(0, order), |j, target| {
        update(&mut target[j..order], &column(matrix, j)[j..], move |_, value| value * unit);
        (j - j % tridiagonal::BLOCK..j).for_each(|i| target[i] = matrix[(j, i)] * unit);
    })?;
    let form = Tridiagonal { unit, ..tridiagonal::reduce(context, reflectors.rb_mut(), order)? };
    if !form.diagonal.iter().chain(&form.below).all(|value| value.is_finite()) {
        return Err(Error::DecompositionFailed);
    }
    Ok((form, reflectors))
}

/// The eigenvalues and eigenvectors of a column-major symmetric matrix.
pub fn symmetric_eigen(context: Context, matrix: View) -> Result<Spectrum> {
    let order = matrix.nrows();
    let context = if order < 96 { context.sequential() } else { context };
    let (mut first, mut second) = (Buffer::default(), Buffer::default());
    let (mut form, reflectors) = reduce(context, matrix, &mut first)?;
    let (mut unsorted, mut vectors) =
        (second.shaped_on(context, order, order), zeros_on(context, order, order));
    divide::solve(
        context,
        &mut form.diagonal,
        &form.below,
        unsorted.rb_mut(),
        vectors.whole_mut(),
    )?;
    tridiagonal::transform_back(
        context,
        reflectors,
        &form.weights,
        unsorted.rb_mut(),
        vectors.whole_mut(),
    )?;
    let mut ranks: Vec<usize> = (0..order).collect();
    ranks.sort_by(|&a, &b| form.diagonal[b].total_cmp(&form.diagonal[a]));
    map_columns(context, vectors.whole_mut(), |j, target| {
        target.copy_from_slice(column(unsorted.rb(), ranks[j]));
    })?;
    Ok(Spectrum {
        values: ranks.iter().map(|&rank| form.diagonal[rank] / form.unit).collect(),
        vectors,
    })
}
