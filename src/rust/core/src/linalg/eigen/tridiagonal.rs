//! Householder reduction to tridiagonal form, and its inverse on eigenvectors.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use crate::context::chunks;
use crate::linalg::triangular::divide_by_transpose;
use crate::linalg::vector::{dot, transform, update};
use crate::linalg::{
    add_cross_product, column, column_mut, multiply, split_rows, zeros, Buffer, Reborrow,
    ReborrowMut, Update, ViewMut, Whole,
};
use crate::{Context, Result};

/// The matrix is held as its lower triangle of square blocks, padded to a whole number of them.
pub const BLOCK: usize = 8;
/// Rows left below which a step is too short to share among threads.
const PARALLEL_ROWS: usize = 352;

#[derive(Default)]
pub struct Tridiagonal {
    /// The power of two that the matrix was multiplied by, to bring its largest entry near one.
    pub unit: f64,
    pub diagonal: Vec<f64>,
    pub below: Vec<f64>,
    /// Step `k` reflected by `I - weights[k] v v'`, and left `v` below the diagonal in column `k`.
    pub(super) weights: Vec<f64>,
}

/// Each step's rank-two update is put off until the next step's product, so that the matrix, which
/// is too large for cache, is visited once for both.
pub fn reduce(context: Context, mut matrix: ViewMut, order: usize) -> Result<Tridiagonal> {
    let padded = matrix.nrows();
    let mut form = Tridiagonal::default();
    let mut storage = Buffer::default();
    let (mut vectors, mut images) =
        storage.shaped(padded, 3 + context.threads()).split_at_col_mut(3);
    for k in 0..order {
        context.checkpoint()?;
        let mut columns =
            vectors.rb_mut().col_iter_mut().map(|vector| column_mut(vector.as_mat_mut(), 0));
        let [u, w, v] = std::array::from_fn(|_| columns.next().unwrap_or_default());
        let current = &mut column_mut(matrix.rb_mut(), k)[k..];
        let (u_k, w_k) = (std::mem::take(&mut u[k]), std::mem::take(&mut w[k]));
        form.diagonal.push(current[0] - 2.0 * u_k * w_k);
        if k + 1 == order {
            break;
        }
        let current = &mut current[1..];
        update(current, &u[k + 1..], move |value, u| value - u * w_k);
        update(current, &w[k + 1..], move |value, w| value - w * u_k);
        let (below, weight) = make_reflector(current);
        form.below.push(below);
        form.weights.push(weight);
        v[k] = 0.0;
        v[k + 1..].copy_from_slice(current);
        let top = k + 1 - (k + 1) % BLOCK;
        let rest = matrix.rb_mut().submatrix_mut(top, top, padded - top, padded - top);
        let image = update_and_multiply(
            context,
            rest,
            [&u[top..], &w[top..], &v[top..]],
            k % 2 == 1,
            images.rb_mut().subrows_mut(top, padded - top),
        )?;
        let (image, v) = (&image[k + 1 - top..], &v[k + 1..]);
        let along = weight * weight * dot(image, v) / 2.0;
        update(&mut w[k + 1..], image, move |_, image| weight * image);
        update(&mut w[k + 1..], v, move |w, v| w - along * v);
        u[k + 1..].copy_from_slice(v);
    }
    Ok(form)
}

/// Replaces `x` by the vector of the reflection that maps it onto its first axis. Returns where on
/// that axis, and the reflection's weight.
fn make_reflector(x: &mut [f64]) -> (f64, f64) {
    let (head, rest) = (x[0], dot(&x[1..], &x[1..]));
    // The matrix has a norm near one, so this much is nothing, and squaring it again would underflow.
    if rest < 1e-100 {
        x.fill(0.0);
        return (head, 1.0);
    }
    let target = -(head * head + rest).sqrt().copysign(head);
    let factor = 1.0 / (head - target);
    transform(x, move |value| value * factor);
    x[0] = 1.0;
    (target, (target - head) / target)
}

