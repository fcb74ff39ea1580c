//! Numbers beside categories. Each level reads as a column of zeros and ones that is never stored.

use std::ops::Range;

use super::project::{project_rows, RowScorer};
use super::summary::summarise_columns;
use super::{
    ColumnSummary, Costs, Gaps, InBlocks, Oriented, Passes, Sample, Source, Standardised, Table,
};
use crate::context::chunks;
use crate::linalg::vector::{sum, update};
use crate::linalg::{column, column_mut, zeros, Matrix, ReborrowMut, View, ViewMut};
use crate::{Context, Result};

/// Rows that are tallied or scored while they sit in cache.
const CHUNK: usize = 2048;

/// Levels are numbered from one. Any other code is missing.
#[derive(Clone, Copy)]
pub struct Category<'a> {
    pub codes: &'a [i32],
    pub levels: usize,
}

impl<'a> Category<'a> {
    /// A slot for each level, and a last one for missing values.
    fn slot_count(self) -> usize {
        self.levels + 1
    }

    #[inline(always)]
    fn slots(self, rows: Range<usize>) -> impl Iterator<Item = usize> + 'a {
        let slot = move |&code: &i32| (code.wrapping_sub(1) as u32 as usize).min(self.levels);
        self.codes[rows].iter().map(slot)
    }
}

/// The columns of the numbers, and then the levels of each category.
pub struct Indicators<'a> {
    numbers: Table<'a>,
    categories: Vec<Category<'a>>,
    /// The position of each category's first level.
    starts: Vec<usize>,
}

/// A category, with the columns of a table that are its levels, and which level each is.
struct Group<'a> {
    category: Category<'a>,
    members: Vec<(usize, usize)>,
}

impl<'a> Indicators<'a> {
    pub fn new(numbers: Table<'a>, categories: Vec<Category<'a>>) -> Self {
        let mut next = numbers.columns();
        let start = |category: &Category| {
            next += category.levels;
            next - category.levels
        };
        Self { starts: categories.iter().map(start).collect(), numbers, categories }
    }

    /// The category and the level at a position; `None` for a number.
    fn locate(&self, position: usize) -> Option<(usize, usize)> {
        let category = self.starts.partition_point(|&start| start <= position).checked_sub(1)?;
        Some((category, position - self.starts[category]))
    }

    /// Sorts a table's columns into numbers and groups.
    fn layout(&self, table: &Table) -> (Vec<usize>, Vec<Group<'a>>) {
        let mut numbers = Vec::new();
        let mut groups: Vec<_> =
            self.categories.iter().map(|&category| Group { category, members: vec![] }).collect();
        for j in 0..table.columns() {
            match self.locate(table.position(j)) {
                Some((category, level)) => groups[category].members.push((j, level)),
                None => numbers.push(j),
            }
        }
        groups.retain(|group| !group.members.is_empty());
        (numbers, groups)
    }

    /// Those columns of a table, which must be numbers, as they are stored.
    fn numbers_of(&self, table: &Table, columns: &[usize]) -> Table<'a> {
        self.numbers.clone().select(columns.iter().map(|&j| table.position(j)).collect())
    }
}

impl Source for Indicators<'_> {
    fn read(&self, position: usize, first: usize, target: &mut [f64]) {
        let Some((category, level)) = self.locate(position) else {
            return self.numbers.read_into(position, first, target, |value| value);
        };
        let category = self.categories[category];
        for (slot, cell) in category.slots(first..first + target.len()).zip(target) {
            *cell = if slot == category.levels { f64::NAN } else { f64::from(slot == level) };
        }
    }

    fn passes(&self, sample: Sample) -> &dyn Passes {
        if sample.table.is_wide() || !sample.table.missing_codes().is_empty() {
            &InBlocks
        } else {
            self
        }
    }
}

/// What a level's standardised column holds in the rows of other levels, of its own, and of none.
fn standardised_values(data: Standardised, column: usize) -> [f64; 3] {
    let map = data.transforms[column];
    let gap = match data.sample.gaps {
        Gaps::FillWithMean => map.filled(),
        Gaps::Refuse => f64::NAN,
    };
    [map.apply(0.0), map.apply(1.0), gap]
}

/// Totals of `size` slots, to which `add` adds the rows. Summing in parts keeps rounding small.
fn tally(
    context: Context,
    rows: usize,
    size: usize,
    mut add: impl FnMut(Range<usize>, &mut [f64]),
) -> Result<Vec<f64>> {
    let (mut totals, mut part) = (vec![0.0; size], vec![0.0; size]);
    for rows in chunks(0..rows, CHUNK.max(size)) {
        part.fill(0.0);
        add(rows, &mut part);
        update(&mut totals, &part, |total, part| total + part);
        context.checkpoint()?;
    }
    Ok(totals)
}

