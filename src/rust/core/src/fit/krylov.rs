//! The leading eigenpairs of a cross-product that is only known by its action, by thick-restart
//! block Lanczos iteration with full reorthogonalisation (Wu and Simon, 2000).

use crate::context::chunks;
use crate::linalg::{
    fill_random, multiply, orthonormalise, product, split_rows, symmetric_eigen, zeros, Buffer,
    Matrix, Reborrow, ReborrowMut, Spectrum, Update, View, ViewMut, Whole,
};
use crate::{memory, Context, Error, Result};

/// Vectors in a block. A pass over the data costs little more for eight than for one.
pub const WIDTH: usize = 8;
/// The range of eigenvalues that one run resolves; smaller ones are found after deflation.
pub const RANGE: f64 = 1e-6;
/// Half of the promised residual, relative to the eigenvalue.
const RESIDUAL: f64 = 5e-7;
/// Half of the promised error of an eigenvalue, relative to it.
const VALUE_ERROR: f64 = 1e-8;
/// The rounding error of a product with the data, relative to its largest singular value.
const NOISE: f64 = 64.0 * f64::EPSILON;
/// Values this close, relatively, may hide further copies from a block that they fill.
const CLUSTER: f64 = 1e-4;
/// Rows of the basis that a restart rotates at a time, in cache.
const BAND: usize = 240;

type Operator<'a> = &'a dyn Fn(View) -> Result<Matrix>;

#[derive(Clone, Copy)]
pub struct PassLimits {
    /// Passes after which the iteration is an error.
    pub most_passes: usize,
    /// Passes that another route would cost. The iteration yields to it if it expects to need more.
    pub budget: Option<f64>,
    /// Passes that were forecast, or zero. Until then, slow progress is no reason to yield.
    pub expected: f64,
}

pub struct Found {
    pub spectrum: Spectrum,
    /// The operator times the vectors, if the recurrence of a single run knows it.
    pub images: Option<Matrix>,
}

/// Columns of the basis at which the iteration restarts.
pub fn capacity(wanted: usize, width: usize) -> usize {
    (4 * wanted).max(wanted + 16 * width).min(2 * wanted + 32 * width)
}

/// The `k` leading eigenpairs, or `None` if another route is cheaper. `order` must be at least 64 and `6 * k`.
pub fn leading(
    context: Context,
    apply: Operator,
    order: usize,
    k: usize,
    limits: PassLimits,
) -> Result<Option<Found>> {
    context.begin("Iterating", 0);
    let mut iteration = Iteration {
        context,
        apply,
        limits,
        passes: 0,
        locked: zeros(order, 0),
        values: Vec::new(),
    };
    let (mut width, mut room) = (WIDTH, 1);
    while iteration.values.len() < k {
        let wanted = k - iteration.values.len();
        let (found, images) = match iteration.run(wanted, width, room * capacity(wanted, width))? {
            Ending::Converged(Found { spectrum, images }) => (spectrum, images),
            Ending::TooCostly => return Ok(None),
            Ending::Crowded => {
                room *= 2;
                continue;
            }
        };
        // A block finds as many copies of a value as it has vectors, and no more.
        let filled = |cluster: &[f64]| cluster[0] - cluster[width - 1] <= CLUSTER * cluster[0];
        if width < wanted
            && !iteration.is_null(found.values[0])
            && found.values.windows(width).any(filled)
        {
            width = (4 * width).min(wanted.next_multiple_of(WIDTH));
        } else if found.values.len() == k {
            return Ok(Some(Found { spectrum: found, images }));
        } else {
            iteration.lock(found, wanted)?;
            width = WIDTH;
        }
    }
    let mut ranks: Vec<usize> = (0..k).collect();
    ranks.sort_by(|&a, &b| iteration.values[b].total_cmp(&iteration.values[a]));
    let values = ranks.iter().map(|&j| iteration.values[j]).collect();
    let spectrum = Spectrum { values, vectors: iteration.locked.select_columns(&ranks) };
    Ok(Some(Found { spectrum, images: None }))
}

struct Iteration<'a> {
    context: Context<'a>,
    apply: Operator<'a>,
    limits: PassLimits,
    passes: usize,
    /// Finished eigenvectors, which later runs stay orthogonal to.
    locked: Matrix,
    values: Vec<f64>,
}

enum Ending {
    Converged(Found),
    /// One cluster fills all that a restart keeps, so the run can't tell its members apart.
    Crowded,
    TooCostly,
}

/// How far a run is from convergence.
struct Verdict {
    /// The leading Ritz pairs that this run can resolve.
    count: usize,
    /// The largest ratio of a residual to what it may be.
    excess: f64,
    /// The largest residual, relative to its value.
    residual: f64,
}

