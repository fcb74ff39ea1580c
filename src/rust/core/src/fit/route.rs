//! The one rule that picks a solver. Costs are in the time of one operation of a large product.
//! `examples/route.rs` measures them.

use super::{forecast, krylov, Keep, Request};
use crate::data::{Centering, Costs, Sample};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Solver {
    /// Every component, from the cross-product, refined on the data where needed.
    Exact,
    /// The leading eigenvectors of the cross-product.
    CrossProduct,
    /// Restarted block Krylov iteration on the data.
    Krylov,
}

pub struct Shape {
    long: f64,
    short: f64,
    costs: Costs,
    output_rows: f64,
    forced: Option<Solver>,
    /// The number of components that the data has.
    pub components: usize,
    /// The number of them that can have any variance.
    pub rank: usize,
}

impl Shape {
    pub fn of(sample: Sample, request: &Request) -> Self {
        let (rows, columns) = (sample.table.rows(), sample.table.columns());
        let centred = request.preprocessing.centering == Centering::Mean;
        Self {
            long: rows.max(columns) as f64,
            short: rows.min(columns) as f64,
            costs: sample.passes().costs(sample),
            output_rows: (columns + if request.scores { rows } else { 0 }) as f64,
            forced: if matches!(request.keep, Keep::Above { .. }) {
                Some(Solver::Exact)
            } else {
                request.solver
            },
            components: sample.counted_rows().min(columns),
            rank: (sample.counted_rows() - usize::from(centred)).min(columns),
        }
    }

    /// The solver to try first for `k` components.
    pub fn route(&self, k: usize) -> Solver {
        if self.short < 64.0 || self.short < 6.0 * k as f64 {
            return Solver::Exact;
        }
        if let Some(solver) = self.forced {
            return solver;
        }
        // Without a forecast, the iteration is only tried where it is likely to win.
        let needed = self.forecast_size(k).map_or(usual_passes(k), |_| fewest_passes(k));
        if self.passes_before_cross_product(k).is_none_or(|passes| passes > needed) {
            Solver::Krylov
        } else {
            self.route_from_cross_product(k)
        }
    }

    /// The solver to use once the iteration on the data is ruled out.
    pub fn route_from_cross_product(&self, k: usize) -> Solver {
        if self.passes_before_exact(k).is_none_or(|passes| passes > noise_passes(k)) {
            Solver::CrossProduct
        } else {
            Solver::Exact
        }
    }

    /// The rows of a sample that can tell how long the iteration would take, if one costs little.
    /// A larger one shows weaker components, such as populations among genotypes.
    pub fn forecast_size(&self, k: usize) -> Option<usize> {
        let is_cheap = |size: usize, times: f64| {
            let size = size as f64;
            let cost = size * self.short * (2.0 * size + 300.0) + 2.0 * eigen_cost(size);
            size < self.short && times * cost < self.cross_product_route(k)
        };
        let least = forecast::least_sample(k);
        let larger = (2..=8).rev().map(|times| times * least).find(|&size| is_cheap(size, 100.0));
        (self.costs.can_sample && is_cheap(least, 40.0)).then(|| larger.unwrap_or(least))
    }

    /// Whether refining components beyond `k` would cost enough to be left undone.
    pub fn may_stop_at(&self, k: usize) -> bool {
        self.forced.is_none() && k < self.rank && self.long * self.short.powi(2) > 1e8
    }

    /// Passes over the data that cost as much as the cross-product route; `None` if that is barred.
    pub fn passes_before_cross_product(&self, k: usize) -> Option<f64> {
        let affordable = self.short.powi(2) <= self.costs.room.max(4e6);
        let passes = self.cross_product_route(k) / (self.costs.pass + self.overhead(k));
        (affordable && self.forced.is_none()).then_some(passes)
    }

    /// Passes over the cross-product that cost as much as decomposing it in full.
    pub fn passes_before_exact(&self, k: usize) -> Option<f64> {
        self.forced.is_none().then_some(eigen_cost(self.short) / self.cross_product_pass(k))
    }

    fn cross_product_route(&self, k: usize) -> f64 {
        let partial = (40.0 + 2.0 * k as f64) * self.cross_product_pass(k);
        self.costs.cross_product + partial.min(eigen_cost(self.short))
    }

    fn cross_product_pass(&self, k: usize) -> f64 {
        square_pass_cost(self.short) + self.overhead(k)
    }

    /// What a Krylov pass costs beside its product: orthogonalising, and the projected problem.
    fn overhead(&self, k: usize) -> f64 {
        let basis = krylov::capacity(k, krylov::WIDTH) as f64;
        basis * (60.0 * self.short + 600.0 * basis)
    }

    /// Numbers to be held for `k` components: the result, and the solver's working space.
    pub fn doubles_needed(&self, k: usize) -> f64 {
        self.output_rows * (k as f64 + 1.0) + self.working_doubles(self.route(k), k)
    }

    pub fn working_doubles(&self, solver: Solver, k: usize) -> f64 {
        let basis = 2.0 * self.short * krylov::capacity(k, krylov::WIDTH) as f64;
        match solver {
            Solver::Exact => 7.0 * self.short.powi(2),
            Solver::CrossProduct => self.short.powi(2) + basis,
            Solver::Krylov => basis + 16.0 * self.long,
        }
    }
}

/// Decomposing a cross-product in full.
pub fn eigen_cost(order: f64) -> f64 {
    order.powi(2) * (5.0 * order + 3000.0)
}

/// Multiplying a cross-product by eight vectors.
pub fn square_pass_cost(order: f64) -> f64 {
    30.0 * order.powi(2)
}

/// The passes that the clearest gap after `k` takes.
fn fewest_passes(k: usize) -> f64 {
    k.div_ceil(krylov::WIDTH) as f64 + 3.0
}

/// The passes that a slowly falling spectrum takes.
fn usual_passes(k: usize) -> f64 {
    16.0 + k as f64
}

/// The passes that the flat spectrum of noise takes.
fn noise_passes(k: usize) -> f64 {
    32.0 + k as f64
}