/// Subtracts `u w' + w u'` from the matrix, and returns its product with `v`, held in `images`.
fn update_and_multiply<'a>(
    context: Context,
    matrix: ViewMut,
    vectors: [&[f64]; 3],
    backwards: bool,
    mut images: ViewMut<'a>,
) -> Result<&'a [f64]> {
    let order = matrix.nrows();
    let count = (order / (PARALLEL_ROWS / 2)).clamp(1, context.threads());
    // Ranges of columns that hold equal parts of the triangle.
    let edge = |part: usize| {
        let share = 1.0 - (1.0 - part as f64 / count as f64).sqrt();
        (share * (order / BLOCK) as f64).round() as usize * BLOCK
    };
    let ranges: Vec<Range<usize>> = (0..count).map(|part| edge(part)..edge(part + 1)).collect();
    let parts =
        split_rows(matrix.transpose_mut(), &ranges).into_iter().zip(images.rb_mut().col_iter_mut());
    context.map(parts.zip(&ranges), |context, ((part, image), range)| {
        let image = column_mut(image.as_mat_mut(), 0);
        crate::linalg::arch().dispatch(Sweep {
            part: part.transpose_mut(),
            first: range.start,
            vectors,
            backwards,
            image,
        });
        context.checkpoint()
    })?;
    let (total, others) = images.split_at_col_mut(1);
    let total = column_mut(total, 0);
    (0..count - 1)
        .for_each(|part| update(total, column(others.rb(), part), |total, part| total + part));
    Ok(total)
}

/// One thread's columns of [`update_and_multiply`].
struct Sweep<'a> {
    part: ViewMut<'a>,
    first: usize,
    vectors: [&'a [f64]; 3],
    /// Sweeps take turns in direction, so that each starts on what the last left in cache.
    backwards: bool,
    image: &'a mut [f64],
}

/// Columns that a sweep takes at a time.
const WIDTH: usize = 4;

impl WithSimd for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut part, first, vectors, backwards, image } = self;
        image.fill(0.0);
        for group in (0..part.ncols()).step_by(WIDTH) {
            let group = if backwards { part.ncols() - WIDTH - group } else { group };
            let j = first + group;
            let top = j - j % BLOCK;
            let [u, w, v] = vectors.map(|vector| S::as_simd_f64s(&vector[top..]).0);
            let length = u.len();
            let (w, v) = (&w[..length], &v[..length]);
            let mut tile = part.rb_mut().submatrix_mut(top, group, length * S::F64_LANES, WIDTH);
            assert_eq!(tile.row_stride(), 1);
            let (step, corner) = (tile.col_stride(), tile.rb_mut().as_ptr_mut());
            let mut across = [[simd.splat_f64s(0.0); 3]; WIDTH];
            for (c, across) in across.iter_mut().enumerate() {
                let [u, w, v] = vectors.map(|vector| vector[j + c]);
                *across = [simd.splat_f64s(-u), simd.splat_f64s(-w), simd.splat_f64s(v)];
            }
            let mut sums = [simd.splat_f64s(0.0); WIDTH];
            let before: [f64; BLOCK] = std::array::from_fn(|i| image[top + i]);
            let rows = &mut S::as_mut_simd_f64s(&mut image[top..]).0[..length];
            for i in 0..length {
                let (mut row, u, w, v) = (rows[i], u[i], w[i], v[i]);
                for c in 0..WIDTH {
                    let [minus_u, minus_w, v_c] = across[c];
                    // SAFETY: the tile has `WIDTH` contiguous columns of `length` vectors.
                    let value = unsafe {
                        let cell = corner.offset(c as isize * step).cast::<S::f64s>().add(i);
                        let value = simd.mul_add_e_f64s(w, minus_u, cell.read_unaligned());
                        let value = simd.mul_add_e_f64s(u, minus_w, value);
                        cell.write_unaligned(value);
                        value
                    };
                    sums[c] = simd.mul_add_e_f64s(value, v, sums[c]);
                    row = simd.mul_add_e_f64s(value, v_c, row);
                }
                rows[i] = row;
            }
            // A diagonal block is stored whole, so its mirror image must not count again.
            image[top..top + BLOCK].copy_from_slice(&before);
            for (c, sum) in sums.into_iter().enumerate() {
                image[j + c] += simd.reduce_sum_f64s(sum);
            }
        }
    }
}