impl Iteration<'_> {
    fn is_null(&self, value: f64) -> bool {
        value <= (4.0 * NOISE).powi(2) * self.values.first().unwrap_or(&0.0)
    }

    fn lock(&mut self, mut found: Spectrum, wanted: usize) -> Result<()> {
        if found.values.len() < wanted {
            // A power step rids the vectors of the small directions, which the next run would
            // otherwise see mixed with these large ones.
            found.vectors = (self.apply)(found.vectors.whole())?;
            orthonormalise(self.context, self.locked.whole(), found.vectors.whole_mut())?;
        }
        self.locked.extend(found.vectors.iter().copied());
        self.values.extend(found.values);
        Ok(())
    }

    /// Converges on as many of the `wanted` next eigenpairs as lie within range of the first.
    fn run(&mut self, wanted: usize, width: usize, capacity: usize) -> Result<Ending> {
        let (context, order) = (self.context, self.locked.nrows());
        let most = capacity.min(order - self.locked.ncols() - width);
        let kept = (wanted + (most - wanted) / 3).min(most - width);
        memory::reserve(context, most as f64 * (2 * order + 7 * most) as f64)?;
        let mut storage = Buffer::default();
        let mut basis = Basis::new(
            context,
            storage.shaped(order, self.locked.ncols() + most + width),
            self.locked.whole(),
            width,
        )?;
        let (first_pass, mut next_check) = (self.passes, wanted.div_ceil(width) + 2);
        let mut history = Vec::new();
        loop {
            basis.extend(context, self.apply)?;
            self.passes += width / WIDTH;
            context.advance(1)?;
            let steps = (self.passes - first_pass) * WIDTH / width;
            let (full, exhausted) =
                (basis.size + width > most, self.passes >= self.limits.most_passes);
            if steps < next_check && !full && !exhausted {
                continue;
            }
            let ritz = symmetric_eigen(
                context,
                basis.projected.whole().submatrix(0, 0, basis.size, basis.size),
            )?;
            let verdict = self.judge(&ritz.values, &basis.residuals(context, &ritz), wanted);
            if verdict.excess <= 1.0 {
                return Ok(Ending::Converged(basis.ritz_pairs(context, &ritz, verdict.count)));
            }
            history.push((steps as f64, verdict.excess.ln()));
            let remaining = remaining_steps(&history);
            let over = |budget: f64| {
                self.passes as f64 > self.limits.expected.max(budget / 8.0)
                    && remaining * (width / WIDTH) as f64 > budget.max(1.0) * 1.5
            };
            if self.limits.budget.is_some_and(|budget| {
                over(budget) || self.passes as f64 > 2.0 * budget || exhausted
            }) {
                return Ok(Ending::TooCostly);
            }
            // In a space too small for a full basis, a tight cluster can stall the restarts.
            if most < capacity && self.passes - first_pass > order {
                return Ok(Ending::TooCostly);
            }
            if exhausted {
                return Err(Error::NotConverged {
                    residual: verdict.residual,
                    passes: self.passes,
                });
            }
            next_check = steps + ((remaining / 2.0) as usize).clamp(1, 1 + steps / 3);
            if full {
                if most == capacity
                    && ritz.values[kept - 1]
                        >= (1.0 - CLUSTER) * ritz.values[verdict.count.max(1) - 1]
                {
                    return Ok(Ending::Crowded);
                }
                basis.restart(context, &ritz, kept)?;
            }
        }
    }

    fn judge(&self, values: &[f64], residuals: &[f64], wanted: usize) -> Verdict {
        if values.len() <= wanted {
            return Verdict { count: 0, excess: f64::MAX, residual: residuals[0] / values[0] };
        }
        if self.is_null(values[0]) {
            return Verdict { count: wanted, excess: 0.0, residual: 0.0 };
        }
        let count =
            values[..wanted].iter().take_while(|&&value| value >= RANGE * values[0]).count();
        let floor = NOISE * (self.values.first().unwrap_or(&values[0]) * values[0]).sqrt();
        let mut verdict = Verdict { count, excess: 0.0, residual: 0.0 };
        for (&value, &residual) in values.iter().zip(residuals).take(count) {
            // A Ritz value errs by its residual at most, or by its square over the gap to the rest.
            let gap = (value - values[count] - residuals[count]).max(VALUE_ERROR * value);
            let allowed =
                (RESIDUAL * value).min((VALUE_ERROR * value).sqrt() * gap.sqrt()).max(floor);
            verdict.excess = verdict.excess.max(residual / allowed);
            verdict.residual = verdict.residual.max(residual / value);
        }
        verdict
    }
}

/// Steps still needed if the log of the excess keeps falling as it did since the last check.
fn remaining_steps(history: &[(f64, f64)]) -> f64 {
    match history {
        [.., (before, excess_before), (now, excess)] => {
            excess * (now - before) / (excess_before - excess).max(1e-3)
        }
        _ => 0.0,
    }
}

/// The locked vectors, then `size` vectors that the operator has been applied to, then one block.
struct Basis<'a> {
    vectors: ViewMut<'a>,
    locked: usize,
    size: usize,
    width: usize,
    /// The operator in this basis.
    projected: Matrix,
    /// The first vector that the last block is coupled to.
    coupled_from: usize,
}

