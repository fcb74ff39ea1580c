//! The eigenpairs of a diagonal matrix plus one of rank one, `D + strength * z z'`.

use pulp::{Simd, WithSimd};

use crate::linalg::vector::{sum_by, update};
use crate::{Context, Result};

/// Steps of interpolation after which a root is found by bisection instead.
const PATIENCE: usize = 30;
const MOST_STEPS: usize = 400;

/// An eigenvalue as the nearer pole plus an offset, which keeps its distance to every pole accurate.
#[derive(Clone, Copy)]
pub struct Root {
    pub origin: f64,
    pub offset: f64,
}

pub struct Secular {
    pub poles: Vec<f64>,
    /// The eigenvector of a root is `weights / (poles - root)`, up to its length.
    pub weights: Vec<f64>,
    pub roots: Vec<Root>,
}

impl Secular {
    /// From the increasing entries of `D`, each with its entry of `z`, which must not be zero.
    pub fn solve(
        context: Context,
        entries: impl Iterator<Item = (f64, f64)>,
        strength: f64,
    ) -> Result<Self> {
        let (poles, weights): (Vec<f64>, Vec<f64>) = entries.unzip();
        let squares: Vec<f64> = weights.iter().map(|weight| strength * weight * weight).collect();
        let roots = context.map(context.split(poles.len(), 32, 256), |context, range| {
            let find = |index| {
                crate::linalg::arch().dispatch(RootFinder {
                    poles: &poles,
                    squares: &squares,
                    index,
                })
            };
            context.checkpoint().map(|()| range.map(find).collect::<Vec<Root>>())
        })?;
        let given = Self { poles, weights, roots: roots.concat() };
        Ok(Self { weights: given.consistent_weights(context)?, ..given })
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + '_ {
        self.roots.iter().map(|root| root.origin + root.offset)
    }

    /// The `z` of which the computed roots are the exact eigenvalues. Vectors made from it are
    /// orthogonal however close those are (Gu and Eisenstat, 1994).
    fn consistent_weights(&self, context: Context) -> Result<Vec<f64>> {
        let parts = context.map(context.split(self.poles.len(), 128, 512), |context, range| {
            let (poles, mut squares) = (&self.poles[range.clone()], vec![1.0; range.len()]);
            for (i, (&Root { origin, offset }, &own)) in
                self.roots.iter().zip(&self.poles).enumerate()
            {
                let before = range.contains(&i).then(|| squares[i - range.start]);
                update(&mut squares, poles, move |square, pole| {
                    square * (((origin - pole) + offset) / (own - pole))
                });
                if let Some(before) = before {
                    squares[i - range.start] = before * ((origin - own) + offset);
                }
            }
            update(&mut squares, &self.weights[range], |square, weight| {
                square.abs().sqrt().copysign(weight)
            });
            context.checkpoint().map(|()| squares)
        })?;
        Ok(parts.concat())
    }

    pub fn inverse_length(&self, index: usize) -> f64 {
        let Root { origin, offset } = self.roots[index];
        let square = move |weight: f64, pole: f64| (weight / ((pole - origin) - offset)).powi(2);
        1.0 / sum_by(&self.weights, &self.poles, square).sqrt()
    }
}

/// Finds the zero of `1 + sum(squares / (poles - x))` that follows pole `index`.
struct RootFinder<'a> {
    poles: &'a [f64],
    squares: &'a [f64],
    index: usize,
}

impl WithSimd for RootFinder<'_> {
    type Output = Root;

    /// Each step fits the two poles beside the root to the sums on their sides (Li, 1993).
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Root {
        let Self { poles, squares, index } = self;
        let next = poles.get(index + 1).copied();
        let width =
            next.map_or_else(|| 2.0 * squares.iter().sum::<f64>(), |next| next - poles[index]);
        let mut root = Root { origin: poles[index], offset: width / 2.0 };
        let (mut low, mut high) = (0.0, width);
        for step in 0..MOST_STEPS {
            let (left, left_slope) = partial_sums(simd, &poles[..=index], &squares[..=index], root);
            let (right, right_slope) =
                partial_sums(simd, &poles[index + 1..], &squares[index + 1..], root);
            let value = 1.0 + left + right;
            if let (0, true, Some(next)) = (step, value < 0.0, next) {
                (root, high) = (Root { origin: next, offset: -root.offset }, 0.0);
            }
            if value.abs() <= 2.0 * f64::EPSILON * (1.0 - left + right) {
                break;
            }
            *(if value < 0.0 { &mut low } else { &mut high }) = root.offset;
            let (before, after) =
                (poles[index] - root.origin, next.map_or(0.0, |next| next - root.origin));
            let (to_before, to_after) = (before - root.offset, after - root.offset);
            let constant = value - to_before * left_slope - to_after * right_slope;
            let (first, second) =
                (to_before * to_before * left_slope, to_after * to_after * right_slope);
            let guess = match next {
                None => first / constant,
                Some(_) => {
                    let (a, b) = (
                        constant * (before + after) + first + second,
                        first * after + second * before,
                    );
                    let radical = (a * a - 4.0 * b * constant).abs().sqrt();
                    if a <= 0.0 {
                        (a - radical) / (2.0 * constant)
                    } else {
                        2.0 * b / (a + radical)
                    }
                }
            };
            if (guess - root.offset).abs() <= 2.0 * f64::EPSILON * root.offset.abs() {
                break;
            }
            let offset = if step < PATIENCE && low < guess && guess < high {
                guess
            } else {
                (low + high) / 2.0
            };
            if offset <= low || offset >= high {
                break;
            }
            root.offset = offset;
        }
        root
    }
}

/// The sum of `squares / (poles - at)`, and its derivative.
#[inline(always)]
fn partial_sums<S: Simd>(simd: S, poles: &[f64], squares: &[f64], at: Root) -> (f64, f64) {
    let ((poles, last_poles), (squares, last_squares)) =
        (S::as_simd_f64s(poles), S::as_simd_f64s(squares));
    let (origin, offset, one) =
        (simd.splat_f64s(at.origin), simd.splat_f64s(at.offset), simd.splat_f64s(1.0));
    let (mut sum, mut slope) = (simd.splat_f64s(0.0), simd.splat_f64s(0.0));
    for (&pole, &square) in poles.iter().zip(squares) {
        let inverse = simd.div_f64s(one, simd.sub_f64s(simd.sub_f64s(pole, origin), offset));
        let term = simd.mul_f64s(square, inverse);
        sum = simd.add_f64s(sum, term);
        slope = simd.mul_add_e_f64s(term, inverse, slope);
    }
    let (mut sum, mut slope) = (simd.reduce_sum_f64s(sum), simd.reduce_sum_f64s(slope));
    for (pole, square) in last_poles.iter().zip(last_squares) {
        let inverse = 1.0 / ((pole - at.origin) - at.offset);
        sum += square * inverse;
        slope += square * inverse * inverse;
    }
    (sum, slope)
}
