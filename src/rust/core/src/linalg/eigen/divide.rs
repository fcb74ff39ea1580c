//! Divide and conquer for a symmetric tridiagonal matrix (Cuppen, 1981).

use super::cauchy::{multiply_by_vectors, Rows};
use super::iterate;
use super::secular::Secular;
use crate::linalg::{column, map_columns, Reborrow, ReborrowMut, ViewMut};
use crate::{Context, Result};

/// The order up to which QR iteration is quicker than dividing again.
const LEAF: usize = 16;

/// Replaces `diagonal` by the eigenvalues, in no order, and writes their vectors to the zeroed `vectors`.
pub fn solve(
    context: Context,
    diagonal: &mut [f64],
    below: &[f64],
    mut vectors: ViewMut,
    mut scratch: ViewMut,
) -> Result<()> {
    let order = diagonal.len();
    if order <= LEAF {
        return iterate::solve(diagonal, below, vectors);
    }
    let half = (order / 2).next_multiple_of(8);
    let link = below[half - 1];
    let (upper, lower) = diagonal.split_at_mut(half);
    upper[half - 1] -= link.abs();
    lower[0] -= link.abs();
    let (upper_vectors, _, _, lower_vectors) = vectors.rb_mut().split_at_mut(half, half);
    let (upper_scratch, _, _, lower_scratch) = scratch.rb_mut().split_at_mut(half, half);
    let (upper, lower) = context.join(
        |context| solve(context, upper, &below[..half - 1], upper_vectors, upper_scratch),
        |context| solve(context, lower, &below[half..], lower_vectors, lower_scratch),
    );
    upper.and(lower)?;
    context.checkpoint()?;
    merge(context, diagonal, link, half, vectors, scratch)
}

/// Which rows of a vector can be other than zero. Products skip the rest.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    Upper,
    Both,
    Lower,
}

/// An eigenpair of one half, and how strongly the link between the halves acts on it.
#[derive(Clone, Copy)]
struct Pair {
    value: f64,
    weight: f64,
    column: usize,
    support: Support,
}

/// From the eigenpairs of two halves to those of the whole, which adds a matrix of rank one.
fn merge(
    context: Context,
    values: &mut [f64],
    link: f64,
    half: usize,
    mut vectors: ViewMut,
    mut packed: ViewMut,
) -> Result<()> {
    let order = values.len();
    let pair = |column: usize| {
        let (weight, support) = if column < half {
            (vectors[(half - 1, column)], Support::Upper)
        } else {
            (link.signum() * vectors[(half, column)], Support::Lower)
        };
        Pair {
            value: values[column],
            weight: weight * std::f64::consts::FRAC_1_SQRT_2,
            column,
            support,
        }
    };
    let mut pairs: Vec<Pair> = (0..order).map(pair).collect();
    pairs.sort_by(|a, b| a.value.total_cmp(&b.value));
    let (coupled, finished) = deflate(pairs, 2.0 * link.abs(), vectors.rb_mut());
    let count = coupled.len();
    let secular = Secular::solve(
        context,
        coupled.iter().map(|pair| (pair.value, pair.weight)),
        2.0 * link.abs(),
    )?;
    let halves =
        [(0..half, Support::Lower), (half..order, Support::Upper)].map(|(rows, absent)| {
            (rows, (0..count).filter(|&i| coupled[i].support != absent).collect::<Vec<usize>>())
        });
    map_columns(context, packed.rb_mut(), |j, target| {
        for (rows, members) in &halves {
            let member = members.get(j).map(|&i| &coupled[i]);
            if let Some(pair) = member.or_else(|| finished.get(j.checked_sub(count)?)) {
                target[rows.clone()]
                    .copy_from_slice(&column(vectors.rb(), pair.column)[rows.clone()]);
            }
        }
    })?;
    map_columns(context, vectors.rb_mut().subcols_mut(count, order - count), |j, target| {
        target.copy_from_slice(column(packed.rb(), count + j));
    })?;
    values[count..].iter_mut().zip(&finished).for_each(|(value, pair)| *value = pair.value);
    values.iter_mut().zip(secular.values()).for_each(|(value, root)| *value = root);
    let halves = halves.map(|(rows, members)| Rows {
        first: rows.start,
        cells: packed.rb().submatrix(rows.start, 0, rows.len(), members.len()),
        poles: members.iter().map(|&i| secular.poles[i]).collect(),
        weights: members.iter().map(|&i| secular.weights[i]).collect(),
    });
    multiply_by_vectors(context, &secular, &halves, vectors.subcols_mut(0, count))
}

/// Sets aside the pairs that the link leaves alone, if need be after rotating two with nearly the
/// same value. Returns those still coupled, with distinct increasing values, and the others.
fn deflate(pairs: Vec<Pair>, strength: f64, mut vectors: ViewMut) -> (Vec<Pair>, Vec<Pair>) {
    let size = pairs.iter().fold(strength, |size, pair| size.max(pair.value.abs()));
    // The floor, far below the rounding error of the whole matrix, keeps squares from underflowing.
    let tolerance = 2.0 * f64::EPSILON * size.max(1e-30);
    let (mut coupled, mut finished) = (Vec::<Pair>::new(), Vec::new());
    for mut pair in pairs {
        if strength * pair.weight.abs() <= tolerance {
            finished.push(pair);
            continue;
        }
        if let Some(&last) = coupled.last() {
            let length = (last.weight.powi(2) + pair.weight.powi(2)).sqrt();
            let (cos, sin, gap) =
                (pair.weight / length, last.weight / length, pair.value - last.value);
            if (gap * cos * sin).abs() <= tolerance {
                iterate::rotate(vectors.rb_mut(), (last.column, pair.column), cos, -sin);
                coupled.pop();
                finished.push(Pair { value: last.value + gap * sin * sin, ..last });
                let support =
                    if last.support == pair.support { pair.support } else { Support::Both };
                pair = Pair {
                    value: (pair.value - gap * sin * sin).max(last.value),
                    weight: length,
                    support,
                    ..pair
                };
            }
        }
        coupled.push(pair);
    }
    (coupled, finished)
}