impl<'a> Basis<'a> {
    fn new(context: Context, mut vectors: ViewMut<'a>, locked: View, width: usize) -> Result<Self> {
        let (mut fixed, rest) = vectors.rb_mut().split_at_col_mut(locked.ncols());
        let (free, mut block) = (rest.ncols(), rest.subcols_mut(0, width));
        fixed.copy_from(locked);
        fill_random(block.rb_mut(), u64::MAX - (locked.ncols() * 4096 + width) as u64);
        orthonormalise(context, locked, block)?;
        Ok(Self {
            vectors,
            locked: locked.ncols(),
            size: 0,
            width,
            projected: zeros(free, free),
            coupled_from: 0,
        })
    }

    /// Applies the operator to the last block, and makes the next block from what is new.
    fn extend(&mut self, context: Context, apply: Operator) -> Result<()> {
        let Self { locked, size, width, coupled_from, .. } = *self;
        let (known, rest) = self.vectors.rb_mut().split_at_col_mut(locked + size + width);
        let (known, mut next) = (known.rb(), rest.subcols_mut(0, width));
        let block = known.subcols(locked + size, width);
        let mut image = apply(block)?;
        let diagonal = product(context, block.transpose(), image.whole());
        self.projected
            .view_mut((size, size), (width, width))
            .copy_from(&((&diagonal + diagonal.transpose()) / 2.0));
        let coupled = size + width - coupled_from;
        let coupling = self.projected.whole().submatrix(coupled_from, size, coupled, width);
        multiply(
            context,
            image.whole_mut(),
            Update::Subtract,
            known.subcols(locked + coupled_from, coupled),
            coupling,
        );
        next.copy_from(image.whole());
        orthonormalise(context, known, next.rb_mut())?;
        let link = product(context, next.rb().transpose(), image.whole());
        self.size += width;
        self.couple(size, link.whole());
        Ok(())
    }

    /// Records the last block's coupling to the vectors from `first` on.
    fn couple(&mut self, first: usize, link: View) {
        let mut projected = self.projected.whole_mut();
        projected
            .rb_mut()
            .submatrix_mut(self.size, first, self.width, link.ncols())
            .copy_from(link);
        projected
            .submatrix_mut(first, self.size, link.ncols(), self.width)
            .copy_from(link.transpose());
        self.coupled_from = first;
    }

    /// The residual of each Ritz pair, in the coordinates of the last block.
    fn residual_coordinates(&self, context: Context, ritz: &Spectrum) -> Matrix {
        let coupled = self.size - self.coupled_from;
        let link =
            self.projected.whole().submatrix(self.size, self.coupled_from, self.width, coupled);
        product(context, link, ritz.vectors.whole().subrows(self.coupled_from, coupled))
    }

    fn residuals(&self, context: Context, ritz: &Spectrum) -> Vec<f64> {
        self.residual_coordinates(context, ritz)
            .column_iter()
            .map(|residual| residual.norm())
            .collect()
    }

    fn ritz_pairs(&self, context: Context, ritz: &Spectrum, count: usize) -> Found {
        let (known, last) =
            self.vectors.rb().subcols(self.locked, self.size + self.width).split_at_col(self.size);
        let vectors = product(context, known, ritz.vectors.whole().subcols(0, count));
        let coordinates = self.residual_coordinates(context, ritz);
        let mut images = product(context, last, coordinates.whole().subcols(0, count));
        for (j, &value) in ritz.values[..count].iter().enumerate() {
            images.column_mut(j).axpy(value, &vectors.column(j), 1.0);
        }
        let spectrum = Spectrum { values: ritz.values[..count].to_vec(), vectors };
        Found { spectrum, images: Some(images) }
    }

    /// Shrinks the basis to its `kept` leading Ritz vectors and the last block.
    fn restart(&mut self, context: Context, ritz: &Spectrum, kept: usize) -> Result<()> {
        let link = self.residual_coordinates(context, ritz);
        let Self { locked, size, width, .. } = *self;
        let rotation = ritz.vectors.whole().subcols(0, kept);
        let tasks = context.split(self.vectors.nrows(), BAND, 16 * BAND);
        let parts = split_rows(self.vectors.rb_mut().subcols_mut(locked, size + width), &tasks);
        context.map(parts, |context, mut part| {
            let mut buffer = Buffer::default();
            for rows in chunks(0..part.nrows(), BAND) {
                let mut band = part.rb_mut().subrows_mut(rows.start, rows.len());
                let (mut vectors, mut block) =
                    buffer.shaped(rows.len(), kept + width).split_at_col_mut(kept);
                let (old, last) = band.rb().split_at_col(size);
                multiply(context, vectors.rb_mut(), Update::Replace, old, rotation);
                block.copy_from(last);
                band.rb_mut().subcols_mut(0, kept).copy_from(vectors);
                band.subcols_mut(kept, width).copy_from(block);
            }
            context.checkpoint()
        })?;
        self.projected.fill(0.0);
        self.projected.set_partial_diagonal(ritz.values[..kept].iter().copied());
        self.size = kept;
        self.couple(0, link.whole().subcols(0, kept));
        Ok(())
    }
}
