//! The cross-product of a sparse matrix. A few columns of a few rows are laid out as a dense strip,
//! from which every later column gathers into registers.

use pulp::{Simd, WithSimd};

use crate::{Context, Result};

/// Columns in a strip.
pub const STRIP: usize = 32;
/// Rows in a band, of which a strip nearly fits in the first-level cache.
pub const BAND: usize = 192;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct StripRow([f64; STRIP]);

/// Some rows of a sparse matrix, stored by band and then by column.
pub struct Bands {
    columns: usize,
    starts: Vec<usize>,
    rows: Vec<u8>,
    values: Vec<f64>,
}

impl Bands {
    pub fn new(columns: usize) -> Self {
        Self { columns, starts: Vec::new(), rows: Vec::new(), values: Vec::new() }
    }

    /// Empties the bands. Each entry is then counted, and after [`Self::make_room`] placed.
    pub fn reset(&mut self, rows: usize) {
        self.starts.clear();
        self.starts.resize(rows.div_ceil(BAND) * self.columns + 2, 0);
    }

    #[inline(always)]
    pub fn count(&mut self, row: usize, column: usize) {
        self.starts[row / BAND * self.columns + column + 2] += 1;
    }

    pub fn make_room(&mut self) {
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.rows.resize(total, 0);
        self.values.resize(total, 0.0);
    }

    #[inline(always)]
    pub fn place(&mut self, row: usize, column: usize, value: f64) {
        let next = &mut self.starts[row / BAND * self.columns + column + 1];
        (self.rows[*next], self.values[*next]) = ((row % BAND) as u8, value);
        *next += 1;
    }

    #[inline(always)]
    fn entries(&self, bounds: &[usize]) -> impl Iterator<Item = (usize, f64)> + '_ {
        let (rows, values) = (&self.rows[bounds[0]..bounds[1]], &self.values[bounds[0]..bounds[1]]);
        rows.iter().zip(values).map(|(&row, &value)| (usize::from(row), value))
    }
}

/// The lower triangle of a cross-product, by strips. Work is least with the fullest columns first.
pub struct StripSums(Vec<Vec<StripRow>>);

impl StripSums {
    pub fn zeros(order: usize) -> Self {
        let strip = |first| vec![StripRow([0.0; STRIP]); order - first];
        Self((0..order).step_by(STRIP).map(strip).collect())
    }

    #[inline]
    pub fn get(&self, a: usize, b: usize) -> f64 {
        let (strip, lane) = (a.min(b) / STRIP, a.min(b) % STRIP);
        self.0[strip][a.max(b) - strip * STRIP].0[lane]
    }

    pub fn add(&mut self, context: Context, panels: &[Bands]) -> Result<()> {
        context.map(&mut self.0, |context, sums| {
            super::arch().dispatch(StripJob { sums, panels });
            context.checkpoint()
        })?;
        Ok(())
    }
}

struct StripJob<'a> {
    sums: &'a mut [StripRow],
    panels: &'a [Bands],
}

impl WithSimd for StripJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // With a row for every byte, no index needs checking.
        let mut strip = [StripRow([0.0; STRIP]); 256];
        let vectors = STRIP / S::F64_LANES;
        for bands in self.panels {
            for end in (bands.columns..bands.starts.len() - 1).step_by(bands.columns) {
                let starts = &bands.starts[end - self.sums.len()..=end];
                let own = || starts.windows(2).take(STRIP).enumerate();
                for (lane, bounds) in own() {
                    bands.entries(bounds).for_each(|(row, value)| strip[row].0[lane] = value);
                }
                for (bounds, totals) in starts.windows(2).zip(self.sums.iter_mut()) {
                    let mut sums = [simd.splat_f64s(0.0); STRIP];
                    for (row, value) in bands.entries(bounds) {
                        let (cells, value) =
                            (S::as_simd_f64s(&strip[row].0).0, simd.splat_f64s(value));
                        for i in 0..vectors {
                            sums[i] = simd.mul_add_e_f64s(cells[i], value, sums[i]);
                        }
                    }
                    let totals = S::as_mut_simd_f64s(&mut totals.0).0;
                    for i in 0..vectors {
                        totals[i] = simd.add_f64s(totals[i], sums[i]);
                    }
                }
                for (lane, bounds) in own() {
                    bands.entries(bounds).for_each(|(row, _)| strip[row].0[lane] = 0.0);
                }
            }
        }
    }
}