/// Adds the weight of each of the `rows` to its slot.
#[inline(always)]
fn add_weights(
    sample: Sample,
    rows: Range<usize>,
    slots: impl Iterator<Item = usize>,
    totals: &mut [f64],
) {
    match sample.weights {
        Some(weights) => slots.zip(&weights.values()[rows]).for_each(|(i, w)| totals[i] += w),
        None => slots.for_each(|i| totals[i] += 1.0),
    }
}

impl Group<'_> {
    fn weights(&self, context: Context, sample: Sample) -> Result<Vec<f64>> {
        tally(context, sample.table.rows(), self.category.slot_count(), |rows, totals| {
            add_weights(sample, rows.clone(), self.category.slots(rows), totals)
        })
    }

    /// The product of each member with a column, from that column's weighted `totals` by slot.
    fn products(&self, data: Standardised, totals: &[f64]) -> Vec<f64> {
        let (observed, missing) = totals.split_at(self.category.levels);
        let all = sum(observed);
        let product = |&(j, level): &(usize, usize)| {
            let [off, on, gap] = standardised_values(data, j);
            let of_gaps = if missing[0] == 0.0 { 0.0 } else { gap * missing[0] };
            off * (all - observed[level]) + on * observed[level] + of_gaps
        };
        self.members.iter().map(product).collect()
    }

    fn products_with_number(
        &self,
        context: Context,
        data: Standardised,
        number: usize,
    ) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        let totals = tally(context, data.rows(), self.category.slot_count(), |rows, totals| {
            values.resize(rows.len(), 0.0);
            data.read_column(number, rows.start, &mut values);
            if let Some(weights) = data.sample.weights {
                update(&mut values, &weights.roots()[rows.clone()], |value, root| value * root);
            }
            self.category.slots(rows).zip(&values).for_each(|(i, value)| totals[i] += value);
        })?;
        Ok(self.products(data, &totals))
    }

    /// The products with each member of the `other`, from the weight of each pair of levels.
    fn products_with_group(
        &self,
        context: Context,
        data: Standardised,
        other: &Self,
    ) -> Result<Vec<Vec<f64>>> {
        let (own, theirs) = (self.category, other.category);
        let width = theirs.slot_count();
        let pairs = tally(context, data.rows(), own.slot_count() * width, |rows, totals| {
            let slots = own.slots(rows.clone()).zip(theirs.slots(rows.clone()));
            add_weights(data.sample, rows, slots.map(|(i, j)| i * width + j), totals)
        })?;
        let by_slot: Vec<_> = pairs.chunks(width).map(|line| other.products(data, line)).collect();
        let totals = |member: usize| by_slot.iter().map(|line| line[member]).collect::<Vec<_>>();
        Ok((0..other.members.len()).map(|member| self.products(data, &totals(member))).collect())
    }

    /// For each slot, the sum over the members of a `term` of their column and their value there.
    fn lookup(&self, data: Standardised, term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let (mut values, mut base) = (vec![0.0; self.category.slot_count()], 0.0);
        for &(j, level) in &self.members {
            let [off, on, gap] = standardised_values(data, j).map(|value| term(j, value));
            base += off;
            values[level] += on - off;
            values[self.category.levels] += gap;
        }
        values[..self.category.levels].iter_mut().for_each(|value| *value += base);
        values
    }
}