/// Applies the reflections that [`reduce`] left in `reflectors`, many at a time (Puglisi, 1992).
/// `scratch` has the shape of `vectors`.
pub fn transform_back(
    context: Context,
    mut reflectors: ViewMut,
    weights: &[f64],
    vectors: ViewMut,
    mut scratch: ViewMut,
) -> Result<()> {
    let order = vectors.nrows();
    let widest = (order / 200 * 24).clamp(24, 72);
    let groups: Vec<_> = chunks(0..weights.len(), widest).collect();
    let [blocks, solved] = [reflectors.rb_mut(), scratch.rb_mut()]
        .map(|matrix| split_rows(matrix.transpose_mut(), &groups));
    let factors = context.map(
        blocks.into_iter().zip(solved).zip(&groups),
        |context, ((block, solved), group)| {
            let (top, width) = (group.start, group.len());
            let [mut block, mut solved] =
                [block, solved].map(|part| part.transpose_mut().subrows_mut(top, order - top));
            (0..width).for_each(|j| column_mut(block.rb_mut(), j)[..=j].fill(0.0));
            let mut factor = zeros(width, width);
            add_cross_product(context, factor.whole_mut(), block.rb());
            factor.set_partial_diagonal(weights[group.clone()].iter().map(|weight| 1.0 / weight));
            solved.copy_from(block.rb());
            divide_by_transpose(context, solved.rb_mut(), factor.whole()).map(|()| (block, solved))
        },
    )?;
    // Each thread takes its own vectors through all the reflections, and waits for no other.
    let shares = context.split(order, 24, 512);
    context.map(split_rows(vectors.transpose_mut(), &shares), |context, share| {
        let (mut share, mut storage) = (share.transpose_mut(), Buffer::default());
        let mut coordinates = storage.shaped(widest, share.ncols());
        for (block, solved) in factors.iter().rev() {
            context.checkpoint()?;
            let rows = share.rb_mut().subrows_mut(order - block.nrows(), block.nrows());
            let mut coordinates = coordinates.rb_mut().subrows_mut(0, block.ncols());
            multiply(
                context,
                coordinates.rb_mut(),
                Update::Replace,
                block.rb().transpose(),
                rows.rb(),
            );
            multiply(context, rows, Update::Subtract, solved.rb(), coordinates.rb());
        }
        Ok(())
    })?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{fill_random, Matrix};

    #[test]
    fn a_sweep_is_right_with_eight_lanes() {
        let (mut random, mut storage) = (zeros(40, 43), Buffer::default());
        fill_random(random.whole_mut(), 1);
        let before = random.columns(3, 40) + random.columns(3, 40).transpose();
        let [u, w, v] = [0, 1, 2].map(|j| random.column(j));
        let after: Matrix = &before - u * w.transpose() - w * u.transpose();
        let (mut part, mut rest) = storage.shaped(40, 44).split_at_col_mut(40);
        part.copy_from(before.whole());
        rest.copy_from(random.whole().subcols(0, 4));
        let (vectors, image) = rest.split_at_col_mut(3);
        let (vectors, image) = ([0, 1, 2].map(|j| column(vectors.rb(), j)), column_mut(image, 0));
        Sweep { part: part.rb_mut(), first: 0, vectors, backwards: true, image }
            .with_simd(pulp::Scalar512b);
        assert!((&after * v).iter().zip(image).all(|(a, b)| (a - *b).abs() < 1e-13));
        assert!((0..40).all(|j| (j..40).all(|i| (part[(i, j)] - after[(i, j)]).abs() < 1e-15)));
    }
}
