//! Dense data that is stored row by row, as genes by samples are.

use super::summary::summarise_columns;
use super::{ColumnSummary, Costs, InBlocks, Passes, Sample, Source, Table};
use crate::context::chunks;
use crate::linalg::{Buffer, Reborrow, ReborrowMut, ViewMut};
use crate::{Context, Result};

/// The shape of a block that is summarised while it sits in cache.
const SUMMARISED: (usize, usize) = (512, 64);

/// The transpose of a dense table that has no selection and no codes.
pub struct DenseRows<'a>(pub Table<'a>);

impl Source for DenseRows<'_> {
    fn read(&self, position: usize, first: usize, target: &mut [f64]) {
        self.0.read_across(position, first, target);
    }

    fn read_block(&self, positions: &[usize], first: usize, target: ViewMut) {
        self.0.read_transposed(positions, first, target);
    }

    fn passes(&self, _: Sample) -> &dyn Passes {
        self
    }
}

impl Passes for DenseRows<'_> {
    fn costs(&self, sample: Sample) -> Costs {
        let costs = InBlocks.costs(sample);
        Costs { pass: 1.5 * costs.pass, ..costs }
    }

    fn summarise(&self, context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
        let (Sample { table, weights, gaps }, (height, width)) = (sample, SUMMARISED);
        let tasks = context.split(table.columns(), 8, 16 * width);
        let groups = context.map(tasks, |context, task| {
            let (mut totals, mut buffer) =
                (vec![ColumnSummary::default(); task.len()], Buffer::default());
            for rows in chunks(0..table.rows(), height) {
                let weights = weights.map(|weights| weights.part(rows.clone()));
                for (first, totals) in task.clone().step_by(width).zip(totals.chunks_mut(width)) {
                    let mut block = buffer.shaped(rows.len(), totals.len());
                    table.read_block(rows.start, first, block.rb_mut());
                    let block = Table::from_view(block.rb());
                    let part = Sample { table: &block, weights: weights.as_ref(), gaps };
                    let found = summarise_columns(context.quiet().sequential(), part)?;
                    totals
                        .iter_mut()
                        .zip(found)
                        .for_each(|(total, part)| *total = total.merge(part));
                }
            }
            context.advance(task.len()).map(|()| totals)
        })?;
        Ok(groups.concat())
    }
}