impl Passes for Indicators<'_> {
    fn costs(&self, sample: Sample) -> Costs {
        let (numbers, groups) = self.layout(sample.table);
        let (numbers, groups) = (numbers.len() as f64, groups.len() as f64);
        let for_a_row = 1.15 * numbers * numbers + 40.0 * groups * (groups / 2.0 + numbers);
        let cross_product = for_a_row * sample.table.rows() as f64;
        Costs { cross_product, can_sample: false, ..InBlocks.costs(sample) }
    }

    fn summarise(&self, context: Context, sample: Sample) -> Result<Vec<ColumnSummary>> {
        let (numbers, groups) = self.layout(sample.table);
        let mut summaries = vec![ColumnSummary::default(); sample.table.columns()];
        if !numbers.is_empty() {
            let table = self.numbers_of(sample.table, &numbers);
            let found = summarise_columns(context, Sample { table: &table, ..sample })?;
            numbers.iter().zip(found).for_each(|(&j, summary)| summaries[j] = summary);
        }
        let weights = context.map(&groups, |context, group| group.weights(context, sample))?;
        for (group, weights) in groups.iter().zip(weights) {
            let (observed, missing) = weights.split_at(group.category.levels);
            let (weight, refused) =
                (sum(observed), missing[0] > 0.0 && sample.gaps == Gaps::Refuse);
            for &(j, level) in &group.members {
                let mean = if weight > 0.0 { observed[level] / weight } else { 0.0 };
                let spread =
                    if refused { f64::NAN } else { (observed[level] * (1.0 - mean)).sqrt() };
                summaries[j] = ColumnSummary { weight, mean, remainder: 0.0, spread };
            }
            context.advance(group.members.len())?;
        }
        Ok(summaries)
    }

    fn cross_product(&self, context: Context, Oriented { data }: Oriented) -> Result<Matrix> {
        let (numbers, groups) = self.layout(data.sample.table);
        let mut total = zeros(data.columns(), data.columns());
        if !numbers.is_empty() {
            let table = self.numbers_of(data.sample.table, &numbers);
            let transforms: Vec<_> = numbers.iter().map(|&j| data.transforms[j]).collect();
            let sample = Sample { table: &table, ..data.sample };
            let part = Oriented { data: Standardised { sample, transforms: &transforms } };
            let found = part.cross_product_in_blocks(context.quiet())?;
            for (index, &value) in found.iter().enumerate() {
                total[(numbers[index % numbers.len()], numbers[index / numbers.len()])] = value;
            }
        }
        let found = context.map(0..groups.len(), |context, g| {
            let (group, mut lines) = (&groups[g], Vec::new());
            for &j in &numbers {
                lines.push((j, group.products_with_number(context, data, j)?));
            }
            for other in &groups[..=g] {
                let columns = other.members.iter().map(|&(j, _)| j);
                lines.extend(columns.zip(group.products_with_group(context, data, other)?));
            }
            context.advance(data.rows() / groups.len()).map(|()| lines)
        })?;
        for (group, lines) in groups.iter().zip(found) {
            for (j, line) in lines {
                for (&(i, _), value) in group.members.iter().zip(line) {
                    (total[(i, j)], total[(j, i)]) = (value, value);
                }
            }
        }
        Ok(total)
    }

    fn project(
        &self,
        context: Context,
        data: Standardised,
        loadings: View,
        scores: ViewMut,
        residuals: Option<&mut [f64]>,
    ) -> Result<()> {
        let (numbers, groups) = self.layout(data.sample.table);
        let lookups = |group: &Group| {
            let component = |c| group.lookup(data, |j, value| value * column(loadings, c)[j]);
            let squares = group.lookup(data, |_, value| value * value);
            (0..loadings.ncols()).map(component).chain([squares]).collect()
        };
        let groups = groups.iter().map(|group| (group.category, lookups(group))).collect();
        let scorer = Gatherer { data, loadings, numbers, groups };
        project_rows(context, data, loadings, Some(&scorer), scores, residuals)
    }
}

struct Gatherer<'a> {
    data: Standardised<'a>,
    loadings: View<'a>,
    numbers: Vec<usize>,
    /// What each slot of a category adds to each score, and last to the sum of squares.
    groups: Vec<(Category<'a>, Vec<Vec<f64>>)>,
}

impl RowScorer for Gatherer<'_> {
    fn height(&self) -> Option<usize> {
        Some(CHUNK)
    }

    fn score(
        &self,
        _: Context,
        rows: Range<usize>,
        mut scores: ViewMut,
        mut squares: Option<&mut [f64]>,
    ) -> Result<()> {
        let kept = scores.ncols();
        (0..kept).for_each(|c| column_mut(scores.rb_mut(), c).fill(0.0));
        squares.iter_mut().for_each(|squares| squares.fill(0.0));
        let mut values = vec![0.0; rows.len()];
        for &j in &self.numbers {
            self.data.read_column(j, rows.start, &mut values);
            for c in 0..kept {
                let loading = self.loadings[(j, c)];
                update(column_mut(scores.rb_mut(), c), &values, |sum, value| sum + value * loading);
            }
            if let Some(squares) = squares.as_deref_mut() {
                update(squares, &values, |sum, value| sum + value * value);
            }
        }
        for (category, lookups) in &self.groups {
            let gather = |target: &mut [f64], lookup: &[f64]| {
                category.slots(rows.clone()).zip(target).for_each(|(i, sum)| *sum += lookup[i]);
            };
            (0..kept).for_each(|c| gather(column_mut(scores.rb_mut(), c), &lookups[c]));
            if let Some(squares) = squares.as_deref_mut() {
                gather(squares, &lookups[kept]);
            }
        }
        Ok(())
    }
}
