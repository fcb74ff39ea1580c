//! A fit in two steps, so that the caller can allocate outputs of the right size in between.

use super::output::{self, Outputs, Summary};
use super::route::Shape;
use super::{top_k, Keep, Request, Solution};
use crate::data::{Oriented, Sample, Standardisation, Standardised};
use crate::{memory, Context, Result};

pub struct Plan<'a> {
    sample: Sample<'a>,
    request: &'a Request<'a>,
    shape: Shape,
    standardisation: Standardisation,
    kept: usize,
    /// Found ahead of the outputs only if their size depends on it, or if they would add much to the
    /// solver's peak memory.
    solution: Option<Solution>,
}

impl<'a> Plan<'a> {
    /// Checks the data, and finds how many components to keep. Fails at once if the job cannot fit
    /// in memory.
    pub fn new(context: Context, sample: Sample<'a>, request: &'a Request) -> Result<Self> {
        let shape = Shape::of(sample, request);
        let kept = match request.keep {
            Keep::Leading(count) | Keep::Above { at_most: count, .. } => count,
            Keep::Share(_) => top_k::FIRST_GUESS,
        }
        .min(shape.components);
        memory::reserve(context, shape.doubles_needed(kept))?;
        let standardisation = Standardisation::of(context, sample, request.preprocessing)?;
        let mut plan = Self { sample, request, shape, standardisation, kept, solution: None };
        let data = plan.data();
        if !matches!(request.keep, Keep::Leading(_)) || data.long() < 4 * data.short() {
            let solution = plan.solve(context)?;
            plan.kept =
                request.keep.count(&solution.values, plan.total()).unwrap_or(solution.values.len());
            plan.solution = Some(solution);
        }
        Ok(plan)
    }

    pub fn kept(&self) -> usize {
        self.kept
    }

    /// Whether any row can lie off the kept components.
    pub fn leaves_residuals(&self) -> bool {
        self.kept < self.data().short()
    }

    pub fn write(mut self, context: Context, mut outputs: Outputs) -> Result<Summary> {
        let found = self.solution.take();
        // Clearing fresh pages waits on memory and solving on arithmetic, so they share the threads.
        let (solution, touched) = context
            .join(|_| found.map_or_else(|| self.solve(context), Ok), |_| outputs.touch(context));
        let mut solution = touched.and(solution)?;
        let standardisation = self.standardisation;
        output::write(
            context,
            self.sample,
            &standardisation,
            &mut solution,
            self.request.signs,
            outputs,
        )?;
        // Values measured in different ways may be out of order by their rounding error.
        let mut least = f64::INFINITY;
        let sdev = solution.values.iter().map(|&value| {
            least = least.min(standardisation.sdev(value));
            least
        });
        let components = self.shape.components;
        Ok(Summary { sdev: sdev.collect(), components, solver: solution.solver, standardisation })
    }

    fn data(&self) -> Oriented<'_> {
        let transforms = &self.standardisation.transforms;
        Oriented { data: Standardised { sample: self.sample, transforms } }
    }

    /// The root of the data's sum of squares, in the solvers' units.
    fn total(&self) -> f64 {
        let Standardisation { total_sd, unit, divisor, .. } = self.standardisation;
        total_sd * unit * divisor.sqrt()
    }

    fn solve(&self, context: Context) -> Result<Solution> {
        let mut solution =
            top_k::solve(context, self.data(), &self.shape, self.request, self.kept, self.total())?;
        solution.values.truncate(self.shape.components);
        Ok(solution)
    }
}
