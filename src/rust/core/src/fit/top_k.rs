//! Follows the route to the leading components, and changes it when the spectrum proves it wrong.

use std::sync::OnceLock;

use super::krylov::{self, Found, PassLimits};
use super::route::{Shape, Solver};
use super::{exact, forecast, Keep, Request, Solution, WideRows};
use crate::data::{subtract_scores, Oriented};
use crate::linalg::{product, symmetric_eigen, Matrix, Spectrum, View, Whole};
use crate::{memory, Context, Result};

/// Components to find first when only a share of the variance is given.
pub const FIRST_GUESS: usize = 8;

/// Finds enough components for the request. `total` is the root of the data's sum of squares.
pub fn solve(
    context: Context,
    data: Oriented,
    shape: &Shape,
    request: &Request,
    mut count: usize,
    total: f64,
) -> Result<Solution> {
    let mut search = LeadingSearch {
        context,
        data,
        shape,
        most_passes: request.most_passes,
        cross_product: None,
    };
    loop {
        let solution = search.leading(count)?;
        let Keep::Share(share) = request.keep else {
            return Ok(solution);
        };
        if solution.solver == Solver::Exact || request.keep.count(&solution.values, total).is_some()
        {
            return Ok(solution);
        }
        // No later component is larger than the last one found, so this many more are needed at least.
        let lacking =
            share * total * total - solution.values.iter().map(|value| value * value).sum::<f64>();
        let at_least = count as f64 + 1.25 * lacking / solution.values[count - 1].powi(2);
        count = (at_least.ceil() as usize).max(2 * count).min(shape.components);
        memory::reserve(context, shape.doubles_needed(count))?;
    }
}

struct LeadingSearch<'a> {
    context: Context<'a>,
    data: Oriented<'a>,
    shape: &'a Shape,
    most_passes: usize,
    /// With the norm of what centring subtracted from it.
    cross_product: Option<(Matrix, f64)>,
}

impl LeadingSearch<'_> {
    fn leading(&mut self, k: usize) -> Result<Solution> {
        let Self { context, data, shape, most_passes, .. } = *self;
        let mut route = shape.route(k);
        let solution = |mut found: Spectrum, solver: Solver| {
            exact::take_roots(&mut found);
            Solution {
                values: found.values,
                basis: found.vectors,
                unmeasured: 0..0,
                solver,
                rows: None,
            }
        };
        if route == Solver::Krylov {
            let diagonal = OnceLock::new();
            if let Some(Found { spectrum, images }) = self.iterate_on_data(k, &diagonal)? {
                let solution = solution(spectrum, Solver::Krylov);
                let known = images.zip(diagonal.into_inner());
                let rows =
                    known.and_then(|(images, squares)| wide_rows(images, squares, &solution));
                return Ok(Solution { rows, ..solution });
            }
            route = shape.route_from_cross_product(k);
            memory::reserve(context, shape.working_doubles(route, k))?;
        }
        let (cross_product, subtracted) = match &self.cross_product {
            Some(formed) => formed,
            None => self.cross_product.insert(data.quick_cross_product(context)?),
        };
        // Smaller values than these were lost when the cross-product was rounded.
        let in_range = |found: &Spectrum| {
            found.values[k - 1] >= krylov::RANGE * (found.values[0] + subtracted)
        };
        let with_rows = |solution: Solution| {
            if !data.is_wide() {
                return solution;
            }
            let basis = solution.basis.whole().subcols(0, solution.values.len());
            let images = product(context, cross_product.whole().transpose(), basis);
            let squares = cross_product.diagonal().iter().copied().collect();
            Solution { rows: wide_rows(images, squares, &solution), ..solution }
        };
        if route != Solver::Exact {
            let limits =
                PassLimits { most_passes, budget: shape.passes_before_exact(k), expected: 0.0 };
            let apply =
                |block: View| Ok(product(context, cross_product.whole().transpose(), block));
            let found = krylov::leading(context, &apply, data.short(), k, limits)?;
            if let Some(found) = found.map(|found| found.spectrum).filter(in_range) {
                return Ok(with_rows(solution(found, Solver::CrossProduct)));
            }
            memory::reserve(context, shape.working_doubles(Solver::Exact, k))?;
        }
        context.begin("Decomposing", 0);
        let mut found = symmetric_eigen(context, cross_product.whole())?;
        let accurate = exact::are_accurate(&found.values, shape.rank, *subtracted);
        if shape.may_stop_at(k) && in_range(&found) && !accurate {
            found.values.truncate(k);
            return Ok(with_rows(solution(found, Solver::CrossProduct)));
        }
        if *subtracted > 0.0 && !accurate {
            // Refining relies on the least rounding error.
            self.cross_product = None;
            found = symmetric_eigen(context, data.cross_product(context)?.whole())?;
        }
        exact::solve(context, data, found, shape.rank)
    }

    /// `None` if the cross-product is the cheaper way.
    fn iterate_on_data(&self, k: usize, diagonal: &OnceLock<Vec<f64>>) -> Result<Option<Found>> {
        let Self { context, data, shape, most_passes, .. } = *self;
        if self.cross_product.is_some() {
            return Ok(None);
        }
        let budget = shape.passes_before_cross_product(k);
        let mut limits = PassLimits { most_passes, budget, expected: 0.0 };
        if let Some((budget, size)) = budget.zip(shape.forecast_size(k)) {
            limits.expected = forecast::passes(context, data, k, size)?;
            if limits.expected > budget {
                return Ok(None);
            }
        }
        let apply = data.normal_product_and_diagonal(context.quiet(), Some(diagonal))?;
        krylov::leading(context, &apply, data.short(), k, limits)
    }
}

/// The scores of wide data are `Z (Z'u / s)`, which follow from the `images` `ZZ'u` and the rows'
/// sums of `squares`. `None` if the residuals would be inaccurate.
fn wide_rows(images: Matrix, squares: Vec<f64>, solution: &Solution) -> Option<WideRows> {
    let divide = |matrix: &mut Matrix| {
        matrix
            .column_iter_mut()
            .zip(&solution.values)
            .for_each(|(mut column, &value)| column /= value);
    };
    let (mut directions, mut leftover) = (images, squares);
    divide(&mut directions);
    let cancelled = subtract_scores(&mut leftover, directions.whole());
    divide(&mut directions);
    (solution.values[0] > 0.0 && !cancelled).then_some(WideRows { directions, leftover })
}
